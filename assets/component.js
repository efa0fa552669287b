// Mounts a view in Streamlit. The large view and its few thresholds arrive separately
// (see thresholds.js), so that releasing the slider does not send the view again.
import { loadPlotly } from "./plotly.js";
import { View } from "./view.js";

class Mount {
  evaluates = true;
  sharpens = true;
  plotly = loadPlotly;

  constructor(parent) {
    this.parent = parent;
    this.listen = () => this.sync();
    window.addEventListener("metricscope-thresholds", this.listen);
  }

  get opensItems() {
    return this.component.data.opens;
  }

  send(event) {
    if (event.type !== "threshold") return this.component.setTriggerValue("event", event);
    const { scope, stops } = window.metricscopeThresholds[this.component.data.key];
    this.shown = [...(this.awaited ? this.shown : stops), event.value];
    this.awaited = String(Math.random());
    window.metricscopeCourier.add({ ...event, scope, shown: this.shown, ticket: this.awaited });
  }

  released() {
    this.sync();
  }

  sync() {
    if (this.view?.dragging) return;
    const { id, json, key, subject } = this.component.data;
    const state = window.metricscopeThresholds?.[key];
    // Until Python has heard of the last release, its thresholds are older than the slider's.
    if (state?.ticket === this.awaited || subject !== this.subject) this.awaited = undefined;
    if (this.awaited) return;
    if (id !== this.id) this.rebuild(JSON.parse(json), subject);
    this.id = id;
    if (state?.view === id) this.view.show(state.stops);
    if (state?.view === id && state.sharp) this.view.slices.sharpen(state.sharp);
  }

  rebuild(spec, subject) {
    const controls = () => [...this.parent.querySelectorAll("input, button")];
    const focused = controls().indexOf(document.activeElement);
    const old = this.view;
    this.view = new View(spec, this, subject === this.subject ? old?.lens : undefined);
    this.subject = subject;
    this.parent.append(this.view.element);
    old?.close();
    controls()[focused]?.focus({ preventScroll: true });
  }

  // Streamlit calls this before each new call too, so only a detached view is really gone.
  closeIfGone() {
    if (this.parent.isConnected) return;
    window.removeEventListener("metricscope-thresholds", this.listen);
    this.view?.close();
  }
}

export default function (component) {
  const parent = component.parentElement;
  const mount = (parent.metricscope ??= new Mount(parent));
  mount.component = component;
  mount.sync();
  return () => setTimeout(() => mount.closeIfGone());
}
