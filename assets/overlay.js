// Paints a mask's pixels and markers, or a detector's outlines, at one stop of the slider.
import { cellsOnScreen, LEFT_OUT, OFF_TRUTH, predictedBorders, sampled, trueBorders } from "./borders.js";
import { clamp } from "./dom.js";
import { planesOf } from "./planes.js";

const HIT = [42, 140, 230];
const MISSED = [240, 100, 0];
const SPURIOUS = [235, 110, 200];
const MARK_RADIUS = 6;

const css = (rgb) => `rgb(${rgb})`;
const rgba = (rgb, alpha) => new Uint32Array(Uint8Array.of(...rgb, alpha).buffer)[0];

// Pairs of (not predicted, predicted). Missed pixels are striped and spurious ones dotted.
const [BACKGROUND, BACKGROUND_DOT, TRUTH, TRUTH_STRIPE, IGNORED, OUTSIDE, TRUE_BORDER] = [0, 2, 4, 6, 8, 10, 12];
const PALETTE = Int32Array.of(
  0, rgba(SPURIOUS, 190), 0, rgba([70, 0, 55], 220),
  rgba(MISSED, 205), rgba(HIT, 205), rgba(MISSED, 70), rgba(HIT, 205),
  rgba([128, 128, 128], 150), rgba([128, 128, 128], 150), 0, 0,
  rgba([0, 0, 0], 255), rgba([0, 0, 0], 255), 0, rgba([255, 240, 110], 255),
);
// All of its bits are set, so it wins when it is ORed with any other.
const PREDICTED_BORDER = 15;

function strokeTwice(context, colour, width, dash = []) {
  context.setLineDash(dash);
  for (const [style, lineWidth] of [["rgba(0,0,0,0.75)", 2 * width], [colour, width]]) {
    Object.assign(context, { strokeStyle: style, lineWidth });
    context.stroke();
  }
}

function ring(context, centre, radius) {
  context.arc(centre, centre, radius, 0, 2 * Math.PI);
}

function cross(context, centre, radius) {
  const arm = 0.8 * radius;
  for (const side of [-arm, arm]) {
    context.moveTo(centre - arm, centre - side);
    context.lineTo(centre + arm, centre + side);
  }
}

function links(context, centre, radius) {
  for (const x of [centre - 0.5 * radius, centre + 0.5 * radius]) {
    context.moveTo(x + 0.68 * radius, centre);
    context.arc(x, centre, 0.68 * radius, 0, 2 * Math.PI);
  }
}

function triangle(context, centre, radius) {
  for (const [x, y] of [[0, -1], [0.95, 0.7], [-0.95, 0.7]]) context.lineTo(centre + x * radius, centre + y * radius);
  context.closePath();
}

// Markers are stamped from a small picture: hundreds of stroked paths would not fit in a frame.
function stamp(trace, radius = MARK_RADIUS) {
  const size = 2 * Math.ceil(radius) + 6;
  const context = Object.assign(document.createElement("canvas"), { width: size, height: size }).getContext("2d");
  trace(context, size / 2, radius);
  strokeTwice(context, "#fff", Math.max(1, radius / (trace === links ? 4 : 3)));
  return (target, x, y) => target.drawImage(context.canvas, Math.round(x - size / 2), Math.round(y - size / 2));
}

// In the order of a mark's kind.
const MARKS = { unseen: ring, merged: links, invented: cross, split: triangle };
const KEYED_MARKS = { ...MARKS, "missed-object": ring, "spurious-object": cross };

export function markKey(kind) {
  if (!KEYED_MARKS[kind]) return null;
  const size = 2 * MARK_RADIUS + 6;
  const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size });
  stamp(KEYED_MARKS[kind])(canvas.getContext("2d"), size / 2, size / 2);
  return canvas;
}

function kindsOf(truth, onBorder, { cells, width, height }) {
  const kinds = new Uint8Array(cells.length);
  for (let y = 0, index = 0; y < height; y++) {
    for (let x = 0; x < width; x++, index++) {
      if (cells[index] < 0) kinds[index] = OUTSIDE;
      else if (onBorder[index]) kinds[index] = TRUE_BORDER;
      else if (truth[index] === LEFT_OUT) kinds[index] = IGNORED;
      else if (truth[index] !== OFF_TRUTH) kinds[index] = (x + y) % 5 === 0 ? TRUTH_STRIPE : TRUTH;
      else kinds[index] = x % 4 === 0 && y % 4 === 0 ? BACKGROUND_DOT : BACKGROUND;
    }
  }
  return kinds;
}

