// Remembers the calls that made large results, so that those can be dropped and computed again.
//
// A recipe cites versions of its operands' contents. Recipes are JavaScript objects that only their
// results hold, so the collector frees those of dead arrays, and no loop needs to yield for that.
// This follows "Dynamic Tensor Rematerialization" (Kirisame et al., 2021).
import { SMALL_BYTES } from "./nursery.js";
import { pack } from "./residence.js";
import { type Burden, type Citation, NO_HANDLE, OPAQUE, type Recipe, Storage, type Usage, View, bytesOf } from "./storage.js";

/** Costs are counted in passes: the time of one addition over the result. Copying it out takes about six. */
const NANOSECONDS_PER_BYTE = 0.05;
/** A call that takes more passes is better not repeated. */
const MOST_OWN_PASSES = 48;
/** A small write counts for this many, which bounds the length of a chain. */
const FEWEST_OWN_PASSES = 1 / 16;
/** The budget of a chain. Past it, an operand keeps its values for good, as a checkpoint. */
const MOST_PASSES = 1024;
/** A result cites no storage that is more than this many times its size, or that of what it read there. */
const MOST_SHRINKAGE = 4;
/** What a recipe may keep alive: fresh arrays and checkpoints, as multiples of its own size; and bytes beyond that size. */
const MOST_FRESH = 2;
const MOST_CHECKPOINTS = 12;
const MOST_EXTRA_BYTES = 128 << 20;
/** Each recipe lists them anew. */
const MOST_BURDENS = 24;
const MANY_READERS = 16;
/** A recipe's objects take about this much of the heap. Each byte counts for some time, so that a chain within its budget is a few times its result's size. */
const RECIPE_BYTES = 750;
const NANOSECONDS_PER_KEPT_BYTE = (MOST_PASSES * NANOSECONDS_PER_BYTE) / 4;
/** Of the lists and options in one call. */
const MOST_ENTRIES = 64;

const NO_BURDENS: readonly Burden[] = [];

/** An array among a recipe's arguments. */
export class Cited {
  constructor(
    readonly citation: Citation,
    readonly dtype: number,
    readonly offset: number,
    readonly axes: readonly number[],
    readonly isWritable: boolean,
  ) {}
}

let serial = 0;

const pass = ({ size }: Storage): number => size * NANOSECONDS_PER_BYTE;
/** Whether storage is so quick to compute that a wrong guess about its death costs little. */
export const isCheap = (storage: Storage, { cost }: Recipe): boolean => cost <= MOST_OWN_PASSES * pass(storage);
export const budgetOf = (storage: Storage): number => MOST_PASSES * pass(storage);

/** The expected uses of storage for which there is no guess. */
export const UNFORESEEN = -1;

export function newUsage(site: number, expected: number, lastUse: number): Usage {
  return { site, uses: 0, expected, lastUse, holds: 0, orphaned: 0, isCheckpoint: false, isRewritten: false, expression: undefined };
}

/** Makes storage that has its values keep them for good. */
export function checkpoint(storage: Storage): void {
  storage.recipe = undefined;
  (storage.usage as Usage).isCheckpoint = true;
}

const isDropped = ({ handle, parcel }: Storage): boolean => handle === NO_HANDLE && !parcel;

function isIntact({ citations }: Recipe): boolean {
  for (const citation of citations) if (!citation.storage) return false;
  return true;
}

/** Lets go of contents that no dropped array depends on, which spoils the recipes that cite them. */
export function disown(storage: Storage): void {
  if (storage.citation) storage.citation.storage = undefined;
  storage.citation = undefined;
}

const isNeeded = (citation: Citation): boolean => citation.isNeeded;
/** A temporary of a fused formula is dropped, but has just been secured itself. */
const isSafe = ({ storage, isNeeded: isKept }: Citation): boolean =>
  isKept || (storage !== undefined && (!isDropped(storage) || (storage.recipe as Recipe).citations.every(isNeeded)));

