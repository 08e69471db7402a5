// What concerns the whole page: who stands at it, with what, and whether it may be changed.

import { $, all, element, set, write } from "./dom.js";
import "./fingers.js";
import { control, now } from "./link.js";

const MOVE_EVERY_MS = 1000;

/** Whether the user gets about by keyboard, so that the guide can name the right controls. */
export let byKeyboard = false;

let touchedMs = -Infinity;

const isKiosk = () => now.layout?.role === "visitor";

/** Any touch keeps a visitor's machine. */
function noteVisitor({ type }) {
  const tooSoon = type === "pointermove" && performance.now() < touchedMs + MOVE_EVERY_MS;
  if (!isKiosk() || tooSoon) return;
  touchedMs = performance.now();
  control("touch");
}

function notePointer(event) {
  if (!event.buttons) return;
  byKeyboard = false;
  noteVisitor(event);
}

addEventListener("keydown", (event) => {
  byKeyboard ||= event.key === "Tab";
  noteVisitor(event);
});
addEventListener("pointerdown", notePointer, { capture: true });
addEventListener("pointermove", notePointer);
addEventListener("contextmenu", (event) => isKiosk() && event.preventDefault());

export function layout({ role, title, about, table }) {
  set(document.body.dataset, { role });
  document.body.classList.toggle("table", table);
  write($("title"), title);
  $("notes").replaceChildren(...about.map((text) => element("p", {}, text)));
}

export function frame({ mode, demonstrating, weights_sha256 }) {
  set(document.body.dataset, { mode });
  document.body.classList.toggle("demonstrating", demonstrating);
  for (const one of all("[data-changes]")) set(one, { disabled: mode === "history" });
  write($("sha"), mode === "running" || mode === "lesson" ? "changing" : weights_sha256);
}
