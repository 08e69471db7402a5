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
const CHARTS_EVERY_MS = 200;
const RESTING_MS = 300;

const nextPaint = () => new Promise(requestAnimationFrame);
let chartsDue = 0;

function tell(kind, news) {
  now[kind] = news;
  for (const part of now.layout.kiosk ? CABINETS : [...CABINETS, ...DESK]) part[kind]?.(news);
}

async function refresh() {
  const frame = await view("frame");
  if (frame.layout !== now.layout?.serial) {
    const layout = await view("layout");
    if (layout.serial !== frame.layout) return refresh();
    now.frame = null;
    tell("layout", layout);
  }
  if (frame.trouble) notify(frame.trouble, true);
  tell("frame", frame);
  dispatchEvent(new CustomEvent("frame", { detail: frame }));
  if (!now.layout.kiosk && (frame.goal === "stop" || performance.now() > chartsDue)) {
    chartsDue = Infinity;
    const charts = view("charts").then((news) => tell("charts", news));
    const done = charts.finally(() => (chartsDue = performance.now() + CHARTS_EVERY_MS));
    await (frame.goal === "stop" ? done : done.catch(console.warn) && null);
  }
}

await document.fonts.load("1rem Jost");
for (let cutOff = false; ; ) {
  const worked = controlsWorked();
  const painted = nextPaint();
  try {
    await refresh();
    if (cutOff) notify();
    cutOff = false;
  } catch (error) {
    console.error(error);
    notify("The machine does not answer. Is marki console still running?", (cutOff = true));
  }
  const moving = !cutOff && (now.frame.goal !== "stop" || worked !== controlsWorked());
  await (moving ? painted : doze(RESTING_MS));
}
