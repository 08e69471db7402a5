// The logbook: one presentation, told in its own numbers.

import { $, count, counted, element, signed, write } from "./dom.js";
import { now } from "./link.js";

const paragraph = (text) => element("p", {}, text);
const cells = (tag, texts) => texts.map((text) => element(tag, {}, text));
let told = "";

function story({
  presentation,
  taught,
  answer,
  lit,
  firing,
  margin_v,
  pulse_ms,
  r_units,
  motors,
  example,
}) {
  const names = now.layout.taught.map((word) => now.layout.names[word]);
  const opening = `No. ${count(presentation)}, “${names[taught]}”, closed ${counted(lit, "S-relay")} and fired ${counted(firing, "A-unit")}.`;
  const verdict = answer === taught ? "" : ` The machine said “${names[answer]}”.`;
  const rows = r_units.map(([units, meter_v, wanted, correction, change_v], r) =>
    element(
      "tr",
      { className: correction ? "turned" : "" },
      ...cells("td", [
        `R${r}`,
        units,
        signed(meter_v),
        `${wanted ? ">" : "<"} ${signed(wanted ? margin_v : -margin_v)}`,
        ["down", "-", "up"][correction + 1],
        correction ? signed(change_v) : "-",
      ]),
    ),
  );
  const heads = element(
    "tr",
    {},
    ...cells("th", ["", "firing", "meter V", "wanted", "motors", "change V"]),
  );
  const table = element("table", {}, heads, ...rows);
  if (!example) return [paragraph(`${opening}${verdict} No motor ran.`), table];
  const { a_unit, asked_deg, achieved_deg, before_v, after_v } = example;
  const turn = `That of A-unit ${a_unit} was asked for ${signed(asked_deg, 1)}° and made ${signed(achieved_deg, 1)}°: from ${signed(before_v)} to ${signed(after_v)}\u00a0V.`;
  return [
    paragraph(
      `${opening}${verdict} ${counted(motors, "motor")} ran for ${count(Math.round(pulse_ms))}\u00a0ms. ${turn}`,
    ),
    table,
  ];
}

export function charts({ explanation }) {
  write($("correction-name"), now.frame.past ? "This presentation" : "Last correction");
  if (told === (told = JSON.stringify([explanation, now.layout.names]))) return;
  const rule =
    "None yet. The rule: where a meter is on the wrong side of zero, or too near it, the motor of each firing A-unit in that bank runs for one pulse, up if the lamp should be lit and down if not. Nothing else ever changes.";
  $("correction").replaceChildren(...(explanation ? story(explanation) : [paragraph(rule)]));
}
