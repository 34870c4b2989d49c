// Predicts when a large result has been used for the last time.
//
// JavaScript never says in time that an array is dead. But programs run in loops, and the results of
// one line are used equally often in each round. A line is known by the last few calls before it,
// as in a processor's branch predictor. A wrong guess costs time, and never a value.
import { UNFORESEEN, newUsage } from "./recipes.js";
import { NO_HANDLE, type Storage, type Usage, kibibytes } from "./storage.js";

const SITE_BITS = 12;
/** So many uses stand for any number. */
const COUNTLESS = 255;
/** What has been learnt is forgotten after so many results, since programs move on. */
const RESULTS_REMEMBERED = 1 << 16;

/** A larger result may find no room, and its own call should say so. */
const MOST_GUESSED_BYTES = 128 << 20;
const FEWEST_GUESSED_BYTES = 256 << 10;
/** What the first use of a page costs. */
const NANOSECONDS_PER_FRESH_BYTE = 0.25;

/** A hash table with one entry for each hash: a site, and the most uses that a result of it has had. */
const sites = new Int32Array(1 << SITE_BITS);
const mostUses = new Uint8Array(1 << SITE_BITS);
/** What else has happened to results of the site. */
const fates = new Uint8Array(1 << SITE_BITS);
const entryOf = (site: number): number => Math.imul(site, 0x85ebca6b) >>> (32 - SITE_BITS);
/** Five bits for each of the last six calls. */
let history = 0;
let results = 0;

/** The kibibytes of all large results so far, which tell how long storage has been idle. */
export let clock = 0;
/** Storage that has just had its last expected use. */
export const spent: Storage[] = [];

/** Notes a call that has made or written large storage. */
export function noteCall(id: number, size: number): void {
  history = ((history << 5) ^ (Math.imul(id ^ (Math.clz32(size) << 16), 0x9e3779b1) >>> 20)) & 0x3fffffff;
}

export function noteResult(storage: Storage, id: number): Usage {
  noteCall(id, storage.size);
  if (++results % RESULTS_REMEMBERED === 0) sites.fill(0);
  const entry = entryOf(history);
  const isKnown = sites[entry] === history;
  if (!isKnown) mostUses[entry] = fates[entry] = 0;
  sites[entry] = history;
  const expected = isKnown && mostUses[entry] < COUNTLESS ? mostUses[entry] : UNFORESEEN;
  storage.usage = newUsage(history, expected, (clock += kibibytes(storage)));
  if (expected === 0) spent.push(storage);
  return storage.usage;
}

export function noteUse(storage: Storage, usage: Usage): void {
  usage.lastUse = clock;
  if (usage.uses === COUNTLESS) return;
  const uses = ++usage.uses;
  const entry = entryOf(usage.site);
  if (uses === usage.expected && storage.handle !== NO_HANDLE) spent.push(storage);
  if (uses > mostUses[entry] && sites[entry] === usage.site) mostUses[entry] = uses;
}

export function isSpent({ uses, expected }: Usage): boolean {
  return uses === expected;
}

/** Whether a result is likely to have one use. Where fresh pages cost more than a wrong guess, so is that of an unknown line. */
export function isTemporary({ size }: Storage, { expected }: Usage, nanoseconds: number): boolean {
  if (expected !== UNFORESEEN) return expected === 1;
  return size >= FEWEST_GUESSED_BYTES && size <= MOST_GUESSED_BYTES && nanoseconds <= size * NANOSECONDS_PER_FRESH_BYTE;
}

/** A result was deferred in vain; the program disposed of it; it did so before anything else was made. */
export const UNFUSED = 1;
export const DISPOSED = 2;
export const DISPOSED_AT_ONCE = 4;

export function noteFate({ site }: Usage, fate: number): void {
  if (sites[entryOf(site)] === site) fates[entryOf(site)] |= fate;
}

export function hasMet({ site }: Usage, fate: number): boolean {
  return (fates[entryOf(site)] & fate) !== 0;
}
