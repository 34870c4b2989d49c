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
  /** The array, while it waits to be watched. */
  owner?: object;
}

/** By handle. An evicted cell leaves this list, so that only its array keeps it alive. */
const resident: (Cell | undefined)[] = [];
/** The handles whose cells may be waiting. */
const young = new Set<number>();

function free(handle: number): void {
  resident[handle] = undefined;
  release(handle);
}

const collector = new FinalizationRegistry<number>(free);

function watchYoung(): void {
  for (const handle of young) {
    const cell = resident[handle];
    if (!cell?.owner) continue;
    collector.register(cell.owner, handle, cell);
    cell.isWatched = true;
    cell.owner = undefined;
  }
  young.clear();
}

/** Registering is slow, and no finalizer runs before the current task ends, by when most arrays are gone. */
function watch(owner: object, cell: Cell): void {
  if (young.size === 0) queueMicrotask(watchYoung);
  young.add(cell.handle);
  cell.owner = owner;
}

function unwatch(cell: Cell): void {
  if (cell.isWatched) collector.unregister(cell);
  cell.isWatched = false;
  cell.owner = undefined;
}

export function createCell(owner: object, handle: number): Cell {
  const cell = (resident[handle] = { handle, parcel: undefined, isWatched: false, owner });
  watch(owner, cell);
  return cell;
}

export function evict(handles: Uint32Array, bytes: Uint8Array, description: Int32Array): void {
  const parcel: Parcel = { cells: Array(handles.length), bytes, description: description.slice() };
  for (let at = 0; at < handles.length; at++) {
    const cell = (parcel.cells[at] = resident[handles[at]] as Cell);
    unwatch(cell);
    resident[cell.handle] = undefined;
    cell.parcel = parcel;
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
  if (cell.isWatched || cell.owner || cell.handle === DISPOSED) return cell.handle;
  try {
    if (cell.parcel) bringBack(cell.parcel);
  } catch {
    return NO_MEMORY;
  }
  // A view that returned with another has no watcher until now. If it is dead, it is evicted again.
  watch(owner, cell);
  return cell.handle;
}

export function disposeCell(cell: Cell): void {
  unwatch(cell);
  if (!cell.parcel && cell.handle !== DISPOSED) free(cell.handle);
  cell.handle = DISPOSED;
  cell.parcel = undefined;
}

export function isDisposed(cell: Cell): boolean {
  return cell.handle === DISPOSED;
}
