// Faults made by hand, and the lamp's dimmer.

import { $, counted, write } from "./dom.js";
import { control, dial } from "./link.js";

for (const key of document.querySelectorAll("[data-fault]")) {
  key.onclick = () =>
    control("damage", { kind: key.dataset.fault, share: Number(key.dataset.share) });
}
$("repair").onclick = () => control("repair");
$("lamp").oninput = dial("lamp", () => ({ brightness: $("lamp").valueAsNumber }));

export function frame({ lamp, faults, settled }) {
  if (settled) $("lamp").value = lamp;
  write($("brightness"), `${Math.round(100 * lamp)} %`);
  const broken = Object.entries(faults)
    .filter(([, number]) => number)
    .map(([noun, number]) => counted(number, noun));
  write($("faults"), broken.length ? `Out of order: ${broken.join(", ")}.` : "Nothing is broken.");
}
