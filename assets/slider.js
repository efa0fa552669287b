// The threshold control: a range input that snaps to the stops, and a box to type in.
// The input's value is the threshold on any scale, so the thumb is drawn, and the pointer followed, here.
import { button, clamp, el, helpTip, setText } from "./dom.js";
import { Scale } from "./scale.js";

const KEY_SHARES = { ArrowRight: 0.01, ArrowUp: 0.01, ArrowLeft: -0.01, ArrowDown: -0.01, PageUp: 0.1, PageDown: -0.1 };
const KEY_PAUSE_MS = 250;
const TAP_MS = 500;
const THUMB_RADIUS = 11;

function spellStop(stop) {
  if (Number.isFinite(Number(stop))) return stop;
  return Number(stop) > 0 ? "flag nothing" : "flag everything";
}

export class Slider {
  // `owner` hears of each move and each release, and says whether it can evaluate a new threshold.
  constructor(spec, owner) {
    this.spec = spec;
    this.owner = owner;
    this.scale = new Scale(spec);
    this.values = spec.stops.map(Number);
    this.positions = this.values.map((value) => clamp(value, spec.low, spec.high));
    this.index = null;
    this.dragging = false;
    this.element = spec.stops.length > 1 ? this.build() : null;
  }

  build() {
    const { spec } = this;
    this.range = el("input", {
      type: "range", min: spec.low, max: spec.high, step: "any",
      "aria-label": spec.name, "data-testid": "threshold-slider",
      oninput: (event) => this.moveTo(this.fromPointer(event) ? this.index : this.nearest(this.range.valueAsNumber)),
      onchange: (event) => this.fromPointer(event) || this.release(),
      onpointerdown: (event) => this.grab(event),
      onpointermove: (event) => this.grip && this.follow(event),
      onpointerup: () => this.release(),
      onpointercancel: () => this.release(),
      onblur: () => this.dragging && this.release(),
      onkeydown: (event) => this.pressed(event),
    });
    this.box = el("input", {
      type: "text", inputmode: "decimal", class: "ms-typed", autocomplete: "off",
      "aria-label": `${spec.name}, typed`, "data-testid": "threshold-value",
      onchange: () => this.typed(),
    });
    this.message = el("span", { class: "ms-warning", role: "status", "data-testid": "slider-message" });
    const jumps = spec.jumps.map(({ name, stop }) => button(name, name, () => this.jump(this.find(stop))));
    const scale = el("div", { class: "ms-scale" }, el("span", {}, spec.lowText), this.message, el("span", {}, spec.highText));
    const rail = el("div", { class: "ms-marks" }, spec.marks.map((mark) => this.mark(mark)));
    this.thumb = el("div", { class: "ms-thumb" });
    return el(
      "div",
      { class: "ms-slider" },
      el("span", { class: "ms-slider-name" }, el("span", { class: "ms-title" }, spec.name), helpTip(spec.help)),
      this.box,
      el("div", { class: "ms-track" }, rail, this.range, this.thumb, spec.logOdds && this.ticks(), scale),
      jumps,
    );
  }

  mark({ from, to, kind }) {
    const share = (value) => 100 * this.scale.share(value);
    return el("span", { class: `ms-mark-${kind}`, style: `left:${share(from)}%;width:${share(to) - share(from)}%` });
  }

  ticks() {
    const row = el("div", { class: "ms-ticks", "aria-hidden": "true" });
    const tick = (text) => el("span", { style: `left:${100 * this.scale.share(Number(text))}%` }, text);
    const ems = () => row.clientWidth / parseFloat(getComputedStyle(row).fontSize);
    this.owner.onResize(row, () => row.replaceChildren(...this.scale.ticks(0.85 * ems()).map(tick)));
    return row;
  }

  grab(event) {
    this.dragging = true;
    if (!event.isTrusted || event.button !== 0) return;
    const { left, width } = this.range.getBoundingClientRect();
    this.grip = { left: left + THUMB_RADIUS, width: width - 2 * THUMB_RADIUS };
    this.range.setPointerCapture(event.pointerId);
    const thumb = this.grip.left + this.grip.width * this.scale.share(this.positions[this.index]);
    if (Math.abs(event.clientX - thumb) > THUMB_RADIUS) this.follow(event);
  }

  follow({ clientX }) {
    this.moveTo(this.nearest(this.scale.thresholdAtShare((clientX - this.grip.left) / this.grip.width)));
  }

  // The browser's own reading of the pointer is in proportion, and comes after a tap has ended.
  fromPointer(event) {
    return event.isTrusted && (Boolean(this.grip) || event.timeStamp - this.letGo < TAP_MS);
  }

  find(stop) {
    return this.values.indexOf(Number(stop));
  }

  nearest(value) {
    let best = 0;
    this.values.forEach((stop, index) => {
      if (Math.abs(stop - value) < Math.abs(this.values[best] - value)) best = index;
    });
    return best;
  }

  moveTo(index) {
    this.index = index;
    if (this.element) {
      const text = this.spec.spelt?.[this.spec.stops[index]] ?? spellStop(this.spec.stops[index]);
      this.range.value = this.positions[index];
      this.thumb.style.transform = `translateX(${100 * this.scale.share(this.positions[index])}%)`;
      this.range.setAttribute("aria-valuetext", text);
      this.box.value = text;
      setText(this.message, this.spec.warnings?.[index] ?? "");
    }
    this.owner.moved();
  }

  // Shows a threshold that the owner already knows of.
  show(stop) {
    const index = this.find(stop);
    if (index < 0) return;
    this.reported = index;
    if (index !== this.index || this.awaited) this.moveTo(index);
    this.awaited = false;
  }

  jump(index) {
    this.moveTo(index);
    this.release();
  }

  release() {
    clearTimeout(this.pause);
    this.dragging = false;
    if (this.grip) [this.grip, this.letGo] = [null, performance.now()];
    if (this.index !== this.reported) {
      this.reported = this.index;
      this.owner.chosen(this, this.spec.stops[this.index]);
    }
    this.owner.released();
  }

  pressed(event) {
    this.letGo = undefined;
    const share = KEY_SHARES[event.key];
    if (!share) return;
    event.preventDefault();
    const next = clamp(this.index + Math.sign(share), 0, this.values.length - 1);
    const aim = this.nearest(this.scale.thresholdAtShare(this.scale.share(this.positions[this.index]) + share));
    this.moveTo(event.shiftKey || (aim - this.index) * share <= 0 ? next : aim);
    this.dragging = true;
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.release(), KEY_PAUSE_MS);
  }

  typed() {
    const text = this.box.value.trim().replace(",", ".").replace("−", "-");
    const value = text === "" ? NaN : Number(text.replace(/\s*%$/, "e-2"));
    if (!Number.isFinite(value)) {
      this.moveTo(this.index);
      setText(this.message, `“${text}” is not a number. Type a number, such as 0.35.`);
    } else if (this.find(value) >= 0) {
      this.jump(this.find(value));
    } else if (this.owner.evaluates) {
      this.awaited = true;
      this.reported = null;
      setText(this.message, `Working out ${text}…`);
      this.owner.chosen(this, String(value));
    } else {
      this.jump(this.nearest(value));
      setText(this.message, `This file has no figures for ${text}; this is the nearest threshold.`);
    }
  }
}
