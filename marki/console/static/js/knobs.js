// The wall of potentiometers: a bank for each R-unit, level with its meter.

import { ARROWS, disc, glow, ring, sprite, Surface, TURN } from "./canvas.js";
import { $, clamp, count, write } from "./dom.js";
import { control, now } from "./link.js";

const SHADES = 8; // each way from zero
const SMALLEST_KNOB_PX = 7; // below this there is only room for the colour
const PANEL = "#262b29";

const wall = new Surface($("knobs"), cast);
let places, pitch, backing, caps, halo, spark;

/** Grey at zero, through to amber or blue. */
function tint(shade) {
  const strength = Math.abs(shade) / SHADES;
  const full = shade > 0 ? [250, 140, 24] : [56, 160, 236];
  return `rgb(${[66, 70, 67].map((grey, at) => grey + (full[at] - grey) * strength).join(" ")})`;
}
const TINTS = Array.from({ length: 2 * SHADES + 1 }, (_, at) => tint(at - SHADES));

/** Share the wall out among the banks, with the number of rows that makes the knobs largest. */
function arrange({ knob_r_unit, r_units }) {
  const banks = Array.from({ length: r_units }, () => []);
  knob_r_unit.forEach((r, knob) => banks[r].push(knob));
  const most = Math.max(...banks.map((bank) => bank.length));
  const gap = Math.min(wall.height / r_units / 12, 5);
  const [width, height] = [wall.width - 8, (wall.height - gap) / r_units - gap];
  const fit = (rows) => Math.min(width / Math.ceil(most / rows), height / rows);
  let rows = 1;
  for (let tried = 2; tried <= most; tried++) if (fit(tried) > fit(rows)) rows = tried;
  const columns = Math.ceil(most / rows);
  pitch = Math.min(fit(rows), 64);
  places = [];
  return banks.map((bank, r) => {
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
  const banks = arrange(now.layout);
  const size = 2 * Math.ceil(pitch * 0.6);
  backing = sprite(wall.width, wall.height, (pen) => {
    pen.translate(-wall.width / 2, -wall.height / 2);
    pen.fillStyle = "#0c0d0c";
    pen.fillRect(0, 0, wall.width, wall.height);
    for (const [top, height] of banks) {
      pen.fillStyle = PANEL;
      pen.fillRect(1, top, wall.width - 2, height);
      pen.fillStyle = "#fff2";
      pen.fillRect(1, top, wall.width - 2, 1);
    }
  });
  caps = TINTS.map((fill) =>
    sprite(size, size, (pen) => {
      disc(pen, 0, 0, pitch * 0.39, "#070807");
      disc(pen, 0, 0, pitch * 0.32, fill);
      disc(pen, 0, 0, pitch * 0.32, glow(pen, pitch * 0.36, ["#ffffff50", "#ffffff08", "#00000058"], -pitch * 0.13));
    }),
  );
  [halo, spark] = [["#fff3c4", "#fff3c4d0", "#ffd98a00"], ["#fff", "#8dff9c", "#3dff6a00"]].map(([core, rim, out]) =>
    sprite(size, size, (pen) => disc(pen, 0, 0, pitch * 0.56, glow(pen, pitch * 0.56, [core, core, core, rim, out]))),
  );
  if (now.frame) frame(now.frame);
}

function select(x, y) {
  const distance = ([across, down]) => Math.hypot(across - x, down - y);
  const knob = places.reduce((best, place, at) => (distance(place) < distance(places[best]) ? at : best), 0);
  now.frame.unit.knob = knob;
  control("select", { knob });
}

wall.canvas.onclick = (event) => select(event.offsetX, event.offsetY);
wall.canvas.onkeydown = (event) => {
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  const [[across, down], [x, y]] = [ARROWS[event.key], places[now.frame.unit.knob]];
  const onward = ([u, v]) => (u - x) * across + (v - y) * down;
  const cost = (place) => onward(place) + 3 * Math.abs((place[0] - x) * down + (place[1] - y) * across);
  const [next] = places.filter((place) => onward(place) > 0).sort((a, b) => cost(a) - cost(b));
  if (next) select(...next);
};

export function layout({ knob_a_unit }) {
  write($("knob-count"), count(knob_a_unit.length));
  cast();
}

export function frame({ travel, turning, broken, firing, unit }) {
  if (!places) return;
  const { pen } = wall;
  const { knob_a_unit, travel_deg, step_v, range_v } = now.layout;
  // The pointers show the true angles. The colours stretch to fit, so that small weights show too.
  const rms = Math.sqrt(travel.reduce((sum, share) => sum + share * share, 0) / travel.length);
  const fullScale = Math.max(2 * rms, (1.3 * step_v) / range_v, 1e-9);
  const [pointers, crosses] = [new Path2D(), new Path2D()];
  backing(pen, wall.width / 2, wall.height / 2);
  places.forEach(([x, y], knob) => {
    const shade = SHADES + Math.round(SHADES * clamp(travel[knob] / fullScale, -1, 1));
    if (pitch < SMALLEST_KNOB_PX) {
      pen.fillStyle = broken[knob] ? "#000" : TINTS[shade];
      return pen.fillRect(x - pitch / 2, y - pitch / 2, pitch * 0.9, pitch * 0.9);
    }
    if (turning[knob]) spark(pen, x, y);
    else if (firing[knob_a_unit[knob]]) halo(pen, x, y);
    caps[shade](pen, x, y);
    const angle = (travel[knob] * travel_deg * TURN) / 720;
    pointers.moveTo(x, y);
    pointers.lineTo(x + Math.sin(angle) * pitch * 0.36, y - Math.cos(angle) * pitch * 0.36);
    const arm = pitch * 0.3;
    if (broken[knob]) crosses.addPath(new Path2D(`M${x - arm} ${y - arm}l${2 * arm} ${2 * arm}m0 ${-2 * arm}l${-2 * arm} ${2 * arm}`));
  });
  for (const [path, strokeStyle] of [[pointers, "#fffdf2"], [crosses, "#ff3b22"]]) {
    Object.assign(pen, { strokeStyle, lineWidth: pitch * 0.09 });
    pen.stroke(path);
  }
  ring(pen, ...places[unit.knob], Math.max(pitch * 0.58, 4), "#ff4a30", 2);
}
