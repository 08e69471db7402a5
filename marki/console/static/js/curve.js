// The learning curve, the software learners beside it, and the slider through history.

import { $, count, percent, set, write } from "./dom.js";
import { control, dial, now } from "./link.js";
import { Paper } from "./paper.js";

const LEARNERS = { lms: ["LMS", "#1f66b8"], backprop: ["back-propagation", "#0a7a58"] };
const [MAIN, FAINT] = [{ tint: "#b52a16" }, { tint: "#8a7150", dashes: [4, 3] }];
const paper = new Paper($("curve"));

$("software_curves").onchange = ({ target }) => control("software_curves", { on: target.checked });

// The slider's last place, one beyond the latest presentation, is the present.
$("history").oninput = ({ target }) => {
  const atEnd = target.value === target.max;
  dial("look_back", { presentation: atEnd ? null : target.valueAsNumber });
};

export function frame({ presentations, latest, mode, settled }) {
  const past = mode === "history";
  write($("moment"), past ? count(presentations) : "now");
  if (!settled) return;
  set($("history"), { max: String(latest + 1), value: String(past ? presentations : latest + 1) });
}

export function charts({ curve, software_curves, marks, latest }) {
  const cursor = now.frame.mode === "history" ? now.frame.presentations : null;
  const onNew = now.layout.test_slides ? ", new slides" : "";
  const lines = [];
  const add = (name, points, style) => {
    if (!points.length) return;
    const reached = points.findLast(([at]) => at <= (cursor ?? latest));
    const score = reached ? percent(reached[1]) : `from no. ${count(points[0][0])}`;
    lines.push({ name: `${name}  ${score}`, points, ...style });
  };
  const tested = curve.filter(([, , test]) => test !== null).map(([at, , test]) => [at, test]);
  add("Mark I, new slides", tested, MAIN);
  add("Mark I, its own slides", curve, tested.length ? FAINT : MAIN);
  for (const [rule, points] of Object.entries(software_curves ?? {})) {
    const [name, tint] = LEARNERS[rule];
    add(name + onNew, points, { tint, dotted: points.slice(0, 12) });
  }
  paper.draw({ lines, end: latest, rules: [0, 0.25, 0.5, 0.75, 1], label: percent, marks, cursor });
  const legend = lines.map(({ name }) => name).join(". ");
  set($("curve"), { ariaLabel: `Share of slides named rightly. ${legend}` });
  if (now.frame.settled) $("software_curves").checked = software_curves !== null;
}
