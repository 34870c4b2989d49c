// Remembers the calls that made large results, so that those can be dropped and computed again.
//
// A recipe cites versions of its operands' contents. Recipes are JavaScript objects that only their
// results hold, so the collector frees those of dead arrays, and no loop needs to yield for that.
// This follows "Dynamic Tensor Rematerialization" (Kirisame et al., 2021).
import { SMALL_BYTES } from "./nursery.js";
import { pack } from "./residence.js";
import { type Burden, type Citation, NO_HANDLE, OPAQUE, type Recipe, Storage, type Usage, View, bytesOf, kibibytes } from "./storage.js";
import { Exact, type Term, isFormula } from "./terms.js";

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
const RECIPE_BYTES = 400;
const NANOSECONDS_PER_KEPT_BYTE = (MOST_PASSES * NANOSECONDS_PER_BYTE) / 4;
/** Of the lists and options in one call. */
const MOST_ENTRIES = 64;

const NONE: readonly never[] = [];

/** An array among a recipe's arguments. */
export class Cited {
  declare readonly citation: Citation;
  declare readonly dtype: number;
  declare readonly offset: number;
  declare readonly axes: readonly number[];
  declare readonly isWritable: boolean;

  constructor(citation: Citation, { dtype, offset, axes, isWritable }: View) {
    this.citation = citation;
    this.dtype = dtype;
    this.offset = offset;
    this.axes = axes;
    this.isWritable = isWritable;
  }
}

/** A temporary of a formula, as the call that makes it. A recipe thus keeps nothing of the temporary's own array. */
export class Nested {
  declare readonly id: number;
  declare readonly values: unknown[];

  constructor(id: number, values: unknown[]) {
    this.id = id;
    this.values = values;
  }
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
  for (let at = 0; at < citations.length; at++) if (!citations[at].storage) return false;
  return true;
}

/** Lets go of contents that no dropped array depends on, which spoils the recipes that cite them. */
export function disown(storage: Storage): void {
  if (storage.citation) storage.citation.storage = undefined;
  storage.citation = undefined;
}

const isNeeded = (citation: Citation): boolean => citation.isNeeded;
/** Most operands that have been dropped were secured for that. */
const isSafe = ({ storage, isNeeded: isKept }: Citation): boolean =>
  isKept || (storage !== undefined && (!isDropped(storage) || (storage.recipe as Recipe).citations.every(isNeeded)));

/** Makes sure that a recipe will always work, and says whether it could. */
export function secure(recipe: Recipe): boolean {
  const { citations } = recipe;
  for (let at = 0; at < citations.length; at++) if (!isSafe(citations[at])) return secureChain(recipe);
  for (let at = 0; at < citations.length; at++) citations[at].isNeeded = true;
  return true;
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
  for (const citation of found) citation.isNeeded = true;
  return true;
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
  const isWorthCopying = isNeeded || (citation && (!usage || (usage.orphaned += citation.weight) > 2 * kibibytes(storage)));
  if (!recipe && !isWorthCopying) {
    storage.recipe = undefined;
    disown(storage);
    return undefined;
  }
  const old = new Storage(size);
  if (!recipe) pack(old, storage, 0);
  old.recipe = recipe;
  if (usage) {
    (old.usage = newUsage(usage.site, UNFORESEEN, 0)).isCheckpoint = true;
    usage.orphaned = 0;
    usage.isRewritten ||= isNeeded === true;
  }
  (old.citation = citationOf(storage)).storage = old;
  storage.citation = storage.recipe = undefined;
  return old.citation;
}

/** A literal takes a fraction of the room of a list that has grown. */
const appended = <Item>(list: readonly Item[], item: Item): Item[] => (list.length === 0 ? [item] : list.length === 1 ? [list[0], item] : list.concat(item));

function union<Item>(first: readonly Item[], second: readonly Item[]): readonly Item[] {
  if (first === second || first.length === 0) return second;
  for (let at = 0; at < second.length; at++) if (!first.includes(second[at])) first = appended(first, second[at]);
  return first;
}

/** What an operand adds to the recipe of a result. */
function burdensOf(storage: Storage, citation: Citation): readonly Burden[] {
  if (storage.recipe) return storage.recipe.burdens;
  const { usage, size } = storage;
  // One that is read more often than its line's results are is an input of the program, and lives anyway.
  if (!usage || (citation.readers > 4 && usage.uses > usage.expected)) return NONE;
  const isFresh = !usage.isCheckpoint && citation.readers < MANY_READERS;
  if (citation.burden?.[0].isFresh !== isFresh) citation.burden = [{ bytes: size, isFresh }];
  return citation.burden;
}

