// Calls on which some back end of tfjs or jax-js goes wrong by itself. Each is compared with ndweb's
// own result. It works in Node and in a page. tfjs keeps arrays of under 1,000 elements on the CPU,
// so these are larger, and they share few shapes, because a shader is compiled for each.
import * as nd from "ndweb";
import { weighted } from "./losses.mjs";
import { approximationOf } from "./replay.mjs";

/** Odd, so that WebGL pads it. */
const SIDE = 33;
const SQUARE = [SIDE, SIDE];
const SPECIAL = [NaN, Infinity, -Infinity, 0, -0, 1, -1, 0.5, -2.5, 2, 88.5, -200, 1e-6, 1e20, 3e38];
const LARGE_INTEGERS = [123456789, 123456788, -123456789, 16777217, 16777216, 2 ** 31 - 1, -(2 ** 31), 0, 1, -1, 65537];

function filled(shape, dtype, element) {
  const values = Array.from({ length: shape.reduce((a, b) => a * b, 1) }, (_, at) => element(at));
  return nd.array(values).astype(dtype).reshape(shape);
}

/** Beside `columns` of the same list, it makes every pair. */
const rows = (values, dtype = "float32") => filled(SQUARE, dtype, (at) => values[Math.floor(at / SIDE) % values.length]);
const columns = (values, dtype = "float32") => filled(SQUARE, dtype, (at) => values[(at % SIDE) % values.length]);
/** Small whole numbers, whose sums and products are exact in any order. */
const small = (shape = SQUARE, dtype = "float32") => filled(shape, dtype, (at) => ((at * at) % 23) - 11);
const mask = (shape = SQUARE) => filled(shape, "bool", (at) => Number((at * at) % 7 < 2));
const integers = () => columns(LARGE_INTEGERS, "int32");
const complex = (shape = SQUARE) => nd.add(small(shape), nd.multiply(nd.flip(small(shape)), { re: 0, im: 1 }));
const INDICES = Int32Array.from({ length: SIDE }, (_, at) => (at * at) % SIDE);

const pairs = () => [rows(SPECIAL), columns(SPECIAL)];
const integerPairs = (dtype = "int32") => [rows(LARGE_INTEGERS, "int64").astype(dtype), integers().astype(dtype)];
/** Only its CPU backend can add up a gradient of more than six axes, so tfjs's others refuse one. */
const addsGradients = (shape) => ({ name, jax }) => shape.length <= 6 || jax !== undefined || name === "tfjs on cpu";
const each = (names, operands, options) => names.map((name) => ({ fn: nd[name], name, operands, ...options }));

/**
 * A hazard is `fn`, called on `operands()`. The result must match to the sign of zero, unless it has
 * a `tolerance` or is `unsigned`. With `isLoss` the gradient is compared. It is tried `only` on the
 * libraries that pass that test, whose arrays may be `made` in a way of its own. Unless ndweb
 * `standsIn`, a GPU must run kernels.
 */
