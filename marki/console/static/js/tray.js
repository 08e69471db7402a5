// The tray of slides. Press one to put it before the camera.

import { ARROWS, paintSlide } from "./canvas.js";
import { $, count, element, write } from "./dom.js";
import { control } from "./link.js";

let mounts = new Map();
let current;

export function layout({ slides, names, tray }) {
  write($("tray-count"), tray ? `of ${count(tray)}` : "");
  mounts = new Map(
    slides.map(({ slide, word, light }, at) => {
      const title = `Slide ${slide}: ${names[word]}`;
      const onclick = () => control("show", { slide });
      const picture = paintSlide(element("canvas"), light);
      return [
        slide,
        element("button", { title, ariaLabel: title, onclick, tabIndex: at ? -1 : 0 }, picture),
      ];
    }),
  );
  $("tray").replaceChildren(...mounts.values());
}

export function frame({ slide, demonstrating }) {
  if ($("tray").inert !== demonstrating) $("tray").inert = demonstrating;
  if (current === mounts.get(slide)) return;
  if (current) current.ariaCurrent = null;
  if ((current = mounts.get(slide))) current.ariaCurrent = "true";
}

// The tray is one stop for Tab, and the arrow keys move within it.
$("tray").onkeydown = (event) => {
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  const onward = ARROWS[event.key].includes(1);
  event.target[onward ? "nextElementSibling" : "previousElementSibling"]?.focus();
};
