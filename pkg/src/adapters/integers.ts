// Integer arithmetic that must not wrap. A library cannot tell that it did, so ndweb computes it.
import { ValueError } from "./core.js";
import type { DType } from "../types.js";
import { type Library, type Tensor, Unsupported, isInteger, sizeOf } from "./library.js";

/** The functions whose integer result can be larger than any of their operands. */
const ARITHMETIC = [
  "add", "subtract", "multiply", "sum", "outer", "kron", "tensordot", "matmul", "vander", "scatter_element_add",
];
/** A count below this, plus a number below this, fits in an int32. */
const SMALL = 2 ** 30;

export interface Arithmetic {
  name: string;
  /** The dtype of the result in NumPy. */
  dtype: DType;
  /** The arguments that take arrays, and the library's arrays among them. */
  operands: unknown[];
  tensors: Tensor[];
  /** Whether any argument has no values. */
  isAbstract: boolean;
  /** Whether it is `pad` with odd reflection, which doubles and subtracts. */
  isOddPadding: boolean;
}

/** Counting booleans, or scaling and shifting them by a small number, cannot overflow. */
function isCounting({ operands, tensors }: Arithmetic): boolean {
  const isSmall = (value: unknown): boolean =>
    tensors.includes(value as Tensor) || (["number", "bigint"].includes(typeof value) && Math.abs(Number(value)) < SMALL);
  return tensors.every(({ dtype, shape }) => dtype === "bool" && sizeOf(shape) < SMALL) && operands.every(isSmall);
}

/**
 * Returns if the library's 32 bits give the right result. They may not beside a whole number, where
 * wrapping is an error, nor where NumPy works in 64 bits.
 */
export function checkArithmetic(library: Library, call: Arithmetic): void {
  const { name, dtype, operands } = call;
  if (!(ARITHMETIC.includes(name) || call.isOddPadding) || !isInteger(dtype)) return;
  const isWide = !library.holds(dtype);
  const hasWholeNumber = ARITHMETIC.includes(name) && operands.some((value) => typeof value === "number");
  if (!(isWide || hasWholeNumber) || isCounting(call)) return;
  if (!call.isAbstract) throw new Unsupported();
  const waysOut = isWide
    ? `NumPy works in ${dtype} here. Use astype for floats, or keep to int32 with astype or a dtype, which wraps`
    : "Use astype for floats, or a bigint such as 1n, which wraps";
  throw new ValueError(`${name}: the integers may overflow, which cannot be checked while ${library.name} traces them. ${waysOut}`);
}
