// SciPy's constructors of sparse matrices, and its files. Coordinates are typed arrays, which keeps them on the host.
import * as nd from "../numpy.js";
import { TypeError, load, loadSync, savez, savezSync, savez_compressed, savez_compressedSync, sparse } from "../numpy.js";
import { CsrArray, checkFormat, withoutZeros } from "../sparse.js";
import { indicesOf } from "../sparse-patterns.js";
import type { LoadOptions } from "../files.js";
import type { NDArray } from "../ndarray.js";
import type { Format } from "../sparse.js";
import type { Bytes, DTypeArgument, Operand, Shape } from "../types.js";
import { choose, ensure } from "./arguments.js";
import { awaited, composites } from "../composite.js";
import { valuesOf } from "./values.js";

type Either = CsrArray | Operand;
type Run = [data: NDArray, rows: Int32Array, columns: Int32Array, corner: number[]];

const { csr_array } = sparse;

/** Joins runs of entries, each moved to its corner. */
function assembled(runs: Run[], shape: number[], dtype: DTypeArgument | null): CsrArray {
  const data = nd.concatenate(runs.map(([own]) => own));
  const coordinates = [0, 1].map((axis) => {
    const all = new Int32Array(data.length);
    let at = 0;
    for (const run of runs) for (const index of run[axis + 1] as Int32Array) all[at++] = index + run[3][axis];
    return all;
  });
  return csr_array([data, coordinates], { shape, dtype: dtype ?? data.dtype });
}

function stacked(axis: number, blocks: readonly Either[], format: Format, dtype: DTypeArgument | null): CsrArray {
  checkFormat("sparse", format);
  ensure(Array.isArray(blocks) && blocks.length > 0, "blocks must be a list of matrices");
  const matrices = blocks.map((block: Either) => (block instanceof CsrArray ? block : csr_array(nd.asarray(block))));
  const shape = [...matrices[0].shape];
  shape[axis] = 0;
  const runs = matrices.map((own): Run => {
    ensure(own.shape[1 - axis] === shape[1 - axis], `the blocks have ${shape[1 - axis]} and ${own.shape[1 - axis]} ${axis ? "rows" : "columns"}`);
    const corner = [0, 0];
    corner[axis] = shape[axis];
    shape[axis] += own.shape[axis];
    return [own.data, indicesOf(own.rows), indicesOf(own.indices), corner];
  });
  return assembled(runs, shape, dtype);
}

function diagonalsAt(diagonals: NDArray[], offsets: number[], shape: Shape | null, dtype: DTypeArgument | null): CsrArray {
  ensure(offsets.every(Number.isInteger) && new Set(offsets).size === offsets.length, "the offsets must be distinct integers");
  ensure(diagonals.length === offsets.length && offsets.length > 0, "Different number of diagonals and offsets.");
  const [m, n] = csr_array(shape ?? Array(2).fill(diagonals[0].size + Math.abs(offsets[0]))).shape;
  const runs = offsets.map((k, at): Run => {
    const [own, length] = [diagonals[at], Math.min(m + k, n - k, m, n)];
    ensure(length >= 0, `the offset ${k} is out of bounds`);
    ensure(own.ndim === 1 && (own.length >= length || own.length === 1), `the diagonal at ${k} does not have ${length} elements`);
    const steps = new Int32Array(length).map((_, step) => step);
    return [nd.broadcast_to(own.get(`:${length}`), [length]), steps, steps, [Math.max(-k, 0), Math.max(k, 0)]];
  });
  return withoutZeros(assembled(runs, [m, n], dtype));
}

