// Reads and saves an evicted array for which the module has no room, straight from its parcel.
import { refresh } from "./frame.js";
import { IDS } from "./generated/methods.js";
import { invoke } from "./module.js";
import { internals } from "./ndarray.js";
import { SMALL_BYTES, bytesInParcel, moveIn } from "./nursery.js";
import { DTYPES, Storage, View, WIDTHS, bytesOf, newOwner, shapeOf } from "./storage.js";
import { npyStart } from "./wasm/ndweb.js";

/** The bytes of the elements in C order, after some others. */
function gathered(view: View, start: Uint8Array = new Uint8Array()): Uint8Array {
  const { axes } = view;
  const [from, width] = [bytesInParcel(view.storage), WIDTHS[view.dtype]];
  const to = new Uint8Array(start.length + bytesOf(view));
  let end = start.length;
  function copy(axis: number, offset: number): void {
    if (axis === axes.length) for (let byte = 0; byte < width; byte++) to[end++] = from[offset * width + byte];
    else for (let at = 0; at < axes[axis]; at++) copy(axis + 2, offset + at * axes[axis + 1]);
  }
  to.set(start);
  copy(0, view.offset);
  return to;
}

/** The module converts the values a piece at a time, since it always has room for a small array. */
function dataOf(view: View, others: unknown[]): Uint8Array {
  const bytes = gathered(view);
  let [all, start, end]: [Uint8Array | undefined, number, number] = [undefined, 0, 0];
  do {
    const storage = new Storage(Math.min(SMALL_BYTES, bytes.length - start));
    refresh();
    moveIn(storage, bytes.subarray(start, (start += SMALL_BYTES)));
    const piece = internals.wrap(new View(storage, newOwner(), view.dtype, 0, [storage.size / WIDTHS[view.dtype], 1], false));
    const part = invoke<Uint8Array>(IDS.data, [piece, ...others], true);
    piece.dispose();
    all ??= new (part.constructor as typeof Uint8Array)(bytes.length * (part.length / storage.size || 0));
    all.set(part, end);
    end += part.length;
  } while (start < bytes.length);
  return all;
}

/** By the numbers of their functions. Each is given the arguments after the array. */
export const READERS: Partial<Record<number, (view: View, others: unknown[]) => unknown>> = {
  [IDS.data]: dataOf,
  [IDS.to_record]: (view) => ({ data: dataOf(view, []), shape: shapeOf(view), dtype: DTYPES[view.dtype] }),
  [IDS.tobytes]: (view) => gathered(view),
  [IDS.save]: (view) => gathered(view, npyStart(Uint32Array.from(shapeOf(view)), view.dtype)),
};
