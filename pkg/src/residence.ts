// Moves storage into and out of the module, and keeps the list of what has a handle there.
import { MemoryError } from "./errors.js";
import { bytesAt } from "./frame.js";
import { SMALL_BYTES, bytesInParcel, moveIn } from "./nursery.js";
import { NO_HANDLE, type Owner, type Parcel, type Storage } from "./storage.js";
import { State, addressOf, adopt, release } from "./wasm/ndweb.js";

/** By handle. Storage that leaves this list is kept alive only by its views and by recipes. */
export const residents: (Storage | undefined)[] = [];
/** Of the storage that has a handle. */
export const totals = { small: 0, large: 0, bytes: 0 };

/**
 * By handle, the owners that this task has made or passed to the module; null where the storage has left since.
 * A `Map` would leave old tables behind, which keep their entries from the young generation's collector.
 */
const owners: (Owner | null | undefined)[] = [];
/** The handles that have an entry there. */
const ownedHandles: number[] = [];
/** By handle, whether the owner has a finalizer. */
const isWatched: boolean[] = [];
let collector: FinalizationRegistry<Storage>;

export function onCollected(finalize: (storage: Storage) => void): void {
  collector ??= new FinalizationRegistry(finalize);
}

function watchOwners(): void {
  for (const handle of ownedHandles.splice(0)) {
    const [storage, owner] = [residents[handle] as Storage, owners[handle]];
    if (owner && !isWatched[handle]) collector.register(owner, storage, storage);
    if (owner) isWatched[handle] = true;
    owners[handle] = undefined;
  }
}

/** Registering is slow, and no finalizer runs before the current task ends, by when most storage has left. */
export function watch({ handle }: Storage, owner: Owner): void {
  if (owners[handle] === undefined && ownedHandles.push(handle) === 1) queueMicrotask(watchOwners);
  owners[handle] = owner;
}

export function ownerOf({ handle }: Storage): Owner | undefined {
  return owners[handle] ?? undefined;
}

function count({ size, usage }: Storage, change: number): void {
  if (usage) totals.large += change;
  else totals.small += change;
  totals.bytes += change * size;
}

export function enter(storage: Storage, handle: number): void {
  residents[(storage.handle = handle)] = storage;
  isWatched[handle] = false;
  count(storage, 1);
}

/** Takes the storage's handle from it, and gives that. */
export function leave(storage: Storage): number {
  const { handle } = storage;
  residents[handle] = undefined;
  storage.handle = NO_HANDLE;
  count(storage, -1);
  owners[handle] &&= null;
  // A finalizer would keep the storage, and with it a parcel, until the program yields.
  if (isWatched[handle]) collector.unregister(storage);
  return handle;
}

export function free(storage: Storage): void {
  // This comes first, since it is refused if the stack is nearly full.
  release(storage.handle);
  leave(storage);
}

/** The bytes of storage that has a host copy or a parcel, until the next call into the module. */
function bytesOf(storage: Storage): Uint8Array {
  return storage.parcel ? bytesInParcel(storage) : bytesAt(addressOf(storage.handle), storage.size);
}

/** Gives `copy` a parcel with the bytes of `storage`, which may be the same. */
export function pack(copy: Storage, storage: Storage, state: number): void {
  const bytes = bytesOf(storage);
  try {
    if (copy === storage && storage.size <= SMALL_BYTES && state & State.Plain) return moveIn(copy, bytes);
    copy.parcel = { bytes: bytes.slice(), start: 0, state: state & (State.PinnedToCpu | State.PinnedToGpu) };
    copy.position = 0;
  } catch (cause) {
    throw new MemoryError(`unable to allocate ${storage.size} bytes outside the module`, { cause });
  }
}

/** Gives `copy` a handle, with the bytes of `storage`, which may be the same. */
export function unpack(copy: Storage, storage: Storage): void {
  const { size, parcel } = storage;
  const isInNursery = parcel !== undefined && !parcel.bytes;
  const handle = adopt(size, (parcel as Parcel | undefined)?.state ?? 0, isInNursery ? storage.position : -1);
  try {
    if (!isInNursery) bytesAt(addressOf(handle), size).set(bytesOf(storage));
  } catch (error) {
    release(handle);
    throw error;
  }
  enter(copy, handle);
  copy.parcel = undefined;
}
