// Runs a job in shares, on the calling thread and its workers.
//
// The module's memory is not shared, so a share's operands and results are copied through a slot. Only the caller
// writes to its arrays. So it can take any share back, and need never wait for longer than that would take.
import { compiledModule } from "./wasm/ndweb.js";
import { type Order, STATES } from "./worker.js";
import { type Slot, type Thread, pool, startWorkers } from "./workers.js";

const { FREE, DONE, POSTED, CLAIMED } = STATES;

/** The units of a job from the first up to the second. */
type Range = [number, number];
/** An address, and a number of bytes. */
type Span = [number, number];
/** A share that a worker has, its slot's bytes, and for each result its span and its place among them. */
type Loan = { range: Range; bytes: Uint8Array; results: [...Span, number][] };

/** For each byte that is copied to or from a slot. A share must take twice as long as its copies. */
const COPY_MS = 7e-8;
const SHORTEST_SHARE_MS = 0.05;
/** A worker is started for so much work, which is about what starting it costs the caller. */
const START_MS = 3;
/** A share has as many bytes as the common operands, which it must pass over, but within these. */
const SMALL_SHARE = 2 ** 20;
const LARGE_SHARE = 2 ** 24;
/** For the copies of the common operands and of one unit, in all workers. */
const MOST_BYTES = 2 ** 29;

let memory: WebAssembly.Memory, entry: number;
let run: (job: number, ...range: Range) => number, messageOf: typeof run;
let jobs = 0;
/** How many shares the workers have done. */
export let sharesDone = 0;

const view = ([at, size]: Span): Uint8Array => new Uint8Array(memory.buffer, at, size);

/** The fields of the crate's `Share`. */
function describe(job: number, ...range: Range) {
  const at = messageOf(job, ...range) >>> 0;
  const [size, spansAt, count, inputs, flag] = new Uint32Array(memory.buffer, at, 5);
  const words = new Uint32Array(memory.buffer, at + spansAt, 2 * count);
  const spans = Array.from({ length: count }, (_, k): Span => [words[2 * k], words[2 * k + 1]]);
  return { message: view([at, size]), words, spans, inputs, isInPlace: flag & 1 };
}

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

