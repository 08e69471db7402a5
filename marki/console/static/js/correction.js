// The logbook: one presentation, told in its own numbers.

import { $, element, write } from "./dom.js";
import { now } from "./link.js";

const [WANTED, MOTORS] = [3, 4]; // columns

let told = "";

function table(rows) {
  const heads = ["", "firing", "meter V", rows[0][WANTED] && "wanted", "motors", "change V"];
  const line = (tag, texts, className = "") =>
    element("tr", { className }, ...texts.map((text) => element(tag, {}, text)));
  const lines = rows.map((row) => line("td", row, row[MOTORS] === "-" ? "" : "turned"));
  return element("table", {}, line("th", heads), ...lines);
}

export function charts({ logbook }) {
  write(
    $("correction-name"),
    now.frame.mode === "history" ? "This presentation" : "Last correction",
  );
  if (told === (told = JSON.stringify(logbook))) return;
  const { story, rows } = logbook;
  $("correction").replaceChildren(element("p", {}, story), rows.length ? table(rows) : "");
}
