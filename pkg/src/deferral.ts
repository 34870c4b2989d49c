// Puts off a large ufunc whose result, by its line's record, only the next ufunc or assignment will use.
// A whole formula then runs in one pass through memory, and its temporaries never get any.
//
// A deferred result reads its operands as they are now, so it is evaluated before one of them is written
// or freed. A temporary that was fused gets a recipe, like any array that has been dropped.
//
// A short program runs all this before the engine has optimised it, where iterators and callbacks cost
// several times what indexed loops do.
import { countBirth } from "./census.js";
import { keepWithinLimits, noteRecipe, tidy } from "./eviction.js";
import { frame, refresh } from "./frame.js";
import { runDirectly } from "./guard.js";
import { DISPOSED, DISPOSED_AT_ONCE, UNFUSED, clock, hasMet, isTemporary, noteCall, noteFate, noteResult } from "./lifetimes.js";
import { SMALL_BYTES } from "./nursery.js";
import { pass, passFormula, runPassed, use } from "./operands.js";
import { beforeWrite, record, secure } from "./recipes.js";
import { bringBack, repeatOn } from "./recomputation.js";
import { enter, watch } from "./residence.js";
import { viewIn, writeNumber, writeView } from "./slots.js";
import { type Citation, type Expression, NO_HANDLE, OPAQUE, type Plain, Storage, type Usage, type View, bytesOf, newOwner, sizeOf } from "./storage.js";
import { expressionOf } from "./terms.js";
import { Destination, DirectCall, Most, Word } from "./wasm/ndweb.js";

const { Operands, NextSlot, Single, Target } = Word;
const MOST_DEFERRED = 48;
/** A deferred result keeps its operands from being freed. It may keep this much, or one operand of its own size. */
const MOST_FRESH_BYTES = 4 << 20;

/** Oldest first. */
export const deferred: Expression[] = [];

const usageOfResult = ({ result }: Expression): Usage => result.storage.usage as Usage;

function rootOf(expression: Expression): Expression {
  return expression.consumer ? rootOf(expression.consumer) : expression;
}

function coincide(first: View, second: View): boolean {
  if (first.dtype !== second.dtype || first.offset !== second.offset || first.axes.length !== second.axes.length) return false;
  for (let at = 0; at < first.axes.length; at++) if (first.axes[at] !== second.axes[at]) return false;
  return true;
}

/** Whether an expression reads the target's storage other than element for element. */
function overlaps({ operands }: Expression, target: View): boolean {
  for (let at = 0; at < operands.length; at++) {
    const operand = operands[at];
    const inner = expressionOf(operand);
    if (inner ? overlaps(inner, target) : typeof operand === "object" && operand.storage === target.storage && !coincide(operand, target)) return true;
  }
  return false;
}

