// A class: the student's name and the teacher's handout; and the teacher's view of them all.

import { paintSlides } from "./canvas.js";
import { $, counted, element, percent, set, sleep, write } from "./dom.js";
import { control, view } from "./link.js";
import { ask } from "./messages.js";
import { Paper } from "./paper.js";

const STUDENTS_EVERY_MS = 1500;
const COLUMNS = 8;
const ONLY_HERE =
  "Only this computer can open this link. For the students’ own, start it again with --host 0.0.0.0.";

const cards = new Map(); // by the student's number
let watching = false;

$("student").onchange = ({ target }) => control("sign", { name: target.value });
$("take").onclick = () => control("take_handout", { take: true });
$("decline").onclick = () => control("take_handout", { take: false });
$("pool").onclick = () => control("pool");
$("hand-out").onclick = () => control("hand_out");
$("qr").onclick = () => $("invite").classList.toggle("large");

class Card {
  name = element("h3");
  state = element("p");
  drawings = element("div", { className: "drawings" });
  paper = new Paper(element("canvas"));

  constructor(number) {
    const drop = element("button", { onclick: () => this.drop(number) }, "Drop");
    const head = element("div", { className: "row" }, this.name, drop);
    const curve = element("div", { className: "fill paper" }, this.paper.canvas);
    this.node = $("students").appendChild(
      element("article", {}, head, this.state, curve, this.drawings),
    );
  }

  async drop(number) {
    const warning = `The machine of ${this.name.textContent} is wiped, with its drawings.`;
    if (await ask("Drop this student?", [element("p", {}, warning)], "Drop"))
      control("dismiss", { number });
  }

  async show({ number, name, title, slides, tray, curve }) {
    const [end = 0, right] = curve.at(-1) ?? [];
    const score = right === undefined ? "" : `, ${percent(right)} right`;
    write(this.name, name);
    write(this.state, `${title}: ${counted(slides, "slide")}${score}`);
    this.paper.draw({
      lines: [{ points: curve, tint: "#b52a16" }],
      end,
      rules: [0, 0.5, 1],
      label: percent,
    });
    if (this.tray === tray) return;
    const classes = await view(`students/${number}`);
    this.tray = tray;
    this.drawings.replaceChildren(
      ...classes.flatMap(({ name, count, light }) => [
        element("p", {}, name),
        paintSlides(
          element("canvas", { className: "sheet" }),
          light,
          Math.sqrt(light.length / count),
          COLUMNS,
        ),
      ]),
    );
  }
}

async function showStudents() {
  const students = await view("students");
  for (const [number, card] of cards) {
    if (students.some((one) => one.number === number)) continue;
    card.node.remove();
    cards.delete(number);
  }
  for (const student of students) {
    if (!cards.has(student.number)) cards.set(student.number, new Card(student.number));
    await cards.get(student.number).show(student);
  }
}

async function watchClass() {
  const link = new URL("..", location.href);
  $("class-link").append(element("span", {}, link.origin), element("span", {}, link.pathname));
  write(
    $("class-hint"),
    ["127.0.0.1", "localhost", "[::1]"].includes(link.hostname) ? ONLY_HERE : "",
  );
  $("qr-code").src = `qr.svg?${new URLSearchParams({ link })}`;
  for (;;) {
    await showStudents().catch(console.error); // the panel's own loop tells of a lost server
    await sleep(STUDENTS_EVERY_MS);
  }
}

export function layout({ role }) {
  if (role !== "teacher" || watching) return;
  watching = true;
  watchClass();
}

export function frame({ student, handout, settled }) {
  if (settled && document.activeElement !== $("student")) set($("student"), { value: student });
  set($("handout"), { hidden: !handout });
  if (!handout) return;
  write(
    $("handout-text"),
    `The teacher hands you a tray of ${counted(handout, "slide")}, on a new machine.`,
  );
}
