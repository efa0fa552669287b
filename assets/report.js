// Runs the views of a report, which has no server: everything is in the file.
import { inflate } from "./dom.js";
import { View } from "./view.js";

const report = JSON.parse(document.getElementById("data").textContent);
const [modelPicker, labelPicker] = ["model", "label"].map((id) => document.getElementById(id));
const mounted = {};

function hostOf(packed) {
  return {
    evaluates: false,
    plotly: async () => window.Plotly,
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

async function mountView(id, packed) {
  if (!packed) return;
  mounted[id] = packed;
  const spec = await inflate(packed.view).json();
  if (mounted[id] !== packed) return;
  const place = document.getElementById(id);
  place.view?.close();
  place.view = packed.shown = new View(spec, hostOf(packed));
  place.append(place.view.element);
  place.view.show(packed.stops);
  // Only the main slider answers to its documented name.
  if (id !== "threshold") place.querySelectorAll("[data-testid^=threshold-]").forEach((each) => (each.dataset.testid = `${id}-${each.dataset.testid}`));
}

function showChosen() {
  const views = report.views[labelPicker.selectedIndex];
  mountView("threshold", views.threshold[modelPicker.selectedIndex]);
  mountView("mistakes", views.mistakes[modelPicker.selectedIndex]);
  mountView("outline", views.outline);
}

modelPicker.onchange = labelPicker.onchange = showChosen;
showChosen();
