// Planned calls. A function under `jit` that only gives new results from arrays on the host needs no
// general call: its arguments are compared with the traced ones here, and its plan reads and writes the
// arrays' memory where it lies.
import { countBirth } from "./census.js";
import { isPlainObject } from "./containers.js";
import { tidy } from "./eviction.js";
import { frame, refresh } from "./frame.js";
import { wrap } from "./general.js";
import { noteResult, noteUse } from "./lifetimes.js";
import { type NDArray, internals } from "./ndarray.js";
import { SMALL_BYTES, bytesInParcel, moveIn, place } from "./nursery.js";
import { enter, watch } from "./residence.js";
import { DTYPES, Storage, View, WIDTHS, newOwner } from "./storage.js";
import type { Tree } from "./tree.js";
import { type Jitted, Word } from "./wasm/ndweb.js";

const { viewOf } = internals;
/** Larger trees are left to the general call, which has limits for them. */
const MOST_ENTRIES = 1024;

/** Whether a value is like the traced one. It puts each leaf in its place in the list. */
type Matcher = (value: unknown, leaves: (View | number)[]) => boolean;

interface Result {
  dtype: number;
  size: number;
  isWritable: boolean;
  axes: number[];
}

/** The lengths, each followed by its stride in C order. */
function denseAxes(shape: ArrayLike<number>): number[] {
  const axes: number[] = [];
  for (let axis = shape.length - 1, stride = 1; axis >= 0; stride *= shape[axis--] || 1) axes.unshift(shape[axis], stride);
  return axes;
}

function arrayMatcher(traced: NDArray, position: number): Matcher {
  const [dtype, dense] = [DTYPES.indexOf(traced.dtype), denseAxes(traced.shape)];
  return (value, leaves) => {
    const view = viewOf(value);
    if (view?.dtype !== dtype || view.axes.length !== dense.length) return false;
    const { axes } = view;
    for (let at = 0; at < dense.length; at += 2) {
      if (axes[at] !== dense[at] || (axes[at + 1] !== dense[at + 1] && dense[at] > 1)) return false;
    }
    leaves[position] = view;
    return true;
  };
}

function numberMatcher(position: number): Matcher {
  return (value, leaves) => {
    leaves[position] = value as number;
    return typeof value === "number";
  };
}

const constantMatcher = (traced: unknown): Matcher => (value) => Object.is(value, traced);

function listMatcher(members: Matcher[]): Matcher {
  return (value, leaves) => {
    if (!Array.isArray(value) || value.length !== members.length || value.constructor !== Array) return false;
    for (let at = 0; at < members.length; at++) if (!members[at](value[at], leaves)) return false;
    return true;
  };
}

function objectMatcher(keys: PropertyKey[], members: Matcher[]): Matcher {
  return (value, leaves) => {
    if (!isPlainObject(value)) return false;
    const own = Reflect.ownKeys(value);
    return own.length === keys.length && keys.every((key, at) => own[at] === key && members[at](value[key as string], leaves));
  };
}

/** Undefined unless the tree has only lists and plain objects, with `NDArray`s and numbers for leaves. */
function matcherOf({ leaves, build, containers }: Tree): Matcher | undefined {
  const positions = new Map<unknown, number>(leaves.map((_, at) => [Symbol(), at]));
  const copies: object[] = [];
  const root = build([...positions.keys()], copies);
  const [isCopy, unvisited] = [new Set<unknown>(copies), new Set<unknown>(copies)];
  let entries = 0;
  function visit(value: unknown): Matcher | undefined {
    const position = positions.get(value);
    if (entries++ > MOST_ENTRIES) return undefined;
    if (position !== undefined) {
      const leaf = leaves[position];
      return typeof leaf === "number" ? numberMatcher(position) : viewOf(leaf) && arrayMatcher(leaf as NDArray, position);
    }
    if (!isCopy.has(value)) return constantMatcher(value);
    const isList = Array.isArray(value) && value.constructor === Array;
    if (!unvisited.delete(value) || !(isList || isPlainObject(value))) return undefined;
    const keys = isList ? [...value.keys()] : Reflect.ownKeys(value as object);
    const members = keys.map((key) => visit(Reflect.get(value as object, key)));
    if (members.includes(undefined)) return undefined;
    return isList ? listMatcher(members as Matcher[]) : objectMatcher(keys, members as Matcher[]);
  }
  return containers.length > MOST_ENTRIES ? undefined : visit(root);
}

