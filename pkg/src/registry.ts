// Which backend an operand belongs to, and which function a backend has for a name.
import { isPlainObject } from "./containers.js";
import { OWN, walk } from "./entries.js";
import { TypeError, ValueError } from "./errors.js";
import type { NDArray } from "./ndarray.js";
import { isReadable, read } from "./readers.js";
import type { Operand } from "./types.js";

export interface Backend<Value = unknown> {
  name: string;
  /** Whether an object is one of the backend's arrays. It is asked once for each class. */
  is(value: object): boolean;
  /** The values. Leave it out, or throw, to refuse: the backend then has only its own functions. */
  to_ndarray?(value: Value): Operand;
  /** A result that ndweb computed, as the backend's array. Throw if that would narrow a value. */
  from_ndarray?(array: NDArray): Value;
  /** Whether a gradient may flow through the array, which a conversion would cut. */
  is_traced?(value: Value): boolean;
  /** Functions under ndweb's names, such as `module.linalg.det`. They get the arguments as given. */
  module?: object;
}

export type Implementation = (...values: unknown[]) => unknown;

export interface Entry {
  name: string;
  backend: Backend;
  functions: Map<string, Implementation>;
  /** Where a function or a submodule is in the module, if not under its own name. */
  paths: Map<string, string>;
  /** What lookups in the module gave. */
  found: Map<string, Implementation | undefined>;
}

/** The crate refuses lists with more entries, so the search need not finish on them. */
const MAX_ENTRIES = 2 ** 25;

function entryOf(backend: Backend): Entry {
  return { name: backend.name, backend, functions: new Map(), paths: new Map(), found: new Map() };
}

/** ndweb itself, which also stands for the arrays that it reads with no registration. */
export const ndweb = entryOf({ name: "ndweb", is: isReadable, to_ndarray: read });

/** The functions that read their arguments in JavaScript, and so have no use for Python's ints and floats in `evaluate`. */
export const takePlainNumbers = new Set<unknown>();

export function withPlainNumbers<Fn>(fn: Fn): Fn {
  takePlainNumbers.add(fn);
  return fn;
}

export type Namespace = Record<string, unknown>;

/** Functions by their dotted names, in namespaces. A function may itself be one, as `add` is for `add.at`. */
export function nested(functions: Iterable<[name: string, fn: Implementation]>): Namespace {
  const root: Namespace = {};
  for (const [name, fn] of functions) {
    const path = name.split(".");
    const key = path.pop() as string;
    const owner = path.reduce((outer, step) => (outer[step] ??= {}) as Namespace, root);
    owner[key] = Object.assign(fn, owner[key]);
  }
  return root;
}

const entries = new Map([["ndweb", ndweb]]);
/** The newest comes first, so that a subclass can have a backend of its own. */
let backends = [ndweb.backend];
let byPrototype = new WeakMap<object, Entry | undefined>();

function check(caller: string, type: "string" | "function", ...values: unknown[]): void {
  for (const value of values) {
    if (typeof value !== type) throw new TypeError(`${caller}: expected a ${type}, not ${typeof value}`);
  }
}

function named(caller: string, name: string): Entry {
  check(caller, "string", name);
  const entry = entries.get(name);
  if (!entry) throw new ValueError(`${caller}: there is no backend '${name}'`);
  return entry;
}

function claim(caller: string, name: string, entry: Entry): void {
  check(caller, "string", name);
  if (name === "ndweb") throw new ValueError(`${caller}: the name 'ndweb' is taken`);
  entries.set(name, entry);
  byPrototype = new WeakMap();
}

/** Makes every function take another library's arrays. It replaces a backend of the same name. */
export function register_backend<Value>(backend: Backend<Value>): void {
  check("register_backend", "function", backend?.is);
  const entry = entries.get(backend.name);
  const fresh = entryOf(backend);
  // Changed in place, the entry keeps its aliases.
  const isReplaced = entry?.name === backend.name && entry !== ndweb;
  claim("register_backend", backend.name, isReplaced ? Object.assign(entry, fresh) : fresh);
  backends = [backend, ...backends.filter(({ name }) => name !== backend.name)];
}

/** Gives a backend a function, such as `"linalg.det"`, or one with a new name for `call`. */
export function register_function(backend: string, name: string, fn: (...values: never[]) => unknown): void {
  check("register_function", "string", name);
  check("register_function", "function", fn);
  const entry = named("register_function", backend);
  if (entry === ndweb && entry.found.has(name)) {
    throw new ValueError(`register_function: ndweb's own '${name}' cannot be replaced`);
  }
  entry.functions.set(name, fn as Implementation);
}

/** Another name for a backend. If a backend has that name, its arrays go to this one instead. */
export function register_alias(backend: string, alias: string): void;
/**
 * Where a function or a whole submodule is in the backend's module: `("mine", "arcsin", "asin")`,
 * `("mine", "trace", "linalg.trace")`, `("mine", "fft", "spectral")`. `""` is the module itself.
 */
// eslint-disable-next-line @typescript-eslint/unified-signatures -- the two forms differ in meaning
export function register_alias(backend: string, name: string, path: string): void;
export function register_alias(backend: string, name: string, path?: string): void {
  const entry = named("register_alias", backend);
  if (path === undefined) return claim("register_alias", name, entry);
  check("register_alias", "string", name, path);
  entry.paths.set(name, path);
  if (entry !== ndweb) entry.found.clear();
}

function lookUp({ backend, paths }: Entry, name: string): Implementation | undefined {
  const path = paths.get(name) ?? name.replace(/^\w+(?=\.)/, (head) => paths.get(head) ?? head);
  let owner: unknown;
  let member: unknown = backend.module;
  for (const key of path.split(".").filter(Boolean)) {
    [owner, member] = [member, (member as Record<string, unknown> | undefined)?.[key]];
  }
  return typeof member === "function" ? member.bind(owner) : undefined;
}

export function implementation(entry: Entry, name: string): Implementation | undefined {
  if (!entry.found.has(name) && entry !== ndweb) entry.found.set(name, lookUp(entry, name));
  return entry.functions.get(name) ?? entry.found.get(name);
}

function mayBeForeign(value: unknown): value is object {
  return typeof value === "object" && value !== null && !(OWN in value);
}

/** The backend of a foreign array, and undefined for anything else. */
export function ownerOf(value: unknown): Entry | undefined {
  if (!mayBeForeign(value)) return undefined;
  const prototype = Object.getPrototypeOf(value) as object;
  if (prototype === Array.prototype) return undefined;
  if (byPrototype.has(prototype)) return byPrototype.get(prototype);
  const backend = backends.find((candidate) => candidate.is(value));
  const entry = backend && entries.get(backend.name);
  if (!isPlainObject(value)) byPrototype.set(prototype, entry);
  return entry;
}

/** The backends of the foreign arrays among the arguments, in lists and options too, if any. */
export function ownersIn(values: unknown[]): Set<Entry> | undefined {
  if (!values.some(mayBeForeign)) return undefined;
  let owners: Set<Entry> | undefined;
  const count = walk(values, MAX_ENTRIES, 0, (item) => {
    if (!mayBeForeign(item)) return undefined;
    const owner = ownerOf(item);
    if (owner) return void (owners ??= new Set()).add(owner);
    return Array.isArray(item) ? item : isPlainObject(item) ? Object.values(item) : undefined;
  });
  return count <= MAX_ENTRIES ? owners : undefined;
}
