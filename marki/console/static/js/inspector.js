// The selected A-unit: its leads, its knob, its motor and the trace of its weight.

import { $, element, signed, write } from "./dom.js";
import { control, dial, notify, now } from "./link.js";
import { Paper, roundUp } from "./paper.js";

const paper = new Paper($("trace"));
let inHand = null;
let listed = "";

/** The lead that has been picked up to be moved, or null. */
export const leadInHand = () => inHand;

function pickUp(lead) {
  inHand = lead;
  document.body.classList.toggle("moving-lead", lead !== null);
  if (lead !== null) $("monitor").focus();
}

export function plugInto(cell) {
  if (inHand === null) {
    if (!now.layout.kiosk)
      notify("To move a lead here, first press it in the A-unit’s list on the desk.");
    return;
  }
  control("replug", { lead: inHand, cell });
  pickUp(null);
}

addEventListener("keydown", ({ key }) => key === "Escape" && pickUp(null));
$("seize").onchange = ({ target }) =>
  control("seize", { knob: now.frame.unit.knob, on: target.checked });
$("turn").oninput = dial("turn", () => ({
  knob: now.frame.unit.knob,
  volts: $("turn").valueAsNumber,
}));

function leadButton([lead, cell, sign, pulled]) {
  const { side } = now.layout;
  const socket = `r${Math.floor(cell / side)}c${cell % side}`;
  return element("button", {
    className: `${sign > 0 ? "excites" : "inhibits"} ${pulled ? "pulled" : ""}`,
    textContent: `${sign > 0 ? "+" : "−"}${socket}`,
    title: `Move this ${sign > 0 ? "excitatory" : "inhibitory"} lead from ${socket}`,
    onclick: () => pickUp(inHand === lead ? null : lead),
  });
}

export function layout({ range_v }) {
  Object.assign($("turn"), { min: -range_v, max: range_v });
  pickUp(null);
}

export function frame({ unit, lit, travel, settled }) {
  const { knob, a_unit, r_unit, leads, excitation, threshold, firing, weight_v, seized } = unit;
  if (listed !== (listed = JSON.stringify(leads))) {
    $("leads").replaceChildren(...leads.map(leadButton));
    pickUp(null);
  }
  leads.forEach(([lead, cell], at) => {
    const button = $("leads").children[at];
    button.classList.toggle("live", lit[cell] === 1);
    if (button.ariaPressed !== String(lead === inHand)) button.ariaPressed = lead === inHand;
  });
  write($("unit-name"), `A-unit ${a_unit} to R${r_unit}`);
  const sum = leads.length
    ? `Lit leads sum to ${signed(excitation, 0)}; it needs ${signed(threshold, 0)}`
    : "A bias unit, with no leads";
  write($("unit-state"), `${sum}. It ${firing ? "fires" : "is silent"}.`);
  write($("weight"), `${signed(weight_v)} V`);
  if (!settled) return;
  $("turn").value = travel[knob] * now.layout.range_v;
  $("seize").checked = seized;
}

export function charts({ trace, latest }) {
  const reach = roundUp(
    Math.max(...trace.map(([, volts]) => Math.abs(volts)), now.layout.step_v, 1e-3),
  );
  paper.draw({
    lines: [{ points: trace, tint: "#1f4f8c", stepped: true }],
    end: latest,
    rules: [-reach, 0, reach],
    label: (volts) => `${signed(volts, reach < 1 ? 1 : 0)} V`,
    cursor: now.frame.past ? now.frame.presentations : null,
  });
}
