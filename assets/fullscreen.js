// Gives some of a view's images the whole window, with the view's sliders and legend.
import { button } from "./dom.js";

// `lens.enlarged` names the group on show, so that it outlasts a view that is built again.
export function fullScreenButton(card, group, view) {
  const { lens } = view;
  const isEnlarged = () => lens.enlarged === group;
  const control = button("", "", () => lens.set({ enlarged: isEnlarged() ? null : group }));
  control.classList.add("ms-enlarge");

  function show() {
    const name = isEnlarged() ? "Leave full screen (Escape)" : "Full screen";
    control.setAttribute("aria-label", name);
    control.title = name;
    card.classList.toggle("ms-enlarged", isEnlarged());
  }

  const leave = (event) => event.key === "Escape" && isEnlarged() && lens.set({ enlarged: null });
  window.addEventListener("keydown", leave);
  view.onClose(() => window.removeEventListener("keydown", leave));
  lens.listeners.push(show);
  show();
  return control;
}

// Classes, because `:has()` on a view would restyle all of it at each move of a slider.
export function followEnlargement({ element, lens }) {
  function arrange() {
    element.classList.toggle("ms-full", element.querySelector(".ms-enlarged") !== null);
    for (const row of element.querySelectorAll(".ms-row")) {
      row.dataset.enlarged = row.querySelectorAll(".ms-enlarged").length;
      row.classList.toggle("ms-legend-row", row.querySelector(".ms-legend") !== null);
    }
  }
  lens.listeners.push(arrange);
  arrange();
}
