// Runs the views of a report, which has no server: everything is in the file.
import { el, inflate } from "./dom.js";
import { View } from "./view.js";

const report = JSON.parse(document.getElementById("data").textContent);
const [modelPicker, labelPicker] = ["model", "label"].map((id) => document.getElementById(id));
const batches = [];
const ranks = inflate(report.ranks).json();
const plotlyRun = inflate(report.plotly).text().then((code) => document.head.append(el("script", {}, code)));

function hostOf(packed) {
  return {
    evaluates: false,
    plotly: () => plotlyRun.then(() => window.Plotly),
    send({ type, value }) {
      if (type === "label") {
        labelPicker.selectedIndex = report.labels.indexOf(value);
        showChosen();
      }
    },
    // A slider is where it was left when its label is chosen again.
    released: () => (packed.stops = packed.shown.sliders.map((slider) => slider.spec.stops[slider.index])),
  };
}

function mountView(id, packed) {
  if (!packed) return;
  const place = document.getElementById(id);
  place.view?.close();
  place.view = packed.shown = new View(packed.view, hostOf(packed));
  place.append(place.view.element);
  place.view.show(packed.stops);
  // Only the main slider answers to its documented name.
  if (id !== "threshold") place.querySelectorAll("[data-testid^=threshold-]").forEach((each) => (each.dataset.testid = `${id}-${each.dataset.testid}`));
}

async function showChosen() {
  const label = labelPicker.selectedIndex;
  const batch = Math.floor(label / report.labelsABatch);
  const views = (await (batches[batch] ??= inflate(report.batches[batch]).json()))[label % report.labelsABatch];
  const rows = await ranks;
  if (label !== labelPicker.selectedIndex) return;
  const panels = views.threshold[modelPicker.selectedIndex].view.rows.flat();
  panels.find(({ type }) => type === "ranking").rows = rows[modelPicker.selectedIndex];
  mountView("threshold", views.threshold[modelPicker.selectedIndex]);
  mountView("mistakes", views.mistakes[modelPicker.selectedIndex]);
  mountView("outline", views.outline);
}

inflate(report.choices).json().then((views) => views.forEach((packed, model) => mountView(`choice-${model}`, packed)));
modelPicker.onchange = labelPicker.onchange = showChosen;
showChosen();
