// The shares of the job that the crate is running, and how their bytes go to a worker and back.
//
// The module's memory is not shared, so a share's operands and results are copied through a slot.
import { compiledModule } from "./wasm/ndweb.js";
import { type Order, STATES } from "./worker.js";
import { type Slot, type Thread, pool } from "./workers.js";

/** The units of a job from the first up to the second. */
export type Range = [number, number];
/** An address, and a number of bytes. */
type Span = [number, number];
/** A span, and its place among a slot's bytes. */
type Copy = [...Span, number];
/** A share that a worker has, its slot's bytes, and where its results go. */
export type Loan = { range: Range; bytes: Uint8Array; results: Copy[] };

let memory: WebAssembly.Memory, entry: number;
let run: (job: number, ...range: Range) => number, messageOf: typeof run;
let jobs = 0;

export function connect(ownMemory: WebAssembly.Memory, table: WebAssembly.Table, entries: Uint32Array): void {
  [memory, run, messageOf, entry] = [ownMemory, table.get(entries[0]), table.get(entries[1]), entries[2]];
}

const view = (at: number, size: number): Uint8Array => new Uint8Array(memory.buffer, at, size);

/** Where a span goes after so many bytes. Engines copy shared memory quickly only between equal alignments. */
const placeOf = ([at]: Span, used: number): number => used + ((at - used) & 15);

/** The same bytes if they are enough, or more. It gives none if memory is short. */
function withRoom(bytes: Uint8Array | undefined, size: number): Uint8Array | undefined {
  try {
    return bytes && bytes.length >= size ? bytes : new Uint8Array(new SharedArrayBuffer(size + (size >> 1)));
  } catch {
    return undefined;
  }
}

/** The fields of the crate's `Share`. `words` are its spans, where they lie in the message. */
function describe(job: number, range: Range) {
  const at = messageOf(job, ...range) >>> 0;
  const [size, spansAt, count, inputs, flag] = new Uint32Array(memory.buffer, at, 5);
  const words = new Uint32Array(memory.buffer, at + spansAt, 2 * count);
  const spans = Array.from({ length: count }, (_, k): Span => [words[2 * k], words[2 * k + 1]]);
  return { message: view(at, size), words, spans, inputs, isInPlace: flag & 1 };
}

export class Shares {
  /** Of the inputs that every share reads. A worker gets those once. */
  commonBytes = 0;
  /** What is copied for each unit, both ways. */
  unitBytes = 0;
  #job: number;
  #number = ++jobs;
  /** By operand. Those that are not common have none. */
  #commonCopies: Copy[] = [];
  #common?: Uint8Array;

  /** `job` is the address of the crate's `Job`. */
  constructor(job: number, units: number) {
    this.#job = job;
    const unit = describe(job, [0, 1]).spans;
    const { spans, inputs, isInPlace } = describe(job, [0, units]);
    spans.forEach((span, k) => {
      const unitBytes = unit[k][1];
      // An input is common if one unit reads most of it.
      if (k < inputs && 1.5 * unitBytes >= span[1]) {
        const at = placeOf(span, this.commonBytes);
        this.#commonCopies[k] = [...span, at];
        this.commonBytes = at + span[1];
      } else {
        this.unitBytes += isInPlace && k >= inputs ? 2 * unitBytes : unitBytes;
      }
    });
  }

  /** Runs a share on this thread, and says whether it succeeded. */
  runHere(range: Range): boolean {
    return run(this.#job, ...range) !== 0;
  }

  /** Posts a share in one of a thread's slots, unless memory is short. */
  lend(range: Range, thread: Thread, slot: Slot): Loan | undefined {
    const common = (this.#common ??= this.#copyCommon());
    if (!common) return;
    // In the worker's memory the slot's bytes follow the common ones, and the spans must say so.
    const ownAt = placeOf([0, 0], common.length);
    const { message, words, spans, inputs, isInPlace } = describe(this.#job, range);
    const copies: Copy[] = [];
    let [size, written] = [message.length, 0];
    spans.forEach((span, k) => {
      const [whole, at] = [this.#commonCopies[k], placeOf(span, size)];
      words[2 * k] = whole ? whole[2] + span[0] - whole[0] : ownAt + at;
      if (whole) return;
      if (k === inputs) written = at;
      copies.push([...span, at]);
      size = at + span[1];
    });
    const bytes = (slot.bytes = withRoom(slot.bytes, size));
    if (!bytes) return;
    const read = isInPlace ? size : written;
    bytes.set(message);
    for (const [from, length, at] of copies) if (at < read) bytes.set(view(from, length), at);
    this.#post(thread, { entry, own: bytes.subarray(0, size), ownAt, read, written, state: slot.state });
    return { range, bytes, results: copies.filter(([, , at]) => at >= written) };
  }

  #copyCommon(): Uint8Array | undefined {
    const bytes = (pool.common = withRoom(pool.common, this.commonBytes));
    this.#commonCopies.forEach(([from, length, at]) => bytes?.set(view(from, length), at));
    return bytes?.subarray(0, this.commonBytes);
  }

  #post(thread: Thread, order: Order): void {
    Atomics.store(order.state, 0, STATES.POSTED);
    if (!thread.job) order.module = compiledModule();
    if (thread.job !== this.#number) order.common = this.#common;
    thread.job = this.#number;
    try {
      thread.worker.postMessage(order);
    } catch {
      // The share stays posted, until the caller takes it back.
    }
  }
}

/** Copies the results of a share that is done to the job's outputs. */
export function receive({ bytes, results }: Loan): void {
  for (const [to, length, at] of results) view(to, length).set(bytes.subarray(at, at + length));
}
