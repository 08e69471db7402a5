// The automatic operator: run, pause, step, the speed switch and the counters.

import { $, all, element, write } from "./dom.js";
import { control, now } from "./link.js";

const SPEEDS = [
  [0.04, "1/25"],
  [0.2, "1/5"],
  [1, "1960\nreal time"],
  [5, "× 5"],
  [30, "× 30"],
  [500, "× 500"],
  [null, "flat\nout"],
];
const angle = (position) => `${40 * (position - 3)}deg`;

const positions = SPEEDS.map(([times, text], position) => {
  const input = element("input", {
    type: "radio",
    name: "speed",
    onchange: () => control("speed", { times }),
  });
  const label = element("label", {}, input, text);
  label.style.setProperty("--angle", angle(position));
  $("speed").append(label);
  return input;
});

/** The control that the large key works, and what it says. */
function mainKey({ mode, resting }) {
  if (mode === "history") return ["present", "To the present"];
  if (mode === "running" || mode === "lesson") return ["pause", "Pause"];
  return ["run", resting ? "Run on" : "Run"];
}

$("run").onclick = () => control(mainKey(now.frame)[0]);
for (const key of all("[data-step]")) key.onclick = () => control("step", { by: key.dataset.step });

function clock(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const rest = (Math.floor((seconds % 60) * 100) / 100).toFixed(2).padStart(5, "0");
  return `${hours}:${String(minutes).padStart(2, "0")}:${hours < 100 ? rest : rest.slice(0, 2)}`;
}

export function frame(state) {
  const position = SPEEDS.findIndex(([times]) => times === state.speed);
  if (state.settled && position >= 0) {
    positions[position].checked = true;
    $("speed").style.setProperty("--angle", angle(position));
  }
  const [works, says] = mainKey(state);
  write($("run"), says);
  $("run").classList.toggle("running", works === "pause");
  write($("time"), clock(state.time_s));
  for (const [counter, digits] of [
    ["presentations", 7],
    ["corrections", 7],
    ["epochs", 4],
  ]) {
    write($(counter), String(state[counter]).padStart(digits, "0"));
  }
}
