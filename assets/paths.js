// The lines along which a band's two dots move. Each shifts with the other handle, so Plotly cannot hold them.
import { clamp, el } from "./dom.js";
import { summed } from "./sums.js";

export class Paths {
  // `dots` are the chart's: the upper handle's, and then the lower's.
  constructor(dots, view) {
    Object.assign(this, { dots, view });
    this.element = el("canvas", { class: "ms-paths" });
  }

  // Each handle's line, from stop to stop, as far as it can go before it meets the other.
  get lines() {
    const { sums, sliders } = this.view;
    const [upper, lower] = sliders;
    const { low, high } = sums[this.dots[0].y.sum];
    const now = summed(this.dots[0].y, this.view);
    const line = (handle, column, from, to) => {
      const shift = now - column[sliders[handle].index];
      return { from, to, valueAt: (stop) => column[stop] + shift, colour: this.dots[handle].colour };
    };
    return [line(0, high, lower.index, high.length - 1), line(1, low, 0, upper.index)];
  }

  fit({ x, y }, across) {
    const ratio = window.devicePixelRatio;
    Object.assign(this.element, { width: ratio * x._length, height: ratio * y._length });
    this.element.style.cssText = `left:${x._offset}px;top:${y._offset}px;width:${x._length}px;height:${y._length}px`;
    this.pen = Object.assign(this.element.getContext("2d"), { lineWidth: 2.5 * ratio, lineJoin: "bevel" });
    this.lefts = this.view.sliders[0].positions.map((threshold) => ratio * x.l2p(across(threshold)));
    const [[bottom, top], { height }] = [y.range, this.element];
    this.topOf = (value) => height * clamp((top - value) / (top - bottom), -1, 2);
  }

  draw() {
    const { pen, element, lefts } = this;
    const gap = pen.lineWidth;
    pen.clearRect(0, 0, element.width, element.height);
    for (const { from, to, valueAt, colour } of this.lines) {
      pen.beginPath();
      for (let stop = from, drawn = -Infinity; stop <= to; stop++) {
        if (lefts[stop] - drawn < gap && stop < to) continue;
        drawn = lefts[stop];
        pen.lineTo(drawn, this.topOf(valueAt(stop)));
      }
      pen.strokeStyle = colour;
      pen.stroke();
    }
  }

  // For a saved image.
  traces(across) {
    return this.lines.map(({ from, to, valueAt, colour }) => {
      const x = this.view.sliders[0].positions.slice(from, to + 1).map(across);
      return { x, y: x.map((_, step) => valueAt(from + step)), mode: "lines", showlegend: false, line: { color: colour } };
    });
  }
}
