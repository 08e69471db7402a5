// Faults made by hand, and the projector's dimmer.

import { $, all, counted, percent, write } from "./dom.js";
import { control, dial } from "./link.js";

for (const key of all("[data-fault]")) {
  key.onclick = () => control("damage", { kind: key.dataset.fault, share: 0.25 });
}
$("repair").onclick = () => control("repair");
$("dimmer").oninput = ({ target }) => dial("dim", { brightness: target.valueAsNumber });

export function frame({ brightness, faults, settled }) {
  if (settled) $("dimmer").value = brightness;
  write($("brightness"), percent(brightness));
  const broken = Object.entries(faults)
    .filter(([, number]) => number)
    .map(([noun, number]) => counted(number, noun));
  write($("faults"), broken.length ? `Out of order: ${broken.join(", ")}.` : "Nothing is broken.");
}
