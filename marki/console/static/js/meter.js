// A centre-zero panel meter. Its scale is squeezed toward the ends, so it needs no range switch.

import { colour, sprite, Surface } from "./canvas.js";

const SWING = 0.5; // radians each way
const GLASS = ["#cdc3a2", "#fbf5e0", "#f7f0d8", "#efe6c9"];

export class Meter extends Surface {
  angle = 0;

  constructor(canvas) {
    super(canvas, () => this.cast());
  }

  /** The point at an angle from upright, so far below the top of the scale. */
  at(angle, below) {
    const radius = this.width * 0.82;
    const reach = radius - below * this.height;
    return [
      this.width / 2 + Math.sin(angle) * reach,
      this.height * 0.2 + radius - Math.cos(angle) * reach,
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
      pen.fillStyle = pen.createLinearGradient(0, 0, 0, height);
      GLASS.forEach((tone, at) => pen.fillStyle.addColorStop(at / 3, tone));
      pen.fillRect(0, 0, width, height);
      for (const way of [-1, 1]) {
        const angles = [0, 1, 2, 3, 4, 5].map((tick) => (way * SWING * tick) / 5);
        const band = angles.map((angle) => this.at(angle, 0.2));
        this.line(pen, band, colour(way > 0 ? "plus" : "minus"), height * 0.14);
        for (const angle of angles) {
          const tick = [this.at(angle, angle ? 0 : -0.08), this.at(angle, 0.27)];
          this.line(pen, tick, colour("ink"), 0.8);
        }
      }
    });
    this.draw();
  }

  /** `half_v` takes the needle half way. */
  show(reading_v, half_v) {
    const angle = reading_v && (SWING * reading_v) / (Math.abs(reading_v) + half_v);
    if (angle === this.angle) return;
    this.angle = angle;
    this.draw();
  }

  draw() {
    if (!this.face) return;
    const { pen, width, height, angle } = this;
    this.face(pen, width / 2, height / 2);
    this.line(pen, [this.at(angle, -0.1), this.at(angle, 1)], "#b81c08", 1.8);
  }
}