function canBear({ size }: Storage, burdens: readonly Burden[]): boolean {
  if (burdens.length > MOST_BURDENS) return false;
  let fresh = 0;
  let checkpoints = 0;
  for (let at = 0; at < burdens.length; at++) {
    const { bytes, isFresh } = burdens[at];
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
  if (recipe.cost <= share * budgetOf(storage) && recipe.burdens.length <= share * MOST_CHECKPOINTS && isIntact(recipe)) return true;
  if (isDropped(storage)) return false;
  checkpoint(storage);
  return true;
}

/** A recipe that is being written. Its `cost` and `work` leave out the call itself. */
interface Draft extends Pick<Recipe, "citations" | "target" | "cost" | "work" | "burdens"> {
  result: Storage;
  keptBytes: number;
  /** Of lists and options. */
  entries: number;
  isPossible: boolean;
  isOverBudget: boolean;
}

function cite(draft: Draft, view: View): Cited | undefined {
  const own = view.storage;
  const storage = own === draft.result ? draft.target?.storage : own;
  const isSmallEnough = own.size <= SMALL_BYTES || own.size <= MOST_SHRINKAGE * draft.result.size || own.size <= MOST_SHRINKAGE * bytesOf(view);
  draft.isPossible &&= storage !== undefined && view.dtype !== OPAQUE && isSmallEnough;
  if (!storage || !draft.isPossible || (draft.isOverBudget ||= !prepare(storage))) return undefined;
  const citation = citationOf(storage);
  if (!draft.citations.includes(citation)) {
    draft.citations = appended(draft.citations, citation);
    if (++citation.readers < MANY_READERS && !storage.usage) draft.keptBytes += storage.size;
    draft.cost = Math.max(draft.cost, storage.recipe?.cost ?? 0);
    draft.burdens = union(draft.burdens, burdensOf(storage, citation));
  }
  return new Cited(citation, view);
}

/** Takes in the recipe of a temporary that is being fused. */
function nest(draft: Draft, recipe: Recipe | undefined): Nested | undefined {
  draft.isOverBudget ||= !recipe;
  if (!recipe) return undefined;
  draft.citations = union(draft.citations, recipe.citations);
  draft.burdens = union(draft.burdens, recipe.burdens);
  draft.cost = Math.max(draft.cost, recipe.cost);
  draft.work = Math.max(draft.work, recipe.work);
  return new Nested(recipe.id, recipe.values);
}

/** The operands of a direct call, as a recipe keeps them. */
function copyTerms(draft: Draft, terms: readonly unknown[]): unknown[] {
  const values = terms.slice();
  for (let at = 0; at < values.length; at++) {
    const term = values[at] as Term;
    if (term instanceof View) values[at] = term.storage.usage?.expression ? nest(draft, term.storage.recipe) : cite(draft, term);
    else if (term instanceof Exact) values[at] = term.argument;
    else if (isFormula(term)) values[at] = new Nested(term.id, copyTerms(draft, term.operands));
  }
  return values;
}

type ViewFinder = (value: object) => View | undefined;

/** A copy of a general call's argument that cannot change. */
function copyArgument(draft: Draft, value: unknown, viewOf: ViewFinder): unknown {
  if (typeof value !== "object" && typeof value !== "function") return value;
  if (value === null) return value;
  const view = viewOf(value);
  if (view) return cite(draft, view);
  const isList = Array.isArray(value);
  draft.isPossible &&= isList ? draft.entries + value.length <= MOST_ENTRIES : Object.getPrototypeOf(value) === Object.prototype;
  const copy = (isList ? [] : {}) as Record<string, unknown>;
  for (const key of draft.isPossible ? Object.keys(value) : []) {
    // A getter may not give again what it gave to the call.
    const property = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
    draft.isPossible &&= "value" in property && ++draft.entries <= MOST_ENTRIES;
    if (!draft.isPossible) break;
    copy[key] = copyArgument(draft, property.value, viewOf);
  }
  draft.isPossible &&= !isList || value.length === copy.length;
  return copy;
}

/**
 * Gives large storage the recipe of the call that has just made it or, with `target`, written it, unless that would pass
 * a budget. For a general call, `viewOf` finds the arrays among the arguments, which must be plainly on the host.
 */
export function record(result: Storage, id: number, given: readonly unknown[], nanoseconds: number, target?: Citation, viewOf?: ViewFinder): void {
  result.recipe = undefined;
  if (!(nanoseconds <= MOST_OWN_PASSES * pass(result))) return;
  const draft: Draft = { result, target, citations: NONE, cost: 0, work: 0, burdens: NONE, keptBytes: RECIPE_BYTES, entries: 0, isPossible: true, isOverBudget: false };
  const values = viewOf ? given.map((value) => copyArgument(draft, value, viewOf)) : copyTerms(draft, given);
  const { citations, burdens } = draft;
  if (draft.isOverBudget || !canBear(result, burdens)) return checkpoint(result);
  if (!draft.isPossible || (target && !citations.includes(target))) return;
  for (let at = 0; at < citations.length; at++) citations[at].weight += kibibytes(result);
  const own = Math.ceil(Math.max(nanoseconds, (target ? FEWEST_OWN_PASSES : 1) * pass(result), draft.keptBytes * NANOSECONDS_PER_KEPT_BYTE));
  result.recipe = { id, values, citations, target, cost: draft.cost + own, work: draft.work + own, burdens, serial: serial++ };
}
