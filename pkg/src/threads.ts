// Decides which thread does which share of a job: the calling thread, or one of its workers.
//
// Only the caller writes to its arrays. So it can take any share back, and need never wait for longer than that would take.
import { type Loan, type Range, Shares, connect, receive } from "./shares.js";
import { STATES } from "./worker.js";
import { type Slot, type Thread, pool, startWorkers } from "./workers.js";

const { FREE, DONE, POSTED, CLAIMED } = STATES;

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

/** How many shares the workers have done. */
export let sharesDone = 0;

/** A pace is the milliseconds that one unit takes. */
class Schedule {
  #shares: Shares;
  #workers: number;
  /** Whether each share must be one unit. */
  #isFixed: boolean;
  #mostUnits: number;
  /** Quicker work does not repay its copies. */
  #leastPace: number;
  /** A low guess, until the caller has timed a share. */
  #pace: number;
  /** The units that no thread has, and their count. */
  #todo: Range[] = [];
  #left = 0;
  #loans = new Map<Slot, Loan>();
  /** When the caller last finished a share. */
  #lastBusy = 0;

  constructor(job: number, units: number, nanoseconds: number, isFixed: boolean) {
    const { commonBytes, unitBytes } = (this.#shares = new Shares(job, units));
    this.#workers = Math.min(pool.size - 1, units - 1, Math.floor(MOST_BYTES / (commonBytes + 2 * unitBytes)));
    this.#isFixed = isFixed;
    this.#mostUnits = isFixed ? 1 : Math.ceil(Math.min(Math.max(commonBytes, SMALL_SHARE), LARGE_SHARE) / unitBytes);
    this.#leastPace = 2 * COPY_MS * (unitBytes + commonBytes / units);
    this.#pace = nanoseconds / 4e6 / units;
    this.#giveBack([0, units]);
  }

  /** Has each unit done once, and stops at an error. Or it declines, having done none. */
  run(): boolean {
    if (this.#workers < 1 || 4 * this.#pace < this.#leastPace) return false;
    while (this.#left > 0 || this.#loans.size > 0) {
      if (this.#left > 0 && !this.#takeTurn()) break;
      this.#loans.forEach((loan, slot) => this.#settle(loan, slot) && this.#loans.delete(slot));
    }
    return true;
  }

  /** Hands out shares and does one, and says whether that succeeded. */
  #takeTurn(): boolean {
    const [pace, left, count] = [this.#pace, this.#left, this.#nextCount()];
    const pays = pace > this.#leastPace && pace * left > 2 * SHORTEST_SHARE_MS;
    if (pays) void startWorkers(Math.min(this.#workers, Math.floor((pool.demand + pace * left) / START_MS)));
    const threads = pays ? pool.threads.slice(0, this.#workers) : [];
    // A short first share shows whether workers would help.
    const alone = !pays && this.#lastBusy === 0 ? Math.ceil(left / 16) : left;
    const range = this.#take(this.#isFixed || threads.length > 0 ? count : alone);
    this.#fillSlots(threads, 0, count);
    this.#fillSlots(threads, 1, this.#nextCount());

    const began = performance.now();
    const isDone = this.#shares.runHere(range);
    this.#lastBusy = performance.now();
    this.#pace = (this.#lastBusy - began) / (range[1] - range[0]);
    if (this.#pace > this.#leastPace) pool.demand += this.#lastBusy - began;
    return isDone;
  }

  /**
   * The units of the next share. Each turn takes two thirds of what is left: few shares, since a product packs
   * its right matrix for each, and small ones at the end, so that all threads finish together.
   */
  #nextCount(): number {
    return Math.min(this.#mostUnits, Math.ceil(Math.max(this.#left / (1.5 * (this.#workers + 1)), SHORTEST_SHARE_MS / this.#pace)));
  }

  /** Lends `count` units to each thread whose first slot, or second, is free. */
  #fillSlots(threads: Thread[], which: 0 | 1, count: number): void {
    for (const thread of threads) {
      // A second share is not the last, which the caller would be the first to be free for.
      if (this.#left <= which * count) return;
      const slot = thread.slots[which];
      if (this.#loans.has(slot) || Atomics.load(slot.state, 0) > DONE) continue;
      const range = this.#take(count);
      const loan = this.#shares.lend(range, thread, slot);
      if (loan) this.#loans.set(slot, loan);
      else this.#giveBack(range);
    }
  }

  /** Takes a loan's results, or takes its share back. It says whether the loan is over. */
  #settle(loan: Loan, { state }: Slot): boolean {
    const [now, [start, end]] = [Atomics.load(state, 0), loan.range];
    if (now === DONE) {
      receive(loan);
      sharesDone++;
      return true;
    }
    if (now !== FREE) {
      if (this.#left > 0) return false;
      const isUnclaimed = Atomics.compareExchange(state, 0, POSTED, CLAIMED) === POSTED;
      if (!isUnclaimed && performance.now() - this.#lastBusy < this.#pace * (end - start)) return false;
    }
    this.#giveBack(loan.range);
    return true;
  }

  /** Up to `count` adjacent units. */
  #take(count: number): Range {
    const [start, end] = this.#todo.pop() as Range;
    count = Math.min(count, end - start);
    if (start + count < end) this.#todo.push([start + count, end]);
    this.#left -= count;
    return [start, start + count];
  }

  #giveBack(range: Range): void {
    this.#todo.push(range);
    this.#left += range[1] - range[0];
  }
}

/** What the crate calls. */
export const services = {
  connect,
  share: (job: number, units: number, nanoseconds: number, isFixed: boolean): boolean =>
    pool.size > 1 && new Schedule(job, units, nanoseconds, isFixed).run(),
};
