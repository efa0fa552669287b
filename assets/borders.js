// Finds, for each pixel of the screen, whether a true or a predicted object ends there.
import { clamp } from "./dom.js";

// A pixel's truth is one of these, or above them the object that it is in.
export const [OFF_TRUTH, LEFT_OUT, TRUE_SPECK] = [0, 1, 2];
// In screen pixels a cell: from where borders are doubled, and from where corners are told apart.
const [WIDE_FROM, CORNERS_FROM] = [3, 6];
const CORNER_SHARE = 0.4;
const WIDEST = 2;

// Where the middle of each screen pixel lies, in cells of the mask.
function cellPlaces(length, origin, cellSize) {
  return Float64Array.from({ length }, (_, screen) => (screen + 0.5 - origin) / cellSize);
}

// The first pixel and the number of pixels that an image takes of the screen, with room for its borders.
function covered(origin, extent, length) {
  const first = clamp(Math.floor(origin) - WIDEST, 0, length - 1);
  return [first, clamp(Math.ceil(origin + extent) + WIDEST - first, 1, length - first)];
}

// The cell under each pixel of that part of the screen, or -1 beyond the image.
export function cellsOnScreen(mask, camera, screenWidth, screenHeight) {
  const cellSize = camera.scale * mask.step;
  const [left, width] = covered(camera.left, mask.columns * cellSize, screenWidth);
  const [top, height] = covered(camera.top, mask.rows * cellSize * mask.tall, screenHeight);
  const across = cellPlaces(width, camera.left - left, cellSize);
  const down = cellPlaces(height, camera.top - top, cellSize * mask.tall);
  const cells = new Int32Array(width * height).fill(-1);
  const columns = Int32Array.from(across, (place) => (place >= 0 && place < mask.columns ? place : -1));
  for (let y = 0; y < height; y++) {
    if (down[y] < 0 || down[y] >= mask.rows) continue;
    const start = Math.floor(down[y]) * mask.columns;
    for (let x = 0; x < width; x++) if (columns[x] >= 0) cells[y * width + x] = start + columns[x];
  }
  return { cells, across, down, left, top, width, height, cellSize, reach: camera.scale < WIDE_FROM ? 1 : WIDEST };
}

export function sampled(values, cells) {
  const seen = new values.constructor(cells.length);
  for (let index = 0; index < cells.length; index++) if (cells[index] >= 0) seen[index] = values[cells[index]];
  return seen;
}

// Cells that touch only at a corner get a bridge if they are one object, and a gap if they are two.
function withCorners(mask, levels, ids, { cells, across, down, width, height }) {
  const moved = cells.slice();
  const toEdge = (place) => 0.5 - Math.abs((place % 1) - 0.5);
  const side = (place, size) => (place < 0.5 || place >= size - 0.5 ? 0 : place % 1 < 0.5 ? -1 : 1);
  const runs = Int8Array.from(across, (place) => side(place, mask.columns));
  const margins = across.map(toEdge);
  for (let y = 0; y < height; y++) {
    const [rise, spare] = [side(down[y], mask.rows) * mask.columns, CORNER_SHARE - toEdge(down[y])];
    for (let x = 0; rise && spare > 0 && x < width; x++) {
      if (!runs[x] || margins[x] > spare) continue;
      const own = cells[y * width + x];
      const beside = own + runs[x];
      const beyond = own + rise;
      const opposite = beside + rise;
      const lower = levels[beside] < levels[beyond] ? beside : beyond;
      const higher = beside + beyond - lower;
      const bridged = levels[lower] > Math.max(levels[own], levels[opposite]) && ids?.[lower] === ids?.[higher];
      const parted = levels[higher] < Math.min(levels[own], levels[opposite]);
      if (mask.corners ? bridged : parted) moved[y * width + x] = mask.corners ? lower : higher;
    }
  }
  return moved;
}

// True borders run outside their objects and predicted ones inside, so where they agree both show.
export function trueBorders(truth, { width, reach }) {
  const border = new Uint8Array(truth.length);
  for (const gap of [reach, reach * width]) {
    for (let first = 0, second = gap; second < truth.length; first++, second++) {
      if (truth[first] === truth[second] || wraps(first, gap, width)) continue;
      if (truth[first] > TRUE_SPECK) border[second] = 1;
      else if (truth[second] > TRUE_SPECK) border[first] = 1;
    }
  }
  return border;
}

// Whether the pixel `gap` to the right would be on the next row.
function wraps(pixel, gap, width) {
  return gap < width && (pixel % width) + gap >= width;
}

// Each pixel's lowest level, among itself and those `reach` away on its four sides.
function lowestAround(levels, { width, height, reach }) {
  const lowest = new Uint16Array(levels.length);
  for (let y = 0; y < height; y++) {
    const up = y < reach ? 0 : reach * width;
    const down = y + reach < height ? reach * width : 0;
    for (let x = 0, at = y * width; x < width; x++, at++) {
      const left = levels[x < reach ? at : at - reach];
      const right = levels[x + reach < width ? at + reach : at];
      lowest[at] = lesser(lesser(lesser(left, right), lesser(levels[at - up], levels[at + down])), levels[at]);
    }
  }
  return lowest;
}

// With no branch, which noisy scores would make the processor guess wrong half the time.
function lesser(first, second) {
  return second + ((first - second) & ((first - second) >> 31));
}

// A pixel is on a predicted border at the stops from `from` up to, but not at, `until`.
export function predictedBorders(mask, levels, ids, screen) {
  const { width, reach, cellSize } = screen;
  const cells = mask.step === 1 && cellSize >= CORNERS_FROM ? withCorners(mask, levels, ids, screen) : screen.cells;
  const until = sampled(levels, cells);
  const from = lowestAround(until, screen);
  const owners = ids && sampled(ids, cells);
  for (const gap of ids ? [reach, reach * width] : []) {
    for (let first = 0; first + gap < owners.length; first++) {
      if (owners[first] !== owners[first + gap] && !wraps(first, gap, width)) from[first] = 0;
    }
  }
  return { from, until };
}
