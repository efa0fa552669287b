// Where a threshold is drawn: in proportion, or by its log-odds (see views/log_odds.py).
import { clamp } from "./dom.js";

const DIGIT_WIDTH = 0.56;

export class Scale {
  constructor({ low, high, logOdds }) {
    Object.assign(this, { low, high, logOdds });
    [this.start, this.end] = [this.place(low), this.place(high)];
  }

  place(threshold) {
    if (!this.logOdds || threshold === null) return threshold;
    const [score, { softening }] = [clamp(threshold, 0, 1), this.logOdds];
    return Math.log((score + softening) / (1 - score + softening));
  }

  thresholdAt(place) {
    if (!this.logOdds) return place;
    const { softening } = this.logOdds;
    return (1 + 2 * softening) / (1 + Math.exp(-place)) - softening;
  }

  share(threshold) {
    return (this.place(clamp(threshold, this.low, this.high)) - this.start) / (this.end - this.start);
  }

  thresholdAtShare(share) {
    return this.thresholdAt(this.start + clamp(share, 0, 1) * (this.end - this.start));
  }

  // The ticks whose texts do not touch on an axis of this many ems.
  ticks(ems) {
    const kept = [];
    const apart = (one, other) =>
      ems * Math.abs(this.share(Number(one)) - this.share(Number(other))) > (DIGIT_WIDTH * (one.length + other.length)) / 2;
    for (const tick of this.logOdds?.ticks ?? []) {
      if (kept.every((other) => apart(tick, other))) kept.push(tick);
    }
    return kept;
  }

  // Moves a figure whose x values are thresholds onto this scale. Hovering still tells the threshold.
  figure({ data, layout }, ems) {
    if (!this.logOdds) return { data, layout };
    const line = (trace) => ({
      ...trace,
      x: trace.x.map((x) => this.place(x)),
      ...(trace.hoverinfo === "skip" ? {} : { customdata: trace.x, hovertemplate: "(%{customdata}, %{y})" }),
    });
    const bars = (trace) => {
      const [left, right] = [-0.5, 0.5].map((side) => trace.x.map((x, bar) => this.place(x + side * trace.width[bar])));
      return { ...trace, x: left.map((x, bar) => (x + right[bar]) / 2), width: left.map((x, bar) => right[bar] - x) };
    };
    const [ticktext, room] = [this.ticks(ems), 0.025 * (this.end - this.start)];
    const ticks = { ticktext, tickvals: ticktext.map((tick) => this.place(Number(tick))), tickangle: 0 };
    const title = { ...layout.xaxis.title, text: `${layout.xaxis.title.text} (ends stretched)` };
    return {
      data: data.map((trace) => (trace.type === "bar" ? bars(trace) : line(trace))),
      layout: {
        ...layout,
        xaxis: { ...layout.xaxis, ...ticks, title, range: [this.start - room, this.end + room], zeroline: false },
        shapes: (layout.shapes ?? []).map((shape) => ({ ...shape, x0: this.place(shape.x0), x1: this.place(shape.x1) })),
      },
    };
  }
}
