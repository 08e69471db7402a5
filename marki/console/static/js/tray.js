// The tray: a row of slides for each class, the newest first. Press one to put it on the stand.

import { ARROWS, paintSlides } from "./canvas.js";
import { $, count, element, set, write } from "./dom.js";
import { control, now, view } from "./link.js";

let mounts = new Map(); // the button of each slide that has been fetched
let current;

// A large class is a row of empty stretches, each filled once it is scrolled into sight.
const sighting = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) if (isIntersecting) fetchInto(target);
});

async function fetchInto(stretch) {
  sighting.unobserve(stretch);
  const { word, skipped } = stretch.dataset;
  const slides = await view(`slides/${word}/${skipped}`);
  if (stretch.isConnected) fill(stretch, word, slides);
}

function fill(stretch, word, { numbers, light }) {
  const cells = light.length / numbers.length;
  numbers.forEach((slide, at) => {
    const title = `Slide ${slide}: ${now.layout.names[word]}`;
    const picture = paintSlides(element("canvas"), light.subarray(at * cells, (at + 1) * cells));
    const onclick = () => control("show", { slide });
    const tabIndex = mounts.size ? -1 : 0;
    mounts.set(slide, element("button", { title, ariaLabel: title, onclick, tabIndex }, picture));
    stretch.append(mounts.get(slide));
  });
}

function row({ word, count: slides, newest }, { names, slides_at_once }) {
  const strip = element("div", { className: "strip", tabIndex: -1 });
  for (let skipped = 0; skipped < slides; skipped += slides_at_once) {
    const stretch = strip.appendChild(element("span"));
    Object.assign(stretch.dataset, { word, skipped });
    stretch.style.setProperty("--slides", Math.min(slides - skipped, slides_at_once));
    if (newest && !skipped) fill(stretch, word, newest);
    else sighting.observe(stretch);
  }
  const label = element("p", { title: names[word] }, element("b", {}, names[word]), count(slides));
  return element("div", { className: "class-row" }, label, strip);
}

$("remove-slide").onclick = () => control("remove");
$("remove-class").onclick = () => control("remove", { whole_class: true });

// The tray is one stop for Tab, and the arrow keys move within it.
$("tray").onkeydown = (event) => {
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  const [across, down] = ARROWS[event.key];
  const [rows, own] = [[...$("tray").children], event.target.closest(".class-row")];
  const slides = [...(rows[rows.indexOf(own) + down]?.querySelectorAll("button") ?? [])];
  slides[down ? 0 : slides.indexOf(event.target) + across]?.focus();
};

export function layout(machine) {
  write($("tray-count"), machine.tray ? `of ${count(machine.tray)}` : "");
  sighting.disconnect();
  mounts = new Map();
  $("tray").replaceChildren(...machine.classes.map((one) => row(one, machine)));
}

export function frame({ slide, filed_as, demonstrating, mode }) {
  set($("tray"), { inert: demonstrating });
  for (const key of ["remove-slide", "remove-class"]) set($(key), { disabled: filed_as === null });
  if (current === mounts.get(slide)) return;
  if (current) current.ariaCurrent = null;
  if (!(current = mounts.get(slide))) return;
  current.ariaCurrent = "true";
  if (mode !== "running") reveal(current.closest(".class-row"));
}

/** Within the tray alone: the page must not move under the user's finger. */
function reveal({ offsetTop, offsetHeight }) {
  const { scrollTop, clientHeight } = $("tray");
  $("tray").scrollTop = Math.min(
    Math.max(scrollTop, offsetTop + offsetHeight - clientHeight),
    offsetTop,
  );
}
