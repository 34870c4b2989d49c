// Ties each NDArray to its array in the module, or to the bytes that the module handed out.
import { release, restore } from "./wasm/ndweb.js";

/** In place of a handle. The crate knows these codes. */
const DISPOSED = -2;
const NO_MEMORY = -(2 ** 31);

/** Arrays that share storage, and so leave and return together. */
interface Parcel {
  cells: Cell[];
  bytes: Uint8Array;
  description: Int32Array;
}

export interface Cell {
  handle: number;
  parcel?: Parcel;
  /** Whether the collector will release the handle. */
  isWatched: boolean;
}

/** By handle. An evicted cell leaves this list, so that only its array keeps it alive. */
const resident: (Cell | undefined)[] = [];

function free(handle: number): void {
  resident[handle] = undefined;
  release(handle);
}

const collector = new FinalizationRegistry<number>(free);

export function createCell(owner: object, handle: number): Cell {
  const cell = (resident[handle] = { handle, parcel: undefined, isWatched: true });
  collector.register(owner, handle, cell);
  return cell;
}

export function evict(handles: Uint32Array, bytes: Uint8Array, description: Int32Array): void {
  const cells = Array.from(handles, (handle) => resident[handle] as Cell);
  const parcel = { cells, bytes, description: description.slice() };
  for (const cell of cells) {
    collector.unregister(cell);
    resident[cell.handle] = undefined;
    cell.parcel = parcel;
    cell.isWatched = false;
  }
}

function bringBack({ cells, bytes, description }: Parcel): void {
  restore(bytes, description).forEach((handle, at) => {
    const cell = cells[at];
    cell.parcel = undefined;
    if (cell.handle === DISPOSED) release(handle);
    else resident[(cell.handle = handle)] = cell;
  });
}

/** The array's handle, after bringing it back if need be. It never throws, as wasm calls it. */
export function handleOf(owner: object, cell: Cell): number {
  if (cell.isWatched || cell.handle === DISPOSED) return cell.handle;
  try {
    if (cell.parcel) bringBack(cell.parcel);
  } catch {
    return NO_MEMORY;
  }
  // A view that returned with another has no watcher until now. If it is dead, it is evicted again.
  collector.register(owner, cell.handle, cell);
  cell.isWatched = true;
  return cell.handle;
}

export function disposeCell(cell: Cell): void {
  if (cell.isWatched) collector.unregister(cell);
  if (!cell.parcel && cell.handle !== DISPOSED) free(cell.handle);
  cell.handle = DISPOSED;
  cell.parcel = undefined;
  cell.isWatched = false;
}

export function isDisposed(cell: Cell): boolean {
  return cell.handle === DISPOSED;
}
