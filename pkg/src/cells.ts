// Ties each NDArray to its array in the module, or to the bytes that the module handed out.
import { NoHandle, release, restore } from "./wasm/ndweb.js";

const DISPOSED = NoHandle.Disposed;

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
  // This comes first, since it is refused if the stack is nearly full.
  release(handle);
  resident[handle] = undefined;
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
  const restored = restore(bytes, description);
  for (let at = 0; at < cells.length; at++) {
    const cell = cells[at];
    cell.parcel = undefined;
    if (cell.handle !== DISPOSED) resident[(cell.handle = restored[at])] = cell;
  }
  // Releasing can be refused, so it waits until every cell is in order.
  for (let at = 0; at < cells.length; at++) if (cells[at].handle === DISPOSED) release(restored[at]);
}

/** The array's handle, after bringing it back if need be. */
export function handleOf(owner: object, cell: Cell): number {
  if (cell.isWatched || cell.owner || cell.handle === DISPOSED) return cell.handle;
  if (cell.parcel) bringBack(cell.parcel);
  // A view that returned with another has no watcher until now. If it is dead, it is evicted again.
  watch(owner, cell);
  return cell.handle;
}

export function disposeCell(cell: Cell): void {
  if (!cell.parcel && cell.handle !== DISPOSED) free(cell.handle);
  unwatch(cell);
  cell.handle = DISPOSED;
  cell.parcel = undefined;
}

export function isDisposed(cell: Cell): boolean {
  return cell.handle === DISPOSED;
}