// Sign bits stand in for comparisons: branches on noisy scores would double a frame's work.
function colourIn(pixels, palette, kinds, levels, { from, until }, stop) {
  for (let index = 0; index < pixels.length; index++) {
    const onBorder = ((stop - until[index]) & ~(stop - from[index])) >> 31;
    pixels[index] = palette[(kinds[index] + ((stop - levels[index]) >>> 31)) | (onBorder & PREDICTED_BORDER)];
  }
}

export async function maskOverlay({ mask }) {
  const planes = await planesOf(mask);
  const objects = planes.crowd;
  const spacing = mask.step * Math.sqrt((mask.rows * mask.columns * mask.tall) / (objects || 1));
  let levels, kinds, image, corner, camera, marks, border;
  return {
    // Samples the screen's pixels once, so that a frame costs the same for any size of image.
    aim(newCamera, width, height, { borders }) {
      camera = newCamera;
      // In a crowd the markers shrink, so that they do not hide what they mark.
      const radius = clamp((spacing * camera.scale) / 5, 2, clamp(2 * camera.scale, MARK_RADIUS, 10));
      marks = Object.values(MARKS).map((trace) => stamp(trace, radius));
      const screen = cellsOnScreen(mask, camera, width, height);
      const truth = sampled(planes.truth, screen.cells);
      [levels, image] = [sampled(planes.levels, screen.cells), new ImageData(screen.width, screen.height)];
      corner = [screen.left, screen.top];
      kinds = kindsOf(truth, borders ? trueBorders(truth, screen) : new Uint8Array(truth.length), screen);
      border = borders ? predictedBorders(mask, planes.inObjects, planes.ids, screen) : { from: levels, until: levels };
    },
    paint(context, stop) {
      colourIn(new Int32Array(image.data.buffer), PALETTE, kinds, levels, border, stop);
      context.clearRect(0, 0, context.canvas.width, context.canvas.height);
      context.putImageData(image, ...corner);
      for (const [x, y, first, last, kind] of planes.marks) {
        if (first <= stop && stop <= last) marks[kind](context, camera.left + (x + 0.5) * camera.scale, camera.top + (y + 0.5) * mask.tall * camera.scale);
      }
    },
  };
}

export async function shapeOverlay({ shapes }) {
  const [missedMark, spuriousMark] = [stamp(ring), stamp(cross)];
  const styles = [
    { shows: (shape) => shape.role === "crowd", colour: "#bbb", dash: [2, 4] },
    { shows: (shape, on) => shape.role === "ignored" && on, colour: "#bbb" },
    { shows: (shape, on) => shape.role === "truth" && on, colour: "#fff", dash: [2, 5] },
    { shows: (shape, on) => shape.role === "truth" && !on, colour: css(MISSED), dash: [7, 4], mark: missedMark },
    { shows: (shape, on) => shape.role === "spurious" && on, colour: css(SPURIOUS), mark: spuriousMark },
    { shows: (shape, on) => shape.role === "hit" && on, colour: css(HIT) },
  ];
  let camera;
  const at = (outline, index) => [camera.left + outline[index] * camera.scale, camera.top + outline[index + 1] * camera.scale];
  return {
    aim: (newCamera) => (camera = newCamera),
    paint(context, stop) {
      context.clearRect(0, 0, context.canvas.width, context.canvas.height);
      for (const { shows, colour, dash, mark } of styles) {
        const shown = shapes.filter((shape) => shape.outlines.length && shows(shape, stop < shape.level));
        context.beginPath();
        for (const outline of shown.flatMap((shape) => shape.outlines)) {
          context.moveTo(...at(outline, 0));
          for (let index = 2; index < outline.length; index += 2) context.lineTo(...at(outline, index));
          context.closePath();
        }
        strokeTwice(context, colour, 2, dash);
        if (mark) shown.forEach((shape) => mark(context, ...at(shape.outlines[0], 0)));
      }
    },
  };
}
