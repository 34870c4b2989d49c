// Adapts the crate's file functions to blobs, responses and objects of named arrays.
import { isPlainObject } from "./containers.js";
import { dispatched } from "./dispatch.js";
import { MemoryError, ValueError } from "./errors.js";
import * as crate from "./generated/functions.js";
import { NDArray } from "./ndarray.js";
import { ownerOf, withPlainNumbers } from "./registry.js";
import { isArray, isScalar } from "./tree.js";
import type { Bytes, Data, Loaded, Savable, Stored, Strings, Unreadable } from "./types.js";

export interface LoadOptions {
  /** The arrays to read from a `.npz` file, if not all. */
  keys?: readonly string[];
  /** The most that the file may be, and may unpack to. It is 1 GiB by default. */
  max_bytes?: number;
  /** How to read NumPy's byte strings. It is `"utf-8"` by default; `"latin1"` gives a character for each byte. */
  encoding?: "utf-8" | "latin1";
}

export type Binary = ArrayBufferLike | ArrayBufferView;
/** An archive is any object, so that an interface can describe its members. */
type Contents = NDArray | Strings | object;
type Members = Savable[] | [...Savable[], Record<string, Savable>];

const MAX_BYTES = 2 ** 30;

const ORDINARY = { enumerable: true, configurable: true };

function unwrap(stored: Stored): NDArray | Strings {
  return stored instanceof NDArray ? stored : stored.strings;
}

function defineValue(archive: object, name: string, value: unknown): void {
  Object.defineProperty(archive, name, { ...ORDINARY, writable: true, value });
}

/** The member is listed, so that copying or saving the whole archive cannot lose it unnoticed. */
function defineUnreadable(archive: object, name: string, { error, message }: Unreadable): void {
  const get = (): never => {
    throw new { ValueError, MemoryError }[error](message);
  };
  // A promise reads the `then` of its value, so this member can raise only once it is used.
  if (name === "then") return defineValue(archive, name, new Proxy({}, { get }));
  Object.defineProperty(archive, name, { ...ORDINARY, get, set: (value) => defineValue(archive, name, value) });
}

function contentsOf(loaded: Loaded): Contents {
  if (!Array.isArray(loaded)) return unwrap(loaded);
  const archive = {};
  for (const [name, member] of loaded) {
    if (member instanceof NDArray || "strings" in member) defineValue(archive, name, unwrap(member));
    else defineUnreadable(archive, name, member);
  }
  return archive;
}

/** Stops at the limit, since a response need not say how long it is. */
export async function download(caller: string, source: Blob | Response, limit: number): Promise<ArrayBuffer> {
  const response = "ok" in source ? source : new Response(source);
  if (!response.ok) throw new ValueError(`${caller}: the response has status ${response.status}`);
  if (response.bodyUsed) throw new ValueError(`${caller}: the response has been read already`);
  const reader = response.body?.getReader();
  const chunks = [];
  for (let size = 0, chunk; (chunk = (await reader?.read())?.value); chunks.push(chunk)) {
    if ((size += chunk.length) <= limit) continue;
    reader?.cancel().catch(() => undefined);
    throw new MemoryError(`${caller}: the file is over the size limit of ${limit}; see max_bytes`);
  }
  return new Blob(chunks).arrayBuffer();
}

const loadLater = withPlainNumbers(async <Held extends Contents = NDArray>(file: Binary | Blob | Response, ...rest: [options?: LoadOptions]): Promise<Held> => {
  const isStreamed = typeof (file as Blob)?.arrayBuffer === "function";
  const bytes = isStreamed ? await download("load", file as Blob, rest[0]?.max_bytes ?? MAX_BYTES) : file;
  return contentsOf(await crate.load(bytes as Data, ...rest)) as Held;
});

/** The array or the strings in a `.npy` file, or an object with the members of a `.npz` file. */
export const load = dispatched("load", loadLater);

/** As `load`, at once, from bytes. */
export const loadSync = dispatched(
  "loadSync",
  <Held extends Contents = NDArray>(file: Binary, ...rest: [options?: LoadOptions]): Held =>
    contentsOf(crate.loadSync(file as Data, ...rest)) as Held,
);

/** An object names arrays, even as `data` and `shape`, unless it is an operand and no more. */
function isNaming(value: unknown): value is Record<string, Savable> {
  if (!isPlainObject(value) || ownerOf(value)) return false;
  const fields = isArray(value) ? ["data", "shape", "dtype"] : isScalar(value) && ["re", "im"];
  return !fields || Object.keys(value).some((key) => !fields.includes(key));
}

function saving<Result>(name: string, save: (...values: never[]) => unknown): (...arrays: Members) => Result {
  return dispatched(name, (...arrays: Members) => {
    const named = isNaming(arrays.at(-1)) ? (arrays.pop() as object) : {};
    return (save as (...values: unknown[]) => Result)(...arrays, ...Object.values(named), { names: Object.keys(named) });
  });
}

/** The bytes of a `.npz` file. A trailing object names arrays; others are `arr_0`, `arr_1`... */
export const savez = saving<Promise<Bytes>>("savez", crate.savez);
/** As `savez`, at once. The values must be on the host. */
export const savezSync = saving<Bytes>("savezSync", crate.savezSync);
/** As `savez`, with the members deflated. */
export const savez_compressed = saving<Promise<Bytes>>("savez_compressed", crate.savez_compressed);
/** As `savez_compressed`, at once. The values must be on the host. */
export const savez_compressedSync = saving<Bytes>("savez_compressedSync", crate.savez_compressedSync);
