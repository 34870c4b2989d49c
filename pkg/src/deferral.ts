// Puts off a large ufunc whose result, by its line's record, only the next ufunc or assignment will use.
// A whole formula then runs in one pass through memory, and its temporaries never get any.
//
// A deferred result reads its operands as they are now, so it is evaluated before one of them is written
// or freed. A temporary that was fused gets a recipe, like any array that has been dropped.
//
// `evaluate` need not guess which results are temporaries. Its formulas run in the same way, with no inner arrays.
import { countBirth } from "./census.js";
import { keepWithinLimits, noteRecipe, tidy } from "./eviction.js";
import { frame, refresh } from "./frame.js";
import { runDirectly } from "./guard.js";
import { DISPOSED, DISPOSED_AT_ONCE, UNFUSED, bytesMade, hasMet, noteFate, noteResult } from "./lifetimes.js";
import { SMALL_BYTES } from "./nursery.js";
import { pass, use } from "./operands.js";
import { newUsage, record, secure } from "./recipes.js";
import { NOBODY, bringBack, repeatOn } from "./recomputation.js";
import { enter, watch } from "./residence.js";
import { viewIn, writeNumber, writeView } from "./slots.js";
import { type Expression, NO_HANDLE, OPAQUE, type Plain, Storage, type Usage, View, sizeOf } from "./storage.js";
import { Exact, type Formula, type Term, isFormula } from "./terms.js";
import { Destination, DirectCall, Most, Word } from "./wasm/ndweb.js";

const { Operands, NextSlot, Single, Tokens } = Word;
const MOST_DEFERRED = 48;
/** A deferred result keeps its operands from being freed. It may keep this much, or one operand of its own size. */
const MOST_FRESH_BYTES = 4 << 20;

/** Oldest first. */
export const deferred: Expression[] = [];

const expressionOf = (operand: Term): Expression | undefined => (typeof operand === "object" ? (operand as View).storage?.usage?.expression : undefined);
const usageOf = ({ result }: Expression): Usage => result.storage.usage as Usage;

function rootOf(expression: Expression): Expression {
  return expression.consumer ? rootOf(expression.consumer) : expression;
}

/** Whether an expression reads the target's storage other than element for element. */
function overlaps({ operands }: Expression, target: View): boolean {
  return operands.some((operand) => {
    const inner = expressionOf(operand);
    if (inner) return overlaps(inner, target);
    if (typeof operand !== "object" || operand.storage !== target.storage) return false;
    const { dtype, offset, axes } = operand;
    return dtype !== target.dtype || offset !== target.offset || axes.length !== target.axes.length || axes.some((word, at) => word !== target.axes[at]);
  });
}

/** Takes the deferred operands into an expression where they fit, and evaluates the others. */
function claim(consumer: Expression, isWrite: boolean): void {
  for (const operand of consumer.operands) {
    const inner = expressionOf(operand);
    if (typeof operand === "object" && operand.storage.usage?.uses === 0) consumer.freshBytes += inner?.freshBytes ?? operand.storage.size;
    if (!inner) continue;
    const isWhole = operand === inner.result && sizeOf(operand) === sizeOf(consumer.result);
    const fits = consumer.leaves + inner.leaves - 1 <= Most.Operands && consumer.operations + inner.operations <= Most.Operations;
    if (inner.consumer || !isWhole || (isWrite && overlaps(inner, consumer.result))) evaluate(inner);
    else if (!fits) run(prepared(inner));
    else {
      inner.consumer = consumer;
      consumer.leaves += inner.leaves - 1;
      consumer.operations += inner.operations;
    }
  }
}

/** Gives the operands their values or, if they are to be fused, their recipes. */
function prepareOperands({ operands }: Expression): void {
  for (const operand of operands) {
    if (typeof operand !== "object") continue;
    const { storage } = operand;
    const inner = storage.usage?.expression;
    if (inner) {
      prepared(inner);
      if (storage.views > 0 && !(storage.recipe && secure(storage.recipe))) run(inner);
    } else if (storage.handle === NO_HANDLE && storage.usage) {
      bringBack(storage);
    }
  }
}

function prepared(expression: Expression): Expression {
  prepareOperands(expression);
  record(expression.result.storage, expression.id, expression.operands, expression.work);
  return expression;
}

