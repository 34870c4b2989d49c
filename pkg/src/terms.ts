// The operands of a formula. The inner results of one that `evaluate` builds are known to be dead, so they need no arrays.
import { DTYPES, type Expression, type Plain } from "./storage.js";

const INT64 = DTYPES.indexOf("int64");
const FLOAT64 = DTYPES.indexOf("float64");

/** A number of Python's that JavaScript's cannot stand for: an int, or a float that has a whole value. */
export class Exact {
  constructor(
    readonly number: number,
    readonly integer?: bigint,
  ) {}

  /** The dtype that it has alone. */
  get dtype(): number {
    return this.integer === undefined ? FLOAT64 : INT64;
  }

  /** As a general call takes it. An int that is too wide for that can only be meant beside floats. */
  get argument(): unknown {
    return this.integer === undefined || Math.abs(this.number) > 1e38 ? { float: this.number } : this.integer;
  }
}

/** A direct call that is yet to run. */
export interface Formula {
  /** The numbers of the function, and of its direct call. */
  id: number;
  call: number;
  operands: Term[];
}

export type Term = Plain | Exact | Formula;

export const isFormula = (term: Term): term is Formula => typeof term === "object" && (term as Formula).operands !== undefined;

/** The call that will give an operand its values, while that is deferred. */
export const expressionOf = (operand: Plain): Expression | undefined => (typeof operand === "object" ? operand.storage.usage?.expression : undefined);
