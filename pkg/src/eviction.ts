// Decides which storage leaves the module, whose memory is a cache. What has a recipe is dropped, and
// the rest is copied to a parcel.
import { uncount } from "./census.js";
import { hasTrapped } from "./guard.js";
import { DISPOSED, DISPOSED_AT_ONCE, clock, hasMet, isSpent, spent } from "./lifetimes.js";
import { UNFORESEEN, checkpoint, disown, isCheap, secure } from "./recipes.js";
import { free, onCollected, pack, residents, totals } from "./residence.js";
import { NO_HANDLE, type Storage, type Usage, kibibytes } from "./storage.js";
import { State, stateOf } from "./wasm/ndweb.js";

/** Storage that has come back raises these limits, since evicting it was a waste. */
const FEWEST_BYTES = 128 << 20;
const MOST_BYTES = 3 * 2 ** 30;
const FEWEST_LARGE = 1 << 10;
const MOST_LARGE = 1 << 17;
/** Small storage has a handle only so that general calls can take it. */
const MOST_SMALL = 256;
/** Storage is idle once so many times its size has been made since its last use. */
const LEAST_PATIENCE = 24;
const MOST_PATIENCE = 1 << 12;
/** In kibibytes. The first result of a line is often an input of all that follows. */
const PATIENCE_WITH_FIRST_RESULTS = 32 << 10;
/** Within so many times its size, and so many bytes, it is spared even over the limits. */
const RECENT = 4;
const RECENT_BYTES = 256 << 20;
/** So many arrays that are spent, and have no recipe, await their finalizers, within these bytes. The list keeps them alive even once they are copied out. */
const ARRAYS_WAITING = 16;
const FEWEST_WAITING_BYTES = 8 << 20;
const MOST_WAITING_BYTES = 64 << 20;

const limits = { bytes: FEWEST_BYTES, large: FEWEST_LARGE, patience: LEAST_PATIENCE };
/** The totals at which the next sweep starts. They lie above the limits where little can be evicted. */
const next = { bytes: FEWEST_BYTES, large: FEWEST_LARGE, small: MOST_SMALL };
/** The handles that have had a recipe since they were last looked at. */
const droppable = new Set<number>();
let recipesUntilSweep = 0;
/** Oldest first. */
const waiting: Storage[] = [];
let bytesWaiting = 0;

const usageOf = (storage: Storage): Usage => storage.usage as Usage;
const idleness = (storage: Storage): number => (clock - usageOf(storage).lastUse) / kibibytes(storage);
const isMovable = (storage: Storage): boolean => !storage.usage?.holds && (stateOf(storage.handle) & State.Movable) !== 0;

/** Frees storage that has a recipe which will work, and says whether it could. */
function drop(storage: Storage): boolean {
  if (!storage.recipe) return false;
  // A program keeps the results that it has not used yet, as it does the frames of a simulation.
  const isKept = usageOf(storage).uses === 0 && storage.views > 0 && !isCheap(storage, storage.recipe);
  if (!isKept && secure(storage.recipe)) free(storage);
  else checkpoint(storage);
  return storage.handle === NO_HANDLE;
}

function evict(storage: Storage): void {
  if (drop(storage)) return;
  pack(storage, storage, stateOf(storage.handle));
  try {
    free(storage);
  } finally {
    if (storage.handle !== NO_HANDLE) storage.parcel = undefined;
  }
}

/** If JavaScript has no memory either, the storage stays where it is. */
function tryToEvict(storage: Storage): void {
  try {
    evict(storage);
  } catch (error) {
    if ((error as Error).name !== "MemoryError") throw error;
  }
}

function dropIfMovable(storage: Storage): void {
  if (storage.recipe && storage.handle !== NO_HANDLE && isMovable(storage)) drop(storage);
}

export function noteRecipe({ handle, recipe }: Storage): void {
  if (recipe) droppable.add(handle);
  recipesUntilSweep--;
}

/** Notes that large storage is wanted after it was evicted. */
export function noteMiss(storage: Storage): void {
  const usage = usageOf(storage);
  // Its site learns from this use.
  if (isSpent(usage)) return;
  if (!storage.parcel && idleness(storage) > limits.patience) limits.patience = Math.min(2 * idleness(storage), MOST_PATIENCE);
  limits.bytes = Math.min(limits.bytes + 2 * storage.size, MOST_BYTES);
  limits.large = Math.min(limits.large + 2, MOST_LARGE);
}

