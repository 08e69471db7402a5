// Fetch what the machine shows, and hand it to each part of the panel.

import * as classroom from "./classroom.js";
import * as correction from "./correction.js";
import * as curve from "./curve.js";
import { sleep } from "./dom.js";
import * as files from "./files.js";
import * as filing from "./filing.js";
import * as guide from "./guide.js";
import * as inspector from "./inspector.js";
import * as knobs from "./knobs.js";
import { controlsEnded, NO_ANSWER, now, Refusal, view, watchControls } from "./link.js";
import { notify } from "./messages.js";
import * as operator from "./operator.js";
import * as patchboard from "./patchboard.js";
import * as response from "./response.js";
import * as retina from "./retina.js";
import * as room from "./room.js";
import * as slate from "./slate.js";
import * as tray from "./tray.js";
import * as trouble from "./trouble.js";

const CABINETS = [
  room,
  files,
  filing,
  classroom,
  slate,
  tray,
  retina,
  patchboard,
  response,
  knobs,
  guide,
];
const DESK = [operator, curve, inspector, correction, trouble];
const DESK_EVERY_MS = 125; // figures change faster than they can be read anyway
const CHARTS_EVERY_MS = 400;
const [RESTING_MS, RESTING_IN_CLASS_MS, CUT_OFF_MS] = [300, 1000, 2000];

let deskDue = 0;
let chartsDue = 0;
let chartsOwed = true;

const hasDesk = () => now.layout?.role !== "visitor";
const isMoving = () => ["running", "lesson"].includes(now.frame?.mode);

function tell(parts, kind) {
  for (const part of parts) part[kind]?.(now[kind]);
}

/** Each part is asked for by the stamp of the one at hand, and comes only if it is newer. */
async function fetchNews() {
  const kinds = ["layout", "piles", "frame"];
  if (hasDesk() && performance.now() >= chartsDue) kinds.push("charts");
  const stamps = new URLSearchParams(kinds.map((kind) => [kind, now[kind]?.stamp ?? ""]));
  if (room.byKeyboard) stamps.set("keyboard", "");
  const news = await view(`panel?${stamps}`);
  chartsOwed = hasDesk() && !kinds.includes("charts") && (chartsOwed || "frame" in news);
  return news;
}

async function show() {
  const undisturbed = watchControls();
  const news = await fetchNews();
  if ("busy_with" in news) return guide.sayBusy(news.busy_with);
  const wasSettled = now.frame?.settled;
  Object.assign(now, news);
  // While it is `settled`, the frame holds all that the user has done, so dials may follow it.
  now.frame.settled = undisturbed();
  if (news.layout) tell([...CABINETS, ...DESK], "layout");
  if (news.piles) tell(CABINETS, "piles");
  if (news.frame || now.frame.settled !== wasSettled) showFrame();
  if (news.charts) {
    chartsDue = performance.now() + CHARTS_EVERY_MS;
    tell(DESK, "charts");
  }
}

function showFrame() {
  tell(CABINETS, "frame");
  if (hasDesk() && (!isMoving() || performance.now() > deskDue)) {
    deskDue = performance.now() + DESK_EVERY_MS;
    tell(DESK, "frame");
  }
  dispatchEvent(new CustomEvent("frame", { detail: now.frame }));
}

/** Wait until the next frame is worth asking for, or a control has been worked. */
async function rest(sinceMs) {
  const resting = now.layout?.role === "student" ? RESTING_IN_CLASS_MS : RESTING_MS;
  const chartsIn = chartsOwed ? chartsDue - performance.now() : Infinity;
  const frameIn = isMoving() ? sinceMs + now.layout.frame_ms - performance.now() : resting;
  if (frameIn <= 0) return;
  await new Promise((resolve) => {
    const wake = () => resolve(removeEventListener("controlled", wake));
    addEventListener("controlled", wake);
    setTimeout(wake, Math.min(frameIn, Math.max(chartsIn, 50)));
  });
}

addEventListener("controlled", () => (deskDue = 0));

await document.fonts.load("1rem Jost");
for (let cutOff = false; ;) {
  const [painted, startedMs, ended] = [
    new Promise(requestAnimationFrame),
    performance.now(),
    controlsEnded(),
  ];
  try {
    await show();
    if (cutOff) notify();
    cutOff = false;
    if (ended === controlsEnded()) await rest(startedMs);
  } catch (error) {
    console.error(error);
    notify(error instanceof Refusal ? error.message : NO_ANSWER, (cutOff = true));
    if (error.lasting) break;
    await sleep(CUT_OFF_MS);
  }
  await painted; // which never comes while the page is hidden
}
