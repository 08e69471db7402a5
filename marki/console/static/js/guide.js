// The line above the cabinets. The server words it.

import { $, set, write } from "./dom.js";
import { control, now } from "./link.js";

const KEYS = { run: "Run", pause: "Pause", present: "To the present" };

$("guide-key").onclick = () => control(now.frame.advice.key);

function say({ heading, sentence, target = "", key = "" }) {
  write($("guide-mark"), heading);
  write($("guide-text"), sentence);
  write($("guide-key"), KEYS[key] ?? "");
  set($("guide-key"), { hidden: !key });
  set(document.body.dataset, { beckon: target, heading });
}

export function sayBusy(job) {
  say({ heading: "Working", sentence: `${job}…` });
  if (now.frame) now.frame.stamp = ""; // so that the next one comes, whatever it holds
}

export const frame = ({ advice }) => say(advice);
