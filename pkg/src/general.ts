// General calls, which take any arguments, and what the module asks of the wrapper during one.
import { liveArrays } from "./census.js";
import { deferred, evaluateAll, evaluateOperand, evaluateReaders } from "./deferral.js";
import { keepWithinLimits, noteRecipe, reclaim, sweepSmall, tidy } from "./eviction.js";
import { frame, refresh } from "./frame.js";
import { noteCall, noteUse } from "./lifetimes.js";
import { checkLoaded, invoke } from "./module.js";
import { type NDArray, internals } from "./ndarray.js";
import { beforeWrite, record } from "./recipes.js";
import { NOBODY, bringBack, replayedView, restoring } from "./recomputation.js";
import { residents, watch } from "./residence.js";
import { track } from "./scope.js";
import { readResult, writeNumber, writeView } from "./slots.js";
import { type Citation, NO_HANDLE, type Storage, type View } from "./storage.js";
import { READERS } from "./stranded.js";
import { isTracing } from "./tracing.js";
import { Described, Most, Place, State, Word, stateOf } from "./wasm/ndweb.js";

const { viewOf, isArray } = internals;

/** What is known of the innermost general call. */
interface GeneralCall {
  id: number;
  /** The last large storage that it made. */
  made: Storage | undefined;
  /** The storage that it wrote, with the contents from before; or null if there were several. */
  written: Storage | undefined | null;
  old: Citation | undefined;
}

let current: GeneralCall | undefined;

export function wrap(view: View): NDArray {
  return track(internals.wrap(view));
}

const isPlain = ({ handle }: Storage): boolean => handle === NO_HANDLE || (stateOf(handle) & State.Plain) !== 0;

function plainViewOf(value: object): View | undefined {
  const view = viewOf(value);
  return view && isPlain(view.storage) ? view : undefined;
}

function remember({ id, made, written, old }: GeneralCall, values: unknown[], result: unknown): void {
  const storage = written === undefined ? made : old && written;
  if (!storage?.usage || storage.handle === NO_HANDLE || isTracing()) return;
  if (written === undefined && viewOf(result)?.storage !== storage) return;
  refresh();
  const work = frame.doubles[Word.Work >> 1];
  if (old) noteCall(id, storage.size);
  if (isPlain(storage)) record(storage, id, values, work, old, plainViewOf);
  noteRecipe(storage);
}

function giveHandle(view: View): void {
  if (deferred.length > 0) evaluateOperand(view);
  if (view.storage.handle === NO_HANDLE) bringBack(view.storage);
}

function describe(slot: number, view: View): void {
  const { storage, owner } = view;
  if (owner !== NOBODY) {
    if (storage.usage) noteUse(storage, storage.usage);
    watch(storage, owner);
  }
  writeView(slot, view);
}

/** Writes the numbers and arrays that open a list to the frame, so that the module need not ask for each. */
function describeFirst(values: unknown[]): number {
  let count = 0;
  checkLoaded();
  try {
    for (; count < Math.min(values.length, Most.Operands); count++) {
      const view = viewOf(values[count]);
      if (view) giveHandle(view);
      else if (typeof values[count] !== "number") break;
    }
  } catch {
    // The module will ask for this one, and report the error in the function's own way.
  }
  refresh();
  for (let at = 0; at < count; at++) {
    const view = viewOf(values[at]);
    // Bringing back a later one may have evicted it.
    if (view?.storage.handle === NO_HANDLE) return at;
    if (view) describe(Word.Operands + at * Word.NextSlot, view);
    else writeNumber(Word.Operands + at * Word.NextSlot, values[at] as number);
  }
  return count;
}

/** The result of a read whose array could not come back from its parcel, or undefined for any other call. */
function readStranded(id: number, values: unknown[], sync: boolean): unknown {
  const read = READERS[id];
  const view = read && viewOf(values[0]);
  if (!read || !view?.storage.parcel) return undefined;
  const others = values.slice(1);
  return sync ? read(view, others) : new Promise((resolve) => resolve(read(view, others)));
}

/** Calls the crate's function with this number. */
export function callGenerally(id: number, values: unknown[], sync: boolean): unknown {
  const outer = current;
  const call: GeneralCall = (current = { id, made: undefined, written: undefined, old: undefined });
  try {
    const described = describeFirst(values);
    const result = (described === 0 && readStranded(id, values, sync)) || invoke(id, values, sync, described);
    // A promise's work is not done yet.
    if (!(result instanceof Promise)) remember(call, values, result);
    tidy();
    return result;
  } finally {
    current = outer;
  }
}

/** The module's side of these is `bindings::wrapper`. */
export const services = {
  describe(value: object): Described {
    const view = viewOf(value) ?? replayedView(value);
    if (!view) return isArray(value) ? Described.Disposed : Described.Other;
    giveHandle(view);
    refresh();
    describe(Word.Single, view);
    return Described.Array;
  },

  wrap(memoryPressure: number): NDArray | undefined {
    const where = refresh()[Word.Single + Word.Place];
    const view = readResult(current?.id ?? 0);
    if (!view || where === Place.Nursery || where === Place.Module) return view && wrap(view);
    if (current) current.made = view.storage;
    try {
      if (memoryPressure > 0) view.owner.pressure = new ArrayBuffer(memoryPressure);
    } catch {
      // Failing to allocate has made the collector run, which is all that the buffer is for.
    }
    const array = wrap(view);
    keepWithinLimits();
    return array;
  },

  beforeWrite(handle: number): void {
    const storage = residents[handle] as Storage;
    if (storage === restoring) return;
    evaluateReaders(storage);
    const old = beforeWrite(storage);
    if (!current || (current.written === storage && !old)) return;
    [current.written, current.old] = current.written === undefined ? [storage, old] : [null, undefined];
  },

  reclaim,

  liveArrays(): number {
    // Otherwise the bytes in the module would depend on what was done last.
    evaluateAll();
    sweepSmall(State.Plain);
    return liveArrays();
  },
};
