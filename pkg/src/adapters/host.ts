// Moves values between ndweb and a library. ndweb works on the CPU here, as values are needed at once.
import { array_equalSync, asarray, to_ndarray, TypeError } from "./core.js";
import type { NDArray } from "../ndarray.js";
import type { DType } from "../types.js";
import { type Library, type Tensor, isComplex, isFloat, sizeOf } from "./library.js";

export function onHost(value: unknown): NDArray {
  return to_ndarray(value).to_device("cpu");
}

/** The numbers in a parameter, such as axes or widths. */
export function numbers(value: unknown): number[] {
  return Array.from(onHost(value).dataSync() as Iterable<number>, Number);
}

/** Axes that ndweb has accepted, counted from the start. Null stands for all. */
export function axesOf(axes: unknown, rank: number): number[] {
  const given = axes == null || rank === 0 ? [...Array(rank).keys()] : numbers(axes);
  return given.map((axis) => (axis + rank) % rank);
}

/** The flat position of each element, counted from `first`. What ndweb makes of them says where elements go. */
export function positions(shape: readonly number[], first = 0): NDArray {
  const data = new Int32Array(sizeOf(shape)).map((_, at) => at + first);
  return asarray({ data, shape }).to_device("cpu");
}

/** The dtype of the same kind that stands in for `dtype`, if there is one. */
export function nearest(dtype: DType, holds: (dtype: DType) => boolean): DType | undefined {
  const integers: DType[] = dtype === "uint64" ? ["uint32", "int32"] : ["int32"];
  const others: DType[] = isComplex(dtype) ? ["complex64"] : isFloat(dtype) ? ["float32"] : integers;
  return [dtype, ...others].find(holds);
}

/** The array in `dtype`, unless that changes a value. */
export function exactly(array: NDArray, dtype: DType): NDArray {
  if (array.dtype === dtype) return array;
  const cast = array.astype(dtype);
  if (!array_equalSync(cast, array, true)) throw new TypeError(`${dtype} would narrow the ${array.dtype} values`);
  return cast;
}

/** The library's copy of a real array. */
export function upload(library: Library, array: NDArray): Tensor {
  return library.upload({ data: array.dataSync(), shape: array.shape, dtype: array.dtype });
}

/** The library's copy of a result, with the same values. */
export function adopt(library: Library, result: NDArray): Tensor {
  const dtype = nearest(result.dtype, library.holds);
  if (!dtype) throw new TypeError(`the result is ${result.dtype}, and there is no complex dtype to hold it`);
  const array = exactly(result.to_device("cpu"), dtype);
  const { complex } = library;
  if (!complex || !isComplex(dtype)) return upload(library, array);
  return library.scope(() => [complex.join(upload(library, array.real()), upload(library, array.imag()))])[0];
}
