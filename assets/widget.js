// The anywidget. Python sends a view and its state, and hears of each release and each choice.
import { Cell, notebookPlotly } from "./cell.js";
import { el } from "./dom.js";

const SLOW_MS = 2000;

// A notebook that was saved with its widgets' state brings them back with no kernel behind them.
async function hasKernel(model, id) {
  try {
    return (await model.widget_manager.get_model(id)).comm_live !== false;
  } catch {
    return true;
  }
}

async function render({ model, el: parent }) {
  const id = model.get("_state").model_id;
  if (model.get("_has_twin") && !(await hasKernel(model, id))) return;
  const twin = `[data-ms-twin="${CSS.escape(id)}"]`;
  const root = el("div", { class: "ms-notebook ms-live" }, el("style", {}, `${twin} { display: none; }`));
  let awaited, slow, asked;

  const cell = new Cell(root, {
    evaluates: true,
    plotly() {
      if (!window.metricscopePackedPlotly && !asked) model.send({ type: "plotly" });
      asked = true;
      return notebookPlotly();
    },
    send(event) {
      awaited = String(Math.random());
      model.send({ ...event, ticket: awaited });
      clearTimeout(slow);
      slow = setTimeout(() => cell.remark.replaceChildren("Waiting for Python, which is busy or has stopped."), SLOW_MS);
    },
    released: sync,
  });

  function sync() {
    const state = model.get("_state");
    // Until Python has heard of the last release, its threshold is older than the slider's.
    if (awaited && state.ticket !== awaited) return;
    awaited = undefined;
    clearTimeout(slow);
    cell.remark.replaceChildren();
    if (!cell.view?.dragging) cell.show(state, state.pickers, model.get("_spec"));
  }

  function receive({ plotly }) {
    window.metricscopePackedPlotly ??= plotly;
    window.dispatchEvent(new Event("metricscope-plotly"));
  }

  model.on("change:_state", sync);
  model.on("msg:custom", receive);
  parent.append(root);
  sync();
  return () => {
    model.off("change:_state", sync);
    model.off("msg:custom", receive);
    cell.view.close();
    root.remove();
  };
}

export default { render };
