// The learning curve, the software learners beside it, and the slider through history.

import { $ } from "./dom.js";
import { control, dial, now } from "./link.js";
import { Paper } from "./paper.js";

const RIVALS = { lms: ["LMS", "#1f66b8"], backprop: ["back-propagation", "#0a7a58"] };
const paper = new Paper($("curve"));
const percent = (share) => `${Math.round(100 * share)} %`;

$("software_curves").onchange = ({ target }) => control("software_curves", { on: target.checked });
$("history").oninput = dial("scrub", () => ({ presentation: $("history").valueAsNumber }));

export function frame({ presentations, latest, settled }) {
  if (settled) Object.assign($("history"), { max: latest, value: presentations });
}

export function charts({ curve, software_curves, marks, latest, settled }) {
  const tested = now.layout.test_slides > 0;
  const lines = [];
  const add = (name, points, style) => {
    const reached = points.findLast(([at]) => at <= latest);
    if (reached) lines.push({ name: `${name}  ${percent(reached[1])}`, points, ...style });
  };
  if (tested)
    add(
      "Mark I, new slides",
      curve.map(([at, , test]) => [at, test]),
      { tint: "#b52a16" },
    );
  add(
    "Mark I, its own slides",
    curve,
    tested ? { tint: "#8a7150", dashes: [4, 3] } : { tint: "#b52a16" },
  );
  for (const [rule, points] of Object.entries(software_curves ?? {})) {
    const [name, tint] = RIVALS[rule];
    // One that has stopped learning stays as good as it was.
    const held = points.length && points.at(-1)[0] < latest ? [[latest, points.at(-1)[1]]] : [];
    add(tested ? `${name}, new slides` : name, [...points, ...held], {
      tint,
      dotted: points.slice(0, 12),
    });
  }
  const cursor = now.frame.past ? now.frame.presentations : null;
  paper.draw({ lines, end: latest, rules: [0, 0.25, 0.5, 0.75, 1], label: percent, marks, cursor });
  $("curve").ariaLabel =
    `Share of slides named rightly. ${lines.map(({ name }) => name).join(". ")}`;
  if (settled) $("software_curves").checked = software_curves !== null;
}
