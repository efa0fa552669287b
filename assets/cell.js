// A view in a notebook's cell, under its pickers. The widget and the saved HTML both draw this.
import { el, inflate, setText } from "./dom.js";
import { View } from "./view.js";

// A cell's output or the kernel hands Plotly over, and it runs once for the page.
export function notebookPlotly() {
  window.metricscopeNotebookPlotly ??= (async () => {
    if (!window.metricscopePackedPlotly) {
      await new Promise((resolve) => window.addEventListener("metricscope-plotly", resolve, { once: true }));
    }
    const code = await inflate(window.metricscopePackedPlotly).text();
    // The notebook may have a Plotly of its own, and a module loader that would take this one.
    const theirs = window.Plotly;
    document.head.append(el("script", {}, `((define, module, exports) => {${code}\n})()`));
    const ours = window.Plotly;
    window.Plotly = theirs ?? ours;
    return ours;
  })();
  return window.metricscopeNotebookPlotly;
}

export class Cell {
  // `host` is a view's, and also gets each picker's choice as an event of that picker's `key`.
  constructor(root, host) {
    this.host = host;
    this.pickers = el("div", { class: "ms-pickers" });
    this.place = el("div");
    this.advice = el("span");
    this.remark = el("p", { class: "ms-remark", role: "status" });
    // Or JupyterLab would take the arrow keys, to move between cells.
    root.dataset.lmSuppressShortcuts = "true";
    // JupyterLab keeps Enter from a cell's boxes, but leaving a box hands its text in too.
    root.addEventListener("keydown", ({ key, target }) => {
      if (key !== "Enter" || target.type !== "text") return;
      target.blur();
      target.focus();
    });
    const advice = el("p", { class: "ms-advice" }, el("strong", {}, "Recommendation: "), this.advice);
    root.append(this.pickers, this.place, advice, this.remark);
  }

  // `spec` is the view as JSON, which is read only if it is not the one on show.
  show({ id, choice, stops, advice }, pickers, spec) {
    const subject = JSON.stringify(choice);
    const controls = () => [...this.place.parentElement.querySelectorAll("select, input, button")];
    const focused = controls().indexOf(document.activeElement);
    if (subject !== this.subject) {
      const useful = pickers.filter(({ key, options }) => options.length > 1 && (key !== "image" || choice.page === "outline"));
      this.pickers.replaceChildren(...useful.map((picker) => this.picker(picker, choice)));
    }
    if (id !== this.id) this.rebuild(JSON.parse(spec), subject === this.subject);
    controls()[focused]?.focus({ preventScroll: true });
    Object.assign(this, { id, subject });
    setText(this.advice, advice);
    this.view.show(stops);
  }

  picker({ key, title, options }, choice) {
    const listed = options.map(([value, text]) => el("option", { selected: value === choice[key] }, text));
    const onchange = ({ target }) => this.host.send({ type: key, value: options[target.selectedIndex][0] });
    return el("label", {}, title, el("select", { "aria-label": title, onchange }, listed));
  }

  rebuild(spec, keepsZoom) {
    const old = this.view;
    this.view = new View(spec, this.host, keepsZoom ? old?.lens : undefined);
    const { element, lens } = this.view;
    this.place.append(element);
    old?.close();
    // A cell clips what is fixed inside it, but not a popover.
    const lift = () => {
      element.popover = element.classList.contains("ms-full") ? "manual" : null;
      if (element.popover) element.showPopover?.();
    };
    lens.listeners.push(lift);
    lift();
  }
}
