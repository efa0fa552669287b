// Steps all the volumes of a view through their slices together. The slice is kept in the lens.
import { button, clamp, el, helpTip, setText } from "./dom.js";

const SLICE_KEYS = { "[": -1, "]": 1 };
const REST_MS = 150;

export class Slices {
  constructor(scenes, view) {
    Object.assign(this, { scenes, view, lens: view.lens, depth: scenes[0].volume.slices.length });
    this.name = el("span", { class: "ms-title", "data-testid": "slice-name" });
    this.note = el("span", { class: "ms-note", "data-testid": "slice-note" });
    this.range = el("input", {
      type: "range", min: 1, max: this.depth, "aria-label": "Slice", "data-testid": "slice-slider",
      oninput: () => this.goTo(this.range.valueAsNumber - 1),
    });
    this.element = el(
      "div",
      { class: "ms-slider ms-slices" },
      el("span", { class: "ms-slider-name" }, this.name, helpTip(scenes[0].volume.help)),
      button("‹", "Previous slice", () => this.goTo(this.lens.slice - 1)),
      button("›", "Next slice", () => this.goTo(this.lens.slice + 1)),
      this.range,
      this.note,
    );
    this.lens.listeners.push(() => this.show());
    view.onMove(() => this.open());
    view.onClose(() => clearTimeout(this.rest));
  }

  // Not before the view has its thresholds, as the slice with most mistakes depends on them.
  open() {
    if (this.opened) return;
    this.opened = true;
    const [{ volume, slider }] = this.scenes;
    this.goTo(this.lens.slice ?? volume.worst[this.view.sliders[slider].index]);
  }

  goTo(slice) {
    this.lens.set({ slice: clamp(slice, 0, this.depth - 1) });
  }

  pressed(event) {
    if (SLICE_KEYS[event.key] && event.target.type !== "text") this.goTo(this.lens.slice + SLICE_KEYS[event.key]);
  }

  show() {
    if (!this.opened) return;
    const { slice } = this.lens;
    const rough = this.scenes.map(({ volume }) => volume.slices[slice].rough).find(Boolean);
    setText(this.name, `Slice ${slice + 1} of ${this.depth}`);
    setText(this.note, [this.scenes[0].volume.note, rough].filter(Boolean).join(" "));
    this.range.value = slice + 1;
    clearTimeout(this.rest);
    if (rough && this.view.host.sharpens && slice !== this.asked) this.rest = setTimeout(() => this.ask(slice), REST_MS);
  }

  ask(slice) {
    this.asked = slice;
    this.view.host.send({ type: "slice", value: slice });
  }

  // Python's answer: one slice in full, of each volume that travelled thinned.
  sharpen({ slice, pictures }) {
    const waiting = this.scenes.map(({ volume }) => volume).filter(({ slices }) => slices[slice].rough);
    for (const { slices, sharp } of waiting) slices[slice] = pictures[sharp];
    if (waiting.length > 0) this.lens.set({});
  }
}

export function slicesOf(spec, view) {
  const scenes = spec.rows.flat().filter((panel) => panel.volume);
  return scenes.length > 0 ? new Slices(scenes, view) : null;
}
