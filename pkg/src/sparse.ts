// A sparse matrix holds its parts, and leaves its algorithms to the crate and to `sparse-patterns`.
import { call, dispatched } from "./dispatch.js";
import { TypeError, ValueError } from "./errors.js";
import { ndim, sparse as crate } from "./generated/functions.js";
import { naming } from "./naming.js";
import { NDArray } from "./ndarray.js";
import { isOptions } from "./options.js";
import { refuseWritesToMembers } from "./properties.js";
import { register_backend } from "./registry.js";
import { scope } from "./scope.js";
import { type Rows, elementProduct, matrixProduct, selection } from "./sparse-patterns.js";
import type { Axes, DType, DTypeArgument, Indices, Integers, Matrix, Operand, Shape, SparseParts } from "./types.js";

type Either = CsrArray | Operand;
export type Format = "csr" | "coo" | null;
type AxisKey = string | Exclude<Indices, number | bigint>;
type Untyped<Result> = (...values: unknown[]) => Result;

const PERMIT = Symbol();

const isSparse = (value: unknown): value is CsrArray => value instanceof CsrArray;
const make = (parts: SparseParts): CsrArray => new CsrArray(PERMIT, parts);

function parts(a: Either): Matrix {
  return isSparse(a) ? ["csr", a.data, a.indices, a.indptr, a.rows, a.shape] : a;
}

function refuse(name: string, what: string): never {
  throw new TypeError(`${name}: ${what} is not supported for a csr_array; see toarray()`);
}

/** The options of a call that takes them by position or by name, refusing any but `names`. */
function optionsOf(name: string, values: unknown[], ...names: string[]): Record<string, unknown> {
  const named = isOptions(values.at(-1)) ? (values.pop() as object) : {};
  const options = { ...Object.fromEntries(values.map((value, at) => [names[at] ?? at, value])), ...named };
  for (const key in options) if (!names.includes(key)) refuse(name, `the option '${key}'`);
  return options;
}

function change(name: "multiply" | "divide" | "conj" | "negative", a: Either, other: Either, rest: unknown[]): CsrArray {
  optionsOf(name, rest);
  if (name === "multiply" && isSparse(a) && isSparse(other)) return productBy(name, elementProduct, a, other);
  if (!isSparse(a) || isSparse(other)) refuse(name, "a sparse second operand");
  return make(crate.map(parts(a), name, other));
}

/** A sum drops the zeros among values that are on the host. */
export const withoutZeros = (a: CsrArray): CsrArray => make(crate.add(parts(a), parts(csr_array(a.shape, { dtype: a.dtype }))));

function productBy(name: string, rule: (a: CsrArray, b: CsrArray) => Rows, a: CsrArray, b: CsrArray): CsrArray {
  return scope(() => naming(name, () => withoutZeros(csr_array(...rule(a, b)))));
}

function combine(name: "add" | "subtract", a: Either, b: Either, rest: unknown[]): CsrArray {
  optionsOf(name, rest);
  if (!isSparse(a) || !isSparse(b)) refuse(name, "a dense operand, which gives a dense result,");
  return make(crate.add(parts(a), parts(b), name === "subtract"));
}

/** A matrix in compressed sparse row form, with sorted indices and no repeats. */
export class CsrArray {
  /** The stored values, which may be written to. */
  readonly data: NDArray;
  /** The column of each value. */
  readonly indices: NDArray;
  /** Where each row starts in `data`, and then where the last ends. */
  readonly indptr: NDArray;
  /** The row of each value, kept so that a product need not work it out again. */
  readonly rows: NDArray;
  /** The numbers of rows and of columns. */
  readonly shape: readonly [number, number];
  /** Always 2. */
  readonly ndim = 2;
  /** SciPy's name for the layout. */
  readonly format = "csr";

  /** Make one with `sparse.csr_array`. */
  constructor(permit: symbol, own: SparseParts) {
    if (permit !== PERMIT) throw new TypeError("CsrArray has no constructor; use csr_array()");
    [, this.data, this.indices, this.indptr, this.rows, this.shape] = own;
    Object.freeze(this.shape);
    refuseWritesToMembers("a csr_array", this);
    Object.freeze(this);
  }

  /** The dtype of `data`. */
  get dtype(): DType {
    return this.data.dtype;
  }

  /** The number of stored values, zeros among them. */
  get nnz(): number {
    return this.data.size;
  }

  /** As `transpose`. */
  get T(): CsrArray {
    return this.transpose();
  }

  /** The row of each value, by the name that SciPy's `coo_array` has for it. */
  get row(): NDArray {
    return this.rows;
  }

