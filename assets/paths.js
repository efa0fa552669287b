// The lines along which a band's two dots move. Each shifts with the other handle, so Plotly cannot hold them.
import { el } from "./dom.js";
import { summed } from "./sums.js";

export class Paths {
  // `dots` are the chart's: the upper handle's, and then the lower's.
  constructor(dots, view) {
    Object.assign(this, { dots, view });
    this.element = el("canvas", { class: "ms-paths" });
  }

  // The thresholds and values that each handle can reach before it meets the other.
  get lines() {
    const { sums, sliders } = this.view;
    const [upper, lower] = sliders;
    const { low, high } = sums[this.dots[0].y.sum];
    const now = summed(this.dots[0].y, this.view);
    const along = (column, { index, positions }, from, to) => ({
      x: positions.slice(from, to),
      y: column.slice(from, to).map((part) => now + part - column[index]),
    });
    const both = [along(high, upper, lower.index), along(low, lower, 0, upper.index + 1)];
    return both.map((line, handle) => ({ ...line, colour: this.dots[handle].colour }));
  }

  fit({ x, y }, across) {
    const ratio = window.devicePixelRatio;
    Object.assign(this.element, { width: ratio * x._length, height: ratio * y._length });
    this.element.style.cssText = `left:${x._offset}px;top:${y._offset}px;width:${x._length}px;height:${y._length}px`;
    this.pen = Object.assign(this.element.getContext("2d"), { lineWidth: 2.5 * ratio, lineJoin: "bevel" });
    this.left = (threshold) => ratio * x.l2p(across(threshold));
    this.top = (value) => ratio * Math.min(Math.max(y.l2p(value), -y._length), 2 * y._length);
  }

  draw() {
    const { pen, element } = this;
    pen.clearRect(0, 0, element.width, element.height);
    for (const { x, y, colour } of this.lines) {
      let drawn = -Infinity;
      pen.beginPath();
      x.forEach((threshold, stop) => {
        const left = this.left(threshold);
        if (left - drawn < 1 && stop < x.length - 1) return;
        pen.lineTo(left, this.top(y[stop]));
        drawn = left;
      });
      pen.strokeStyle = colour;
      pen.stroke();
    }
  }

  // For a saved image.
  traces(across) {
    return this.lines.map(({ x, y, colour }) => ({ x: x.map(across), y, mode: "lines", showlegend: false, line: { color: colour } }));
  }
}
