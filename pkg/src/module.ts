// Loads the wasm module and chooses the device.
import { DeviceError, TypeError, ValueError } from "./errors.js";
import { guardModule } from "./guard.js";
import { services, sharesDone } from "./threads.js";
import type { Device } from "./types.js";
import loadModule, * as wasm from "./wasm/ndweb.js";
import { pool, resize } from "./workers.js";

export interface InitOptions {
  /** `"auto"` uses a hardware GPU where that pays; the others use one device for all they can. */
  device?: Device | "auto";
  /** What to use in place of `navigator.gpu`, such as `create([])` of the npm package `webgpu`. */
  gpu?: { requestAdapter(): Promise<unknown> };
  /** How many threads large work may use, the caller's included. A page has one, unless it is cross-origin isolated. */
  threads?: number;
  /** The module, or where it is, if not beside this script. */
  wasm?: string | URL | Response | BufferSource | WebAssembly.Module;
}

export interface Stats {
  /** The device that new work may use. */
  device: Device;
  /** Why it is that device. */
  reason: string;
  /** Those that large work may use, the caller's included. */
  threads: number;
  /** The shares of such work that other threads have done. */
  worker_shares: number;
  live_arrays: number;
  cpu_bytes: number;
  gpu_bytes: number;
  kernels_compiled: number;
  /** Those that the driver would not compile, and that run on the CPU. */
  kernels_refused: number;
  dispatches: number;
  readbacks: number;
}

const MOST_THREADS = 256;

let loading: Promise<void> | undefined;
let isLoaded = false;
/** Settles after the last call of `init`, so that calls take effect in order. */
let lastStart: Promise<unknown> = Promise.resolve();
let mode = "auto";

/** Node's `fetch` reads no files. An import of `fs` here would trouble bundlers. */
function readFile(file: string | URL): Promise<BufferSource> {
  const { readFile } = process.getBuiltinModule("node:fs/promises");
  return readFile(String(file).startsWith("file:") ? new URL(file) : file);
}

function isFile(source: InitOptions["wasm"]): source is string | URL {
  const isLocation = typeof source === "string" || source instanceof URL;
  const isNode = globalThis.process?.versions?.node !== undefined;
  return isLocation && isNode && !/^(https?|data|blob):/.test(String(source));
}

function ownModule(): string {
  // Bundlers find the file by this very expression.
  const { href } = new URL("./wasm/ndweb_bg.wasm", import.meta.url);
  // Before version 8, Vite's development server moves the scripts and leaves the module behind.
  return href.replace("/.vite/deps/wasm/", "/ndweb/pkg/wasm/");
}

function remedyFor(source: InitOptions["wasm"]): string {
  // Next.js gives its server the address that a page would use.
  if (isFile(source) && String(source).includes("/_next/")) return 'Add `serverExternalPackages: ["ndweb"]` to next.config.js';
  return (
    'Serve ndweb_bg.wasm and pass its URL as `wasm`, or bundle it: `import wasm from "ndweb/ndweb_bg.wasm"; await init({ wasm })`, ' +
    "with --loader:.wasm=dataurl for esbuild. A Content-Security-Policy must allow 'wasm-unsafe-eval'"
  );
}

async function load(source: InitOptions["wasm"], threads?: number): Promise<void> {
  try {
    source ??= ownModule();
    const resized = resize(threads, source);
    await loadModule({ module_or_path: isFile(source) ? await readFile(source) : source });
    await resized;
  } catch (cause) {
    loading = undefined;
    throw new DeviceError(`init: the wasm module did not load (${cause}). ${remedyFor(source)}`, { cause });
  }
  guardModule();
  isLoaded = true;
}

/** As the public `init`, calling `prepare` between loading the module and choosing the device. */
export async function start(options: InitOptions = {}, prepare?: () => void): Promise<void> {
  if (typeof options !== "object" || options === null) {
    throw new TypeError('init: expected an object of options, such as { device: "cpu" }');
  }
  const { device, gpu, threads, wasm: source, ...others } = options;
  for (const name of Object.keys(others)) throw new TypeError(`init: unknown option '${name}'`);
  if (typeof (device ?? mode) !== "string") throw new TypeError("init: device: expected a string");
  if (gpu !== undefined && typeof gpu?.requestAdapter !== "function") {
    throw new TypeError("init: gpu: expected a GPU object, such as navigator.gpu");
  }
  if (threads !== undefined && !(Number.isInteger(threads) && threads >= 1 && threads <= MOST_THREADS)) {
    throw new (typeof threads === "number" ? ValueError : TypeError)(`init: threads: expected a whole number from 1 to ${MOST_THREADS}`);
  }
  await (loading ??= load(source, threads));
  prepare?.();
  const started = lastStart.then(async () => {
    const wanted = device ?? mode;
    await wasm.start(wanted, gpu);
    mode = wanted;
    await resize(threads);
    if (pool.size > 1) wasm.connectWorkers(services);
  });
  lastStart = started.catch(() => undefined);
  await started;
}

export function checkLoaded(): void {
  if (!isLoaded) throw new DeviceError("ndweb is not ready: call `await init()` first");
}

/** Calls the crate's function with this number. The frame holds the first `described` values. */
export function invoke<Result>(id: number, values: unknown[], sync = false, described = 0): Result {
  checkLoaded();
  return wasm.call(id, values, values.length, described, sync);
}

/** An export of the module, which says what is missing if it is called before `init`. */
export function whenLoaded<Export extends (...values: never[]) => unknown>(call: Export): Export {
  return ((...values) => {
    checkLoaded();
    return call(...values);
  }) as Export;
}

/** The function with this number, as `ndweb/wasm` exports it. */
export function typed<Signature>(id: number): Signature {
  return whenLoaded((...values) => wasm.callTyped(id, values)) as Signature;
}

/** The device in use and why, the memory that is held, and what the GPU has done. */
export function stats(): Stats {
  checkLoaded();
  return { ...wasm.stats(), threads: pool.size, worker_shares: sharesDone };
}