  /** The column of each value, likewise. */
  get col(): NDArray {
    return this.indices;
  }

  /** The matrix itself, whose sorted entries are in both formats. */
  tocsr(): this {
    return this;
  }

  /** As `tocsr`. */
  tocoo(): this {
    return this;
  }

  /** The matrix `a[rows, columns]`, by slices such as `"1:-1"`, or a slice and a list. */
  get(rows: AxisKey, columns?: AxisKey): CsrArray;
  /** A row, a column or an element, as a dense array. */
  get(rows: string | Indices, columns?: string | Indices): NDArray;
  get(...keys: (string | Indices | undefined)[]): CsrArray | NDArray {
    const [rows = ":", columns = ":", ...rest] = keys.flatMap<string | Indices | undefined>((key) => (typeof key === "string" ? key.split(",") : [key]));
    const select = (): CsrArray | NDArray => {
      const ranks = [rows, columns].map((key) => (typeof key === "string" ? -1 : ndim(key)));
      if (rest.length > 0 || ranks.every((rank) => rank > 0)) refuse("get", "a third key, or a pair of lists,");
      const part = csr_array(...selection(this, rows, columns));
      return ranks.includes(0) ? part.toarray().reshape(part.shape.filter((_, axis) => ranks[axis])) : part;
    };
    return scope(() => naming("get", select));
  }

  /** The dense matrix. Nothing else makes one. */
  toarray(): NDArray {
    return crate.toarray(parts(this));
  }

  /** The transpose, again in sparse rows. */
  declare transpose: () => CsrArray;
  /** The complex conjugate. */
  declare conj: () => CsrArray;
  /** Each value negated. */
  declare negative: () => CsrArray;
  /** A matrix with values of its own. */
  declare copy: () => CsrArray;
  /** A copy with its values cast. */
  declare astype: (dtype: DTypeArgument) => CsrArray;
  /** By a scalar, a dense array that broadcasts to the matrix, or a sparse matrix of its shape. */
  declare multiply: (other: Either) => CsrArray;
  /** Divides the stored values by a scalar, or by a dense array that broadcasts to the matrix. */
  declare divide: (other: Operand) => CsrArray;
  /** The sum with another sparse matrix. */
  declare add: (other: CsrArray) => CsrArray;
  /** The difference from another sparse matrix. */
  declare subtract: (other: CsrArray) => CsrArray;
  /** The Kronecker product with a sparse or dense matrix. */
  declare kron: (other: Either) => CsrArray;
  /** The product with a dense vector or matrix, which is dense, or with a sparse matrix. */
  declare matmul: {
    /** The matrix product, which is sparse if `x` is. */
    (x: CsrArray): CsrArray;
    (x: Operand): NDArray;
  };
  /** As `matmul`. */
  declare dot: CsrArray["matmul"];
  /** The `k`th diagonal, as a dense vector. */
  declare diagonal: (k?: number | { k?: number }) => NDArray;
  /** The sum of all values or, as a dense vector, along an axis. */
  declare sum: (axis?: Axes | { axis?: Axes; dtype?: DTypeArgument }) => NDArray;

  /** Frees the parts now. Other matrices that share them stay valid. */
  dispose(): void {
    for (const part of Object.values(this)) if (part instanceof NDArray) part.dispose();
  }

  declare [Symbol.dispose]: () => void;

  /** The shape, the dtype and the number of values. */
  toString(): string {
    return `csr_array(shape=(${this.shape.join(", ")}), dtype=${this.dtype}, nnz=${this.nnz})`;
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }

  /** Refuses, so that `a + 1` cannot pass unnoticed. */
  valueOf(): never {
    refuse("valueOf", "JavaScript's arithmetic");
  }
}

function csr_array(arg1: Either, options?: Shape | { shape?: Shape; dtype?: DTypeArgument }): CsrArray;
function csr_array(arg1: Either, ...rest: unknown[]): CsrArray {
  return make((crate.csr_array as Untyped<SparseParts>)(parts(arg1), ...rest));
}

/** Sorted entries are both formats at once. */
export function checkFormat(name: string, format: unknown): void {
  if (format != null && format !== "csr" && format !== "coo") throw new ValueError(`${name}: format must be one of csr, coo`);
}

function kron(a: Either, b: Either, options?: { format?: Format }): CsrArray;
function kron(a: Either, b: Either, ...rest: unknown[]): CsrArray {
  checkFormat("kron", optionsOf("kron", rest, "format").format);
  return make(crate.kron(parts(a), parts(b)));
}

