// The R-units: a meter, a lamp, a name and a forcing switch each; and the reinforce button.

import { paintSlide } from "./canvas.js";
import { $, element, write } from "./dom.js";
import { control, now } from "./link.js";
import { Meter } from "./meter.js";

const LAMPS = 8; // the panel has them all, even where a scenario uses fewer

let rows = [];

function build(r) {
  const row = $("r-unit").content.firstElementChild.cloneNode(true);
  const [face, lamp, picture, name, toggle] = row.querySelectorAll("canvas, .lamp, input, .toggle");
  name.ariaLabel = `Name of R${r}`;
  toggle.ariaLabel = `Force R${r}`;
  name.onchange = async () => {
    const accepted = await control("name", { word: r, name: name.value });
    if (!accepted) name.value = now.layout.names[r];
  };
  toggle.onclick = () => control("force", { word: wordAfterThrowing(r) });
  return { row, meter: new Meter(face, `R${r}`), lamp, picture, name, toggle };
}

/** The class that the switches name once this one is thrown, or the nearest that they can. */
function wordAfterThrowing(r) {
  const { words, lamp_per_class } = now.layout;
  const { forced } = now.frame;
  if (lamp_per_class) return forced === r ? null : r;
  const held = words[forced] ?? words[0].map(() => 0);
  const distance = (word) =>
    word[r] === held[r] ? Infinity : word.filter((bit, at) => bit !== held[at]).length;
  return words.reduce((best, word, at) => (distance(word) < distance(words[best]) ? at : best), 0);
}

/** What a lamp stands for where classes are patterns of lamps. */
function meaning(r, { words, names }) {
  const lit = names.filter((_, word) => words[word][r]);
  return words.length === 2 && lit.length === 1 ? `${lit[0]} if lit` : lit.join(" ");
}

$("reinforce").onclick = () => control("reinforce");
$("word").onchange = ({ target }) =>
  control("force", { word: target.value ? Number(target.value) : null });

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
    if (document.activeElement !== name)
      name.value = row.inert ? "" : lamp_per_class ? names[r] : meaning(r, machine);
    name.title = name.value;
    toggle.classList.toggle("suggested", r === unused);
  });
  $("word-choice").hidden = lamp_per_class;
  $("word").replaceChildren(
    new Option("?", ""),
    ...names.map((text, value) => element("option", { text, value })),
  );
}

export function frame({ meters_v, lamps, driven, forced, answer, settled }) {
  const { words, names, step_v } = now.layout;
  rows.forEach(({ meter, lamp, toggle }, r) => {
    meter.show(meters_v[r], 6 * step_v);
    const told = `R${r} ${lamp.classList.toggle("lit", lamps[r] === true) ? "lit" : "dark"}`;
    if (lamp.ariaLabel !== told) lamp.ariaLabel = told;
    const thrown = String(forced === null ? driven[r] > 0 : words[forced][r] === 1);
    if (toggle.ariaChecked !== thrown) toggle.ariaChecked = thrown;
  });
  write($("answer"), answer === null ? "· · ·" : names[answer]);
  $("reinforce").classList.toggle("held", driven.some(Boolean));
  if (settled && $("word").value !== String(forced ?? "")) $("word").value = forced ?? "";
}
