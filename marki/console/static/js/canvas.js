// Canvases that keep to their size on the page, and grids of things to point at.

import { clamp } from "./dom.js";

export const TURN = 2 * Math.PI;
const style = getComputedStyle(document.documentElement);

// Asking the style sheet in the middle of a frame would make the browser lay the page out again.
const colours = {};
let remPx;

export const colour = (name) => (colours[name] ??= style.getPropertyValue(`--${name}`));
export const rem = () => remPx;

/** Measured in CSS pixels and drawn in the screen's own. `resized` must draw it all again. */
export class Surface {
  width = 0;
  height = 0;

  constructor(canvas, resized) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d", { alpha: false });
    new ResizeObserver(([{ contentRect }]) => {
      ({ width: this.width, height: this.height } = contentRect);
      remPx = parseFloat(style.fontSize);
      sharpen(this.pen, this.width, this.height);
      resized();
    }).observe(canvas);
  }
}

function sharpen(pen, width, height) {
  pen.canvas.width = Math.max(Math.round(width * devicePixelRatio), 1);
  pen.canvas.height = Math.max(Math.round(height * devicePixelRatio), 1);
  pen.scale(pen.canvas.width / (width || 1), pen.canvas.height / (height || 1));
}

/** Something drawn once, to be stamped many times. Its middle is at 0, 0. */
export function sprite(width, height, draw) {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  sharpen(pen, width, height);
  pen.translate(width / 2, height / 2);
  draw(pen);
  const canvas = pen.canvas.transferToImageBitmap();
  const [across, down] = [canvas.width / devicePixelRatio, canvas.height / devicePixelRatio];
  // On whole pixels, stamping is a plain copy.
  const snap = (place) => Math.round(place * devicePixelRatio) / devicePixelRatio;
  return (onto, x, y) =>
    onto.drawImage(canvas, snap(x - across / 2), snap(y - down / 2), across, down);
}

export function disc(pen, x, y, radius, fill) {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.fill();
}

export function ring(pen, x, y, radius, stroke, width) {
  pen.strokeStyle = stroke;
  pen.lineWidth = width;
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.stroke();
}

/** A radial gradient with evenly spaced colours, its highlight a little off centre if asked. */
export function glow(pen, radius, colours, offset = 0) {
  const gradient = pen.createRadialGradient(offset, offset, 0, 0, 0, radius);
  colours.forEach((one, at) => gradient.addColorStop(at / (colours.length - 1), one));
  return gradient;
}

/** Paint a slide's light, a pixel to a cell; or several slides, side by side in rows. */
export function paintSlides(canvas, light, side = Math.sqrt(light.length), columns = 1) {
  const [cells, pitch] = [side ** 2, columns > 1 ? side + 2 : side];
  const image = new ImageData(pitch * columns, pitch * Math.ceil(light.length / cells / columns));
  light.forEach((level, at) => {
    const [slide, cell] = [Math.floor(at / cells), at % cells];
    const x = (slide % columns) * pitch + (cell % side);
    const y = Math.floor(slide / columns) * pitch + Math.floor(cell / side);
    const pixel = 4 * (y * image.width + x);
    image.data.fill(24 + level * 0.86, pixel, pixel + 3)[pixel + 3] = 255;
  });
  Object.assign(canvas, { width: image.width, height: image.height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** The retina's square of cells on a canvas, with a cursor for the keyboard. */
export class CellGrid extends Surface {
  side = 1;
  cursor = 0;

  constructor(canvas, resized, moved, pressed) {
    super(canvas, resized);
    canvas.onfocus = canvas.onblur = moved;
    canvas.onkeydown = (event) => {
      if (event.key in ARROWS) {
        const [across, down] = ARROWS[event.key];
        const row = Math.floor(this.cursor / this.side);
        this.cursor = this.cell((this.cursor % this.side) + across, row + down);
        moved();
      } else if (event.key === " " || event.key === "Enter") pressed(this.cursor);
      else return;
      event.preventDefault();
    };
  }

  get pitch() {
    return this.width / (this.side + 0.8);
  }

  cell(column, row) {
    return clamp(row, 0, this.side - 1) * this.side + clamp(column, 0, this.side - 1);
  }

  middle(cell) {
    const { side, pitch } = this;
    return [((cell % side) + 0.9) * pitch, (Math.floor(cell / side) + 0.9) * pitch];
  }

  cellUnder({ offsetX, offsetY }) {
    return this.cell(...[offsetX, offsetY].map((place) => Math.floor(place / this.pitch - 0.4)));
  }

  drawCursor() {
    if (document.activeElement !== this.canvas || !this.canvas.matches(":focus-visible")) return;
    ring(this.pen, ...this.middle(this.cursor), this.pitch * 0.75, "#fff", 2);
  }
}
