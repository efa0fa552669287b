// Unpacks a mask's numbers, as views/planes.py packed them.
import { inflate } from "./dom.js";

const WHOLE_NUMBERS = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array };
const [MARK_FIELDS, FIRST_SPURIOUS] = [5, 2];

// Always of one `Type`, however it was packed, as loops over several types are much slower.
async function unpacked(plane, Type) {
  return plane && new Type(new WHOLE_NUMBERS[plane.bytes](await inflate(plane.values).arrayBuffer()));
}

// How many marks share the picture. Over many stops specks come and go, so only misses are counted.
function crowdOf(marks) {
  const oneStop = marks.every(([, , , last]) => last === 0);
  return new Set(marks.filter((mark) => oneStop || mark[4] < FIRST_SPURIOUS).map(([x, y]) => `${x},${y}`)).size;
}

// A mark is x, y, its first and last stop, and its kind.
export async function planesOf(mask) {
  const [levels, objectLevels, truth, ids, flat] = await Promise.all([
    ...[mask.levels, mask.objectLevels].map((plane) => unpacked(plane, Uint16Array)),
    ...[mask.truth, mask.ids, mask.marks].map((plane) => unpacked(plane, Int32Array)),
  ]);
  const marks = Array.from({ length: flat.length / MARK_FIELDS }, (_, row) => [
    ...flat.subarray(row * MARK_FIELDS, (row + 1) * MARK_FIELDS),
  ]);
  const inObjects = ids ? levels.map((level, cell) => (ids[cell] ? level : 0)) : (objectLevels ?? levels);
  return { levels, truth, inObjects, ids, marks, crowd: crowdOf(marks) };
}