function retire(storage: Storage): void {
  // Dropping it would make its operands needed, and a write to one of those would then copy it first.
  if (hasMet(usageOf(storage), DISPOSED_AT_ONCE)) return;
  dropIfMovable(storage);
  if (storage.handle === NO_HANDLE || usageOf(storage).uses === 0 || hasMet(usageOf(storage), DISPOSED)) return;
  waiting.push(storage);
  bytesWaiting += storage.size;
  while (bytesWaiting > (waiting.length > ARRAYS_WAITING ? FEWEST_WAITING_BYTES : MOST_WAITING_BYTES)) {
    const oldest = waiting.shift() as Storage;
    bytesWaiting -= oldest.size;
    if (oldest.handle !== NO_HANDLE && isSpent(usageOf(oldest)) && isMovable(oldest)) tryToEvict(oldest);
  }
}

/** The next result then gets memory that is still in the processor's cache. */
function dropSpent(): void {
  let kept = 0;
  for (let at = 0; at < spent.length; at++) {
    const storage = spent[at];
    const usage = usageOf(storage);
    // One that is never used gets the chance until the next result.
    if (usage.uses === 0 && usage.lastUse === clock) spent[kept++] = storage;
    else if (isSpent(usage)) retire(storage);
  }
  while (spent.length > kept) spent.pop();
}

function isIdle(storage: Storage): boolean {
  const { expected, lastUse } = usageOf(storage);
  return idleness(storage) > limits.patience && (expected !== UNFORESEEN || clock - lastUse > PATIENCE_WITH_FIRST_RESULTS);
}

function dropIdle(): void {
  for (const handle of droppable) {
    const storage = residents[handle];
    if (storage?.recipe && isIdle(storage)) dropIfMovable(storage);
    if (!residents[handle]?.recipe) droppable.delete(handle);
  }
  limits.patience = Math.max(limits.patience * 0.999, LEAST_PATIENCE);
  recipesUntilSweep = 8 + droppable.size / 4;
}

const movable = (isLarge: boolean): Storage[] =>
  residents.filter((storage): storage is Storage => storage !== undefined && !storage.usage !== isLarge && isMovable(storage));

function isRecent(storage: Storage): boolean {
  const usage = usageOf(storage);
  if (isSpent(usage)) return idleness(storage) === 0 && usage.uses === 0;
  // Dropping by mistake costs less than copying out and back.
  if (storage.recipe && usage.uses > 0) return !isCheap(storage, storage.recipe) && idleness(storage) <= 1;
  return idleness(storage) <= Math.max(1, Math.min(RECENT, RECENT_BYTES / storage.size));
}

function sweepLarge(): void {
  const candidates = movable(true).sort((a, b) => usageOf(a).lastUse - usageOf(b).lastUse);
  let [bytes, count] = [candidates.reduce((sum, { size }) => sum + size, 0), candidates.length];
  for (const storage of candidates) {
    if (bytes <= limits.bytes / 2 && count <= limits.large / 2) break;
    if (isRecent(storage)) continue;
    tryToEvict(storage);
    [bytes, count] = [bytes - storage.size, count - 1];
    // The limits sink again while nothing comes back.
    limits.bytes = Math.max(limits.bytes - storage.size / 8, FEWEST_BYTES);
    limits.large = Math.max(limits.large - 1 / 8, FEWEST_LARGE);
  }
  next.bytes = next.large = Infinity;
}

export function sweepSmall(state: State = State.Movable): void {
  for (const storage of movable(false)) if (stateOf(storage.handle) & state) tryToEvict(storage);
  next.small = MOST_SMALL + 2 * totals.small + residents.length / 8;
}

/** Evicts what exceeds the limits. What a running call uses is held by it, and stays. */
export function keepWithinLimits(): void {
  if (totals.small > next.small) sweepSmall();
  if (totals.bytes > next.bytes || totals.large > next.large) sweepLarge();
  next.bytes = Math.max(limits.bytes, Math.min(next.bytes, totals.bytes + limits.bytes / 4));
  next.large = Math.max(limits.large, Math.min(next.large, 1.25 * totals.large + FEWEST_LARGE / 4));
}

/** Follows a call, once its result has its recipe. */
export function tidy(): void {
  if (spent.length > 0) dropSpent();
  if (recipesUntilSweep < 0) dropIdle();
  keepWithinLimits();
}

/** Evicts all that can go, when an allocation has failed. */
export function reclaim(): void {
  movable(true).forEach(tryToEvict);
}

/** Frees storage that has no view left, except for what recipes need of it. */
export function abandon(storage: Storage): void {
  const { citation, recipe, usage, handle } = storage;
  if (handle === NO_HANDLE) {
    // It is where only recipes can keep it alive.
  } else if (citation && (citation.isNeeded || !usage)) {
    tryToEvict(storage);
  } else {
    free(storage);
    if (!recipe) disown(storage);
  }
  storage.views = 0;
  uncount(storage);
}

// Nothing could catch the error of a module that has trapped.
onCollected((storage) => hasTrapped() || abandon(storage));
