// A Plotly chart that is drawn once, with the slider's markers moving on a light layer above it.
import { button, cardHeading, clamp, el, save } from "./dom.js";
import { Paths } from "./paths.js";
import { barLink, openItems } from "./opening.js";

const PLOT_CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false, showTips: false };
const GRID = "rgba(128,136,148,0.2)";

function themed({ data, layout }, style) {
  const size = Math.round(parseFloat(style.fontSize) * 0.82);
  const legend = layout.showlegend ?? data.length > 1;
  const axis = (own) => ({ gridcolor: GRID, zerolinecolor: GRID, fixedrange: true, automargin: true, ...own });
  return {
    // Roomy enough as a rule: Plotly draws a chart again for each margin that it has to widen.
    margin: { l: 5.5 * size, r: 2 * size, t: legend ? Math.max(41, 3.2 * size) : 1.4 * size, b: 3.8 * size },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal", itemclick: false, itemdoubleclick: false },
    hovermode: "closest",
    dragmode: false,
    ...layout,
    font: { color: style.color, family: style.fontFamily, size },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    xaxis: axis(layout.xaxis),
    yaxis: axis(layout.yaxis),
  };
}

export function chartPanel(spec, view) {
  const plot = el("div", { class: "ms-plot", role: "img", "aria-label": `Chart: ${spec.title}. ${spec.help}` });
  const rules = spec.rules.map((slider) => el("div", { class: "ms-rule", hidden: true, "data-position": view.sliders[slider].spec.target.position }));
  const dots = spec.dots.map(({ colour }) => el("div", { class: "ms-dot", hidden: true, style: `--colour:${colour}` }));
  const paths = spec.dots[0]?.y.sum ? new Paths(spec.dots, view) : null;
  const stage = el("div", { class: "ms-stage", style: `height:${spec.height}px`, "data-click": spec.click }, plot, paths?.element, rules, dots);
  // A chart with rules has thresholds along its x axis.
  const scale = view.sliders[spec.rules[0]]?.scale;
  const across = (x) => (scale ? scale.place(x) : x);
  const figureAt = (width, style) => scale?.figure(spec.figure, width / (0.82 * parseFloat(style.fontSize)) - 7) ?? spec.figure;
  const opensBars = Boolean(spec.opens && view.host.opensItems);
  let axes = null;

  const pixel = (axis, value) => axis._offset + clamp(axis.c2p(value), 0, axis._length);

  const jump = (slider, stop) => (slider.closerTo?.(stop) ?? slider).jump(stop);

  function place() {
    if (!axes || !view.ready) return;
    paths?.draw();
    spec.rules.forEach((slider, index) => {
      const { positions, index: stop } = view.sliders[slider];
      rules[index].hidden = false;
      rules[index].style.transform = `translate(${pixel(axes.x, across(positions[stop]))}px,${axes.y._offset}px)`;
    });
    spec.dots.forEach((dot, index) => {
      const [x, y] = [view.value(dot.x), view.value(dot.y)];
      dots[index].hidden = x === null || y === null;
      if (dots[index].hidden) return;
      dots[index].classList.toggle("ms-off-scale", axes.y.c2p(y) < 0);
      dots[index].style.transform = `translate(${pixel(axes.x, across(x))}px,${pixel(axes.y, y)}px)`;
    });
  }

  async function draw() {
    const Plotly = await view.host.plotly();
    if (!stage.isConnected || !stage.clientWidth) return;
    const figure = figureAt(stage.clientWidth, getComputedStyle(stage));
    const layout = { ...themed(figure, getComputedStyle(stage)), width: stage.clientWidth, height: spec.height };
    const first = !axes;
    await Plotly.react(plot, figure.data, layout, PLOT_CONFIG);
    if (!plot._fullLayout) return;
    axes = { x: plot._fullLayout.xaxis, y: plot._fullLayout.yaxis };
    if (first && spec.click === "point") {
      plot.on("plotly_click", ({ points }) => view.host.send({ type: "point", value: points[0].customdata }));
    }
    rules.forEach((rule) => (rule.style.height = `${axes.y._length}px`));
    paths?.fit(axes, across);
    stage.dataset.drawn = "true";
    place();
  }

  function nearestOnCurve({ x, y }, left, top) {
    let [best, least] = [-1, Infinity];
    x.values.forEach((value, stop) => {
      if (value === null || y.values[stop] === null) return;
      const distance = Math.hypot(pixel(axes.x, value) - left, pixel(axes.y, y.values[stop]) - top);
      if (distance < least) [best, least] = [stop, distance];
    });
    return best;
  }

  function linkAt({ clientX, clientY }) {
    const { left, top } = stage.getBoundingClientRect();
    return opensBars && axes && barLink(plot.data, axes, clientX - left, clientY - top);
  }

  if (opensBars) {
    stage.addEventListener("pointermove", (event) => (stage.dataset.over = linkAt(event) ? "bar" : "space"), true);
  }

  stage.addEventListener("pointerdown", (event) => {
    if (!axes || event.button !== 0) return;
    const box = stage.getBoundingClientRect();
    const [left, top] = [event.clientX - box.left, event.clientY - box.top];
    const link = linkAt(event);
    if (link) {
      openItems(view, link);
    } else if (spec.click === "dot") {
      const stop = nearestOnCurve(spec.dots[0], left, top);
      if (stop >= 0) jump(view.sliders[spec.dots[0].x.slider], stop);
    } else if (spec.click === "x") {
      const slider = view.sliders[spec.rules[0]];
      jump(slider, slider.nearest(scale.thresholdAt(axes.x.p2c(left - axes.x._offset))));
    }
  }, true);

  async function saveImage() {
    const Plotly = await view.host.plotly();
    const markers = spec.dots.map(({ x, y, colour }) => ({
      x: [across(view.value(x))], y: [view.value(y)], mode: "markers", showlegend: false, marker: { color: colour, size: 14 },
    }));
    const text = el("span", {}, spec.title).innerHTML;
    const paper = { color: "#1c2430", fontFamily: "sans-serif", fontSize: "17px" };
    const figure = figureAt(900, paper);
    const layout = themed(figure, paper);
    Object.assign(layout, { title: { text }, paper_bgcolor: "white", margin: { l: 70, r: 30, t: 100, b: 60 } });
    const size = { format: "png", width: 900, height: Math.max(560, spec.height), scale: 2 };
    save(await Plotly.toImage({ data: [...figure.data, ...(paths?.traces(across) ?? []), ...markers], layout }, size), `${spec.title}.png`);
  }

  view.onMove(place);
  view.onResize(stage, draw);
  view.onClose(() => window.Plotly?.purge(plot));
  return el(
    "div",
    { class: "ms-card", "data-chart": spec.title },
    cardHeading(spec.title, opensBars ? `${spec.help} ${spec.opens}` : spec.help, el("span", { class: "ms-note" }, view.text(spec.note)), button("PNG", `Save as PNG: ${spec.title}`, saveImage)),
    stage,
    spec.warning && view.bind(el("div", { class: "ms-warning", "data-testid": "chart-warning" }), spec.warning),
  );
}
