// The wall of potentiometers: a bank for each R-unit, level with its meter.

import { ARROWS, disc, glow, rem, ring, sprite, Surface, TURN } from "./canvas.js";
import { $, clamp, count, write } from "./dom.js";
import { control, dial, now } from "./link.js";

const SHADES = 8; // each way from zero
const SMALLEST_KNOB_PX = 7; // below this there is only room for the colour
const BUS_REM = 1.5; // room on the right for the wires to the meters
const PANEL = "#262b29";
const GROOVE = "#0c0d0c";
const DEGREES_APART = 2;
const [SLACK_PX, PX_TO_STOP] = [6, 120]; // when a knob is dragged
const MOST_FACES = 4000;
const RIMS = [null, "#fff1c0", "#7dff8e"]; // silent, firing, motor running

const wall = new Surface($("knobs"), cast);
let banks, places, pitch;
let faces; // every look that a knob has had, ready to stamp
let shown; // the look that each knob has on the wall

/** Grey at zero, through to amber or blue. */
function tint(shade) {
  const strength = Math.abs(shade) / SHADES;
  const full = shade > 0 ? [250, 140, 24] : [56, 160, 236];
  return `rgb(${[66, 70, 67].map((grey, at) => grey + (full[at] - grey) * strength).join(" ")})`;
}

/** Share the wall out among the banks, with the number of rows that makes the knobs largest. */
function arrange({ knob_r_unit, r_units }) {
  const members = Array.from({ length: r_units }, () => []);
  knob_r_unit.forEach((r, knob) => members[r].push(knob));
  const most = Math.max(...members.map((bank) => bank.length));
  const gap = Math.min(wall.height / r_units / 12, 5);
  const [width, height] = [wall.width - 4 - BUS_REM * rem(), (wall.height - gap) / r_units - gap];
  const fit = (rows) => Math.min(width / Math.ceil(most / rows), height / rows);
  let rows = 1;
  for (let tried = 2; tried <= most; tried++) if (fit(tried) > fit(rows)) rows = tried;
  const columns = Math.ceil(most / rows);
  pitch = Math.max(Math.floor(Math.min(fit(rows), 64) * devicePixelRatio), 1) / devicePixelRatio;
  places = [];
  return members.map((bank, r) => {
    const top = gap + r * (height + gap);
    bank.forEach((knob, at) => {
      const x = 4 + (((at % columns) + 0.5) * width) / columns;
      const y = top + ((Math.floor(at / columns) + 0.5) * height) / rows;
      places[knob] = [x, y].map((place) => Math.round(place * devicePixelRatio) / devicePixelRatio);
    });
    return [top - gap / 3, height + (2 * gap) / 3];
  });
}

function cast() {
  if (!now.layout || !wall.width) return;
  [banks, faces, shown] = [arrange(now.layout), new Map(), []];
  const { pen } = wall;
  pen.fillStyle = GROOVE;
  pen.fillRect(0, 0, wall.width, wall.height);
  pen.fillStyle = PANEL;
  for (const [top, height] of banks) pen.fillRect(1, top, wall.width - BUS_REM * rem() + 1, height);
  if (now.frame) frame(now.frame);
}

function drawKnob(pen, shade, degrees, rim, broken, selected) {
  const small = pitch < SMALLEST_KNOB_PX;
  pen.scale(pitch, pitch);
  pen.fillStyle = selected ? "#ff4a30" : small && !broken ? tint(shade) : PANEL;
  pen.fillRect(-0.5, -0.5, 1, 1);
  if (small) return;
  disc(pen, 0, 0, 0.45, "#070807");
  if (rim) ring(pen, 0, 0, 0.46, RIMS[rim], rim === 1 ? 0.065 : 0.1);
  disc(pen, 0, 0, 0.36, tint(shade));
  disc(pen, 0, 0, 0.36, glow(pen, 0.4, ["#ffffff50", "#ffffff08", "#00000038"], -0.13));
  Object.assign(pen, { strokeStyle: "#ff3b22", lineWidth: 0.11 });
  if (broken) pen.stroke(new Path2D("M-.4-.4L.4 .4M-.4 .4L.4-.4"));
  pen.rotate((degrees * TURN) / 360);
  pen.fillStyle = "#000a";
  pen.fill(new Path2D("M-.06-.43H.06L.13 .3H-.13Z"));
  pen.fillStyle = "#fffdf2";
  pen.fillRect(-0.042, -0.42, 0.084, 0.46);
}

