// A review band: two handles on one track. Each is a slider, and one that passes the other pushes it.
import { el, setText } from "./dom.js";
import { Slider } from "./slider.js";

const GRIP_MARGIN = 11;
const THUMB_WIDTH = 14;

class Handle extends Slider {
  get isLower() {
    return this.spec.target.position === "review";
  }

  // The other handle is pushed from where it was last left, so it comes back within one drag.
  moveTo(index) {
    const { other } = this;
    const rest = other.reported ?? other.index;
    this.index = null; // The view waits for both, and so draws once.
    if (rest !== null) {
      const pushed = this.isLower ? Math.max(rest, index) : Math.min(rest, index);
      if (pushed !== other.index) Slider.prototype.moveTo.call(other, pushed);
    }
    super.moveTo(index);
  }

  // What a release adds for Python. A typed value that is still being worked out counts as set.
  told(value) {
    const { other } = this;
    this.asked = value;
    if (other.awaited) return { other: other.asked };
    other.reported = other.index;
    return { other: other.spec.stops[other.index] };
  }

  closerTo(stop) {
    const [lower, upper] = this.isLower ? [this, this.other] : [this.other, this];
    const share = (index) => this.scale.share(this.positions[index]);
    return 2 * share(stop) < share(lower.index) + share(upper.index) ? lower : upper;
  }
}

class Band {
  constructor(upperSpec, lowerSpec, view) {
    const shared = { ...upperSpec, jumps: [] };
    this.view = view;
    this.upper = new Handle(shared, view);
    this.lower = new Handle({ ...shared, ...lowerSpec, marks: [] }, view);
    [this.upper.other, this.lower.other] = [this.lower, this.upper];
    if (upperSpec.fixed || !this.upper.element) this.upper.element = this.lower.element = null;
    else this.build(upperSpec);
  }

  // Moves the lower slider's parts into the upper's element.
  build({ jumps, lowJump }) {
    const { upper, lower } = this;
    const track = upper.range.parentElement;
    const end = ({ box }) => el("span", { class: "ms-band-end" }, box.previousElementSibling, box);
    const jump = ({ name, stop }) => el("button", { type: "button", class: "ms-button", onclick: () => this.jump(lowJump, stop) }, name);
    const grip = el("div", {
      class: "ms-grip",
      onpointerdown: (event) => this.grab(event),
      onpointermove: (event) => this.follow(event),
      onpointerup: () => this.letGo(),
      onpointercancel: () => this.letGo(),
      onmousedown: (event) => event.preventDefault(),
    });
    this.zones = ["review", "act"].map((zone) => el("div", { class: `ms-zone ms-zone-${zone}` }));
    this.note = el("span", { class: "ms-note", "data-testid": "band-note" });
    track.querySelector(".ms-marks").prepend(...this.zones);
    upper.range.before(lower.range, lower.thumb);
    upper.range.after(upper.thumb, grip);
    upper.message.after(this.note);
    [lower.range.dataset.testid, lower.box.dataset.testid] = ["review-slider", "review-value"];
    const parts = [end(lower), end(upper), track, jumps.map(jump)];
    upper.element = el("div", { class: "ms-slider ms-band", role: "group", "aria-label": "Review band" }, ...parts);
    [lower.element, lower.message] = [upper.element, upper.message];
    this.view.onMove(() => this.draw());
  }

  shareOf(handle) {
    return handle.scale.share(handle.positions[handle.index]);
  }

  draw() {
    const { upper, lower, view } = this;
    const [from, to] = [this.shareOf(lower), this.shareOf(upper)];
    const span = (start, end) => `translateX(${100 * start}%) scaleX(${end - start})`;
    [this.zones[0].style.transform, this.zones[1].style.transform] = [span(from, to), span(to, 1)];
    const warning = lower.spec.warnings[lower.index] || upper.spec.warnings[upper.index];
    setText(upper.message, warning);
    setText(this.note, !warning && lower.index === upper.index ? upper.spec.met : "");
    const spoken = upper.spec.spoken.map((part) => (part.sum ? view.value(part) : part)).join("");
    for (const { range, box } of [lower, upper]) range.setAttribute("aria-valuetext", `${box.value}, ${spoken}`);
  }

  jump(low, high) {
    const { upper, lower } = this;
    [lower.reported, upper.reported] = [lower.find(low), null];
    [lower.awaited, upper.awaited] = [false, false];
    upper.jump(upper.find(high));
  }

  grab(event) {
    if (event.button !== 0 || !this.view.ready) return;
    const { left, width } = event.currentTarget.getBoundingClientRect();
    const rail = { left: left + GRIP_MARGIN, width: width - 2 * GRIP_MARGIN };
    const [from, to] = [this.lower, this.upper].map((handle) => rail.left + rail.width * this.shareOf(handle));
    const [handle, thumb] = 2 * event.clientX < from + to ? [this.lower, from] : [this.upper, to];
    const onThumb = Math.abs(event.clientX - thumb) <= THUMB_WIDTH;
    event.currentTarget.setPointerCapture(event.pointerId);
    // Where the handles meet, the first movement says which is meant.
    this.held = { rail, handle, start: event.clientX, offset: onThumb ? event.clientX - thumb : 0, undecided: onThumb && to - from < 1 };
    this.take(handle);
    if (!onThumb) this.follow(event);
  }

  take(handle) {
    handle.other.dragging = false;
    handle.range.focus({ preventScroll: true, focusVisible: false });
    handle.dragging = true;
    this.held.handle = handle;
  }

  follow({ clientX }) {
    const { held } = this;
    if (!held || (held.undecided && clientX === held.start)) return;
    if (held.undecided) this.take(clientX < held.start ? this.lower : this.upper);
    held.undecided = false;
    const { handle, rail, offset } = held;
    handle.moveTo(handle.nearest(handle.scale.thresholdAtShare((clientX - offset - rail.left) / rail.width)));
  }

  letGo() {
    const handle = this.held?.handle;
    this.held = null;
    handle?.release();
  }
}

// A view's sliders. A band's are its upper handle, which is the threshold, and then its lower.
export function slidersOf(specs, view) {
  if (specs[1]?.target.position !== "review") return specs.map((spec) => new Slider(spec, view));
  const { upper, lower } = new Band(specs[0], specs[1], view);
  return [upper, lower];
}
