// Makes a float64 array of nested lists of numbers with no call into the module, which would cross the
// border for each row. Any other list is left to the module.
import { countBirth } from "./census.js";
import { keepWithinLimits } from "./eviction.js";
import { refresh } from "./frame.js";
import { noteResult } from "./lifetimes.js";
import { SMALL_BYTES, moveIn } from "./nursery.js";
import { unpack, watch } from "./residence.js";
import { DTYPES, Storage, View, newOwner } from "./storage.js";

const MOST_AXES = 8;
const MOST_NUMBERS = 1 << 22;
const FLOAT64 = DTYPES.indexOf("float64");

/** For a small array. It is undefined while it is in use, as a getter may make an array too. */
let spare: Float64Array | undefined = new Float64Array(SMALL_BYTES / 8);

/** Says whether the list has these axes, from `axis` on, and nothing but numbers. */
function copy(list: unknown, axes: number[], axis: number, to: Float64Array, start: number): boolean {
  if (!Array.isArray(list) || list.length !== axes[axis]) return false;
  const isRow = axis + 2 === axes.length;
  for (let at = 0; at < axes[axis]; at++) {
    const entry: unknown = list[at];
    if (isRow ? typeof entry !== "number" : !copy(entry, axes, axis + 2, to, start + at * axes[axis + 1])) return false;
    if (isRow) to[start + at] = entry as number;
  }
  return true;
}

function store(numbers: Float64Array, count: number, axes: number[], id: number): View {
  const storage = new Storage(8 * count);
  const view = new View(storage, newOwner(), FLOAT64, 0, axes, true);
  const bytes = new Uint8Array(numbers.buffer, 0, storage.size);
  if (storage.size <= SMALL_BYTES) {
    refresh();
    moveIn(storage, bytes);
  } else {
    storage.parcel = { bytes, start: 0, state: 0 };
    noteResult(storage, id);
    unpack(storage, storage);
    watch(storage, view.owner);
    keepWithinLimits();
  }
  countBirth(storage);
  return view;
}

/** `id` is the number of the function that was called. */
export function fromNumbers(list: unknown, id: number): View | undefined {
  const axes: number[] = [];
  let first = list;
  for (; Array.isArray(first) && axes.length < 2 * MOST_AXES; first = first[0]) axes.push(first.length, 0);
  let count = 1;
  for (let axis = axes.length - 2; axis >= 0; count *= axes[axis], axis -= 2) axes[axis + 1] = count;
  if (typeof first !== "number" || axes.length === 0 || !(count >= 1 && count <= MOST_NUMBERS)) return undefined;
  const own = spare;
  const numbers = own && count <= own.length ? own : new Float64Array(count);
  spare = undefined;
  try {
    return copy(list, axes, 0, numbers, 0) ? store(numbers, count, axes, id) : undefined;
  } finally {
    spare = own;
  }
}