let slots = 0;
let tokens = 0;
let isFused = false;

function emit({ call, operands }: Formula): boolean {
  for (let at = 0; at < operands.length; at++) {
    const operand = operands[at];
    const inner = isFormula(operand) ? operand : expressionOf(operand);
    if (inner) {
      isFused = true;
      if (!emit(inner)) return false;
      continue;
    }
    const slot = Operands + NextSlot * slots++;
    if (typeof operand === "object" && !(operand as View).storage) writeNumber(slot, (operand as Exact).number, (operand as Exact).dtype);
    else if (!pass(slot, operand as Plain)) return false;
    frame.words[Tokens + tokens++] = DirectCall.Operand;
  }
  if (call !== DirectCall.Copy) frame.words[Tokens + tokens++] = call;
  return true;
}

/** Writes the operands, and those of all that is fused, to the frame. */
function passAll(formula: Formula): boolean {
  refresh();
  slots = tokens = 0;
  isFused = false;
  return emit(formula);
}

/** Runs the call whose operands were passed last. */
export function runPassed({ call }: Formula, destination: Destination): boolean {
  return runDirectly(isFused ? DirectCall.Expression : call, isFused ? tokens : slots, destination);
}

export function forEachView({ operands }: Formula, action: (view: View) => void): void {
  for (const operand of operands) {
    if (operand instanceof View) action(operand);
    else if (isFormula(operand)) forEachView(operand, action);
  }
}

function giveValues(view: View): void {
  evaluateOperand(view);
  if (view.storage.handle === NO_HANDLE && view.storage.usage) bringBack(view.storage);
}

/** As `passAll`, for a formula of `evaluate`, whose arrays may be deferred or evicted. */
export function passFormula(formula: Formula): boolean {
  if (deferred.length === 0 && passAll(formula)) return true;
  forEachView(formula, giveValues);
  return passAll(formula);
}

/** Gives a formula's result its recipe. Each inner result stands in that as an array that has been dropped. */
export function recordFormula({ id, call, operands }: Formula, made?: Storage): View | undefined {
  const terms = operands.map((operand) => (isFormula(operand) ? recordFormula(operand) : operand));
  if (!foresee(call, terms)) return undefined;
  const storage = made ?? new Storage(refresh()[Single + Word.Size]);
  const view = viewIn(storage, NOBODY);
  storage.usage ??= newUsage(0, 1, 0);
  record(storage, id, terms.map((term) => (term instanceof Exact ? term.argument : term)), frame.doubles[Word.Work >> 1]);
  return view;
}

function forget(expression: Expression): void {
  usageOf(expression).expression = expression.consumer = undefined;
  let kept = 0;
  for (const other of deferred) if (other !== expression) deferred[kept++] = other;
  if (kept < deferred.length) deferred.pop();
}

/** Notes that the operands have been read, and that those which were fused are deferred no longer. */
function finish({ operands }: Expression): void {
  for (const operand of operands) {
    const inner = expressionOf(operand);
    if (inner) {
      finish(inner);
      forget(inner);
    }
    use(operand);
  }
}

/** Computes a prepared expression. Where the direct call declines, the general one takes a step at a time. */
function run(expression: Expression): void {
  const { id, operands, result } = expression;
  let handle;
  if (passAll(expression) && runPassed(expression, Destination.New)) {
    handle = refresh()[Single + Word.At];
  } else {
    for (const operand of operands) if (expressionOf(operand)) run(expressionOf(operand) as Expression);
    handle = repeatOn(id, operands);
  }
  enter(result.storage, handle);
  watch(result.storage, result.owner);
  finish(expression);
  forget(expression);
  noteRecipe(result.storage);
}

/** Gives a deferred result its values, since something wants them that cannot fuse it. */
export function evaluate(expression: Expression): void {
  noteFate(usageOf(expression), UNFUSED);
  run(prepared(expression));
  keepWithinLimits();
}

export function evaluateOperand(operand: Plain): void {
  const expression = expressionOf(operand);
  if (expression) evaluate(expression);
}