function share(job: number, units: number, nanoseconds: number, isFixed: boolean): boolean {
  if (pool.size < 2) return false;
  // An input is common if one unit reads most of it. This holds the offset from each to its copy.
  const [unit, { spans, inputs, isInPlace }] = [describe(job, 0, 1).spans, describe(job, 0, units)];
  let [commonBytes, unitBytes] = [0, 0];
  const shifts = spans.map((span, k) => {
    if (k >= inputs || 1.5 * unit[k][1] < span[1]) return void (unitBytes += unit[k][1] * (isInPlace && k >= inputs ? 2 : 1));
    const at = placeOf(span, commonBytes);
    commonBytes = at + span[1];
    return at - span[0];
  });
  const ownAt = placeOf([0, 0], commonBytes);
  const workers = Math.min(pool.size - 1, units - 1, Math.floor(MOST_BYTES / (commonBytes + 2 * unitBytes)));
  const leastPace = 2 * COPY_MS * (unitBytes + commonBytes / units);
  const most = isFixed ? 1 : Math.ceil(Math.min(Math.max(commonBytes, SMALL_SHARE), LARGE_SHARE) / unitBytes);
  // The milliseconds for a unit: a low guess, until the caller has timed a share.
  let pace = nanoseconds / 4e6 / units;
  if (workers < 1 || 4 * pace < leastPace) return false;

  const [todo, loans, number] = [[[0, units]] as Range[], new Map<Slot, Loan>(), ++jobs];
  let [left, common, lastBusy] = [units, undefined as Uint8Array | undefined, 0];
  const pays = (): boolean => pace > leastPace && pace * left > 2 * SHORTEST_SHARE_MS;
  // Each turn takes two thirds of what is left: few shares, since a product packs its right matrix for each,
  // and small ones at the end, so that all threads finish together.
  const nextCount = (): number => Math.min(most, Math.ceil(Math.max(left / (1.5 * (workers + 1)), SHORTEST_SHARE_MS / pace)));

  function take(count: number): Range {
    const [start, end] = todo.pop() as Range;
    count = Math.min(count, end - start);
    if (start + count < end) todo.push([start + count, end]);
    left -= count;
    return [start, start + count];
  }

  function giveBack(range: Range): void {
    todo.push(range);
    left += range[1] - range[0];
  }

  function lend(thread: Thread, slot: Slot, count: number): void {
    if (!common) {
      const bytes = (pool.common = withRoom(pool.common, commonBytes));
      if (!bytes) return;
      spans.forEach((span, k) => shifts[k] === undefined || bytes.set(view(span), span[0] + shifts[k]));
      common = bytes.subarray(0, commonBytes);
    }
    const range = take(count);
    const { message, words, spans: own } = describe(job, ...range);
    let [size, written] = [message.length, 0];
    const copies = own.flatMap((span, k): [...Span, number][] => {
      const [shift, at] = [shifts[k], placeOf(span, size)];
      if (k === inputs) written = at;
      words[2 * k] = shift === undefined ? ownAt + at : span[0] + shift;
      if (shift !== undefined) return [];
      size = at + span[1];
      return [[...span, at]];
    });
    const bytes = (slot.bytes = withRoom(slot.bytes, size));
    if (!bytes) return giveBack(range);
    const read = isInPlace ? size : written;
    bytes.set(message);
    for (const [from, length, at] of copies) if (at < read) bytes.set(view([from, length]), at);
    Atomics.store(slot.state, 0, POSTED);
    const order: Order = { entry, own: bytes.subarray(0, size), ownAt, read, written, state: slot.state };
    if (!thread.job) order.module = compiledModule();
    if (thread.job !== number) order.common = common;
    thread.job = number;
    loans.set(slot, { range, bytes, results: copies.filter(([, , at]) => at >= written) });
    try {
      thread.worker.postMessage(order);
    } catch {
      // The share stays posted, until the caller takes it back.
    }
  }

  function collect({ range, bytes, results }: Loan, slot: Slot): void {
    const state = Atomics.load(slot.state, 0);
    if (state === DONE) {
      for (const [to, length, at] of results) view([to, length]).set(bytes.subarray(at, at + length));
      sharesDone++;
    } else if (state === FREE) {
      giveBack(range);
    } else {
      if (left > 0) return;
      const isUnclaimed = Atomics.compareExchange(slot.state, 0, POSTED, CLAIMED) === POSTED;
      if (!isUnclaimed && performance.now() - lastBusy < pace * (range[1] - range[0])) return;
      giveBack(range);
    }
    loans.delete(slot);
  }

  while (left > 0 || loans.size > 0) {
    if (left > 0) {
      const [isShared, count] = [pays(), nextCount()];
      if (isShared) void startWorkers(Math.min(workers, Math.floor((pool.demand + pace * left) / START_MS)));
      const threads = isShared ? pool.threads.slice(0, workers) : [];
      // A short first share shows whether workers would help.
      const isProbe = !isShared && lastBusy === 0;
      const range = take(isFixed || threads.length > 0 ? count : isProbe ? Math.ceil(left / 16) : left);
      for (const turn of [0, 1]) {
        const size = turn ? nextCount() : count;
        for (const thread of threads) {
          const slot = thread.slots[turn];
          // A second share is not the last, which the caller would be the first to be free for.
          if (left > turn * size && !loans.has(slot) && Atomics.load(slot.state, 0) <= DONE) lend(thread, slot, size);
        }
      }
      const began = performance.now();
      if (!run(job, ...range)) break;
      lastBusy = performance.now();
      pace = (lastBusy - began) / (range[1] - range[0]);
      if (pace > leastPace) pool.demand += lastBusy - began;
    }
    loans.forEach(collect);
  }
  return true;
}

/** What the crate calls. */
export const services = {
  connect(ownMemory: WebAssembly.Memory, table: WebAssembly.Table, entries: Uint32Array): void {
    [memory, run, messageOf, entry] = [ownMemory, table.get(entries[0]), table.get(entries[1]), entries[2]];
  },
  share,
};
