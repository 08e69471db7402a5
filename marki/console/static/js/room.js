// What concerns the whole page: who stands at it, with what, and whether it may be changed.

import { $, all, element, set, write } from "./dom.js";
import "./fingers.js";
import { control, now } from "./link.js";

const TOUCH_EVERY_MS = 1000;

/** Whether the user gets about by keyboard, so that the guide can name the right controls. */
export let byKeyboard = false;

let touchedMs = -Infinity;

const isKiosk = () => now.layout?.role === "visitor";

/** Any touch keeps a visitor's machine. */
function noteVisitor() {
  if (!isKiosk() || performance.now() < touchedMs + TOUCH_EVERY_MS) return;
  touchedMs = performance.now();
  control("touch");
}

function notePointer({ buttons }) {
  if (!buttons) return;
  byKeyboard = false;
  noteVisitor();
}

addEventListener("keydown", ({ key }) => {
  byKeyboard ||= key === "Tab";
  noteVisitor();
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