/** Must precede a write to the storage, and its release. `writer` is an expression that makes the write. */
export function evaluateReaders(storage: Storage, writer?: Expression): void {
  const isReader = (expression: Expression): boolean =>
    expression.operands.some((operand) => typeof operand === "object" && operand.storage === storage) && rootOf(expression) !== writer;
  for (let reader; (reader = deferred.find(isReader)); ) evaluate(rootOf(reader));
}

/** A temporary inside an expression needs no values. Any other result gets them, so that a loop which only times calls times their work. */
export function beforeRelease(storage: Storage): void {
  if (storage.usage) noteFate(storage.usage, storage.usage.lastUse === bytesMade ? DISPOSED | DISPOSED_AT_ONCE : DISPOSED);
  if (deferred.length === 0) return;
  const expression = storage.usage?.expression;
  if (!expression) evaluateReaders(storage);
  else if (!expression.consumer) evaluate(expression);
}

export function evaluateAll(): void {
  while (deferred.length > 0) {
    run(prepared(deferred.at(-1) as Expression));
    keepWithinLimits();
  }
}

let willDrain = false;

/** Once the program yields, results that are still deferred stop holding their operands. */
function drain(): void {
  willDrain = false;
  try {
    evaluateAll();
  } catch {
    // The result stays deferred, and the error comes again to whatever uses it.
  }
}

function defer(expression: Expression, usage: Usage): void {
  deferred.push((usage.expression = expression));
  if (!willDrain) queueMicrotask(drain);
  willDrain = true;
}

function expressionFor(result: View, id: number, call: number, operands: Plain[], work: number): Expression {
  return { result, id, call, operands, work, leaves: operands.length, operations: 1, freshBytes: 0, consumer: undefined };
}

/** Has the module describe a ufunc's result without computing it, and says whether it could. */
function foresee(call: number, operands: (Plain | Exact)[]): boolean {
  refresh();
  for (let at = 0; at < operands.length; at++) {
    const operand = operands[at];
    if (typeof operand === "number") writeNumber(Operands + at * NextSlot, operand);
    else if (operand instanceof Exact) writeNumber(Operands + at * NextSlot, operand.number, operand.dtype);
    else if (operand && operand.dtype !== OPAQUE && !operand.storage.parcel?.state) writeView(Operands + at * NextSlot, operand);
    else return false;
  }
  return runDirectly(call, operands.length, Destination.Nowhere);
}

/** The result of a ufunc, deferred or not, if it is large and cannot fail. */
export function computeLarge(id: number, call: number, operands: Plain[]): View | undefined {
  if (!foresee(call, operands)) return undefined;
  const size = refresh()[Single + Word.Size];
  if (size <= SMALL_BYTES) return undefined;
  const storage = new Storage(size);
  const result = viewIn(storage, { pressure: undefined, base: undefined });
  const expression = expressionFor(result, id, call, operands, frame.doubles[Word.Work >> 1]);
  const usage = noteResult(storage, id);
  try {
    claim(expression, false);
    // The line's last result has waited for a whole round, in vain.
    const last = deferred.find((other) => !other.consumer && usageOf(other).site === usage.site);
    if (last) evaluate(last);
    const isLight = expression.freshBytes <= Math.max(MOST_FRESH_BYTES, 1.5 * size);
    if (usage.expected === 1 && isLight && !hasMet(usage, UNFUSED)) defer(expression, usage);
    else run(prepared(expression));
  } catch (error) {
    release(expression);
    throw error;
  }
  countBirth(storage);
  if (deferred.length > MOST_DEFERRED) evaluate(rootOf(deferred[0]));
  tidy();
  return result;
}

/** Lets go of the operands of an expression that has not run. */
function release(consumer: Expression): void {
  for (const inner of consumer.operands.map(expressionOf)) if (inner?.consumer === consumer) inner.consumer = undefined;
}

/** Writes a ufunc's results, or a copy, to `target`. `ready` is to pass the target, once the operands are in the frame. */
export function writeFused(target: View, id: number, call: number, operands: Plain[], ready: (target: View) => boolean): boolean {
  const writer = expressionFor(target, id, call, operands, 0);
  try {
    evaluateOperand(target);
    claim(writer, true);
    evaluateReaders(target.storage, writer);
    prepareOperands(writer);
    if (!passAll(writer) || !ready(target) || !runPassed(writer, Destination.Target)) return false;
    finish(writer);
    return true;
  } finally {
    release(writer);
  }
}
