// A worker's script. It runs shares in an instance of the module that has a memory of its own.

/** Where the bytes lie in the worker's memory: first `common`, and then `own`. */
export interface Order {
  /** Only in a worker's first order. */
  module?: WebAssembly.Module;
  /** The position in the function table of what runs a share. */
  entry: number;
  /** The operands that all shares read. They are missing if the worker has them already. */
  common?: Uint8Array;
  /** The share's message and its other operands. It starts so many bytes in. */
  own: Uint8Array;
  ownAt: number;
  /** The bytes of `own` that are read, and the first that is written. */
  read: number;
  written: number;
  state: Int32Array;
}

/** The states of a slot. Whoever moves it on from `POSTED` owns the share. */
export const STATES = { FREE: 0, DONE: 1, POSTED: 2, CLAIMED: 3 };
export const WORKER_NAME = "ndweb thread";

/** Its text becomes a script, so it uses nothing else of this file. It answers a first message of `false`, and posts `true` when it has fallen idle. */
export function serve({ FREE, DONE, POSTED, CLAIMED }: typeof STATES): void {
  const IDLE_MS = 10_000;
  const { Instance, Memory, Module, Table, validate } = WebAssembly;
  const parent = globalThis.process?.getBuiltinModule?.("node:worker_threads").parentPort;
  const port = (parent ?? globalThis) as unknown as MessagePort;
  let memory: WebAssembly.Memory, table: WebAssembly.Table, timer: ReturnType<typeof setTimeout>;
  let [base, room] = [0, 0];

  port.addEventListener("message", ({ data }: MessageEvent<Order | false>) => {
    if (!data) return port.postMessage(false);
    const { module, entry, common, own, ownAt, read, written, state } = data;
    if (module) {
      // The build renames imports and exports. A share calls one import, which compiles a module.
      const imports: Record<string, WebAssembly.ModuleImports> = {};
      for (const { module: group, name } of Module.imports(module)) {
        (imports[group] ??= {})[name] = (at: number, length: number, free: number) => {
          const bytes = new Uint8Array(memory.buffer, at >>> 0, length);
          if (!validate(bytes)) return 0;
          // Any other refusal ends the worker, since the caller's compiled code might round differently.
          table.set((free ||= table.grow(1)), new Instance(new Module(bytes), { env: { memory } }).exports.run);
          return free;
        };
      }
      for (const it of Object.values(new Instance(module, imports).exports)) {
        if (it instanceof Memory) memory = it;
        if (it instanceof Table && entry < it.length && it.get(entry)) table = it;
      }
    }
    if (ownAt + own.length > room) {
      const [old, pages] = [base, (ownAt + 2 * own.length + room / 2 >>> 16) + 1];
      base = memory.grow(pages) * 2 ** 16;
      new Uint8Array(memory.buffer).copyWithin(base, old, old + Math.min(room, ownAt));
      room = pages * 2 ** 16;
    }
    // If the share can still be claimed after this, the job is not over, and nothing has overwritten these.
    if (common) new Uint8Array(memory.buffer).set(common, base);
    let outcome = FREE;
    if (Atomics.compareExchange(state, 0, POSTED, CLAIMED) === POSTED) {
      new Uint8Array(memory.buffer).set(own.subarray(0, read), base + ownAt);
      // A trap ends the worker: its heap is no longer to be trusted.
      const run = table.get(entry);
      table.set(entry, null);
      if (run(base + ownAt, base)) {
        own.set(new Uint8Array(memory.buffer, base + ownAt + written, own.length - written), written);
        outcome = DONE;
      }
      table.set(entry, run);
    }
    Atomics.store(state, 0, outcome);
    clearTimeout(timer);
    timer = setTimeout(() => port.postMessage(true), IDLE_MS);
  });
}

// Where this file is the worker's script.
if ((globalThis as { name?: unknown }).name === WORKER_NAME) serve(STATES);
