// Writes views to the frame's slots, and makes views of what the module describes there.
import { countBirth } from "./census.js";
import { frame } from "./frame.js";
import { noteResult } from "./lifetimes.js";
import { SMALL_BYTES, place } from "./nursery.js";
import { enter, ownerOf, residents, watch } from "./residence.js";
import { NO_AXES, OPAQUE, type Owner, Storage, View, axesIn, newOwner } from "./storage.js";
import { Place, Word } from "./wasm/ndweb.js";

const { At, Size, Dtype, Offset, IsWritable, Rank, Axes, Single } = Word;

/** The storage must have a handle, or be in the nursery. The frame must be fresh. */
export function writeView(slot: number, { storage, dtype, offset, axes, isWritable }: View): void {
  const { words } = frame;
  const hasHandle = storage.handle >= 0;
  words[slot + Word.Place] = hasHandle ? Place.Module : Place.Nursery;
  words[slot + At] = hasHandle ? storage.handle : storage.position;
  words[slot + Size] = storage.size;
  words[slot + Dtype] = dtype;
  words[slot + Offset] = offset;
  words[slot + IsWritable] = +isWritable;
  words[slot + Rank] = axes.length >> 1;
  for (let at = 0; at < axes.length; at++) words[slot + Axes + at] = axes[at];
}

/** `dtype` is that of int64 or float64 for a number of Python's, and 0 for one of JavaScript's. */
export function writeNumber(slot: number, number: number, dtype = 0): void {
  frame.words[slot + Dtype] = dtype;
  frame.words[slot + Word.Place] = Place.Number;
  frame.doubles[(slot + Word.Number) >> 1] = number;
}

/** The view that the module has described, of this storage. */
export function viewIn(storage: Storage, owner: Owner): View {
  const { words } = frame;
  return new View(storage, owner, words[Single + Dtype], words[Single + Offset], axesIn(words, Single + Axes, 2 * words[Single + Rank]), words[Single + IsWritable] !== 0);
}

/**
 * The result of the function with this number, or undefined for a view of storage whose owner is out
 * of reach. The frame must be fresh.
 */
export function readResult(id: number): View | undefined {
  const { words } = frame;
  const where = words[Single + Word.Place];
  const handle = words[Single + At];
  if (where === Place.Module) {
    const storage = residents[handle] as Storage;
    const owner = ownerOf(storage);
    return owner && viewIn(storage, owner);
  }
  const storage = new Storage(where === Place.Opaque ? 0 : words[Single + Size]);
  const owner = newOwner();
  const view = where === Place.Opaque ? new View(storage, owner, OPAQUE, 0, NO_AXES, false) : viewIn(storage, owner);
  if (where === Place.Nursery) {
    place(storage);
  } else {
    if (storage.size > SMALL_BYTES) noteResult(storage, id);
    enter(storage, handle);
    watch(storage, owner);
  }
  countBirth(storage);
  return view;
}
