// The patchboard: S-unit sockets above, A-unit sockets below, and a sample of the leads between.

import { colour, disc, sprite, Surface } from "./canvas.js";
import { $, count, write } from "./dom.js";
import { now } from "./link.js";

const TINTS = {
  1: ["#c93a26", "#a82c1c", "#e0603c", "#d9a441"],
  "-1": ["#2468b4", "#1b4f8c", "#4b8fcc", "#cfd3c6"],
};

const board = new Surface($("cords"), () => {
  plugged = null;
  if (now.frame) frame(now.frame);
});
let sSockets, aSockets, tangle;
let plugged; // where the leads are that have been drawn

/** Sockets in rows within a rectangle, as near square as they will go. */
function field(sockets, columns, top, height) {
  const margin = board.width * 0.05;
  const across = (board.width - 2 * margin) / columns;
  const down = height / Math.ceil(sockets / columns);
  const places = Array.from({ length: sockets }, (_, at) => [
    margin + ((at % columns) + 0.5) * across,
    top + (Math.floor(at / columns) + 0.5) * down,
  ]);
  return { places, radius: 0.3 * Math.min(across, down) };
}

/** A lead hangs under its own weight. Its slack is fixed by its sockets, so it keeps its place. */
function cord(pen, cell, unit, tint, width) {
  const [[x0, y0], [x1, y1]] = [sSockets.places[cell], aSockets.places[unit]];
  const slack = Math.sin(cell * 12.9898 + unit * 78.233);
  const sway = slack * board.width * 0.34 + (board.width / 2 - x1) * 0.25;
  const sag = Math.min(board.height * (0.1 + 0.06 * slack), board.height - y1);
  const path = new Path2D();
  path.moveTo(x0, y0);
  path.bezierCurveTo(x0 + sway / 3, y0 + (y1 - y0) * 0.55, x1 + sway, y1 + sag * 1.6, x1, y1);
  for (const [stroke, share] of [
    ["#000c", 1.7],
    [tint, 1],
    ["#fff4", 0.25],
  ]) {
    Object.assign(pen, { strokeStyle: stroke, lineWidth: width * share });
    pen.stroke(path);
  }
  for (const [x, y] of [
    [x0, y0],
    [x1, y1],
  ])
    disc(pen, x, y, width * 1.25, tint);
}

function cast({ a_unit, leads }, cells) {
  const { side, a_units, cords } = now.layout;
  const { width, height } = board;
  const upper = Math.min(width * 0.9, height * 0.4);
  const columns = Math.ceil(Math.sqrt((a_units * width * 0.9) / (height * 0.42)));
  sSockets = field(side ** 2, side, width * 0.05, upper);
  aSockets = field(a_units, columns, height * 0.53, height * 0.42);
  tangle = sprite(width, height, (pen) => {
    pen.translate(-width / 2, -height / 2);
    pen.fillStyle = "#1d201e";
    pen.fillRect(0, 0, width, height);
    for (const { places, radius } of [sSockets, aSockets]) {
      for (const place of places) {
        disc(pen, ...place, radius, "#6d6a58");
        disc(pen, ...place, radius * 0.6, "#050505");
      }
    }
    cords.forEach(([unit, sign], at) => {
      cord(pen, cells[at], unit, TINTS[sign][at % 11 ? at % 3 : 3], width / 105);
    });
    pen.fillStyle = "#10121130";
    pen.fillRect(0, 0, width, height);
    for (const [, cell, sign, pulled] of leads) {
      if (!pulled) cord(pen, cell, a_unit, sign > 0 ? "#ffb9a0" : "#c4e6ff", width / 62);
    }
  });
}

function light({ places, radius }, states, fill) {
  const { pen } = board;
  const size = Math.max(radius * 1.5, 1);
  pen.fillStyle = fill;
  states.forEach(
    (on, at) => on && pen.fillRect(places[at][0] - size / 2, places[at][1] - size / 2, size, size),
  );
}

export function layout({ leads }) {
  write($("lead-count"), count(leads));
  plugged = null;
}

export function frame({ lit, firing, unit, cord_cells }) {
  if (!board.width) return;
  if (plugged !== (plugged = `${unit.a_unit} ${unit.leads} ${cord_cells}`)) cast(unit, cord_cells);
  tangle(board.pen, board.width / 2, board.height / 2);
  light(sSockets, lit, colour("neon"));
  light(aSockets, firing, "#fff6cf");
}
