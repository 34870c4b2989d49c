// Takes nested lists and objects apart into their arrays, and puts them together again.
import { MemoryError, ValueError } from "./errors.js";
import { NDArray } from "./ndarray.js";

const MAX_DEPTH = 64;
/** Sparse lists, and lists that share their entries, stand for far more than they hold. */
const MAX_ENTRIES = 2 ** 20;

export interface Tree {
  leaves: unknown[];
  /** Equal for trees that differ only in their leaves. */
  structure: string;
  /** The same tree with other leaves. It holds none of the old ones. */
  build(leaves: readonly unknown[]): unknown;
}

type Builder = (leaves: readonly unknown[]) => unknown;

const identities = new WeakMap<object, number>();
let identityCount = 0;

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** An `NDArray`, a typed array or a record. */
export function isArray(value: unknown): boolean {
  if (value instanceof NDArray || ArrayBuffer.isView(value)) return true;
  return isPlainObject(value) && ArrayBuffer.isView(value.data) && Array.isArray(value.shape);
}

export function isScalar(value: unknown): boolean {
  if (isPlainObject(value)) return typeof value.re === "number" && typeof value.im === "number";
  return ["number", "bigint", "boolean"].includes(typeof value);
}

/** Primitives are told apart by their value, and anything else by its identity. */
function describe(value: unknown): string {
  if (Object(value) !== value) {
    return typeof value + (Object.is(value, -0) ? "-0" : JSON.stringify(String(value)));
  }
  const object = value as object;
  if (!identities.has(object)) identities.set(object, identityCount++);
  return `#${identities.get(object)}`;
}

function leafBuilder(position: number): Builder {
  return (leaves) => leaves[position];
}

function listBuilder(items: Builder[]): Builder {
  return (leaves) => items.map((build) => build(leaves));
}

function objectBuilder(entries: [string, Builder][]): Builder {
  return (leaves) => Object.fromEntries(entries.map(([name, build]) => [name, build(leaves)]));
}

function constantBuilder(value: unknown): Builder {
  return () => value;
}

export function flatten(root: unknown, isLeaf: (value: unknown) => boolean = isArray): Tree {
  const leaves: unknown[] = [];
  let count = 0;
  function visit(value: unknown, depth: number): [string, Builder] {
    if (depth > MAX_DEPTH) throw new ValueError("a list or object is nested too deeply");
    if (count++ > MAX_ENTRIES) throw new MemoryError("the lists hold too many entries; use a typed array");
    if (isLeaf(value)) return ["*", leafBuilder(leaves.push(value) - 1)];
    if (Array.isArray(value)) {
      const items = Array.from(value, (item) => visit(item, depth + 1));
      return [`[${items.map((item) => item[0])}]`, listBuilder(items.map((item) => item[1]))];
    }
    if (!isPlainObject(value)) return [describe(value), constantBuilder(value)];
    // Leaves go in the order of their names, so that the order of properties does not matter.
    const names = Object.keys(value);
    const parts = new Map(names.toSorted().map((name) => [name, visit(value[name], depth + 1)]));
    const texts = [...parts].map(([name, part]) => `${JSON.stringify(name)}:${part[0]}`);
    const builder = (name: string): Builder => (parts.get(name) as [string, Builder])[1];
    return [`{${texts}}`, objectBuilder(names.map((name) => [name, builder(name)]))];
  }
  const [structure, build] = visit(root, 0);
  return { leaves, structure, build };
}