const HAZARDS = {
  "NaN, infinity and -0 in comparisons": [
    ...each(["equal", "not_equal", "less", "less_equal", "greater_equal", "isclose"], pairs),
    { fn: (a, b) => nd.isclose(a, b, { equal_nan: true }), operands: pairs },
    { fn: (a) => nd.astype(a, "bool"), operands: pairs },
    { fn: (a) => nd.stack([nd.all(a, 1), nd.any(a, 1)]), operands: pairs },
    { fn: (a, b) => nd.where(a, b, -0), operands: pairs },
    { fn: (_, b) => nd.sort(b), operands: pairs, unsigned: true },
    { fn: (_, b) => nd.sort(b, { descending: true }), operands: pairs, unsigned: true },
    { fn: (_, b) => nd.sort(b, null), operands: pairs, unsigned: true },
    { fn: (a) => nd.pad(a, [[0, 0], [0, 1]], "maximum"), operands: pairs, unsigned: true },
  ],

  "NaN, infinity and -0 in arithmetic": [
    ...each(["add", "subtract", "multiply"], pairs),
    ...each(["negative", "abs", "round", "flip"], () => [columns(SPECIAL)]),
    ...each(["divide", "arctan2"], pairs, { tolerance: 2e-6 }),
    ...each(["sqrt", "exp", "log", "arcsin", "arccos", "arctan", "entr"], () => [rows(SPECIAL.slice(0, -1))], { tolerance: 5e-6 }),
    ...each(["sin", "cos"], () => [rows(SPECIAL.slice(0, -2))], { tolerance: 2e-5, unsigned: true }),
    { fn: nd.gamma, name: "gamma", operands: () => [rows(SPECIAL.slice(0, -4))], tolerance: 3e-5 },
    { fn: (a, b) => nd.concatenate([a, b, a], 1), operands: pairs },
    { fn: (a) => nd.sum(a, 1), operands: pairs, tolerance: 1e-6, unsigned: true },
    { fn: (a) => nd.matmul(a, nd.abs(small()).add(1)), operands: () => [rows(SPECIAL.slice(0, -1))], tolerance: 1e-6, unsigned: true },
  ],

  "constants that become literals": [
    ...[0, -0, 3e9, 1e20].map((value) => ({ name: `times ${value}`, fn: (a) => nd.multiply(a, value), operands: pairs })),
    { fn: nd.multiply, name: "times zeros", operands: () => [rows(SPECIAL), nd.zeros(SIDE, "float32")] },
    { fn: nd.add, name: "plus an array of 3e9", operands: () => [small(), nd.full(SIDE, 3e9, "float32")] },
    { fn: (a) => nd.round(a, -10), operands: () => [small().multiply(3e9)], tolerance: 1e-6 },
  ],

  "integers past 2^24": [
    ...each(["add", "subtract", "multiply", "equal", "less", "matmul"], integerPairs),
    ...each(["negative", "abs", "sort", "flip", "tril"], () => [integers()]),
    { fn: (a) => nd.take(a, INDICES, 1), operands: () => [integers()] },
    { fn: (a) => nd.transpose(nd.reshape(a, [3, 11, SIDE]), [2, 0, 1]), operands: () => [integers()] },
    { fn: (a, b) => nd.where(mask(), a, b), operands: integerPairs },
    { fn: (a, b) => nd.concatenate([a, b]), operands: integerPairs },
    { fn: (a) => nd.pad(a, 1, { constant_values: 123456789 }), operands: () => [integers()] },
    { fn: (a) => nd.sum(a, { axis: 1, dtype: "int32" }), operands: () => [integers()] },
    { fn: (a) => nd.scatter(INDICES, a, SQUARE), operands: () => [integers()] },
    { fn: (a, b) => nd.scatter_element_add(a, [INDICES], b), operands: integerPairs },
    { fn: (a) => nd.less(a, 3e9), operands: () => [integers()] },
    { fn: (a) => nd.astype(a, "int32"), operands: () => [columns([2e9, -2e9, 16777218, -2.5, 0.5])] },
    // On WebGL, a kernel would round the operand itself.
    { fn: (a) => (nd.astype(a, "float32"), nd.any(a), a), operands: () => [integers()] },
    ...each(["subtract", "multiply", "less", "matmul"], () => integerPairs("uint32")),
    ...each(["negative", "sort"], () => [integers().astype("uint32")]),
    { fn: (a) => nd.sum(a), operands: () => [nd.full(SQUARE, 1234567, "int32")] },
  ].map((hazard) => ({ ...hazard, standsIn: true })),

  booleans: [
    ...each(["add", "multiply", "less", "matmul"], () => [mask(), mask().T]),
    { fn: (a) => nd.sort(a, 0), operands: () => [mask()] },
    { fn: (a) => nd.transpose(a, [2, 0, 1]), operands: () => [mask([3, 11, SIDE])] },
    { fn: (a) => nd.scatter_element_add(a, [INDICES], a), operands: () => [mask()] },
    { fn: (a) => nd.sum(a, 0), operands: () => [mask()], standsIn: true },
    { fn: (a) => nd.where(a, small(), 0.5), operands: () => [mask([SIDE])] },
  ],

  "products and scatters of computed arrays": [
    { fn: (a) => nd.matmul(nd.add(a, 1), nd.add(a, 2)), operands: () => [small()], unsigned: true },
    { fn: (a) => nd.sum(nd.add(nd.matmul(nd.add(a, 1), nd.add(a, 2)), 1)), operands: () => [small()], isLoss: true },
    { fn: (a) => nd.scatter_element_add(a, [INDICES], nd.add(a, 1)), operands: () => [small()], unsigned: true },
    { fn: (a) => weighted(nd.take(a, INDICES, 1)), operands: () => [small()], isLoss: true },
    { fn: (a, b) => nd.matmul(a, b), operands: () => [small([40, 40], "int32"), small([40, 40])], unsigned: true },
    ...[(a) => nd.matmul(a, a), (a) => nd.transpose(a, [2, 1, 0])].map((fn) => ({
      name: `floats that were cast: ${fn}`,
      fn,
      operands: () => [small([1, 40, 40])],
      only: ({ tf }) => tf !== undefined,
      made: (library, array) => library.tf.cast(library.from(array.astype("int32")), "float32"),
      unsigned: true,
    })),
    { fn: nd.linalg.eigvalsh, name: "eigvalsh", operands: () => [small()], tolerance: 1e-5, isSum: true },
  ],

  "many axes": [[3, 4, 5, 4, 5], [2, 3, 2, 3, 2, 3, 5]].flatMap((shape) =>
    [
      { fn: nd.add, operands: () => [small(shape), small([5])] },
      { fn: (a, b) => nd.where(nd.less(a, b), a, b), operands: () => [small(shape), small(shape.with(1, 1).with(3, 1))] },
      { fn: (a) => nd.moveaxis(a, [0, 3], [-1, 0]) },
      { fn: (a) => nd.sum(nd.abs(a), [1, 3]) },
      { fn: (a) => nd.concatenate([a, nd.take(a, [1, 1], 2)], 2) },
      { fn: (a) => weighted(nd.sum(nd.multiply(nd.swapaxes(a, 1, 3), nd.sum(a, { axis: [1, 3], keepdims: true })), 0)), only: addsGradients(shape), isLoss: true },
    ].map((hazard) => ({ name: `${shape.length} axes: ${hazard.fn}`, operands: () => [small(shape)], ...hazard })),
  ),

  "complex numbers": [
    ...each(["multiply", "equal", "matmul"], () => [complex(), complex().T], { unsigned: true }),
    { fn: nd.divide, name: "divide", operands: () => [complex(), complex().T.add(0.5)], tolerance: 2e-6, isSum: true },
    ...each(["abs", "angle"], () => [complex()], { tolerance: 2e-6, unsigned: true }),
    {
      fn: (z) => nd.add(z, nd.transpose(z)),
      operands: () => [complex()],
      made: (library, array) => library.tf.reshape(library.from(array.ravel()), SQUARE),
    },
    { fn: nd.fft.fft, name: "fft", operands: () => [complex([SIDE * SIDE])], tolerance: 1e-6, isSum: true },
    { fn: (a) => weighted(nd.real(nd.fft.ifft2(a))), operands: () => [small()], isLoss: true },
  ],
};

