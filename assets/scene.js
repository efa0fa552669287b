// One image under one model's overlay. The scenes of a view zoom and pan together.
import { button, cardHeading, clamp, el } from "./dom.js";
import { fullScreenButton } from "./fullscreen.js";
import { markKey, maskOverlay, shapeOverlay } from "./overlay.js";

const MOST_ZOOM = 32;
const PAN_KEYS = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] };

export class Lens {
  constructor() {
    Object.assign(this, { zoom: 1, x: 0.5, y: 0.5, overlay: true, borders: true, slice: null, enlarged: null, listeners: [] });
  }

  set(changes) {
    Object.assign(this, changes);
    this.zoom = clamp(this.zoom, 1, MOST_ZOOM);
    const edge = 0.5 / this.zoom;
    [this.x, this.y] = [clamp(this.x, edge, 1 - edge), clamp(this.y, edge, 1 - edge)];
    this.listeners.forEach((listener) => listener());
  }
}

async function loadPhoto(url) {
  if (!url) return null;
  const photo = Object.assign(new Image(), { src: url });
  await photo.decode();
  return photo;
}

function steer(stage, lens, camera, spec) {
  const pan = (right, down) =>
    lens.set({ x: lens.x - right / camera().scale / spec.width, y: lens.y - down / camera().scale / spec.height });
  const zoomAt = (event, factor) => {
    const { left, top, scale } = camera();
    const [x, y] = [(event.offsetX - left) / scale / spec.width, (event.offsetY - top) / scale / spec.height];
    lens.set({ zoom: lens.zoom * factor, x: x + (lens.x - x) / factor, y: y + (lens.y - y) / factor });
  };
  stage.onpointerdown = (event) => stage.setPointerCapture(event.pointerId);
  stage.onpointermove = (event) => stage.hasPointerCapture(event.pointerId) && pan(event.movementX, event.movementY);
  stage.ondblclick = (event) => zoomAt(event, 2);
  stage.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomAt(event, event.deltaY < 0 ? 1.25 : 0.8);
  };
  stage.onkeydown = (event) => {
    if (!PAN_KEYS[event.key] || lens.zoom === 1) return;
    event.preventDefault();
    pan(...PAN_KEYS[event.key]);
  };
}

export function scenePanel(spec, view) {
  const lens = spec.opens === null ? view.lens : new Lens();
  const [below, above] = [el("canvas"), el("canvas", { "data-testid": "overlay" })];
  const stage = el(
    "div",
    { class: "ms-scene", role: "img", "aria-label": spec.description, tabindex: spec.opens === null && "0" },
    below,
    above,
  );
  const picture = () => (spec.volume ? view.slices.pictureOf(spec.volume) : spec);
  let overlay, camera, painted, shown, loading;

  function load() {
    if (picture() === shown) return loading;
    shown = picture();
    return (loading = Promise.all([loadPhoto(shown.photo), (shown.mask ? maskOverlay : shapeOverlay)(shown)]));
  }

  if (picture()) load();

  function paint() {
    const stop = view.stopOf(spec);
    if (!overlay || stop === null || stop === painted) return;
    overlay.paint(above.getContext("2d"), (painted = stop));
    stage.dataset.drawn = "true";
  }

  async function aim() {
    if (!picture()) return;
    const [awaited, slice] = [load(), lens.slice];
    const [photo, loaded] = await awaited;
    if (awaited !== loading) return;
    const [width, height] = [stage.clientWidth, stage.clientHeight];
    if (!width) return;
    const scale = lens.zoom * Math.min(width / spec.width, height / spec.height);
    camera = { scale, left: width / 2 - lens.x * spec.width * scale, top: height / 2 - lens.y * spec.height * scale };
    for (const canvas of [below, above]) Object.assign(canvas, { width, height });
    const context = below.getContext("2d");
    const frame = [camera.left, camera.top, spec.width * scale, spec.height * scale];
    context.fillStyle = "#232a33";
    context.fillRect(...frame);
    context.imageSmoothingEnabled = scale < 3;
    if (photo) context.drawImage(photo, ...frame);
    above.hidden = !lens.overlay;
    loaded.aim(camera, width, height, lens);
    if (spec.volume) Object.assign(stage, { ariaLabel: `${spec.description}, slice ${slice + 1}` }).dataset.slice = slice + 1;
    [overlay, painted] = [loaded, null];
    paint();
  }

  if (spec.opens === null) steer(stage, lens, () => camera, spec);
  lens.listeners.push(aim);
  view.onResize(stage, aim);
  view.onMove(paint);
  const open = spec.opens !== null && view.host.evaluates &&
    button("Open", `Open ${spec.title}`, () => view.host.send({ type: "point", value: spec.opens }));
  const card = el("div", { class: "ms-card ms-scene-card", "data-testid": "scene", style: `--shape:${spec.width / spec.height}` });
  // The images that zoom together are enlarged together, and a thumbnail alone.
  const enlarge = fullScreenButton(card, spec.opens === null ? "together" : spec, view);
  const heading = cardHeading(spec.title, "", el("span", { class: "ms-note" }, view.text(spec.note)), open, enlarge);
  const caption = spec.caption && el("span", { class: "ms-note", "data-testid": "slice-caption" }, spec.caption);
  const layout = el("div", { class: spec.figures.length ? "ms-scene-beside" : "" }, heading, stage, caption, view.figures(spec.figures));
  card.append(layout);
  return card;
}

export function legendPanel(spec, { lens, scenes }) {
  const zoom = (factor) => () => lens.set({ zoom: lens.zoom * factor });
  const toggle = (part, name) =>
    el("label", {}, el("input", { type: "checkbox", checked: lens[part], onchange: ({ target }) => lens.set({ [part]: target.checked }) }), name);
  const key = ([kind, name, help]) =>
    (kind !== "ignored" || scenes.some((scene) => scene.ignores)) &&
    el("span", { title: help, "data-key": kind }, markKey(kind) ?? el("i", { class: `ms-key-${kind}` }), name);
  const group = ([name, keys]) =>
    el("span", { class: "ms-keys" }, name && el("b", {}, spec.zoom && name === "Borders" ? toggle("borders", name) : name), keys.map(key));
  return el(
    "div",
    { class: "ms-legend" },
    spec.groups.map(group),
    spec.zoom && el(
      "span",
      { class: "ms-zoom" },
      toggle("overlay", "Overlay"),
      button("+", "Zoom in", zoom(2)),
      button("−", "Zoom out", zoom(0.5)),
      button("Fit", "Fit the image", zoom(0)),
    ),
  );
}
