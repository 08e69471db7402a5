// Fetch what the machine shows, and hand it to each part of the panel.

import * as correction from "./correction.js";
import * as curve from "./curve.js";
import * as files from "./files.js";
import * as guide from "./guide.js";
import * as inspector from "./inspector.js";
import * as knobs from "./knobs.js";
import { controlsWorked, doze, notify, now, view } from "./link.js";
import * as operator from "./operator.js";
import * as patchboard from "./patchboard.js";
import * as response from "./response.js";
import * as retina from "./retina.js";
import * as slate from "./slate.js";
import * as tray from "./tray.js";
import * as trouble from "./trouble.js";

const CABINETS = [files, slate, tray, retina, patchboard, response, knobs, guide];
const DESK = [operator, curve, inspector, correction, trouble];
const DESK_EVERY_MS = 125; // figures change faster than they can be read anyway
const CHARTS_EVERY_MS = 400;
const RESTING_MS = 300;

const nextPaint = () => new Promise(requestAnimationFrame);
let deskDue = 0;

function tell(parts, kind, news) {
  now[kind] = news;
  for (const part of parts) part[kind]?.(news);
}

async function showFrame(controlled) {
  const frame = await view("frame");
  if (frame.layout !== now.layout?.serial) {
    const layout = await view("layout");
    if (layout.serial !== frame.layout) return showFrame(controlled);
    now.frame = null;
    tell([...CABINETS, ...DESK], "layout", layout);
  }
  if (frame.trouble) notify(frame.trouble, true);
  tell(CABINETS, "frame", frame);
  if (!now.layout.kiosk && (controlled || frame.goal === "stop" || performance.now() > deskDue)) {
    deskDue = performance.now() + DESK_EVERY_MS;
    tell(DESK, "frame", frame);
  }
  dispatchEvent(new CustomEvent("frame", { detail: frame }));
}

async function showCharts() {
  if (now.layout?.kiosk !== false) return;
  const charts = await view("charts");
  if (charts.layout === now.layout.serial) tell(DESK, "charts", charts);
}

/** Show something again and again: soon while `eager` holds or controls are worked, else seldom. */
async function keepShowing(show, eager, seldomMs) {
  for (let seen = 0, cutOff = false; ;) {
    const [painted, controlled] = [nextPaint(), seen !== (seen = controlsWorked())];
    try {
      await show(controlled);
      if (cutOff) notify();
      cutOff = false;
    } catch (error) {
      console.error(error);
      notify("The machine does not answer. Is marki console still running?", (cutOff = true));
    }
    if (cutOff || !(eager() || seen !== controlsWorked())) await doze(seldomMs);
    await painted; // which never comes while the page is hidden
  }
}

await document.fonts.load("1rem Jost");
keepShowing(showFrame, () => now.frame.goal !== "stop", RESTING_MS);
keepShowing(showCharts, () => false, CHARTS_EVERY_MS);