function need(citations: Citation[]): true {
  for (const citation of citations) citation.isNeeded = true;
  return true;
}

/** Makes sure that a recipe will always work, and says whether it could. */
export function secure(recipe: Recipe): boolean {
  return recipe.citations.every(isSafe) ? need(recipe.citations) : secureChain(recipe);
}

function secureChain(recipe: Recipe): boolean {
  const found = new Set(recipe.citations);
  for (const next of found) {
    const { storage } = next;
    if (isSafe(next)) continue;
    if (storage) {
      for (const citation of (storage.recipe as Recipe).citations) found.add(citation);
      continue;
    }
    // These lead to contents that are gone, or may, and the next search can stop at them.
    for (const { storage, isNeeded } of found) if (storage && !isNeeded && isDropped(storage)) disown(storage);
    return false;
  }
  return need([...found]);
}

function citationOf(storage: Storage): Citation {
  return (storage.citation ??= { storage, isNeeded: false, readers: 0, weight: 0, burden: undefined });
}

/**
 * Must precede a write. It keeps the old contents for the recipes that cite them, unless spoiling
 * those is cheaper, and then gives their citation.
 */
export function beforeWrite(storage: Storage): Citation | undefined {
  const { citation, usage, size } = storage;
  const isNeeded = citation?.isNeeded;
  const recipe = storage.recipe && (isNeeded ? secure(storage.recipe) : isIntact(storage.recipe)) ? storage.recipe : undefined;
  // Each result that loses its recipe will be copied out, so after a few of those one copy is cheaper.
  const isWorthCopying = isNeeded || (citation && (!usage || (usage.orphaned += citation.weight) > 2 * size));
  if (!recipe && !isWorthCopying) {
    storage.recipe = undefined;
    disown(storage);
    return undefined;
  }
  const old = new Storage(size);
  if (!recipe) pack(old, storage, 0);
  old.recipe = recipe;
  if (usage) {
    old.usage = { ...newUsage(usage.site, UNFORESEEN, 0), isCheckpoint: true };
    usage.orphaned = 0;
    usage.isRewritten ||= isNeeded === true;
  }
  (old.citation = citationOf(storage)).storage = old;
  storage.citation = storage.recipe = undefined;
  return old.citation;
}

function union(first: readonly Burden[], second: readonly Burden[]): readonly Burden[] {
  if (first === second || first.length === 0) return second;
  const isKnown = (burden: Burden): boolean => first.includes(burden);
  return second.every(isKnown) ? first : [...first, ...second.filter((burden) => !isKnown(burden))];
}

/** What an operand adds to the recipe of a result. */
function burdensOf(storage: Storage, citation: Citation): readonly Burden[] {
  if (storage.recipe) return storage.recipe.burdens;
  const { usage, size } = storage;
  // One that is read more often than its line's results are is an input of the program, and lives anyway.
  if (!usage || (citation.readers > 4 && usage.uses > usage.expected)) return NO_BURDENS;
  const isFresh = !usage.isCheckpoint && citation.readers < MANY_READERS;
  if (citation.burden?.[0].isFresh !== isFresh) citation.burden = [{ bytes: size, isFresh }];
  return citation.burden;
}

function canBear({ size }: Storage, burdens: readonly Burden[]): boolean {
  if (burdens.length > MOST_BURDENS) return false;
  let fresh = 0;
  let checkpoints = 0;
  for (const { bytes, isFresh } of burdens) {
    if (isFresh) fresh += bytes;
    else checkpoints += bytes;
  }
  // An operand is often a little larger than the result, as in a stencil.
  return fresh < (MOST_FRESH + 0.5) * size && checkpoints <= MOST_CHECKPOINTS * size && fresh + checkpoints <= size + MOST_EXTRA_BYTES;
}

