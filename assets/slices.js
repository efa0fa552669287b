// Steps all the volumes of a view through their slices together. The slice is kept in the lens.
import { button, clamp, el, helpTip, setText } from "./dom.js";

const SLICE_KEYS = { "[": -1, "]": 1 };
const REST_MS = 150;
const MOST_SHARP = 32;

export class Slices {
  // By slice, the pictures in full that Python sent of the volumes that travelled thinned.
  sharp = new Map();

  constructor(scenes, view) {
    const [{ volume }] = scenes;
    Object.assign(this, { scenes, view, lens: view.lens, depth: volume.slices.length });
    this.name = el("span", { class: "ms-title", role: "status", "data-testid": "slice-name" });
    this.rough = el("strong", { "data-testid": "slice-rough" });
    this.range = el("input", {
      type: "range",
      min: 1,
      max: this.depth,
      "aria-label": "Slice",
      "data-testid": "slice-slider",
      oninput: () => this.goTo(this.range.valueAsNumber - 1),
    });
    this.element = el(
      "div",
      { class: "ms-slider ms-slices" },
      el("span", { class: "ms-slider-name" }, this.name, helpTip(volume.help)),
      button("‹", "Previous slice", () => this.goTo(this.lens.slice - 1)),
      button("›", "Next slice", () => this.goTo(this.lens.slice + 1)),
      this.range,
      el("span", { class: "ms-note" }, volume.note, " ", this.rough),
    );
    this.lens.listeners.push(() => this.show());
    view.onMove(() => this.open());
    view.onClose(() => clearTimeout(this.rest));
  }

  // Not before the view has its thresholds, as the slice with most mistakes depends on them.
  open() {
    if (this.opened) return;
    this.opened = true;
    const [first] = this.scenes;
    this.goTo(this.lens.slice ?? first.volume.worst[this.view.stopOf(first)]);
  }

  goTo(slice) {
    this.asked = null;
    this.lens.set({ slice: clamp(slice, 0, this.depth - 1) });
  }

  pressed({ key, metaKey, target }) {
    if (SLICE_KEYS[key] && !metaKey && target.type !== "text") this.goTo(this.lens.slice + SLICE_KEYS[key]);
  }

  pictureOf(volume) {
    return this.sharp.get(this.lens.slice)?.[volume.sharp] ?? volume.slices[this.lens.slice];
  }

  show() {
    if (!this.opened) return;
    const { slice } = this.lens;
    const roughest = this.scenes.map(({ volume }) => volume).sort((a, b) => b.slices[0].mask.step - a.slices[0].mask.step);
    const rough = (!this.sharp.has(slice) && roughest.find((volume) => volume.rough)?.rough) || "";
    setText(this.name, `Slice ${slice + 1} of ${this.depth}`);
    setText(this.rough, rough);
    this.range.value = slice + 1;
    clearTimeout(this.rest);
    if (rough && this.view.host.sharpens && slice !== this.asked) this.rest = setTimeout(() => this.ask(slice), REST_MS);
  }

  ask(slice) {
    this.asked = slice;
    this.view.host.send({ type: "slice", value: slice });
  }

  sharpen({ slice, pictures }) {
    if (this.sharp.has(slice)) return;
    this.sharp.set(slice, pictures);
    if (this.sharp.size > MOST_SHARP) this.sharp.delete(this.sharp.keys().next().value);
    this.lens.set({});
  }
}

export function slicesOf(view) {
  const scenes = view.scenes.filter((scene) => scene.volume);
  return scenes.length > 0 ? new Slices(scenes, view) : null;
}
