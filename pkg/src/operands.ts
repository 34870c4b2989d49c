// Passes the operands of a direct call.
import { frame, refresh } from "./frame.js";
import { runDirectly } from "./guard.js";
import { noteUse } from "./lifetimes.js";
import { SMALL_BYTES, bytesInParcel, moveIn } from "./nursery.js";
import { writeNumber, writeView } from "./slots.js";
import { OPAQUE, type Plain, View } from "./storage.js";
import { Exact, type Formula, expressionOf } from "./terms.js";
import { type Destination, DirectCall, Word } from "./wasm/ndweb.js";

const { Operands, NextSlot, Tokens } = Word;

/** Writes an operand to a slot, and says whether it could. The frame must be fresh. */
export function pass(slot: number, operand: Plain): boolean {
  if (typeof operand !== "object") {
    if (operand !== undefined) writeNumber(slot, operand);
    return operand !== undefined;
  }
  const { storage } = operand;
  const { parcel } = storage;
  if (storage.handle >= 0 ? operand.dtype === OPAQUE : !parcel) return false;
  if (parcel?.bytes) {
    if (storage.size > SMALL_BYTES || parcel.state !== 0) return false;
    moveIn(storage, bytesInParcel(storage));
  }
  writeView(slot, operand);
  return true;
}

export function passOperands(count: number, a: Plain, b: Plain, c: Plain): boolean {
  refresh();
  return pass(Operands, a) && (count < 2 || pass(Operands + NextSlot, b)) && (count < 3 || pass(Operands + 2 * NextSlot, c));
}

let slots = 0;
let tokens = 0;
let isFused = false;

function emit({ call, operands }: Formula): boolean {
  for (let at = 0; at < operands.length; at++) {
    const term = operands[at];
    const inner = term instanceof View ? expressionOf(term) : typeof term !== "object" || term instanceof Exact ? undefined : term;
    if (inner) {
      isFused = true;
      if (!emit(inner)) return false;
      continue;
    }
    const slot = Operands + NextSlot * slots++;
    if (term instanceof Exact) writeNumber(slot, term.number, term.dtype);
    else if (!pass(slot, term as Plain)) return false;
    frame.words[Tokens + tokens++] = DirectCall.Operand;
  }
  if (call !== DirectCall.Copy) frame.words[Tokens + tokens++] = call;
  return true;
}

/** Writes a formula's operands, and those of all that is fused into it, to the frame. */
export function passFormula(formula: Formula): boolean {
  refresh();
  slots = tokens = 0;
  isFused = false;
  return emit(formula);
}

/** Runs the formula that was passed last. */
export function runPassed({ call }: Formula, destination: Destination): boolean {
  return runDirectly(isFused ? DirectCall.Expression : call, isFused ? tokens : slots, destination);
}

/** Notes that a call has read an operand. */
export function use(operand: Plain): void {
  if (typeof operand === "object" && operand.storage.usage) noteUse(operand.storage, operand.storage.usage);
}
