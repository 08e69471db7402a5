// The slate before the camera: it takes a drawing, or shows the slide that is there.

import { colour, paintSlide } from "./canvas.js";
import { $, element } from "./dom.js";
import { control, dial, now } from "./link.js";

const SLATE = "#181818";
const CHALK_SHARE = 0.075; // of the slate's width: enough to cover a photocell
const pad = $("pad");
const pen = pad.getContext("2d", { alpha: false });
const slide = element("canvas");

let last = null; // where the chalk is, while it touches
let own = false; // what is on the slate is a drawing that may be added to
let shown; // the serial of the stand, or the number of the slide, that the slate shows

const send = dial(
  "draw",
  () => ({ png: pad.toDataURL().split(",")[1] }),
  (answer) => (shown = answer?.stand),
);

function wipe() {
  pen.fillStyle = SLATE;
  pen.fillRect(0, 0, pad.width, pad.height);
}

function chalk(event) {
  const scale = pad.width / pad.clientWidth;
  const point = [event.offsetX * scale, event.offsetY * scale];
  Object.assign(pen, {
    strokeStyle: colour("chalk"),
    lineWidth: CHALK_SHARE * pad.width,
    lineCap: "round",
  });
  pen.beginPath();
  pen.moveTo(...(last ?? point));
  pen.lineTo(...(last = point));
  pen.stroke();
  send();
}

pad.onpointerdown = (event) => {
  if (!event.isPrimary || event.button) return;
  pad.setPointerCapture(event.pointerId);
  if (!own) {
    wipe();
    if (!now.frame.blank) control("wipe");
  }
  own = $("invitation").hidden = true;
  chalk(event);
};
pad.onpointermove = (event) => last && event.isPrimary && chalk(event);
pad.onlostpointercapture = () => (last = null);
// Or Chromium takes a brisk stroke for a fling, and swallows the tap that follows it.
pad.addEventListener("touchstart", (event) => event.preventDefault());

$("wipe").onclick = () => {
  wipe();
  own = false;
  control("wipe");
};
// Once a figure is taught, the next stroke begins a new one.
$("reinforce").addEventListener("click", () => ([own, shown] = [false, undefined]));

export function layout() {
  if (!now.layout.tray || typeof shown === "string") shown = undefined;
}

export function frame({ stand, light, blank, slide: number, settled }) {
  const wanted = stand?.serial ?? `slide ${number}`;
  if (last || !settled || wanted === shown) return;
  shown = wanted;
  own = Boolean(stand?.picture) && stand.name === "drawing" && !stand.lessons;
  $("invitation").toggleAttribute("hidden", !blank);
  if (stand?.picture) return showPicture(wanted);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(paintSlide(slide, light), 0, 0, pad.width, pad.height);
}

function showPicture(serial) {
  const picture = element("img", { src: `stand.png?${serial}` });
  picture.onload = () => {
    if (shown !== serial || last) return;
    const scale = pad.width / Math.max(picture.width, picture.height);
    const [width, height] = [picture.width * scale, picture.height * scale];
    wipe();
    pen.imageSmoothingEnabled = true;
    pen.drawImage(picture, (pad.width - width) / 2, (pad.height - height) / 2, width, height);
  };
}

wipe();
