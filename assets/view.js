// A live view. Python computed every value at every stop; this only looks them up and draws.
import { slidersOf } from "./band.js";
import { el, helpTip, setText } from "./dom.js";
import { followEnlargement } from "./fullscreen.js";
import { PANELS } from "./panels.js";
import { Lens } from "./scene.js";
import { slicesOf } from "./slices.js";
import { summed } from "./sums.js";

export class View {
  // `host` gives Plotly, takes events with `send`, and says whether it `evaluates` new thresholds.
  constructor(spec, host, lens = new Lens()) {
    Object.assign(this, { host, lens, movers: [], closers: [], evaluates: host.evaluates, sums: spec.sums });
    lens.listeners = [];
    this.sliders = slidersOf(spec.sliders, this);
    this.scenes = spec.rows.flat().filter(({ type }) => type === "scene");
    this.slices = slicesOf(this);
    const controls = [...this.sliders, this.slices].map((control) => control?.element).filter(Boolean);
    const row = (panels) => el("div", { class: "ms-row" }, panels.map((panel) => PANELS[panel.type](panel, this)));
    this.element = el(
      "div",
      { class: `ms ${spec.style}`, onkeydown: (event) => this.slices?.pressed(event) },
      controls.length > 0 && el("div", { class: "ms-controls" }, controls),
      spec.rows.map(row),
    );
    followEnlargement(this);
  }

  get ready() {
    return this.sliders.every((slider) => slider.index !== null);
  }

  get dragging() {
    return this.sliders.some((slider) => slider.dragging);
  }

  show(stops) {
    this.sliders.forEach((slider, index) => slider.show(stops[index]));
  }

  stopOf({ slider }) {
    return slider === null ? 0 : this.sliders[slider].index;
  }

  value(live) {
    return live.sum ? summed(live, this) : live.values[this.sliders[live.slider].index];
  }

  bind(element, value) {
    if (typeof value === "string") element.textContent = value;
    else this.onMove(() => setText(element, this.value(value)));
    return element;
  }

  text(parts) {
    return parts.map((part) => (typeof part === "string" ? part : this.bind(el("strong"), part)));
  }

  figures(figures) {
    const pair = ({ name, value, help, testId }) =>
      el("div", {}, el("dt", {}, name, helpTip(help)), this.bind(el("dd", { "data-testid": testId }), value));
    return figures.length > 0 && el("dl", { class: "ms-figures" }, figures.map(pair));
  }

  onMove(update) {
    this.movers.push(update);
  }

  onClose(close) {
    this.closers.push(close);
  }

  onResize(element, draw) {
    const observer = new ResizeObserver(draw);
    observer.observe(element);
    this.onClose(() => observer.disconnect());
  }

  moved() {
    if (this.ready) this.movers.forEach((update) => update());
  }

  chosen(slider, value) {
    this.host.send({ type: "threshold", value, ...slider.spec.target, ...slider.told?.(value) });
  }

  released() {
    this.host.released?.();
  }

  close() {
    this.closers.forEach((close) => close());
    this.element.remove();
  }
}