/** Gives up an operand's recipe if it is spoiled or too long, and says whether the operand can be cited. */
function prepare(storage: Storage): boolean {
  const { recipe, citation } = storage;
  if (!recipe) return !isDropped(storage);
  // A variable goes before the temporaries that are made from it, or each of those would reach the budget.
  const share = citation && citation.readers >= MANY_READERS ? 0 : !citation && storage.usage?.expected === 1 ? 1 : 0.5;
  if (recipe.cost <= share * budgetOf(storage) && isIntact(recipe)) return true;
  if (isDropped(storage)) return false;
  checkpoint(storage);
  return true;
}

/** Builds the recipe of one call. */
class Writer {
  readonly citations: Citation[] = [];
  cost = 0;
  keptBytes = RECIPE_BYTES;
  burdens = NO_BURDENS;
  isPossible = true;
  isOverBudget = false;
  #entries = 0;

  constructor(
    readonly result: Storage,
    readonly target: Citation | undefined,
    readonly viewOf?: (value: object) => View | undefined,
  ) {}

  /** A copy of an argument that cannot change. */
  copy(value: unknown): unknown {
    if (typeof value !== "object" && typeof value !== "function") return value;
    if (value === null) return value;
    const view = value instanceof View ? value : this.viewOf?.(value);
    if (view) return this.#cite(view);
    const isList = Array.isArray(value);
    this.isPossible &&= isList ? this.#entries + value.length <= MOST_ENTRIES : Object.getPrototypeOf(value) === Object.prototype;
    const copy = (isList ? [] : {}) as Record<string, unknown>;
    for (const key of this.isPossible ? Object.keys(value) : []) {
      // A getter may not give again what it gave to the call.
      const property = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
      this.isPossible &&= "value" in property && ++this.#entries <= MOST_ENTRIES;
      if (!this.isPossible) break;
      copy[key] = this.copy(property.value);
    }
    this.isPossible &&= !isList || value.length === copy.length;
    return copy;
  }

  #cite(view: View): Cited | undefined {
    const { storage: own, dtype, offset, axes, isWritable } = view;
    const storage = own === this.result ? this.target?.storage : own;
    const isSmallEnough = own.size <= SMALL_BYTES || own.size <= MOST_SHRINKAGE * Math.max(this.result.size, bytesOf(view));
    this.isPossible &&= storage !== undefined && dtype !== OPAQUE && isSmallEnough;
    if (!storage || !this.isPossible) return undefined;
    this.isOverBudget ||= !prepare(storage);
    if (this.isOverBudget) return undefined;
    const citation = citationOf(storage);
    if (!this.citations.includes(citation)) {
      this.citations.push(citation);
      citation.readers++;
      if (!storage.usage && citation.readers < MANY_READERS) this.keptBytes += storage.size;
    }
    this.cost = Math.max(this.cost, storage.recipe?.cost ?? 0);
    this.burdens = union(this.burdens, burdensOf(storage, citation));
    return new Cited(citation, dtype, offset, axes, isWritable);
  }
}

/**
 * Gives large storage the recipe of the call that has just made it or, with `target`, written it, unless
 * that would pass a budget. `viewOf` finds the arrays among the arguments, which must be plainly on the host.
 */
export function record(
  storage: Storage,
  id: number,
  given: unknown[],
  nanoseconds: number,
  target?: Citation,
  viewOf?: (value: object) => View | undefined,
): void {
  storage.recipe = undefined;
  if (!(nanoseconds <= MOST_OWN_PASSES * pass(storage))) return;
  const writer = new Writer(storage, target, viewOf);
  const values = given.map((value) => writer.copy(value));
  const { citations, burdens } = writer;
  if (writer.isOverBudget || !canBear(storage, burdens)) return checkpoint(storage);
  if (!writer.isPossible || (target && !citations.includes(target))) return;
  for (const citation of citations) citation.weight += storage.size;
  const work = Math.max(nanoseconds, (target ? FEWEST_OWN_PASSES : 1) * pass(storage), writer.keptBytes * NANOSECONDS_PER_KEPT_BYTE);
  storage.recipe = { id, values, citations, target, cost: writer.cost + work, work, burdens, serial: serial++ };
}