/** Takes the deferred operands into an expression where they fit, and evaluates the others. */
function claim(consumer: Expression, isWrite: boolean): void {
  for (let at = 0; at < consumer.operands.length; at++) {
    const operand = consumer.operands[at];
    if (typeof operand !== "object") continue;
    const { usage, size } = operand.storage;
    const inner = usage?.expression;
    if (usage?.uses === 0) consumer.freshBytes += inner?.freshBytes ?? size;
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
  for (let at = 0; at < operands.length; at++) {
    const operand = operands[at];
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

function forget(expression: Expression): void {
  usageOfResult(expression).expression = expression.consumer = undefined;
  let kept = 0;
  for (let at = 0; at < deferred.length; at++) if (deferred[at] !== expression) deferred[kept++] = deferred[at];
  if (kept < deferred.length) deferred.pop();
}

/** Notes that the operands have been read, and that those which were fused are deferred no longer. */
function finish({ operands }: Expression): void {
  for (let at = 0; at < operands.length; at++) {
    const inner = expressionOf(operands[at]);
    if (inner) {
      finish(inner);
      forget(inner);
    }
    use(operands[at]);
  }
}

/** Computes a prepared expression. Where the direct call declines, the general one takes a step at a time. */
function run(expression: Expression): void {
  const { id, operands, result } = expression;
  let handle;
  if (passFormula(expression) && runPassed(expression, Destination.New)) {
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
  noteFate(usageOfResult(expression), UNFUSED);
  run(prepared(expression));
  keepWithinLimits();
}

export function evaluateOperand(operand: Plain): void {
  const expression = expressionOf(operand);
  if (expression) evaluate(expression);
}

/** Must precede a write to the storage, and its release. `writer` is an expression that makes the write. */
export function evaluateReaders(storage: Storage, writer?: Expression): void {
  for (let at = 0; at < deferred.length; at++) {
    const { operands } = deferred[at];
    let isReader = false;
    for (let own = 0; own < operands.length; own++) isReader ||= typeof operands[own] === "object" && (operands[own] as View).storage === storage;
    if (!isReader || rootOf(deferred[at]) === writer) continue;
    evaluate(rootOf(deferred[at]));
    // That has changed the list.
    at = -1;
  }
}

/** A temporary inside an expression needs no values. Any other result gets them, so that a loop which only times calls times their work. */
export function beforeRelease(storage: Storage): void {
  if (storage.usage) noteFate(storage.usage, storage.usage.lastUse === clock ? DISPOSED | DISPOSED_AT_ONCE : DISPOSED);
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
function foresee(call: number, operands: Plain[]): boolean {
  refresh();
  for (let at = 0; at < operands.length; at++) {
    const operand = operands[at];
    if (typeof operand === "number") writeNumber(Operands + at * NextSlot, operand);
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
  const result = viewIn(storage, newOwner());
  const expression = expressionFor(result, id, call, operands, frame.doubles[Word.Work >> 1]);
  const usage = noteResult(storage, id);
  try {
    claim(expression, false);
    // The line's last result has waited for a whole round, in vain.
    for (let at = 0; at < deferred.length; at++) {
      if (!deferred[at].consumer && usageOfResult(deferred[at]).site === usage.site) evaluate(deferred[at]);
    }
    const isLight = expression.freshBytes <= Math.max(MOST_FRESH_BYTES, 1.5 * size);
    if (isTemporary(storage, usage, expression.work) && isLight && !hasMet(usage, UNFUSED)) defer(expression, usage);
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
  for (let at = 0; at < consumer.operands.length; at++) {
    const inner = expressionOf(consumer.operands[at]);
    if (inner?.consumer === consumer) inner.consumer = undefined;
  }
}

/** As `beforeWrite`, for a direct call. */
export function beforeDirectWrite(target: View): Citation | undefined {
  const { storage } = target;
  // Filling a new array bit by bit is not worth a recipe for each bit.
  if (storage.recipe && !storage.citation && !storage.usage?.isRewritten && bytesOf(target) <= SMALL_BYTES) storage.recipe = undefined;
  return storage.citation || storage.recipe ? beforeWrite(storage) : undefined;
}

/** Writes a ufunc's results, or a copy, where deferred results or recipes may be involved. It says whether it could. */
export function writeFused(target: View, id: number, call: number, operands: Plain[]): boolean {
  const { storage } = target;
  const writer = expressionFor(target, id, call, operands, 0);
  try {
    evaluateOperand(target);
    claim(writer, true);
    evaluateReaders(storage, writer);
    prepareOperands(writer);
    if (!passFormula(writer) || !pass(Target, target)) return false;
    const old = beforeDirectWrite(target);
    if (!runPassed(writer, Destination.Target)) return false;
    if (old && storage.usage) {
      refresh();
      noteCall(id, storage.size);
      const values = call === DirectCall.Copy ? [target, "...", operands[0]] : [...operands, target];
      // The temporaries' recipes have their own shares of the work.
      record(storage, id, values, frame.doubles[Word.Work >> 1] / writer.operations, old);
      noteRecipe(storage);
    }
    finish(writer);
  } finally {
    release(writer);
  }
  use(target);
  tidy();
  return true;
}
