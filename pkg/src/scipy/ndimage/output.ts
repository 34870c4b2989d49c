// The `output` parameter of ndimage's functions: a dtype for the result, or an array to write it to.
import * as nd from "../../numpy.js";
import { NDArray, RuntimeError, iinfo } from "../../numpy.js";
import type { DType, DTypeArgument } from "../../types.js";
import { ensure, isComplex } from "../arguments.js";
import { isInexact } from "./arguments.js";

export type Output = DTypeArgument | NDArray | null;

export const dtypeOf = (output: Output, input: NDArray): DType => nd.result_type(output instanceof NDArray ? output : output === null ? input : nd.empty(0, output));

/** The dtype in which to compute a result of `dtype`. It has single precision only if neither that nor the input has more. */
export function workingDType(input: NDArray, dtype: DType): DType {
  const isSingle = [input.dtype, dtype].every((own) => /float16|float32|complex64/.test(own));
  return nd.promote_types(input.dtype, isSingle ? "float32" : "float64");
}

/** A cast as C makes it, in which an integer is cut towards zero and wraps. */
export function truncated(x: NDArray, dtype: DType): NDArray {
  if (isComplex(x) && dtype[0] !== "c") throw new RuntimeError("output must be complex");
  return nd.asarray(isInexact(x) && !isInexact({ dtype }) && dtype !== "uint64" ? x.astype("int64") : x, dtype);
}

/** The nearest values that a dtype of integers holds, with halves rounded away from zero. */
export function saturated(x: NDArray, dtype: DType): NDArray {
  if (!dtype.includes("int") || isComplex(x)) return x;
  const { min, max } = iinfo(dtype);
  // The largest integer of 64 bits would round up, out of range.
  return x.add(nd.copysign(0.5, x)).clip(Number(min), Number(max) - (max > 2 ** 53 ? 2048 : 0));
}

/** The result in the form that `output` asks for, and by default in the dtype of `input`, with which it shares nothing. */
export function deliver(result: NDArray, output: Output, input: NDArray): NDArray {
  const cast = truncated(result === input ? input.copy() : result, dtypeOf(output, input));
  if (!(output instanceof NDArray)) return cast;
  ensure(`${output.shape}` === `${result.shape}`, `output must have the shape [${result.shape}]`, RuntimeError);
  nd.copyto(output, cast);
  return output;
}
