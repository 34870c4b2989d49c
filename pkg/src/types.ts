import type { NDArray } from "./ndarray.js";
import type { Generator } from "./random.js";
import type { Size } from "./size.js";

export type DType =
  | "bool"
  | "int8"
  | "int16"
  | "int32"
  | "int64"
  | "uint8"
  | "uint16"
  | "uint32"
  | "uint64"
  | "float16"
  | "float32"
  | "float64"
  | "complex64"
  | "complex128";

/**
 * The dtype of a bare `NDArray`, which is not known. Such an array is accepted for one of any dtype, so
 * that `let x = zeros(3)` can be assigned the result of any function.
 */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- no other type is assignable both ways
export type AnyDType = any;

/** A dtype such as `nd.float32`. Calling it converts a number, or any other operand. */
export interface ScalarType<Name extends DType = DType> {
  (value?: Operand): NDArray<Name>;
  readonly dtype: Name;
}

/** What a parameter takes for a dtype. */
export type DTypeArgument = DType | ScalarType;

export type Device = "cpu" | "webgpu";

export interface Complex {
  re: number;
  im: number;
}

/** A `Float16Array`, named so that apps need no type library that declares one. */
export interface Float16Values extends ArrayBufferView, ArrayLike<number>, Iterable<number> {
  readonly [Symbol.toStringTag]: "Float16Array";
}

export type TypedArray =
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint8ClampedArray
  | Uint16Array
  | Uint32Array
  | BigUint64Array
  | Float16Values
  | Float32Array
  | Float64Array;

/** Flat data in C order. `dtype` is needed only for booleans, complex numbers and float16. */
export interface ArrayRecord {
  data: TypedArray;
  shape: readonly number[];
  dtype?: DTypeArgument;
}

/** A record as ndweb gives it. Its `data` has a buffer of its own, which can be transferred. */
export interface ResultRecord extends ArrayRecord {
  data: TypedArray & { readonly buffer: ArrayBuffer };
  dtype: DType;
}

/** A result as `ndweb/wasm` gives it, with a record in place of each array. */
export type AsRecords<Result> = Result extends NDArray
  ? ResultRecord
  : Result extends readonly unknown[]
    ? { [At in keyof Result]: AsRecords<Result[At]> }
    : Result;

/** A bare scalar. A whole number acts as a Python int, and any other as a Python float. */
export type Item = number | bigint | boolean | Complex;
export type Nested = Item | Nested[];
export type Bytes = Uint8Array<ArrayBuffer>;
/** A NumPy array of strings, as its `tolist` gives it. */
export type Strings = string | readonly Strings[];
/** What a `.npy` file can hold. */
export type Savable = Operand | Strings;
/** What a `.npy` file holds, as the crate gives it. */
export type Stored = NDArray | { strings: Strings };
/** Stands for a member of a `.npz` file that is neither numbers nor strings. */
export interface Unreadable {
  error: "ValueError" | "MemoryError";
  message: string;
}
/** What a `.npy` file holds, or the names and members of a `.npz` file. */
export type Loaded = Stored | [string, Stored | Unreadable][];
/** RGBA bytes, whose shape is `[height, width, 4]`. */
export type Pixels = ArrayRecord & { data: Bytes };
/** A sparse matrix as the crate takes it. `rows` has the row of each entry. */
export type SparseParts = [
  format: "csr",
  data: NDArray,
  indices: NDArray,
  indptr: NDArray,
  rows: NDArray,
  shape: readonly [number, number],
];
export type Matrix = SparseParts | Operand;

/** Anything that stands for an array. */
export type Operand = NDArray | TypedArray | ArrayRecord | Item | Size | readonly Operand[];
/** An array of type `X`, or a list with some among its entries. */
export type Foreign<X> = X | readonly (Operand | Foreign<X>)[];
export type Data = Operand | ArrayBuffer | DataView;
/** Values that are written to only when an option asks for that. */
export type DataOrTarget = Operand;
/** An operand in which a list of whole numbers counts as integers. */
export type Indices = Operand;
/** What an in-place function writes to. */
export type Target = NDArray | TypedArray | ArrayRecord;
/** A list, or an array that stands for its subarrays. */
export type List<Entry> = readonly Entry[] | Target;
export type OneOrMany = NDArray | NDArray[];

