// The R-units: a meter, a lamp, a name and a forcing switch each; and the reinforce button.

import { paintSlide } from "./canvas.js";
import { $, element, signed, write } from "./dom.js";
import { control, now } from "./link.js";

const LAMPS = 8; // the panel has them all, even where a scenario uses fewer
const NEEDLE_DEG = 29;

let rows = [];

function build(r) {
  const row = $("r-unit").content.firstElementChild.cloneNode(true);
  const [meter, needle, volts, lamp, picture, name, toggle] = [
    ".meter", ".needle", ".volts", ".lamp", "canvas", "input", ".toggle",
  ].map((selector) => row.querySelector(selector));
  meter.ariaLabel = `Meter of R${r}`;
  name.ariaLabel = `Name of R${r}`;
  toggle.ariaLabel = `Force R${r}`;
  name.onchange = async () => {
    await control("name", { word: r, name: name.value });
    name.value = now.layout.names[r];
  };
  toggle.onclick = () => control("force", { word: wordAfterThrowing(r) });
  return { row, needle, volts, lamp, picture, name, toggle };
}

/** The class that the switches name once this one is thrown, or the nearest that they can. */
function wordAfterThrowing(r) {
  const { words, lamp_per_class } = now.layout;
  const { forced } = now.frame;
  if (lamp_per_class) return forced === r ? null : r;
  const held = words[forced] ?? words[0].map(() => 0);
  const distance = (word) => (word[r] === held[r] ? Infinity : word.filter((bit, at) => bit !== held[at]).length);
  return words.reduce((best, word, at) => (distance(word) < distance(words[best]) ? at : best), 0);
}

/** What a lamp stands for where classes are patterns of lamps. */
function meaning(r, { words, names }) {
  const lit = names.filter((_, word) => words[word][r]);
  return words.length === 2 && lit.length === 1 ? `${lit[0]} if lit` : lit.join(" ");
}

$("reinforce").onclick = () => control("reinforce");
$("word").onchange = ({ target }) => control("force", { word: target.value ? Number(target.value) : null });

export function layout(machine) {
  const { r_units, lamp_per_class, names, slides, taught, kiosk } = machine;
  if (rows.length !== Math.max(r_units, LAMPS)) {
    rows = Array.from({ length: Math.max(r_units, LAMPS) }, (_, r) => build(r));
    $("r-units").replaceChildren(...rows.map(({ row }) => row));
  }
  $("r-units").classList.toggle("many", r_units > 16);
  const unused = names.findIndex((_, word) => !taught.includes(word));
  rows.forEach(({ row, picture, name, toggle }, r) => {
    const first = lamp_per_class && slides.find(({ word }) => word === r);
    row.classList.toggle("spare", (row.inert = r >= r_units));
    picture.hidden = !first;
    if (first) paintSlide(picture, first.light);
    name.disabled = kiosk || !lamp_per_class;
    name.placeholder = kiosk || row.inert ? "" : "name it";
    if (document.activeElement !== name) name.value = row.inert ? "" : lamp_per_class ? names[r] : meaning(r, machine);
    name.title = name.value;
    toggle.classList.toggle("suggested", r === unused);
  });
  $("word-choice").hidden = lamp_per_class;
  $("word").replaceChildren(new Option("?", ""), ...names.map((text, value) => element("option", { text, value })));
}

export function frame({ meters_v, lamps, driven, forced, answer, blank, settled }) {
  const { words, names, step_v, taught, lamp_per_class } = now.layout;
  rows.forEach(({ needle, volts, lamp, toggle }, r) => {
    const reading_v = meters_v[r] ?? 0;
    // The scale is squeezed toward its ends, so that it needs no range switch.
    needle.style.rotate = `${((NEEDLE_DEG * reading_v) / (Math.abs(reading_v) + 6 * step_v)).toFixed(1)}deg`;
    write(volts, r < meters_v.length ? `${signed(reading_v, 1)} V` : "");
    // An untaught lamp has only noise on its meter, and would flicker.
    const wired = !lamp_per_class || taught.includes(r);
    const lit = Boolean(lamps[r]) && wired && !blank;
    if (lamp.classList.toggle("lit", lit) !== (lamp.ariaLabel === `R${r} lit`) || !lamp.ariaLabel) {
      lamp.ariaLabel = `R${r} ${lit ? "lit" : "dark"}`;
    }
    const thrown = String(forced === null ? driven[r] > 0 : words[forced][r] === 1);
    if (toggle.ariaChecked !== thrown) toggle.ariaChecked = thrown;
  });
  write($("answer"), answer === null ? "· · ·" : names[answer]);
  $("reinforce").classList.toggle("held", driven.some(Boolean));
  if (settled && $("word").value !== String(forced ?? "")) $("word").value = forced ?? "";
}
