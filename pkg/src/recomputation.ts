// Brings evicted storage back, from its parcel or by its recipe.
import { keepWithinLimits, noteMiss } from "./eviction.js";
import { refresh } from "./frame.js";
import { clock } from "./lifetimes.js";
import { Cited, Nested, budgetOf, checkpoint } from "./recipes.js";
import { enter, free, leave, unpack } from "./residence.js";
import { viewIn } from "./slots.js";
import { type Citation, NO_HANDLE, type Owner, type Plain, type Recipe, Storage, type Usage, View, newOwner } from "./storage.js";
import { Word, repeat } from "./wasm/ndweb.js";

/** A chain that had to be replayed gets this many checkpoints, since its other links may be wanted too. */
const CHECKPOINTS = 8;

/** The owner of the views that a replayed call takes, which no program sees. */
export const NOBODY: Owner = newOwner();

/** The storage that a replayed call is writing, which only restores the version that others know. */
export let restoring: Storage | undefined;

const replayedViews = new WeakSet<object>();

/** Tells such a view from a user's value, without running a proxy's code. */
export function replayedView(value: object): View | undefined {
  return replayedViews.has(value) ? (value as View) : undefined;
}

/** A dropped array's recipe has been secured, so all that it cites exists. */
const storageOf = ({ storage }: Citation): Storage => storage as Storage;

function hold({ citations }: Recipe, change: number): void {
  for (const { usage } of citations.map(storageOf)) if (usage) usage.holds += change;
}

/** The dropped storages that `goal` depends on, and itself, in the order in which they were made. */
function stepsTo(goal: Storage): Storage[] {
  const steps = new Set([goal]);
  for (const { recipe } of steps) {
    for (const storage of (recipe as Recipe).citations.map(storageOf)) {
      if (storage.handle === NO_HANDLE && !storage.parcel) steps.add(storage);
    }
  }
  return [...steps].sort((a, b) => (a.recipe as Recipe).serial - (b.recipe as Recipe).serial);
}

function ownerless(storage: Storage, { dtype, offset, axes, isWritable }: Cited | View): View {
  const view = new View(storage, NOBODY, dtype, offset, axes, isWritable);
  replayedViews.add(view);
  return view;
}

/** Makes a general call on the CPU, whatever is being traced, and gives the handle of its result. */
export function repeatOn(id: number, operands: Plain[]): number {
  return repeat(id, operands.map((operand) => (typeof operand === "object" ? ownerless(operand.storage, operand) : operand)), false) as number;
}

/** Makes a recipe's call, after those of its temporaries. Unless it `writes`, it gives the handle of the result. */
function perform({ id, values }: Nested, locate: (citation: Citation) => Storage, writes: boolean): number {
  const temporaries: Storage[] = [];
  function argumentOf(value: unknown): unknown {
    if (value instanceof Cited) return ownerless(locate(value.citation), value);
    if (value instanceof Nested) {
      const handle = perform(value, locate, false);
      const storage = new Storage(refresh()[Word.Single + Word.Size]);
      enter(storage, handle);
      temporaries.push(storage);
      return ownerless(storage, viewIn(storage, NOBODY));
    }
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(argumentOf);
    return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, argumentOf(entry)]));
  }
  try {
    return repeat(id, argumentOf(values), writes) as number;
  } finally {
    for (const storage of temporaries) if (storage.handle !== NO_HANDLE) free(storage);
  }
}

function replay(storage: Storage, recipe: Recipe): void {
  const { target } = recipe;
  if (!target) return enter(storage, perform(recipe, storageOf, false));
  // The write goes to the memory of the old version, if that is not wanted again and can be dropped.
  const old = storageOf(target);
  if (old.recipe && old.handle !== NO_HANDLE && (old.usage as Usage).holds === 1) enter(storage, leave(old));
  else unpack(storage, old);
  const outer = restoring;
  restoring = storage;
  try {
    perform(recipe, (citation) => (citation === target ? storage : storageOf(citation)), true);
  } catch (error) {
    free(storage);
    throw error;
  } finally {
    restoring = outer;
  }
}

function recompute(goal: Storage): void {
  const steps = stepsTo(goal);
  const recipes = steps.map(({ recipe }) => recipe as Recipe);
  let done = 0;
  for (const recipe of recipes) hold(recipe, 1);
  try {
    for (const [at, storage] of steps.entries()) {
      const recipe = recipes[at];
      const operands = recipe.citations.map(storageOf);
      replay(storage, recipe);
      done++;
      hold(recipe, -1);
      (storage.usage as Usage).lastUse = clock;
      recipe.cost = recipe.work + Math.max(0, ...operands.map((operand) => operand.recipe?.cost ?? 0));
      if (storage === goal || recipe.cost > budgetOf(storage) / CHECKPOINTS) checkpoint(storage);
      // The links stay while there is room, since a program that wants one often wants the one before.
      if (storage !== goal) keepWithinLimits();
    }
  } finally {
    for (const recipe of recipes.slice(done)) hold(recipe, -1);
  }
}

/** Gives storage that has no handle one. */
export function bringBack(storage: Storage): void {
  if (storage.usage && storage.views > 0) noteMiss(storage);
  if (storage.parcel) unpack(storage, storage);
  else recompute(storage);
}