/** Says where an operand lies, if the module can reach it. */
function list(position: number, storage: Storage, offset: number): boolean {
  const entry = Word.Operands + 2 * position;
  const hasHandle = storage.handle >= 0;
  frame.words[entry] = hasHandle ? storage.handle : -1;
  frame.words[entry + 1] = offset + (hasHandle ? 0 : storage.position);
  return hasHandle || (storage.parcel !== undefined && storage.parcel.bytes === undefined);
}

/** Storage in the nursery with the values of a leaf, unless they are large or have a handle. */
function storageOf(leaf: View | number): Storage {
  if (typeof leaf === "number") {
    const storage = new Storage(8);
    place(storage);
    frame.doubles[storage.position >> 3] = leaf;
    return storage;
  }
  const { storage } = leaf;
  const isParcelled = storage.handle < 0 && storage.parcel?.bytes && storage.parcel.state === 0;
  if (isParcelled && storage.size <= SMALL_BYTES) moveIn(storage, bytesInParcel(storage));
  return storage;
}

/** Gives the results for some arguments, or undefined where the general call must be made. */
export type PlannedCall = (args: unknown[]) => NDArray[] | undefined;

/** The planned call of a program for arguments like these, if it has one. */
export function plannedCall(program: Jitted, inputs: Tree): PlannedCall | undefined {
  const words = program.plannedResults();
  const matches = words && matcherOf(inputs);
  if (!matches) return undefined;
  const results: Result[] = [];
  for (let at = 0; at < words.length; at += 3 + words[at + 2]) {
    const [dtype, shape] = [words[at], words.subarray(at + 3, at + 3 + words[at + 2])];
    const size = shape.reduce((product, length) => product * length, WIDTHS[dtype]);
    results.push({ dtype, size, isWritable: words[at + 1] === 1, axes: denseAxes(shape) });
  }
  return caller(program, matches, results);
}

// This is apart from `plannedCall`, so that it keeps none of the arguments alive.
function caller(program: Jitted, matches: Matcher, results: Result[]): PlannedCall {
  const hasLarge = results.some(({ size }) => size > SMALL_BYTES);
  return (args) => {
    const leaves: (View | number)[] = [];
    if (!matches(args, leaves)) return undefined;
    refresh();
    // Placing one storage may move others out of the nursery, so all are placed before any is listed.
    const sources = leaves.map(storageOf);
    const targets = results.map(({ size }) => new Storage(size));
    for (const storage of targets) if (storage.size <= SMALL_BYTES) place(storage);
    const count = leaves.length;
    for (let at = 0; at < count; at++) {
      const leaf = leaves[at];
      if (!list(at, sources[at], typeof leaf === "number" ? 0 : leaf.offset * WIDTHS[leaf.dtype])) return undefined;
    }
    if (!targets.every((storage, at) => storage.size > SMALL_BYTES || list(count + at, storage, 0))) return undefined;
    if (!program.callPlanned(count)) return undefined;

    for (const storage of sources) if (storage.usage) noteUse(storage, storage.usage);
    const words = refresh();
    const arrays = results.map(({ dtype, axes, isWritable }, at) => {
      const [storage, owner] = [targets[at], newOwner()];
      if (storage.size > SMALL_BYTES) {
        noteResult(storage, 0);
        enter(storage, words[Word.Operands + 2 * (count + at)]);
        watch(storage, owner);
      }
      countBirth(storage);
      return wrap(new View(storage, owner, dtype, 0, axes, isWritable));
    });
    if (hasLarge) tidy();
    return arrays;
  };
}
