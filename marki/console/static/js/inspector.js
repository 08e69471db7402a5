// The selected A-unit: its leads, its knob, its motor and the trace of its weight.

import { $, element, set, signed, write } from "./dom.js";
import { control, dial, now } from "./link.js";
import { Paper, roundUp } from "./paper.js";

const paper = new Paper($("trace"));
let listed = "";

const inHand = () => now.frame?.unit.lead_in_hand ?? null;

async function pickUp(lead) {
  const { ok } = await control("pick_up", { lead });
  if (ok && lead !== null) $("monitor").focus();
}

addEventListener("keydown", ({ key }) => key === "Escape" && inHand() !== null && pickUp(null));
$("seize").onchange = ({ target }) =>
  control("seize", { knob: now.frame.unit.knob, on: target.checked });
$("turn").oninput = ({ target }) =>
  dial("turn", { knob: now.frame.unit.knob, volts: target.valueAsNumber });

function leadButton([lead, cell, sign, pulled]) {
  const { side } = now.layout;
  const socket = `r${Math.floor(cell / side)}c${cell % side}`;
  return element("button", {
    className: `${sign > 0 ? "excites" : "inhibits"} ${pulled ? "pulled" : ""}`,
    textContent: `${sign > 0 ? "+" : "−"}${socket}`,
    title: `Move this ${sign > 0 ? "excitatory" : "inhibitory"} lead from ${socket}`,
    onclick: () => pickUp(inHand() === lead ? null : lead),
  });
}

function state({ leads, excitation, threshold, firing, jammed, wiper_open }) {
  const sum = leads.length
    ? `Lit leads sum to ${signed(excitation, 0)}; it needs ${signed(threshold, 0)}`
    : "A bias unit, with no leads";
  const subject = jammed ? "Its relay is jammed, so it" : "It";
  const wiper = wiper_open ? " Its wiper is open." : "";
  return `${sum}. ${subject} ${firing ? "fires" : "is silent"}.${wiper}`;
}

export function layout({ range_v }) {
  Object.assign($("turn"), { min: -range_v, max: range_v });
}

export function frame({ unit, lit, travel, settled }) {
  const { knob, a_unit, r_unit, leads, weight_v, seized } = unit;
  if (listed !== (listed = JSON.stringify(leads)))
    $("leads").replaceChildren(...leads.map(leadButton));
  leads.forEach(([lead, cell], at) => {
    const button = $("leads").children[at];
    button.classList.toggle("live", lit[cell] === 1);
    set(button, { ariaPressed: String(lead === inHand()) });
  });
  write($("unit-name"), `A-unit ${a_unit} to R${r_unit}`);
  write($("unit-state"), state(unit));
  write($("weight"), `${signed(weight_v)} V`);
  if (!settled) return;
  $("turn").value = travel[knob] * now.layout.range_v;
  $("seize").checked = seized;
}

export function charts({ trace, latest }) {
  const farthest = Math.max(...trace.map(([, volts]) => Math.abs(volts)));
  const reach = roundUp(Math.max(farthest, now.layout.step_v, 1e-3));
  paper.draw({
    lines: [{ points: trace, tint: "#1f4f8c", stepped: true }],
    end: latest,
    rules: [-reach, 0, reach],
    label: (volts) => `${signed(volts, reach < 1 ? 1 : 0)} V`,
    cursor: now.frame.mode === "history" ? now.frame.presentations : null,
  });
}