export const kindsOfHazard = (hasComplex) => Object.keys(HAZARDS).filter((kind) => hasComplex || kind !== "complex numbers");

/** The kinds that work where there are no values, so that ndweb cannot stand in. */
export const TRACEABLE = Object.keys(HAZARDS).filter((kind) => /NaN|literals/.test(kind));

/** Says where the library's array differs from ndweb's, if it does. */
export function mismatch(actual, expected, { tolerance = 0, unsigned = false, isSum = false, error = 0 } = {}) {
  const got = nd.to_ndarray(actual);
  if (`${got.shape} ${got.dtype[0]}` !== `${expected.shape} ${expected.dtype[0]}`) return `gave ${got.dtype}[${got.shape}]`;
  const [values, wanted] = [got, expected].map((array) => Array.from(array.dataSync(), Number));
  // Terms may cancel in a sum, so its error counts against the largest element.
  const slack = error + (isSum ? tolerance * Math.max(...wanted.map(Math.abs)) : 0);
  const at = wanted.findIndex((want, at) => {
    if (Object.is(values[at], want)) return false;
    if (values[at] === want) return !unsigned && !isSum;
    // A GPU takes a float32 below 2^-126 for 0.
    const limit = Math.abs(want) * (tolerance + error) + slack + 2 ** -126;
    return !(Number.isFinite(want) && Math.abs(values[at] - want) <= limit);
  });
  const text = (value) => (Object.is(value, -0) ? "-0" : value);
  return at < 0 ? undefined : `gave ${text(values[at])}, not ${text(wanted[at])}, at ${at}`;
}

function problemOf(library, hazard, countKernels) {
  const { fn, isLoss, name = "" } = hazard;
  const operands = hazard.operands();
  if (!operands.every(({ dtype }) => library.dtypes.includes(dtype)) || hazard.only?.(library) === false) return undefined;
  const expected = (isLoss ? nd.grad(fn) : fn)(...operands);
  const before = countKernels?.();
  const { transform = (plain) => plain } = library;
  const own = operands.map((array) => (hazard.made ? hazard.made(library, array) : library.from(array)));
  const actual = transform(isLoss ? library.grad(fn) : fn)(...own);
  if (!library.is(actual)) return "gave no array of the library";
  const bounds = isLoss ? { tolerance: 1e-5, isSum: true } : { ...hazard, error: approximationOf(library, name) * Math.sign(hazard.tolerance ?? 0) };
  const problem = mismatch(actual, expected, bounds);
  return problem ?? (countKernels && !hazard.standsIn && countKernels() === before ? "ran no kernel" : undefined);
}

/** Gives the problems. On a GPU, `countKernels` says how many it has run so far. */
export function tryHazards(library, kind, countKernels) {
  return HAZARDS[kind].flatMap((hazard) => {
    let problem;
    try {
      problem = nd.scope(() => problemOf(library, hazard, countKernels));
    } catch (error) {
      problem = `threw ${error}`;
    }
    return problem ? [`${hazard.name ?? hazard.fn}: ${problem}`] : [];
  });
}
