// Counts that open their items. Each carries a link from Python. Where the host has no Items page,
// they stay plain text.
import { el } from "./dom.js";

export function openItems(view, link) {
  const stops = view.sliders.map((slider) => slider.spec.stops[slider.index]);
  view.host.send({ type: "items", value: link, stops });
}

export function opener(content, link, view) {
  if (!link || !view.host.opensItems) return content;
  return el("button", { type: "button", class: "ms-opens", title: "Open these items", onclick: () => openItems(view, link) }, content);
}

// The link of the bar under the pointer. Of bars that overlap it is the shortest, as in hovering.
export function barLink(traces, axes, left, top) {
  const down = top - axes.y._offset;
  if (down < 0 || down > axes.y._length) return null;
  const [x, y] = [axes.x.p2c(left - axes.x._offset), axes.y.p2c(down)];
  let best = null;
  for (const trace of traces.filter(({ type, customdata }) => type === "bar" && customdata)) {
    const bar = trace.x.findIndex((middle, at) => Math.abs(x - middle) <= trace.width[at] / 2);
    const height = trace.y[bar];
    if (height > 0 && height >= y && !(best?.height <= height)) best = { height, link: trace.customdata[bar] };
  }
  return best?.link ?? null;
}
