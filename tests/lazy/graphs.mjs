// Seeded random expression graphs, and their results eager, under jit and with symbolic sizes.
// All values are small whole numbers, so every order of evaluation gives the same ones.

const DTYPES = ["int32", "float32", "float64", "int64", "int16"];
const PAD_MODES = ["constant", "edge", "reflect", "symmetric", "wrap"];

/** Gives a function that draws whole numbers below its argument. */
function generator(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b9);
  return (bound) => {
    state = Math.imul(state ^ (state >>> 15), 0x85ebca6b) + 0x6d2b79f5;
    return (state >>> 8) % bound;
  };
}

const small = (x) => x.remainder(7).subtract(3);
const along = (axis, key) => (axis === 0 ? [key] : [":", key]);
const indicesFrom = (x, length) => x.astype("int32").remainder(length);

/**
 * Each takes two arrays of shape `[n, m]` and gives a third. `axis` is 0 or 1, and `j` and `k` lie
 * in 0..4. `least` is the smallest length for which the step is valid, with symbolic sizes too.
 */
const STEPS = {
  add: [0, (nd, a, b) => small(a.add(b))],
  multiply: [0, (nd, a, b, { k }) => small(a.multiply(b).subtract(k))],
  maximum: [0, (nd, a, b) => nd.maximum(a, b.negative())],
  where: [0, (nd, a, b, { k }) => nd.where(a.less(k - 2), a, b)],
  cast: [0, (nd, a, b) => a.astype("int8").greater(b).astype(a.dtype)],
  flip: [0, (nd, a, b, { axis }) => nd.flip(a, axis)],
  reshape: [0, (nd, a) => a.T.reshape(a.shape)],
  flatten: [0, (nd, a) => nd.flip(a.ravel()).reshape(a.shape)],
  stack: [0, (nd, a, b, { axis }) => small(nd.stack([a, b], axis).sum({ axis, dtype: a.dtype }))],
  sum: [0, (nd, a, b, { axis }) => small(b.add(a.sum({ axis, keepdims: true, dtype: a.dtype })))],
  matmul: [0, (nd, a, b) => small(nd.matmul(a, small(nd.matmul(b.T, a))))],
  triangle: [0, (nd, a, b, { k }) => nd.tril(a, k - 2)],
  cumsum: [0, (nd, a, b, { axis }) => small(nd.cumsum(a, { axis, dtype: a.dtype }))],
  constants: [0, (nd, a, b, { k }) => nd.pad(a, 2, { constant_values: [[1, 2], [3, -k]] }).get(":-4", "4:")],
  max: [1, (nd, a, b, { axis }) => small(b.subtract(a.max({ axis, keepdims: true })))],
  roll: [0, (nd, a, b, { axis, j, k }) => nd.roll(a, 3 * j - 2 * k, axis)],
  rollFlat: [0, (nd, a, b, { k }) => nd.roll(a, k + 1)],
  pad: [1, (nd, a, b, { j, k }) => nd.pad(a, 3, { mode: PAD_MODES[k] }).get(`${j}:${j - 6}`, "1:-5")],
  along: [1, (nd, a, b, { axis }) => nd.take_along_axis(a, indicesFrom(b, a.shape[axis]), axis)],
  take: [1, (nd, a, b, { k }) => nd.take(a, b.astype("int32").multiply(97), { mode: k % 2 ? "wrap" : "clip" })],
  choose: [1, (nd, a, b) => nd.choose(indicesFrom(a, 3), [a, b, a.negative()])],
  row: [1, (nd, a, b, { axis }) => nd.minimum(b, nd.expand_dims(a.get(...along(axis, -1)), axis))],
  transposed: [
    1,
    (nd, a, b) => nd.index_lambda(a.shape, (i, j) => nd.where(i.less(j), a.T.get(j, i), b.get(i.negative(), j))),
  ],
  concatenate: [
    4,
    (nd, a, b, { axis, k }) => nd.concatenate([a.get(...along(axis, `${k}:`)), b.get(...along(axis, `:${k}`))], axis),
  ],
  writeSlice: [
    4,
    (nd, a, b, { axis, j, k }) => {
      const [copy, keys] = [a.copy(), along(axis, `${j}::${[1, 2, 3, -1, -2][k]}`.replace(/^4/, "-1"))];
      copy.set(keys, b.get(...keys));
      return copy;
    },
  ],
  writeView: [
    2,
    (nd, a, b) => {
      const copy = a.copy();
      const view = copy.T.get("1:", "::-1");
      nd.add(view, b.T.get(":-1"), { out: view });
      return small(copy);
    },
  ],
  scatter: [
    1,
    (nd, a, b) => {
      const copy = a.copy();
      nd.add.at(copy, indicesFrom(b.get(":", 0), a.shape[0]), b);
      return small(copy);
    },
  ],
};

