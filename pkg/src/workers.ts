// Starts and ends the workers that `threads` gives shares to.
import type { Worker as NodeWorker } from "node:worker_threads";
import { STATES, WORKER_NAME, serve } from "./worker.js";

/** Room for one share. A worker has two, so that it need not wait while the caller is busy. */
export interface Slot {
  state: Int32Array;
  bytes?: Uint8Array;
}

export interface Thread {
  worker: Worker | NodeWorker;
  slots: Slot[];
  /** The number of the last job that it had a share of. */
  job?: number;
}

/** The calling thread does all the copying, and cannot feed more by default. */
const MOST_BY_DEFAULT = 16;
/** How long `init` waits for the workers of a page. */
const PATIENCE_MS = 250;

const isNode = globalThis.process?.versions?.node !== undefined;

export const pool = {
  /** With the caller. A worker that fails is not replaced. */
  size: 0,
  threads: [] as Thread[],
  /** The operands that all shares of a job read. */
  common: undefined as Uint8Array | undefined,
  /** The milliseconds of work that workers could have shared, since they last fell idle. */
  demand: 0,
};

/** Where the package is served as it is, a Content-Security-Policy of 'self' allows this file, but no blob. */
let file: string | undefined;
let blob: string | undefined;

function newWorker(script: string | undefined): Thread["worker"] {
  const text = `(${serve})(${JSON.stringify(STATES)})`;
  // The options and the environment might preload the program's own scripts.
  if (isNode) return new (process.getBuiltinModule("node:worker_threads").Worker)(text, { eval: true, execArgv: [], env: {} });
  script ??= blob ??= URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
  return new Worker(script, { type: "module", name: WORKER_NAME });
}

/** Whether it was in the pool. */
function end(thread: Thread): boolean {
  const { length } = pool.threads;
  pool.threads = pool.threads.filter((other) => other !== thread);
  void thread.worker.terminate();
  return pool.threads.length < length;
}

/** Starts workers until there are so many. It settles when those have loaded, or failed. */
export function startWorkers(count = pool.size - 1): Promise<unknown> {
  const starts = [];
  while (pool.threads.length < Math.min(count, pool.size - 1)) starts.push(new Promise(startWorker));
  return Promise.all(starts);
}

function startWorker(settle: (next?: unknown) => void): void {
  const script = file;
  let thread: Thread;
  function failed(): void {
    if (thread && !end(thread)) return settle();
    if (script) file = undefined;
    else pool.size--;
    settle(script && startWorkers());
  }
  // A module's memory never shrinks, so an idle worker goes. A page needs another in readiness.
  function heard(isIdle: boolean): void {
    settle();
    if (!isIdle || !end(thread)) return;
    pool.common = undefined;
    pool.demand = 0;
    if (!isNode) void startWorkers();
  }
  try {
    const slots = [0, 1].map(() => ({ state: new Int32Array(new SharedArrayBuffer(4)) }));
    const worker = newWorker(script);
    pool.threads.push((thread = { worker, slots }));
    if ("unref" in worker) return worker.on("message", heard).on("error", failed).on("exit", failed).unref();
    // Chromium holds messages back until the page has heard that the script ran, so only an answer shows that orders arrive.
    worker.postMessage(false);
    worker.onmessage = ({ data }) => heard(data);
    worker.onerror = (event) => {
      event.preventDefault();
      failed();
    };
  } catch {
    failed();
  }
}

/**
 * Sets the number of threads, or at first takes the default. A page's worker loads only while the page
 * yields, which a program may never do again, so there the scripts are loaded now. `source` is the module's.
 */
export async function resize(count: number | undefined, source?: unknown): Promise<void> {
  if (pool.size > 0 && count === undefined) return;
  const cores = isNode ? process.getBuiltinModule?.("node:os")?.availableParallelism?.() : globalThis.navigator?.hardwareConcurrency;
  pool.size = isNode || globalThis.crossOriginIsolated ? (count ?? Math.min(cores || 1, MOST_BY_DEFAULT)) : 1;
  pool.threads.slice(pool.size - 1).forEach(end);
  if (isNode || pool.size === 1) return;
  const [folder, rest] = typeof source === "string" ? source.split("/wasm/ndweb_bg.wasm") : [];
  if (rest === "" && folder.startsWith(location.origin)) file = `${folder}/worker.js`;
  await Promise.race([startWorkers(), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
}
