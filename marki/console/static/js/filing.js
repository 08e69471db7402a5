// Slides that wait to be told their classes: opened pictures, a page's rows, or a class's drawings.

import { paintSlides } from "./canvas.js";
import { counted, element } from "./dom.js";
import { control, now } from "./link.js";
import { ask, notify, withdraw } from "./messages.js";

const COLUMNS = 12;
const HOW =
  "Give each row the name of its class. A new name takes a free lamp, and a row with none is left out.";

let asking = false;

function row({ title, count, light, suggested }) {
  const field = element("input", { className: "field", value: suggested, maxLength: 40 });
  Object.assign(field, { placeholder: "left out", autocapitalize: "off" });
  field.setAttribute("list", "class-names");
  const sheet = paintSlides(
    element("canvas", { className: "sheet" }),
    light,
    now.layout.side,
    COLUMNS,
  );
  return [field, element("label", {}, `${title}: ${counted(count, "slide")}`, sheet, field)];
}

export async function piles({ piles: waiting }) {
  if (!waiting.length) return asking && withdraw(); // another page has answered
  const { names, given_names, classes } = now.layout;
  const known = names.filter((_, at) => given_names[at] || classes.some(({ word }) => word === at));
  const list = element("datalist", { id: "class-names" }, ...known.map((name) => new Option(name)));
  const [rows, remark] = [waiting.map(row), element("p", {}, HOW)];
  for (;;) {
    asking = true;
    const agreed = await ask(
      "File these slides",
      [remark, ...rows.map(([, label]) => label), list],
      "File them",
    );
    asking = false;
    if (agreed === null) return;
    const { ok, message } = await control("file", {
      names: agreed ? rows.map(([field]) => field.value) : [],
    });
    if (ok) return;
    notify();
    Object.assign(remark, { textContent: message, className: "refusal" });
  }
}