/** From each bank to its meter, aglow while the lamp is lit. */
function drawBuses(pen, lamps) {
  const [from, to] = [wall.width - BUS_REM * rem() + 2, wall.width];
  pen.fillStyle = GROOVE;
  pen.fillRect(from, 0, to - from, wall.height);
  banks.forEach((_, r) => {
    const start = ((r + 0.5) * wall.height) / banks.length;
    const end = ((r + 0.5) * wall.height) / Math.max(banks.length, 8);
    const bend = from + ((to - from) * (r + 1)) / (banks.length + 1);
    Object.assign(pen, {
      strokeStyle: lamps[r] ? "#ffb648" : "#8b8468",
      lineWidth: lamps[r] ? 2.5 : 1.5,
    });
    pen.stroke(new Path2D(`M${from} ${start}H${bend}V${end}H${to}`));
  });
}

function select(x, y) {
  const distance = ([across, down]) => Math.hypot(across - x, down - y);
  const knob = places.reduce(
    (best, place, at) => (distance(place) < distance(places[best]) ? at : best),
    0,
  );
  now.frame.unit.knob = knob;
  control("select", { knob });
  return knob;
}

let grip = null; // the knob that the mouse has taken hold of: where, and at what voltage

wall.canvas.onpointerdown = (event) => {
  if (event.pointerType !== "mouse" || event.button) return; // a finger scrolls the page
  const knob = select(event.offsetX, event.offsetY);
  if (now.layout.role === "visitor" || now.frame.mode === "history") return;
  wall.canvas.setPointerCapture(event.pointerId);
  grip = { knob, along: event.offsetX - event.offsetY, travel: now.frame.travel[knob] };
};
wall.canvas.onpointermove = ({ offsetX, offsetY }) => {
  const pulled = grip ? offsetX - offsetY - grip.along : 0; // up or right turns it up
  if (!(grip && (grip.turning ||= Math.abs(pulled) > SLACK_PX))) return;
  const volts = (grip.travel + pulled / PX_TO_STOP) * now.layout.range_v;
  dial("turn", { knob: grip.knob, volts });
};
wall.canvas.onpointerup = ({ pointerType, offsetX, offsetY }) =>
  pointerType !== "mouse" && select(offsetX, offsetY);
wall.canvas.onlostpointercapture = () => (grip = null);
wall.canvas.onkeydown = (event) => {
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  const [[across, down], [x, y]] = [ARROWS[event.key], places[now.frame.unit.knob]];
  const onward = ([u, v]) => (u - x) * across + (v - y) * down;
  const cost = (place) =>
    onward(place) + 3 * Math.abs((place[0] - x) * down + (place[1] - y) * across);
  const [next] = places.filter((place) => onward(place) > 0).sort((a, b) => cost(a) - cost(b));
  if (next) select(...next);
};

export function layout({ knob_a_unit }) {
  write($("knob-count"), count(knob_a_unit.length));
  cast();
}

export function frame({ travel, turning, broken_knobs: broken, firing, lamps, unit }) {
  if (!places) return;
  const { pen } = wall;
  const { knob_a_unit, travel_deg, step_v, range_v } = now.layout;
  // The pointers show the true angles. The colours stretch to fit, so that small weights show too.
  const rms = Math.sqrt(travel.reduce((sum, share) => sum + share * share, 0) / travel.length);
  const fullScale = Math.max(1.4 * rms, (1.3 * step_v) / range_v, 1e-9);
  places.forEach(([x, y], knob) => {
    const shade = Math.round(SHADES * clamp(travel[knob] / fullScale, -1, 1));
    const notch =
      Math.round((travel[knob] * travel_deg) / 2 / DEGREES_APART) % (360 / DEGREES_APART);
    const rim = turning[knob] ? 2 : firing[knob_a_unit[knob]];
    const selected = Number(knob === unit.knob);
    const look = (((notch * 32 + shade) * 4 + rim) * 2 + broken[knob]) * 2 + selected;
    if (shown[knob] === look) return;
    if (!faces.has(look)) {
      const draw = (onto) =>
        drawKnob(onto, shade, notch * DEGREES_APART, rim, broken[knob], selected);
      faces.set(look, sprite(pitch, pitch, draw));
    }
    faces.get((shown[knob] = look))(pen, x, y);
  });
  if (faces.size > MOST_FACES) faces.clear();
  drawBuses(pen, lamps);
}
