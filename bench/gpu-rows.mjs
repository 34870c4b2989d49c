// The rows of `gpu-work`, on float32. Each makes its inputs, says in plain JavaScript what the result is, and has a
// function of the inputs for each library that can do the work. A result must be exact unless `tolerance` allows an
// error, which is relative to the largest finite value. jax-js consumes its operands, which the caller allows for.

const SIDE = 512;
const SIZE = SIDE * SIDE;
const PAD = 8;
const ORDER = 256;

const tabulate = (length, value) => Float64Array.from({ length }, (_, i) => value(i));

function total(count, term) {
  let sum = 0;
  for (let k = 0; k < count; k++) sum += term(k);
  return sum;
}

const vector = ({ values }) => [values(SIZE)];
const vectors = ({ values }) => [values(SIZE), values(SIZE)];
const square = ({ values }) => [values(SIDE, SIDE)];

/** A function that has this name in NumPy. */
function elementwise(name, inputs, formula, tolerance, inTfjs = name) {
  return {
    inputs,
    tolerance,
    expected: (x, y) => tabulate(SIZE, (i) => formula(x[i], y?.[i])),
    ndweb: (nd) => nd[name],
    "jax-js": ({ numpy }) => numpy[name],
    tfjs: (tf) => tf[inTfjs],
  };
}

function sum(axis, expected) {
  return {
    inputs: square,
    tolerance: 1e-4,
    expected,
    ndweb: (nd) => (x) => nd.sum(x, axis),
    "jax-js": ({ numpy }) => (x) => numpy.sum(x, axis),
    tfjs: (tf) => (x) => tf.sum(x, axis),
  };
}

function matmul(change) {
  return {
    inputs({ values }) {
      const [a, b] = [values(ORDER, ORDER), values(ORDER, ORDER)];
      for (let row = 0; change !== undefined && row < ORDER; row++) a.data[row * ORDER + ((row * 37) % ORDER)] = change;
      return [a, b];
    },
    tolerance: 1e-5,
    expected: (a, b) => tabulate(ORDER * ORDER, (i) => total(ORDER, (k) => a[i - (i % ORDER) + k] * b[k * ORDER + (i % ORDER)])),
    ndweb: (nd) => nd.matmul,
    "jax-js": ({ numpy }) => numpy.matmul,
    tfjs: (tf) => tf.matMul,
  };
}

/** The peers only add. jax-js does so only as the derivative of `take`. */
const scatter = {
  tolerance: 1e-6,
  expected(indices, values) {
    const sums = new Float64Array(SIZE);
    indices.forEach((index, i) => (sums[index] += values[i]));
    return sums;
  },
  "jax-js": ({ numpy, grad, jit }) => jit((indices, values) => grad((x) => numpy.take(x, indices, 0).mul(values).sum())(numpy.zeros([SIZE]))),
  tfjs: (tf) => (indices, values) => tf.scatterND(tf.reshape(indices, [-1, 1]), values, [SIZE]),
};

export const GPU_ROWS = {
  add: elementwise("add", vectors, (x, y) => x + y, 1e-6),
  divide: elementwise("divide", vectors, (x, y) => x / y, 1e-6, "div"),
  exp: elementwise("exp", vector, Math.exp, 1e-5),
  // WGSL's own sine, which the peers call, may be off by 2^-11.
  sin: elementwise("sin", vector, Math.sin, 1e-3),
  "fused tanh(xy + 0.5) sqrt(x) + y": {
    inputs: vectors,
    tolerance: 1e-4,
    expected: (x, y) => tabulate(SIZE, (i) => Math.tanh(x[i] * y[i] + 0.5) * Math.sqrt(x[i]) + y[i]),
    ndweb: (nd) => nd.jit((x, y) => x.multiply(y).add(0.5).tanh().multiply(x.sqrt()).add(y)),
    "jax-js": ({ numpy, jit }) => jit((x, y) => numpy.tanh(x.ref.mul(y.ref).add(0.5)).mul(numpy.sqrt(x)).add(y)),
    tfjs: (tf) => (x, y) => tf.add(tf.mul(tf.tanh(tf.add(tf.mul(x, y), 0.5)), tf.sqrt(x)), y),
  },
  pad: {
    inputs: square,
    expected(x) {
      const padded = new Float64Array((SIDE + 2 * PAD) ** 2);
      for (let row = 0; row < SIDE; row++) padded.set(x.subarray(row * SIDE, (row + 1) * SIDE), (row + PAD) * (SIDE + 2 * PAD) + PAD);
      return padded;
    },
    ndweb: (nd) => (x) => nd.pad(x, PAD),
    "jax-js": ({ numpy }) => (x) => numpy.pad(x, PAD),
    tfjs: (tf) => (x) => tf.pad(x, Array(2).fill([PAD, PAD])),
  },
  take: {
    inputs: ({ values, indices }) => [values(SIZE), indices(SIZE, SIZE)],
    expected: (x, indices) => tabulate(SIZE, (i) => x[indices[i]]),
    ndweb: (nd) => nd.take,
    "jax-js": ({ numpy }) => (x, indices) => numpy.take(x, indices, 0),
    tfjs: (tf) => tf.gather,
  },
  scatter: {
    ...scatter,
    inputs: ({ values, permutations }) => [permutations(SIZE), values(SIZE)],
    ndweb: (nd) => (indices, values) => nd.scatter(indices, values, [SIZE]),
  },
  "scatter-add": {
    ...scatter,
    inputs: ({ values, indices }) => [indices(SIZE, SIZE), values(SIZE)],
    ndweb: (nd) => (indices, values) => {
      const sums = nd.zeros_like(values);
      nd.add.at(sums, indices, values);
      return sums;
    },
  },
  "sums of rows": sum(1, (x) => tabulate(SIDE, (row) => total(SIDE, (k) => x[row * SIDE + k]))),
  "sums of columns": sum(0, (x) => tabulate(SIDE, (column) => total(SIDE, (k) => x[k * SIDE + column]))),
  "sum of all": sum(null, (x) => [total(SIZE, (k) => x[k])]),
  cumsum: {
    inputs: vector,
    tolerance: 1e-4,
    expected: (x) => Float64Array.from(x).map((_, i, sums) => (sums[i] += sums[i - 1] ?? 0)),
    ndweb: (nd) => nd.cumsum,
    "jax-js": ({ numpy }) => numpy.cumsum,
    tfjs: (tf) => tf.cumsum,
  },
  "sort 8,192": {
    inputs: ({ values }) => [values(8192)],
    expected: (x) => x.toSorted(),
    ndweb: (nd) => nd.sort,
    "jax-js": ({ numpy }) => numpy.sort,
    tfjs: (tf) => (x) => tf.reverse(tf.topk(x, x.size).values),
  },
  "matmul 256": matmul(),
  "matmul 256, an infinity in each row": matmul(-Infinity),
  "matmul 256, a subnormal in each row": matmul(1e-40),
};
