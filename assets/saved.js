// Runs the views that a notebook's output holds, with no kernel.
import { Cell, notebookPlotly } from "./cell.js";
import { inflate } from "./dom.js";

// Time for a live widget to take its place.
const TWIN_MS = 400;

function runSaved(root) {
  const { shots, pickers, remark } = JSON.parse(root.querySelector("script[type='application/json']").textContent);
  let shown;

  const cell = new Cell(root, {
    evaluates: false,
    plotly: notebookPlotly,
    send({ type, value }) {
      if (!(type in shown.choice)) return;
      const alike = ({ choice }) => Object.keys(choice).filter((key) => choice[key] === shown.choice[key]).length;
      const [nearest] = shots.filter(({ choice }) => choice[type] === value).sort((a, b) => alike(b) - alike(a));
      if (nearest) open(nearest);
      else cell.remark.replaceChildren(`This copy does not hold ${value}. Choose it from Python.`);
    },
    // A slider is where it was left when its view is chosen again.
    released() {
      shown.stops = cell.view.sliders.map((slider) => slider.spec.stops[slider.index]);
    },
  });

  async function open(shot) {
    shown = shot;
    const spec = await inflate(shot.view).text();
    if (shown !== shot) return;
    cell.show(shot, pickers, spec);
    cell.remark.replaceChildren(remark);
  }

  open(shots[0]);
}

// Each output has this script, and may be on the page twice. One that is hidden is left unread.
for (const root of document.querySelectorAll(".ms-saved:has(.ms-inert)")) {
  root.querySelector(".ms-inert").remove();
  // JupyterLab's styles for prose would restyle the view's tables and paragraphs.
  root.closest(".jp-RenderedHTMLCommon")?.classList.remove("jp-RenderedHTMLCommon");
  const observer = new ResizeObserver(() => {
    if (!root.clientWidth) return;
    observer.disconnect();
    runSaved(root);
  });
  setTimeout(() => observer.observe(root), root.dataset.msTwin ? TWIN_MS : 0);
}
