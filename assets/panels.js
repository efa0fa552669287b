// The panels that are text: the sentence, the counts, the tiles, the labels' ranking and quotes.
import { chartPanel } from "./chart.js";
import { cardHeading, el, helpTip } from "./dom.js";
import { matrixPanel } from "./matrix.js";
import { opener } from "./opening.js";
import { legendPanel, scenePanel } from "./scene.js";

function sentencePanel(spec, view) {
  return el("p", { class: "ms-sentence", "data-testid": spec.testId }, view.text(spec.text));
}

function tile({ name, value, help, testId, kind, opens, parts = [] }, view) {
  return el(
    "div",
    { class: `ms-tile ms-tile-${kind}` },
    opener(view.bind(el("strong", { "data-testid": testId }), value), opens, view),
    el("span", {}, name, helpTip(help)),
    view.figures(parts),
  );
}

function countsPanel(spec, view) {
  return el(
    "div",
    { class: "ms-card" },
    cardHeading(spec.title, spec.help),
    el("div", { class: "ms-counts" }, spec.tiles.map((each) => tile(each, view))),
    view.figures(spec.figures),
  );
}

function tilesPanel(spec, view) {
  return el("div", { class: "ms-tiles" }, spec.tiles.map((each) => tile(each, view)));
}

function rankingPanel(spec, view) {
  const row = ({ label, share, cells }) => {
    const choose = () => view.host.send({ type: "label", value: label });
    return el(
      "tr",
      { "aria-current": label === spec.current && "true", style: `--share:${100 * (share ?? 0)}%` },
      el("th", { scope: "row" }, el("button", { type: "button", onclick: choose }, label)),
      cells.map((cell) => el("td", {}, cell)),
    );
  };
  const head = el("thead", {}, el("tr", {}, spec.columns.map((name) => el("th", { scope: "col" }, name))));
  const list = el("div", { class: "ms-ranking" }, el("table", {}, head, el("tbody", {}, spec.rows.map(row))));
  view.onResize(list, () => (list.scrollTop = (list.querySelector("[aria-current]")?.offsetTop ?? 0) - list.clientHeight / 2));
  return el(
    "div",
    { class: "ms-card", "data-testid": "ranking" },
    cardHeading(spec.title, spec.help),
    view.figures(spec.figures),
    list,
  );
}

function quotesPanel(spec) {
  const quote = ({ text, detail }) => el("li", {}, el("span", {}, text), el("small", {}, detail));
  return el(
    "div",
    { class: "ms-card", "data-testid": spec.testId },
    cardHeading(spec.title, spec.help),
    spec.quotes.length ? el("ul", { class: "ms-quotes" }, spec.quotes.map(quote)) : el("p", { class: "ms-note" }, "There are none."),
  );
}

export const PANELS = {
  chart: chartPanel,
  counts: countsPanel,
  legend: legendPanel,
  matrix: matrixPanel,
  quotes: quotesPanel,
  ranking: rankingPanel,
  scene: scenePanel,
  sentence: sentencePanel,
  tiles: tilesPanel,
};
