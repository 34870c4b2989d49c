// The work to time. A row is an operation, which each library has under that name, on inputs of
// one dtype and size. Indices are int32. A result must be exact unless `tolerance` allows an error,
// which is relative to the largest value.
import { inputMakers } from "./inputs.mjs";

export const PAD_WIDTH = 8;

// Each makes inputs with about `side` x `side` elements.
const vector = ({ values }, side) => ({ x: values(side * side) });
const square = ({ values }, side) => ({ x: values(side, side) });
const vectors = ({ values }, side) => ({ x: values(side * side), y: values(side * side) });
const squares = ({ values }, side) => ({ x: values(side, side), y: values(side, side) });
const rows = (make, side) => ({ ...square(make, side), indices: make.indices(side, side) });
const masked = ({ values, mask }, side) => ({
  x: values(side * side),
  mask: mask(side * side),
  values: values(side * side),
});

const INPUTS = {
  "take random": (make, side) => ({
    ...vector(make, side),
    indices: make.indices(side * side, side * side),
  }),
  "take rows": rows,
  "take rows of x.T": rows,
  take_along_axis: (make, side) => ({ ...square(make, side), indices: make.indices(side, side, side) }),
  put: (make, side) => ({
    ...vector(make, side),
    indices: make.permutations(side * side),
    values: make.values(side * side),
  }),
  put_along_axis: (make, side) => ({
    ...square(make, side),
    indices: make.permutations(side, side),
    values: make.values(side, side),
  }),
  place: masked,
  putmask: masked,
  where: masked,
  nonzero: ({ mask }, side) => ({ mask: mask(side * side) }),
  choose: ({ indices, values }, side) => ({
    indices: indices(4, side * side),
    ...Object.fromEntries([..."abcd"].map((name) => [name, values(side * side)])),
  }),
  fill_diagonal: square,
  "diagonal copy": square,
  gather: ({ values, indices }, side) => ({
    x: values(side ** 2 / 4, 4),
    indices: indices(side ** 2 / 4, side ** 2 / 4),
  }),
  scatter: ({ permutations, values }, side) => ({
    indices: permutations(side * side),
    values: values(side * side),
  }),
  // Into zeros as long as `values`.
  "scatter-add": ({ indices, values }, side) => ({
    indices: indices(side * side, side * side),
    values: values(side * side),
  }),
  pad: square,
  "pad reflect": square,
  "pad x.T": square,
  add: vectors,
  "add x.T + y": squares,
  "broadcast add": (make, side) => ({ ...square(make, side), y: make.values(side) }),
  "transposed copy": square,
  "add 8 elements": ({ values }) => ({ x: values(8), y: values(8) }),
  sum: vector,
  "sum axis 0": square,
  exp: vector,
  sort: vector,
  matmul: squares,
  kron: squares,
  fft2: ({ values }) => ({ x: values(480, 512) }),
  eigvalsh: ({ symmetric }, side) => ({ x: symmetric(side) }),
  // sqrt(x * y + 2 * z), under `jit` where a library has one.
  fused: (make, side) => ({ ...vectors(make, side), z: make.values(side * side) }),
  // Zero padding and a five-point stencil: call by call, and then under `jit`.
  "stencil eager": square,
  "stencil fused": square,
};

const VARIED = ["take random", "put", "pad", "add"];
const exact = (...operations) => operations.map((operation) => [operation, { operation }]);
const varied = (label, change) =>
  VARIED.map((operation) => [`${operation}, ${label}`, { operation, ...change }]);
const float64 = { dtype: "float64", tolerance: 1e-13 };

const GROUPS = {
  indexing: [
    ...exact("take random", "take rows", "put", "put_along_axis", "place", "nonzero", "choose", "pad"),
    ["scatter-add", { operation: "scatter-add", tolerance: 1e-6 }],
  ],
  numeric: [
    ...exact("add", "broadcast add", "transposed copy", "add 8 elements"),
    ["exp, float64", { operation: "exp", ...float64 }],
    ["sum axis 0", { operation: "sum axis 0", tolerance: 1e-5 }],
    ["sort 250,000", { operation: "sort", side: 500 }],
    ["matmul 480", { operation: "matmul", side: 480, tolerance: 1e-5 }],
    ["matmul 480, float64", { operation: "matmul", side: 480, ...float64 }],
    ["kron 30x30", { operation: "kron", side: 30 }],
    ["fft2 480x512, float64", { operation: "fft2", ...float64, tolerance: 1e-12 }],
    ["eigvalsh 96, float64", { operation: "eigvalsh", side: 96, ...float64, tolerance: 1e-10 }],
    ["fused sqrt(xy + 2z)", { operation: "fused", tolerance: 1e-6 }],
  ],
  further: [
    ...exact("take_along_axis", "gather", "scatter", "putmask", "where", "pad reflect"),
    ...exact("fill_diagonal", "diagonal copy"),
    ["sum", { operation: "sum", tolerance: 1e-4 }],
    ["stencil eager", { operation: "stencil eager", side: 2000, tolerance: 1e-6 }],
    ["stencil fused", { operation: "stencil fused", side: 2000, tolerance: 1e-6 }],
  ],
  variants: [
    ...["float64", "int32", "uint8", "complex128"].flatMap((dtype) => varied(dtype, { dtype })),
    ["matmul 241, complex128", { operation: "matmul", side: 241, ...float64, dtype: "complex128" }],
    ...varied("151x151", { side: 151 }),
    ...varied("2003x2003", { side: 2003 }),
    ...exact("take rows of x.T", "pad x.T", "add x.T + y"),
  ],
};

/** By name, `{ group, operation, dtype, side, tolerance }`. */
export const ROWS = Object.fromEntries(
  Object.entries(GROUPS).flatMap(([group, entries]) =>
    entries.map(([name, row]) => [name, { group, dtype: "float32", side: 1000, ...row }]),
  ),
);

export function makeInputs(rowName) {
  const { operation, dtype, side } = ROWS[rowName];
  return INPUTS[operation](inputMakers(dtype), side);
}
