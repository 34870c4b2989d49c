// Direct calls: arithmetic, copies and products on arrays that are on the host, whose operands cross the
// border as a few numbers. Each gives undefined where the general call must be made.
import { beforeDirectWrite, computeLarge, deferred, evaluateOperand, evaluateReaders, writeFused } from "./deferral.js";
import { noteRecipe, tidy } from "./eviction.js";
import { frame, refresh } from "./frame.js";
import { IDS } from "./generated/methods.js";
import { runDirectly } from "./guard.js";
import { SMALL_BYTES } from "./nursery.js";
import { pass, passFormula, passOperands, runPassed, use } from "./operands.js";
import { record } from "./recipes.js";
import { bringBack } from "./recomputation.js";
import { readResult } from "./slots.js";
import { DTYPES, NO_HANDLE, type Plain, View, bytesOf } from "./storage.js";
import { type Formula, isFormula } from "./terms.js";
import { Destination, DirectCall, Word } from "./wasm/ndweb.js";

const isLarge = (operand: Plain): boolean =>
  typeof operand === "object" && operand.axes.length > 0 && operand.storage.usage !== undefined && bytesOf(operand) > SMALL_BYTES;

const listOf = (count: number, a: Plain, b: Plain, c: Plain): Plain[] => (count === 1 ? [a] : count === 2 ? [a, b] : [a, b, c]);

/** A new array, from the direct call of the function with the number `id`. */
export function compute(id: number, call: number, count: number, a: Plain, b: Plain, c: Plain): View | undefined {
  const large = call >= 0 && (isLarge(a) || isLarge(b) || isLarge(c)) ? computeLarge(id, call, listOf(count, a, b, c)) : undefined;
  if (large) return large;
  if (deferred.length > 0) listOf(count, a, b, c).forEach(evaluateOperand);
  if (!passOperands(count, a, b, c) || !runDirectly(call, count, Destination.New)) return undefined;
  refresh();
  const result = readResult(id) as View;
  use(a);
  use(b);
  use(c);
  const { storage } = result;
  if (storage.usage) {
    // The general call, which would repeat a product, may add its terms in another order.
    if (call >= 0 || call === DirectCall.Copy) record(storage, id, listOf(count, a, b, c), frame.doubles[Word.Work >> 1]);
    noteRecipe(storage);
    tidy();
  }
  return result;
}

/** As `compute`, with the results written to `target`, which it then gives. */
export function write(target: View, id: number, call: number, count: number, a: Plain, b: Plain, c: Plain): View | undefined {
  if (!target.isWritable) return undefined;
  if (deferred.length > 0 || target.storage.citation || target.storage.recipe) return writeFused(target, id, call, listOf(count, a, b, c)) ? target : undefined;
  if (!passOperands(count, a, b, c) || !pass(Word.Target, target) || !runDirectly(call, count, Destination.Target)) return undefined;
  use(a);
  use(b);
  use(c);
  use(target);
  return target;
}

export function assign(target: View, values: Plain): View | undefined {
  return write(target, IDS.set, DirectCall.Copy, 1, values, undefined, undefined);
}

function forEachView({ operands }: Formula, action: (view: View) => void): void {
  for (let at = 0; at < operands.length; at++) {
    const operand = operands[at];
    if (operand instanceof View) action(operand);
    else if (isFormula(operand)) forEachView(operand, action);
  }
}

function giveValues(view: View): void {
  evaluateOperand(view);
  if (view.storage.handle === NO_HANDLE && view.storage.usage) bringBack(view.storage);
}

/** As `passFormula`, for one of `evaluate`, whose arrays may be deferred or evicted. */
function passWithValues(formula: Formula): boolean {
  if (deferred.length === 0 && passFormula(formula)) return true;
  forEachView(formula, giveValues);
  return passFormula(formula);
}

/** A smaller result is quicker to copy out than a formula's recipe is to write. */
const FEWEST_BYTES_FOR_RECIPE = 16 << 10;

/** As `compute`, for a whole formula. Its result gets a recipe only if it `isKept`, or goes into one that is. */
export function computeFormula(formula: Formula, isKept: boolean): View | undefined {
  if (!passWithValues(formula) || !runPassed(formula, Destination.New)) return undefined;
  refresh();
  const result = readResult(formula.id) as View;
  const { storage } = result;
  forEachView(formula, use);
  if (isKept && storage.size >= FEWEST_BYTES_FOR_RECIPE) {
    record(storage, formula.id, formula.operands, frame.doubles[Word.Work >> 1]);
    noteRecipe(storage);
  }
  if (storage.usage) tidy();
  return result;
}

/** As `write`, for a whole formula. It says whether it has run. */
export function writeFormula(target: View, formula: Formula): boolean {
  if (!target.isWritable) return false;
  if (deferred.length > 0) {
    evaluateOperand(target);
    evaluateReaders(target.storage);
  }
  if (!passWithValues(formula) || !pass(Word.Target, target)) return false;
  beforeDirectWrite(target);
  if (!runPassed(formula, Destination.Target)) return false;
  forEachView(formula, use);
  use(target);
  return true;
}

/** The only element of an array, if a number or a boolean can stand for it. */
export function item(view: View): number | boolean | undefined {
  if (!passOperands(1, view, undefined, undefined) || !runDirectly(DirectCall.Item, 1, Destination.New)) return undefined;
  use(view);
  refresh();
  const number = frame.doubles[(Word.Single + Word.Number) >> 1];
  return DTYPES[view.dtype] === "bool" ? number !== 0 : number;
}
