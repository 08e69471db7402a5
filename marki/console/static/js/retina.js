// The S-units: the monitor of neon lamps, and the stimulus switches below it.

import { CellGrid, colour, disc, glow, ring, sprite } from "./canvas.js";
import { $, count, write } from "./dom.js";
import { control, now } from "./link.js";

const PANEL = "#2b312e";
const EMBERS = 6; // shades of a lamp whose cell is lit, but not enough to close the relay

const plugInto = (cell) => now.layout.role !== "visitor" && control("plug_in", { cell });
const monitor = new CellGrid($("monitor"), cast, drawMonitor, plugInto);
const switches = new CellGrid($("switches"), cast, drawSwitches, flip);
let lamps, lit, cross, toggles, darkMonitor, switchesOff;
let sweeping = null; // the way that switches are thrown while the pointer is down

const isOn = (cell) => now.frame.light[cell] > 127;

/** Throw a switch, the other way unless told which, and say which way it went. */
function flip(cell, on) {
  const { stand, light } = now.frame;
  if (!stand || stand.taught) {
    // the server, too, starts the next figure clean
    light.fill(0);
    now.frame.stand = {};
  }
  on ??= !isOn(cell);
  if (isOn(cell) !== on) control("flip", { cell, on });
  light[cell] = on ? 255 : 0;
  return on;
}

monitor.canvas.onclick = (event) => plugInto(monitor.cellUnder(event));
switches.canvas.onpointerdown = (event) => {
  if (event.pointerType !== "mouse" || event.button) return; // a finger may be scrolling the page
  switches.canvas.setPointerCapture(event.pointerId);
  sweeping = flip(switches.cellUnder(event));
};
switches.canvas.onpointerup = (event) =>
  event.pointerType !== "mouse" && flip(switches.cellUnder(event));
switches.canvas.onpointermove = (event) =>
  sweeping !== null && flip(switches.cellUnder(event), sweeping);
switches.canvas.onlostpointercapture = () => (sweeping = null);

/** Make the lamps and toggles at their present size. */
function cast() {
  if (!now.layout) return;
  const { pitch } = monitor;
  lamps = Array.from({ length: EMBERS }, (_, shade) =>
    sprite(pitch, pitch, (pen) => {
      const ember = `hsl(22 ${12 + 13 * shade}% ${21 + 3 * shade}%)`;
      disc(
        pen,
        0,
        0,
        pitch * 0.38,
        glow(pen, pitch * 0.38, [ember, ember, "#0b0b0a"], -pitch * 0.1),
      );
    }),
  );
  lit = sprite(2 * pitch, 2 * pitch, (pen) => {
    disc(pen, 0, 0, pitch, glow(pen, pitch, ["#ff7a10c0", "#ff6a0048", "#ff5a0000"]));
    disc(pen, 0, 0, pitch * 0.4, glow(pen, pitch * 0.4, ["#fff8dc", "#ffd070", "#ff8f1f"]));
  });
  cross = sprite(pitch, pitch, (pen) => {
    pen.scale(pitch, pitch);
    Object.assign(pen, { strokeStyle: "#ff3b22", lineWidth: 0.13 });
    pen.stroke(new Path2D("M-.3-.3L.3 .3M-.3 .3L.3-.3"));
  });
  const size = switches.pitch;
  toggles = [false, true].map((on) =>
    sprite(size, size, (pen) => {
      const tip = size * (on ? -0.24 : 0.24);
      pen.fillStyle = PANEL;
      pen.fillRect(-size / 2, -size / 2, size, size);
      disc(pen, 0, 0, size * 0.3, "#0e100f");
      Object.assign(pen, { strokeStyle: on ? "#fff" : "#69726c", lineWidth: size * 0.2 });
      pen.stroke(new Path2D(`M0 0V${tip}`));
      disc(pen, 0, tip, size * (on ? 0.25 : 0.18), on ? "#fffdf2" : "#7f8981");
    }),
  );
  darkMonitor = bankOf(monitor, colour("bakelite"), lamps[0]);
  switchesOff = bankOf(switches, PANEL, toggles[0]);
  frame();
}

/** A whole grid at rest, so that a frame need only stamp the cells that differ from it. */
function bankOf(grid, ground, stamp) {
  return sprite(grid.width, grid.width, (pen) => {
    pen.translate(-grid.width / 2, -grid.width / 2);
    pen.fillStyle = ground;
    pen.fillRect(0, 0, grid.width, grid.width);
    for (let cell = 0; cell < grid.side ** 2; cell++) stamp(pen, ...grid.middle(cell));
  });
}

function drawMonitor() {
  if (!now.frame) return;
  const { pen, width, pitch } = monitor;
  const { glow: volts, lit: closed, broken_cells, unit } = now.frame;
  darkMonitor(pen, width / 2, width / 2);
  volts.forEach((level, cell) => {
    const shade = Math.min(Math.floor(level / 22), EMBERS - 1);
    if (shade && !closed[cell]) lamps[shade](pen, ...monitor.middle(cell));
  });
  closed.forEach((on, cell) => on && lit(pen, ...monitor.middle(cell)));
  broken_cells.forEach((broken, cell) => broken && cross(pen, ...monitor.middle(cell)));
  for (const [lead, cell, sign] of unit.leads) {
    const tint = lead === unit.lead_in_hand ? "#fff" : sign > 0 ? "#ff4a30" : "#4db2ff";
    ring(pen, ...monitor.middle(cell), pitch * 0.55, "#000", Math.max(pitch * 0.36, 3));
    ring(pen, ...monitor.middle(cell), pitch * 0.55, tint, Math.max(pitch * 0.2, 1.5));
  }
  monitor.drawCursor();
}

function drawSwitches() {
  if (!now.frame) return;
  const { pen, width } = switches;
  switchesOff(pen, width / 2, width / 2);
  now.frame.light.forEach((_, cell) => isOn(cell) && toggles[1](pen, ...switches.middle(cell)));
  switches.drawCursor();
}

export function layout({ side }) {
  monitor.side = switches.side = side;
  write($("cell-count"), count(side ** 2));
  cast();
}

export function frame() {
  drawMonitor();
  drawSwitches();
}
