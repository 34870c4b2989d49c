// Adapts the crate's file functions to blobs, responses and objects of named arrays.
import { dispatched } from "./dispatch.js";
import { MemoryError, ValueError } from "./errors.js";
import * as crate from "./generated/functions.js";
import type { NDArray } from "./ndarray.js";
import { isPlain, ownerOf } from "./registry.js";
import { isArray, isScalar } from "./tree.js";
import type { Bytes, Data, Loaded, Operand } from "./types.js";

export interface LoadOptions {
  /** The arrays to read from a `.npz` file, if not all. */
  keys?: readonly string[];
  /** The most that the file may be, and may unpack to. It is 1 GiB by default. */
  max_bytes?: number;
}

type Binary = ArrayBufferLike | ArrayBufferView;
type Contents = NDArray | Record<string, NDArray>;
type Members = Operand[] | [...Operand[], Record<string, Operand>];

const MAX_BYTES = 2 ** 30;

function contentsOf(loaded: Loaded): Contents {
  return Array.isArray(loaded) ? Object.fromEntries(loaded) : loaded;
}

/** Stops at the limit, since a response need not say how long it is. */
async function download(source: Blob | Response, limit: number): Promise<ArrayBuffer> {
  const response = "ok" in source ? source : new Response(source);
  if (!response.ok) throw new ValueError(`load: the response has status ${response.status}`);
  if (response.bodyUsed) throw new ValueError("load: the response has been read already");
  const reader = response.body?.getReader();
  const chunks = [];
  for (let size = 0, chunk; (chunk = (await reader?.read())?.value); chunks.push(chunk)) {
    if ((size += chunk.length) <= limit) continue;
    reader?.cancel().catch(() => undefined);
    throw new MemoryError(`load: the file is over the size limit of ${limit}; see max_bytes`);
  }
  return new Blob(chunks).arrayBuffer();
}

/** The array in a `.npy` file, or an object with the arrays in a `.npz` file. */
export const load = dispatched(
  "load",
  async <Held extends Contents = NDArray>(file: Binary | Blob | Response, ...rest: [options?: LoadOptions]): Promise<Held> => {
    const isStreamed = typeof (file as Blob)?.arrayBuffer === "function";
    const bytes = isStreamed ? await download(file as Blob, rest[0]?.max_bytes ?? MAX_BYTES) : file;
    return contentsOf(await crate.load(bytes as Data, ...rest)) as Held;
  },
);

/** As `load`, at once, from bytes. */
export const loadSync = dispatched(
  "loadSync",
  <Held extends Contents = NDArray>(file: Binary, ...rest: [options?: LoadOptions]): Held =>
    contentsOf(crate.loadSync(file as Data, ...rest)) as Held,
);

/** An object names arrays, even as `data` and `shape`, unless it is an operand and no more. */
function isNaming(value: unknown): value is Record<string, Operand> {
  if (typeof value !== "object" || !value || !isPlain(value) || ownerOf(value)) return false;
  const fields = isArray(value) ? ["data", "shape", "dtype"] : isScalar(value) && ["re", "im"];
  return !fields || Object.keys(value).some((key) => !fields.includes(key));
}

function saving<Result>(name: `savez${"" | "_compressed"}${"" | "Sync"}`): (...arrays: Members) => Result {
  return dispatched(name, (...arrays: Members) => {
    const named = isNaming(arrays.at(-1)) ? (arrays.pop() as object) : {};
    const save = crate[name] as (...values: unknown[]) => Result;
    return save(...arrays, ...Object.values(named), { names: Object.keys(named) });
  });
}

/** The bytes of a `.npz` file. A trailing object names arrays; others are `arr_0`, `arr_1`... */
export const savez = saving<Promise<Bytes>>("savez");
/** As `savez`, at once. The values must be on the host. */
export const savezSync = saving<Bytes>("savezSync");
/** As `savez`, with the members deflated. */
export const savez_compressed = saving<Promise<Bytes>>("savez_compressed");
/** As `savez_compressed`, at once. The values must be on the host. */
export const savez_compressedSync = saving<Bytes>("savez_compressedSync");
