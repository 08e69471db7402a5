// A centre-zero panel meter. Its scale is squeezed toward the ends, so it needs no range switch.

import { colour, sprite, Surface } from "./canvas.js";
import { signed } from "./dom.js";

const SWING = 0.5; // radians each way
const GLASS = 0.64; // share of the height; the figures are on the bakelite below it

export class Meter extends Surface {
  constructor(canvas, name) {
    super(canvas, () => this.cast());
    this.name = canvas.ariaLabel = name;
  }

  /** The point at an angle from upright, so far below the top of the scale. */
  at(angle, below) {
    const radius = this.width * 0.82;
    const reach = radius - below * this.height;
    return [
      this.width / 2 + Math.sin(angle) * reach,
      this.height * 0.16 + radius - Math.cos(angle) * reach,
    ];
  }

  line(pen, points, strokeStyle, lineWidth) {
    Object.assign(pen, { strokeStyle, lineWidth });
    pen.stroke(new Path2D(`M${points.join("L")}`));
  }

  cast() {
    const { width, height } = this;
    this.face = sprite(width, height, (pen) => {
      pen.translate(-width / 2, -height / 2);
      pen.fillStyle = colour("bakelite");
      pen.fillRect(0, 0, width, height);
      const glass = pen.createLinearGradient(0, 0, 0, height * GLASS);
      ["#cdc3a2", "#fbf5e0", "#f7f0d8", "#efe6c9"].forEach((tone, at) =>
        glass.addColorStop(at / 3, tone),
      );
      pen.fillStyle = glass;
      pen.roundRect(2.5, 2.5, width - 5, height * GLASS - 2.5, 3);
      pen.fill();
      for (const [way, tone] of [
        [-1, "minus"],
        [1, "plus"],
      ]) {
        const angles = [0, 1, 2, 3, 4, 5].map((tick) => (way * SWING * tick) / 5);
        this.line(
          pen,
          angles.map((angle) => this.at(angle, 0.13)),
          colour(tone),
          height * 0.09,
        );
        for (const angle of angles)
          this.line(
            pen,
            [this.at(angle, angle ? 0 : -0.05), this.at(angle, 0.17)],
            colour("ink"),
            0.8,
          );
      }
    });
    this.draw();
  }

  /** `half_v` takes the needle half way. Without a reading, the meter is not in use. */
  show(reading_v, half_v) {
    const figures = reading_v === undefined ? "" : `${signed(reading_v, 1)} V`;
    const angle = reading_v ? (SWING * reading_v) / (Math.abs(reading_v) + half_v) : 0;
    if (figures === this.figures && angle === this.angle) return;
    Object.assign(this, { figures, angle });
    this.canvas.ariaLabel = `Meter of ${this.name} ${figures}`;
    this.draw();
  }

  draw() {
    if (!this.face) return;
    const { pen, width, height, angle = 0, figures = "" } = this;
    this.face(pen, width / 2, height / 2);
    this.line(pen, [this.at(angle, -0.06), this.at(angle, GLASS)], "#b81c08", 1.8);
    pen.fillStyle = colour("bakelite");
    pen.fillRect(0, height * GLASS, width, height);
    Object.assign(pen, {
      fillStyle: colour("ivory"),
      font: `500 ${Math.min(height * 0.29, width / 7)}px Jost`,
      textBaseline: "middle",
    });
    for (const [words, textAlign, across] of [
      [this.name, "left", 5],
      [figures, "right", width - 5],
    ]) {
      pen.textAlign = textAlign;
      pen.fillText(words, across, (height * (1.03 + GLASS)) / 2);
    }
  }
}
