// A table of counts that follows the slider. Each cell lists the stops at which it changes.
import { cardHeading, el, setText } from "./dom.js";
import { opener } from "./opening.js";

function matrixCell(cell, view) {
  const element = el("td", { "data-kind": cell?.kind });
  if (!cell) return element;
  const count = el("span");
  element.append(opener(count, cell.opens, view));
  view.onMove(() => {
    const stop = view.sliders[0].index;
    const step = cell.from.findLastIndex((start) => start <= stop);
    setText(count, cell.text[step]);
    element.style.setProperty("--shade", cell.shade[step]);
  });
  return element;
}

export function matrixPanel(spec, view) {
  const heading = (name) => el("th", { scope: "col", title: name }, name);
  const row = (cells, place) =>
    el(
      "tr",
      {},
      el("th", { scope: "row", title: spec.names[place] }, spec.names[place]),
      cells.map((cell) => matrixCell(cell, view)),
    );
  const head = el("thead", {}, el("tr", {}, heading(spec.corner), spec.names.map(heading)));
  return el(
    "div",
    { class: "ms-card", "data-testid": "matrix" },
    cardHeading(spec.title, spec.help),
    el("div", { class: "ms-matrix", tabindex: 0 }, el("table", {}, head, el("tbody", {}, spec.cells.map(row)))),
    spec.note && el("p", { class: "ms-note" }, spec.note),
  );
}
