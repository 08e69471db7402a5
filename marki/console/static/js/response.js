// The R-units: a meter, a lamp, a name and a forcing switch each; and the reinforce button.

import { paintSlides } from "./canvas.js";
import { $, element, set, signed, write } from "./dom.js";
import { control, now } from "./link.js";
import { Meter } from "./meter.js";

const LAMPS = 8; // the panel has them all, even where a scenario uses fewer

let rows = [];

function build(r) {
  const row = $("r-unit").content.firstElementChild.cloneNode(true);
  const [face, volts, lamp, picture, name, toggle] = row.querySelectorAll(
    "canvas, output, button, input",
  );
  name.ariaLabel = `Name of R${r}`;
  toggle.ariaLabel = `Force R${r}`;
  name.onchange = async () => {
    const { ok } = await control("name", { word: r, name: name.value });
    if (!ok) name.value = now.layout.given_names[r];
  };
  name.onkeydown = ({ key }) => {
    if (key === "Enter") name.blur(); // which puts a phone's keyboard away
  };
  lamp.onclick = toggle.onclick = () => control("force", { word: wordAfterThrowing(r) });
  return { row, meter: new Meter(face), volts, lamp, picture, name, toggle };
}

/** The class that the switches name once this one is thrown, or the nearest that they can. */
function wordAfterThrowing(r) {
  const { words, lamp_per_class } = now.layout;
  const { forced, settled } = now.frame;
  if (lamp_per_class) return forced === r && settled ? null : r;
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
  const { r_units, lamp_per_class, names, given_names, classes, side, role } = machine;
  if (rows.length !== Math.max(r_units, LAMPS)) {
    rows = Array.from({ length: Math.max(r_units, LAMPS) }, (_, r) => build(r));
    $("r-units").replaceChildren(...rows.map(({ row }) => row));
  }
  $("r-units").classList.toggle("many", r_units > LAMPS);
  const classOf = (r) => lamp_per_class && classes.find(({ word }) => word === r);
  const unused = names.findIndex((_, r) => !classOf(r));
  rows.forEach(({ row, lamp, picture, name }, r) => {
    const newest = classOf(r)?.newest;
    row.classList.toggle("spare", (row.inert = r >= r_units));
    lamp.classList.toggle("suggested", r === unused);
    picture.hidden = !newest;
    if (newest) paintSlides(picture, newest.light.subarray(0, side ** 2));
    name.disabled = role === "visitor" || !lamp_per_class;
    name.placeholder = classOf(r) ? names[r] : name.disabled || row.inert ? "" : "name it";
    if (document.activeElement !== name) {
      name.value = row.inert ? "" : lamp_per_class ? given_names[r] : meaning(r, machine);
    }
    name.title = name.value;
  });
  $("word-choice").hidden = lamp_per_class;
  const choices = names.map((text, value) => element("option", { text, value }));
  $("word").replaceChildren(new Option("?", ""), ...choices);
}

export function frame({ meters_v, lamps, driven, forced, answer, refiles, mode, settled }) {
  const { words, names, step_v } = now.layout;
  rows.forEach(({ meter, volts, lamp, toggle }, r) => {
    meter.show(meters_v[r] ?? 0, 6 * step_v);
    write(volts, r in meters_v ? `R${r} ${signed(meters_v[r], 1)} V` : "");
    set(lamp, {
      ariaLabel: `R${r} ${lamp.classList.toggle("lit", lamps[r] === true) ? "lit" : "dark"}`,
    });
    const thrown = forced === null ? driven[r] > 0 : words[forced][r] === 1;
    set(toggle, { ariaChecked: String(thrown) });
    lamp.classList.toggle("forced", thrown);
  });
  write($("answer"), answer === null ? "· · ·" : names[answer]);
  write($("reinforce"), refiles ? "Refile" : "Reinforce");
  set($("reinforce"), { disabled: mode === "history" });
  $("reinforce").classList.toggle("held", driven.some(Boolean));
  if (settled) set($("word"), { value: String(forced ?? "") });
}
