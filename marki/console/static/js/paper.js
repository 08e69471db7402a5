// A pen recorder: lines against presentations, on ruled paper.

import { colour, disc, rem, Surface } from "./canvas.js";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const [FINE_RULE, RULE, MARK, FIGURES] = ["#d9793320", "#d9793360", "#1c211e90", "#565343"];

/** The first of 1, 2, 5, 10, 20 ... that is at least so large. */
export function roundUp(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((digit) => digit * power).find((step) => step >= least);
}

export class Paper extends Surface {
  constructor(canvas) {
    super(canvas, () => this.chart && this.draw(this.chart));
  }

  /** `lines` have points, a tint, and perhaps a name, dashes, steps, or `dotted` points. */
  draw(chart) {
    const { lines, end, rules, label, marks = [], cursor = null } = (this.chart = chart);
    const { pen, width, height } = this;
    if (!width) return;
    const em = (this.em = rem() * 0.8);
    const [left, right, top, bottom] = [3.6 * em, width - 1.2 * em, 0.9 * em, height - 1.6 * em];
    const [low, high, last] = [rules[0], rules.at(-1), Math.max(end, 4)];
    const step = roundUp(Math.max(end / Math.min(width / (4.5 * em), 5), 1));
    const x = (presentations) => left + ((right - left) * presentations) / last;
    const y = (value) => bottom - ((bottom - top) * (value - low)) / (high - low);
    const upright = (at, ...style) => this.stroke(`M${x(at)} ${top}V${bottom}`, ...style);

    pen.fillStyle = colour("ivory");
    pen.fillRect(0, 0, width, height);
    for (let at = 0; at <= last; at += step / 5) upright(at, FINE_RULE, 1);
    for (let at = 0; at <= last; at += step) {
      upright(at, RULE, 1);
      this.text(compact.format(at), "center", x(at), bottom + 0.9 * em);
    }
    for (const rule of rules) {
      this.stroke(`M${left} ${y(rule)}H${right}`, RULE, 1);
      this.text(label(rule), "right", left - 0.35 * em, y(rule));
    }
    for (const at of marks) if (at <= last) upright(at, MARK, 1, [2, 3]);

    pen.save();
    pen.clip(new Path2D(`M0 0H${x(end) + 4}V${height}H0Z`));
    for (const { points, tint, dashes, stepped, dotted = [] } of [...lines].reverse()) {
      const onward = (at, value) => (stepped ? `H${at}V${value}` : `L${at} ${value}`);
      const path = points.map(([at, value], row) =>
        row ? onward(x(at), y(value)) : `M${x(at)} ${y(value)}`,
      );
      this.stroke(path.join(""), tint, em / 6.5, dashes);
      for (const [at, value] of [...dotted, ...points.slice(-1)])
        disc(pen, x(at), y(value), em / 4.5, tint);
    }
    pen.restore();
    if (cursor !== null) upright(cursor, colour("ink"), 2);

    const named = lines.filter(({ name }) => name).reverse();
    named.forEach(({ name, tint, dashes }, row) => {
      const down = bottom - (0.9 + 1.2 * row) * em;
      this.text(name, "right", right - 2.4 * em, down, tint);
      this.stroke(`M${right - 2 * em} ${down}h${1.6 * em}`, tint, em / 6.5, dashes);
    });
  }

  stroke(path, strokeStyle, lineWidth, dashes = []) {
    Object.assign(this.pen, { strokeStyle, lineWidth, lineJoin: "round" });
    this.pen.setLineDash(dashes);
    this.pen.stroke(new Path2D(path));
  }

  text(words, textAlign, across, down, fillStyle = FIGURES) {
    const font = `500 ${this.em}px Jost`;
    Object.assign(this.pen, { textAlign, fillStyle, font, textBaseline: "middle" });
    this.pen.fillText(words, across, down);
  }
}
