// A pen recorder: lines against presentations, on ruled paper.

import { colour, disc, rem, Surface } from "./canvas.js";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** The first of 1, 2, 5, 10, 20 ... that is at least so large. */
export function roundUp(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((digit) => digit * power).find((step) => step >= least);
}

export class Paper extends Surface {
  constructor(canvas) {
    super(canvas, () => this.chart && this.draw(this.chart));
  }

  /** `lines` have points, a colour, and perhaps a name, dashes, steps between the points, or `dotted` ones. */
  draw(chart) {
    const { lines, end, rules, label, marks = [], cursor = null } = (this.chart = chart);
    const { pen, width, height } = this;
    if (!width) return;
    const em = rem() * 0.78;
    const [left, right, top, bottom] = [3.6 * em, width - em, 0.9 * em, height - 1.6 * em];
    const [low, high, step] = [rules[0], rules.at(-1), roundUp(Math.max(end / 5, 1))];
    const last = Math.max(end, 4);
    const x = (presentations) => left + ((right - left) * presentations) / last;
    const y = (value) => bottom - ((bottom - top) * (value - low)) / (high - low);
    const stroke = (points, strokeStyle, lineWidth, dashes = []) => {
      Object.assign(pen, { strokeStyle, lineWidth, lineJoin: "round" });
      pen.setLineDash(dashes);
      pen.beginPath();
      for (const point of points) pen.lineTo(...point);
      pen.stroke();
    };
    const text = (words, textAlign, across, down, fillStyle = "#565343") => {
      Object.assign(pen, {
        textAlign,
        fillStyle,
        textBaseline: "middle",
        font: `500 ${em}px Jost`,
      });
      pen.fillText(words, across, down);
    };

    pen.fillStyle = colour("ivory");
    pen.fillRect(0, 0, width, height);
    for (let at = 0; at <= last; at += step / 5)
      stroke(
        [
          [x(at), top],
          [x(at), bottom],
        ],
        "#d9793320",
        1,
      );
    for (let at = 0; at <= last; at += step) {
      stroke(
        [
          [x(at), top],
          [x(at), bottom],
        ],
        "#d9793355",
        1,
      );
      text(compact.format(at), "center", x(at), bottom + 0.9 * em);
    }
    for (const rule of rules) {
      stroke(
        [
          [left, y(rule)],
          [right, y(rule)],
        ],
        "#d9793366",
        1,
      );
      text(label(rule), "right", left - 0.35 * em, y(rule));
    }
    for (const at of marks.filter((mark) => mark <= last)) {
      stroke(
        [
          [x(at), top],
          [x(at), bottom],
        ],
        "#1c211e90",
        1,
        [2, 3],
      );
    }

    pen.save();
    pen.clip(new Path2D(`M0 0H${x(end) + 4}V${height}H0Z`));
    for (const { points, tint, dashes, stepped, dotted = [] } of lines.toReversed()) {
      const corners = points.flatMap(([at, value], row) =>
        stepped && row
          ? [
              [x(at), y(points[row - 1][1])],
              [x(at), y(value)],
            ]
          : [[x(at), y(value)]],
      );
      stroke(corners, tint, em / 6.5, dashes);
      for (const [at, value] of [...dotted, ...points.slice(-1)])
        disc(pen, x(at), y(value), em / 4.5, tint);
    }
    pen.restore();
    if (cursor !== null)
      stroke(
        [
          [x(cursor), top],
          [x(cursor), bottom],
        ],
        colour("ink"),
        2,
      );

    lines
      .filter(({ name }) => name)
      .toReversed()
      .forEach(({ name, tint, dashes }, row) => {
        const down = bottom - (0.9 + 1.2 * row) * em;
        text(name, "right", right - 2.4 * em, down, tint);
        stroke(
          [
            [right - 2 * em, down],
            [right - 0.4 * em, down],
          ],
          tint,
          em / 6.5,
          dashes,
        );
      });
  }
}
