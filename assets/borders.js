// Finds, for each pixel of the screen, whether a true or a predicted object ends there.

// A pixel's truth is one of these, or above them the object that it is in.
export const [OFF_TRUTH, LEFT_OUT, TRUE_SPECK] = [0, 1, 2];
// In screen pixels a cell: from where borders are doubled, and from where corners are told apart.
const [WIDE_FROM, CORNERS_FROM] = [3, 6];
const CORNER_SHARE = 0.4;

// Where the middle of each screen pixel lies, in cells of the mask.
function cellPlaces(length, origin, cellSize) {
  return Float64Array.from({ length }, (_, screen) => (screen + 0.5 - origin) / cellSize);
}

// The cell under each pixel of the screen, or -1 beyond the image.
export function cellsOnScreen(mask, camera, width, height) {
  const cellSize = camera.scale * mask.step;
  const across = cellPlaces(width, camera.left, cellSize);
  const down = cellPlaces(height, camera.top, cellSize * mask.tall);
  const cells = new Int32Array(width * height).fill(-1);
  for (let y = 0; y < height; y++) {
    if (down[y] < 0 || down[y] >= mask.rows) continue;
    const start = Math.floor(down[y]) * mask.columns;
    for (let x = 0; x < width; x++) {
      if (across[x] >= 0 && across[x] < mask.columns) cells[y * width + x] = start + Math.floor(across[x]);
    }
  }
  return { cells, across, down, width, height, cellSize, reach: cellSize / mask.step < WIDE_FROM ? 1 : 2 };
}

function sampled(values, cells) {
  const seen = new values.constructor(cells.length);
  for (let index = 0; index < cells.length; index++) if (cells[index] >= 0) seen[index] = values[cells[index]];
  return seen;
}

// Cells that touch only at a corner get a bridge if they are one object, and a gap if they are two.
function withCorners(mask, levels, ids, { cells, across, down, width, height }) {
  const moved = cells.slice();
  const toEdge = (place) => 0.5 - Math.abs((place % 1) - 0.5);
  const side = (place, size) => (place < 0.5 || place >= size - 0.5 ? 0 : place % 1 < 0.5 ? -1 : 1);
  for (let y = 0; y < height; y++) {
    const [rise, spare] = [side(down[y], mask.rows) * mask.columns, CORNER_SHARE - toEdge(down[y])];
    for (let x = 0; rise && spare > 0 && x < width; x++) {
      const run = side(across[x], mask.columns);
      if (!run || toEdge(across[x]) > spare) continue;
      const own = cells[y * width + x];
      const [beside, beyond, opposite] = [own + run, own + rise, own + run + rise];
      const lower = levels[beside] < levels[beyond] ? beside : beyond;
      const higher = beside + beyond - lower;
      const bridged = levels[lower] > Math.max(levels[own], levels[opposite]) && ids?.[lower] === ids?.[higher];
      const parted = levels[higher] < Math.min(levels[own], levels[opposite]);
      if (mask.corners ? bridged : parted) moved[y * width + x] = mask.corners ? lower : higher;
    }
  }
  return moved;
}

// Calls `meet` with each pixel and the one `reach` to its right, then the one as far below.
function eachNeighbour({ width, height, reach }, meet) {
  for (let y = 0; y < height; y++) {
    for (let x = 0, index = y * width; x < width; x++, index++) {
      if (x + reach < width) meet(index, index + reach);
      if (y + reach < height) meet(index, index + reach * width);
    }
  }
}

// True borders run outside their objects and predicted ones inside, so where they agree both show.
export function trueBorders(truth, screen) {
  const [seen, border] = [sampled(truth, screen.cells), new Uint8Array(screen.cells.length)];
  eachNeighbour(screen, (first, second) => {
    if (seen[first] === seen[second]) return;
    if (seen[first] > TRUE_SPECK) border[second] = 1;
    else if (seen[second] > TRUE_SPECK) border[first] = 1;
  });
  return border;
}

// A pixel is on a predicted border at the stops from `from` up to, but not at, `until`.
export function predictedBorders(mask, levels, ids, screen) {
  const showsCorners = mask.step === 1 && screen.cellSize >= CORNERS_FROM;
  const cells = showsCorners ? withCorners(mask, levels, ids, screen) : screen.cells;
  const until = new Uint16Array(sampled(levels, cells));
  const [from, owners] = [until.slice(), ids && sampled(ids, cells)];
  eachNeighbour(screen, (first, second) => {
    if (until[first] < from[second]) from[second] = until[first];
    if (until[second] < from[first]) from[first] = until[second];
    if (owners && owners[first] !== owners[second]) from[first] = 0;
  });
  return { from, until };
}