function block_diag(...mats: Either[] | [mats: readonly Either[], options?: { format?: Format; dtype?: DTypeArgument }]): CsrArray;
function block_diag(...mats: unknown[]): CsrArray {
  const { format, dtype } = Array.isArray(mats[0]) && mats.length === 2 && isOptions(mats[1]) ? optionsOf("block_diag", [mats.pop()], "format", "dtype") : ({} as Record<string, unknown>);
  checkFormat("block_diag", format);
  const blocks = (mats.length === 1 && Array.isArray(mats[0]) ? mats[0] : mats) as Either[];
  return scope(() => {
    const joined = make(crate.block_diag(blocks.map(parts)));
    return dtype ? joined.astype(dtype as DTypeArgument) : joined;
  });
}

function product(name: string): (a: Either, b: Either) => NDArray | CsrArray {
  return (a, b, ...rest: unknown[]) => {
    optionsOf(name, rest);
    if (isSparse(a) && isSparse(b)) return productBy(name, matrixProduct, a, b);
    return isSparse(a) ? crate.matmul(parts(a), b as Operand) : crate.matmul(parts(b), a, true);
  };
}

const methods = {
  transpose(a: CsrArray, ...rest: unknown[]): CsrArray {
    const { axes } = optionsOf("transpose", rest, "axes") as { axes?: Integers };
    if (String(axes ?? "1,0") !== "1,0") refuse("transpose", `the order of axes ${axes}`);
    return make(crate.transpose(parts(a)));
  },
  conj: (a: CsrArray, ...rest: unknown[]) => change("conj", a, 1, rest),
  negative: (a: CsrArray, ...rest: unknown[]) => change("negative", a, 1, rest),
  copy: (a: CsrArray, ...rest: unknown[]) => csr_array(a, optionsOf("copy", rest)),
  astype: (a: CsrArray, ...rest: unknown[]) => csr_array(a, optionsOf("astype", rest, "dtype")),
  multiply: (a: Either, b: Either, ...rest: unknown[]) =>
    isSparse(a) ? change("multiply", a, b, rest) : change("multiply", b, a, rest),
  divide: (a: Either, b: Either, ...rest: unknown[]) => change("divide", a, b, rest),
  add: (a: Either, b: Either, ...rest: unknown[]) => combine("add", a, b, rest),
  subtract: (a: Either, b: Either, ...rest: unknown[]) => combine("subtract", a, b, rest),
  kron,
  matmul: product("matmul"),
  dot: product("dot"),
  diagonal(a: CsrArray, ...rest: unknown[]): NDArray {
    // NumPy and SciPy name it differently.
    const { offset, k = offset } = optionsOf("diagonal", rest, "offset", "k");
    if (rest.length > 1) refuse("diagonal", "a choice of axes");
    return crate.diagonal(parts(a), k as number);
  },
  sum: (a: CsrArray, ...rest: unknown[]) => (crate.sum as Untyped<NDArray>)(parts(a), ...rest),
};

for (const name of Object.keys(methods)) {
  const value = function (this: CsrArray, ...values: unknown[]): unknown {
    return call(name, this, ...values);
  };
  Object.defineProperty(CsrArray.prototype, name, { value, configurable: true });
}
Object.defineProperty(CsrArray.prototype, Symbol.dispose ?? Symbol.for("Symbol.dispose"), {
  value: CsrArray.prototype.dispose,
});

register_backend({
  name: "sparse",
  is: isSparse,
  to_ndarray() {
    throw new TypeError("a csr_array is made dense only by toarray()");
  },
  module: {
    ...methods,
    block_diag,
    conjugate: methods.conj,
    shape: (a: CsrArray) => [...a.shape],
    ndim: () => 2,
    get_dtype_name: (a: CsrArray) => a.dtype,
    sparse: { csr_array, kron, block_diag },
  },
});

// With the prototype, `instanceof sparse.csr_array` holds.
/** SciPy's sparse matrices, in compressed rows. */
export const sparse = {
  /**
   * A sparse matrix from a dense or sparse one, from `[data, [row, col]]`, from
   * `[data, indices, indptr]` or, with no entries, from `[rows, columns]`. Repeats are summed.
   */
  csr_array: Object.assign(dispatched("sparse.csr_array", csr_array), { prototype: CsrArray.prototype }),
  /** The Kronecker product. Either factor may be dense. */
  kron: dispatched("sparse.kron", kron),
  /** The matrices, sparse or dense, along the diagonal. They may come in one list. */
  block_diag: dispatched("sparse.block_diag", block_diag),
};