/** A number, or a 0-d array on the host. */
export type Scalar = Item | NDArray;
export type Bound = Scalar | Size;
export type Integer = number | bigint | NDArray | Size;
export type Integers = Integer | List<Integer>;
export type Shape = Integers;
/** One axis, several, or null for all. */
export type Axes = Integers | null;
/** A number of sections, or the positions at which to cut. */
export type Sections = Integers;
/** One array, or a list of sparse ones. */
export type Grid = NDArray | NDArray[];
export type DTypeLike = DTypeArgument | Operand;

/** An integer, a slice such as `"1:-1:2"`, `"..."`, null for a new axis, indices or a mask. */
export type Key = string | null | Indices;
export type Keys = Key | readonly Key[];
/** Indices into axis 0, or a list of lists or arrays with one index for each axis. */
export type AxisIndices = Indices;
/** One integer that is not negative, or any number of them. */
/** A parameter of NumPy's that may only be left out. */
export type Unsupported = null | false;
/** What `set_printoptions` sets. */
export interface PrintOptions extends Record<"precision" | "threshold" | "edgeitems" | "linewidth", number> {
  suppress: boolean;
  nanstr: string;
  infstr: string;
  sign: "-" | "+" | " ";
  floatmode: "fixed" | "unique" | "maxprec" | "maxprec_equal";
}
export type Generators = Generator[];
export type Seed = Integer | TypedArray | ArrayRecord | readonly Seed[];
/** A number of equal bins, their edges, or a rule that gives their number. */
export type Bins =
  | Operand
  | "auto"
  | "doane"
  | "fd"
  | "rice"
  | "scott"
  | "sqrt"
  | "stone"
  | "sturges";
/** A pair of limits, or null, for each coordinate. */
export type Ranges = Operand | readonly (Operand | null)[] | null;
/** The counts, and the edges along each of their axes. */
export type JointHistogram = [NDArray, NDArray[]];
/** Where each of two results is written. */
export type OutPair = readonly [NDArray | null, NDArray | null] | null;
/** Booleans that pick the elements to compute, and broadcast to them. */
export type Where = Operand;
/** Arrays and numbers, in lists that are all equally deep. */
export type Blocks = Operand;
/** The name of a binary ufunc, such as `"add"`. */
export type Ufunc = string;
export type Choices = Operand;
export type Modes = "raise" | "wrap" | "clip" | readonly ("raise" | "wrap" | "clip")[];
/** One width, one `[before, after]` pair, a pair for each axis, or an object keyed by axis. */
export type PadWidth = Indices | { readonly [axis: number]: Indices };
/** A number of axes, or one axis or a list of them for each of two operands. */
export type PairedAxes = Integer | List<Integers>;
/** A mode by its name, or by NumPy's number for it. */
export type ConvolveMode = "valid" | "same" | "full" | 0 | 1 | 2;
/** Subscripts, an operand, or a list of integer labels and `"..."`. */
export type EinsumArgument = string | Operand | readonly EinsumArgument[];
/** Every kind is stable. */
export type SortKind = "quicksort" | "mergesort" | "heapsort" | "stable";
/** A power, which may be infinite, or the name of a matrix norm. */
export type NormOrder = number | "fro" | "f" | "nuc";
/** Whether a fit gives its covariance, and whether the residuals scale that. */
export type Covariance = boolean | "unscaled";
/** The operands of each product after the word `"einsum_path"`, and a description of the steps. */
export type EinsumPath = [path: ["einsum_path", ...number[][]], description: string];
/** One number, or one for each matrix of a stack. */
export type Tolerance = Operand | null;