/** Each changes the shape. */
const ENDINGS = [
  [0, (nd, a) => a],
  [0, (nd, a, b) => nd.concatenate([a, b, a], 1).T],
  [0, (nd, a, b) => a.multiply(b).sum()],
  [0, (nd, a) => nd.pad(a, [[0, 3], [2, 1]]).get("::2", "1::3")],
  [0, (nd, a, b) => nd.pad(nd.concatenate([a, b], 1), 1, { constant_values: 2 }).sum({ axis: 0 })],
  [1, (nd, a) => nd.diagonal(a)],
  [1, (nd, a) => nd.pad(a, 2, { mode: "edge" }).min({ axis: 1 })],
];

/** A function of two arrays, whose steps are valid for lengths from `least` up, and their names. */
function randomGraph(nd, draw, least, length) {
  const pick = (items) => items[draw(items.length)];
  const names = Object.keys(STEPS).filter((name) => STEPS[name][0] <= least);
  const steps = Array.from({ length }, (_, at) => {
    const [first, second] = [at + 1 - draw(2), draw(at + 2)];
    return { name: pick(names), first, second, axis: draw(2), j: draw(5), k: draw(5) };
  });
  const [, ending] = pick(ENDINGS.filter(([needed]) => needed <= least));
  function fn(...values) {
    for (const step of steps) values.push(STEPS[step.name][1](nd, values[step.first], values[step.second], step));
    return [ending(nd, values.at(-1), values.at(-2)), values[length >> 1]];
  }
  return { fn, text: steps.map((step) => step.name).join(" ") };
}

async function contents(arrays) {
  const text = async (array) => `${array.dtype}[${array.shape}] ${(await array.data()).join()}`;
  return (await Promise.all(arrays.map(text))).join("\n");
}

/** Resolves to a line for each way in which the graph of `seed` differs from its eager results. */
export async function disagreements(nd, seed, { length, jitShapes = Infinity }) {
  const draw = generator(seed);
  const [dtype, least] = [DTYPES[seed % DTYPES.length], [4, 1, 4, 0][seed % 4]];
  const { fn, text } = randomGraph(nd, draw, least, length);
  // The first is large enough for the CPU to cut it into regions.
  const shapes = [[33 + draw(30), 33 + draw(30)], [least, least + 3], [least + 5, least], [least + 1, least + 1]];
  const shape = [nd.size_param("n"), nd.size_param("m")];
  const problems = [];
  try {
    const placeholder = (name) => nd.placeholder(name, { shape, dtype });
    const [program, jitted] = [nd.compile(fn(placeholder("a"), placeholder("b"))), nd.jit(fn)];
    for (const [at, [n, m]] of shapes.entries()) {
      const random = () => nd.array(Int32Array.from({ length: n * m }, () => draw(7) - 3), { shape: [n, m] });
      const [a, b] = [random().astype(dtype), random().astype(dtype)];
      const bindings = Object.entries({ a, b }).filter(([name]) => `${program}`.includes(`placeholder ${name}`));
      const ways = { compiled: () => program.run(Object.fromEntries(bindings)) };
      if (at < jitShapes) ways.jit = () => jitted(a, b);
      const expected = await nd.scope(() => contents(fn(a, b)));
      for (const [way, run] of Object.entries(ways)) {
        if ((await nd.scope(() => contents(run()))) !== expected) problems.push(`${way} differs at ${n} x ${m}`);
      }
    }
  } catch (error) {
    problems.push(String(error));
  }
  return problems.map((problem) => `seed ${seed}, ${dtype}, ${text}: ${problem}`);
}
