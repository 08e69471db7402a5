// The slate before the camera: it takes a drawing, or shows the slide that is there.

import { colour, paintSlides, Surface } from "./canvas.js";
import { $, clamp, element, set, write } from "./dom.js";
import { control, dial, now } from "./link.js";

const SLATE = "#181818";
const SIDE = 1000; // of the slate, in the units of a stroke
const [CHALK, LEAST_STEP] = [75, 10];
const KEEP_DRAWING = ["draw", "force", "name", "select", "touch", "speed"];

const slate = new Surface($("pad"), paint);
const chalks = new Map(); // for each pointer on the slate: its stroke, and whether it has company

let strokes = [];
let picture = null; // shown in their place
let open = false; // the strokes are of a drawing that may be added to
let shown; // the serial of the stand, or the number of the slide

function paint() {
  const { pen, width } = slate;
  pen.fillStyle = SLATE;
  pen.fillRect(0, 0, width, width);
  if (picture?.width) {
    const scale = width / Math.max(picture.width, picture.height);
    const [across, down] = [picture.width * scale, picture.height * scale];
    pen.imageSmoothingEnabled = picture instanceof Image;
    pen.drawImage(picture, (width - across) / 2, (width - down) / 2, across, down);
  }
  strokes.forEach(paintStroke);
}

function paintStroke(points) {
  const { pen, width } = slate;
  const round = { lineCap: "round", lineJoin: "round" };
  Object.assign(pen, { strokeStyle: colour("chalk"), lineWidth: (CHALK * width) / SIDE, ...round });
  pen.beginPath();
  pen.moveTo(...points[0].map((place) => (place * width) / SIDE - 0.01)); // so that a dot shows
  for (const point of points) pen.lineTo(...point.map((place) => (place * width) / SIDE));
  pen.stroke();
}

function pointOf({ clientX, clientY }) {
  const { left, top, width } = slate.canvas.getBoundingClientRect();
  const places = [clientX - left, clientY - top];
  return places.map((place) => clamp(Math.round((SIDE * place) / width), -100, SIDE + 100));
}

/** After a figure is taught, the next stroke begins a new one. */
function chalk(stroke) {
  if (!open) {
    [strokes, picture, open] = [[], null, true];
    paint();
  }
  shown = undefined;
  if (!strokes.includes(stroke)) strokes.push(stroke);
  $("invitation").hidden = true;
  paintStroke(stroke.slice(-2));
  dial("draw", { strokes });
}

// A finger that only rests on the slate, beside one that draws, leaves no mark.
slate.canvas.onpointerdown = (event) => {
  if (event.button || !now.frame) return;
  if (now.layout.table || now.frame.mode === "history") {
    return control("draw", { strokes: [] }); // which says why not
  }
  slate.canvas.setPointerCapture(event.pointerId);
  chalks.set(event.pointerId, { stroke: [pointOf(event)] });
  if (chalks.size > 1) chalks.forEach((one) => (one.shared = true));
};
slate.canvas.onpointermove = (event) => {
  const stroke = chalks.get(event.pointerId)?.stroke;
  if (!stroke) return;
  const [[x, y], [lastX, lastY]] = [pointOf(event), stroke.at(-1)];
  if (Math.hypot(x - lastX, y - lastY) < (stroke.length > 1 ? 1 : 2) * LEAST_STEP) return;
  stroke.push([x, y]);
  chalk(stroke);
};
slate.canvas.onpointerup = ({ pointerId }) => {
  const { stroke, shared } = chalks.get(pointerId) ?? {};
  if (stroke?.length === 1 && !shared) chalk(stroke);
};
slate.canvas.onlostpointercapture = ({ pointerId }) => {
  chalks.delete(pointerId);
  if (now.frame) now.frame.stamp = ""; // the slate may have missed a frame meanwhile
};
// Or Chromium takes a brisk stroke for a fling, and swallows the tap that follows it.
slate.canvas.addEventListener("touchstart", (event) => event.preventDefault());

$("wipe").onclick = () => control("wipe");
$("undo").onclick = () => control("undo");
addEventListener("control", ({ detail }) => (open &&= KEEP_DRAWING.includes(detail)));

export function layout() {
  if (typeof shown === "string") shown = undefined; // the slides may have other numbers now
}

export function frame({ stand, light, blank, slide, settled, demonstrating, mode, undo }) {
  write($("undo-what"), undo ?? "");
  set($("undo"), { disabled: !undo || mode === "history" });
  set($("wipe"), { disabled: mode === "history" });
  if (!settled || [...chalks.values()].some(({ stroke }) => stroke.length > 1)) return;
  open = Boolean(stand?.strokes) && !stand.taught;
  set($("invitation"), {
    hidden:
      now.layout.table ||
      mode === "history" ||
      !(demonstrating || (blank && !stand?.strokes?.length)),
  });
  if (shown === (shown = stand?.serial ?? `slide ${slide}`)) return;
  strokes = stand?.strokes ?? [];
  if (stand?.strokes) picture = null;
  else if (stand?.picture) picture = element("img", { src: `stand.png?${shown}`, onload: paint });
  else picture = paintSlides(element("canvas"), light);
  paint();
}