export const constructors = composites("sparse.", {
  /**
   * `sparse.coo_array(arg1, shape=null, dtype=null)`
   *
   * As `csr_array`, whose result also has the coordinates `row` and `col`.
   */
  coo_array: ["arg1 shape dtype", (arg1: Either, shape: Shape | null = null, dtype: DTypeArgument | null = null) => csr_array(arg1, { shape, dtype } as object)],
  /**
   * `sparse.eye_array(m, n=null, *, k=0, dtype="float64", format=null)`
   *
   * A sparse matrix with ones on the diagonal `k` above the main one.
   */
  eye_array: [
    "m n *k dtype format",
    (m: number, n: number | null = null, k = 0, dtype: DTypeArgument = "float64", format: Format = null) => {
      checkFormat("sparse", format);
      return diagonalsAt([nd.ones(1, dtype)], [k], [m, n ?? m], null);
    },
  ],
  /**
   * `sparse.diags_array(diagonals, *, offsets=0, shape=null, format=null, dtype=null)`
   *
   * A sparse matrix with one diagonal, or with one for each of a list of offsets. A single number fills its diagonal.
   */
  diags_array: [
    "diagonals *offsets shape format dtype",
    (diagonals: Operand, offsets: Operand = 0, shape: Shape | null = null, format: Format = null, dtype: DTypeArgument | null = null) => {
      checkFormat("sparse", format);
      const places = nd.asarray(offsets);
      const isList = Array.isArray(diagonals) && (places.ndim > 0 || nd.ndim(diagonals[0] ?? 0) > 0);
      const all: Operand[] = isList ? diagonals : places.ndim > 0 ? nd.unstack(diagonals) : [diagonals];
      return diagonalsAt(all.map((own) => nd.atleast_1d(own)), Array.from(places.dataSync() as Iterable<number>, Number), shape, dtype);
    },
  ],
  /**
   * `sparse.hstack(blocks, format=null, dtype=null)`
   *
   * Sparse or dense matrices side by side, as a sparse one.
   */
  hstack: ["blocks format dtype", (blocks: readonly Either[], format: Format = null, dtype: DTypeArgument | null = null) => stacked(1, blocks, format, dtype)],
  /**
   * `sparse.vstack(blocks, format=null, dtype=null)`
   *
   * Sparse or dense matrices one below the other, as a sparse one.
   */
  vstack: ["blocks format dtype", (blocks: readonly Either[], format: Format = null, dtype: DTypeArgument | null = null) => stacked(0, blocks, format, dtype)],
  /**
   * `sparse.load_npz(file, *, max_bytes=1073741824)`
   *
   * The matrix in a CSR, CSC or COO file that SciPy's `save_npz` wrote.
   */
  load_npz: [
    "file *max_bytes",
    function* (file: Parameters<typeof load>[0], max_bytes: LoadOptions["max_bytes"] = undefined) {
      type Archive = Record<string, NDArray>;
      const archive = yield* awaited(
        () => load<Archive>(file, { max_bytes }),
        () => loadSync<Archive>(file as Bytes, { max_bytes }),
      );
      ensure("format" in Object(archive), "the file does not hold a sparse matrix");
      const { data, indices, indptr, coords, row = coords?.[0], col = coords?.[1] } = archive;
      const shape = [...(yield* valuesOf(nd.asarray(archive.shape)))];
      return choose("the file's format", {
        csr: () => csr_array([data, indices, indptr], { shape }),
        csc: () => csr_array([data, indices, indptr], { shape: shape.reverse() }).T,
        coo: () => csr_array([data, [row, col]], { shape }),
      }, archive.format)();
    },
  ],
  /**
   * `sparse.save_npz(matrix, compressed=true, *, format="csr")`
   *
   * The bytes of a file for SciPy's `load_npz`, in the format `"csr"`, `"csc"` or `"coo"`.
   */
  save_npz: [
    "matrix compressed *format",
    function* (matrix: CsrArray, compressed = true, format: "csr" | "csc" | "coo" = "csr") {
      ensure(matrix instanceof CsrArray, "expected a sparse matrix", TypeError);
      const { data, indices, indptr, rows } = format === "csc" ? matrix.T : matrix;
      const coordinates = choose<object>("format", { csr: { indices, indptr }, csc: { indices, indptr }, coo: { row: rows, col: indices } }, format);
      const members = { ...coordinates, format, shape: matrix.shape.map(BigInt), data, _is_array: true };
      return yield* awaited(
        () => (compressed ? savez_compressed : savez)(members),
        () => (compressed ? savez_compressedSync : savezSync)(members),
      );
    },
  ],
});
