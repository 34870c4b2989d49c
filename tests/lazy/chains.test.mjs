// A formula that has done enough work runs as compiled loops, under `jit` or not. They give the bits of one loop at a time.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";
import { seeded } from "../support/seeded.mjs";

await nd.init({ device: "cpu", threads: 1 });

const { Module } = WebAssembly;
let [compiled, isRefused] = [0, false];
WebAssembly.Module = new Proxy(Module, {
  construct(_, [bytes]) {
    if (isRefused) throw new WebAssembly.CompileError("this host compiles nothing at run time");
    const module = new Module(bytes);
    compiled++;
    return module;
  },
});

/** So many elements compile a formula at once. The rest leaves work for each of a row's loops. */
const LARGE = 2 ** 18 + 87;
const FLOATS = [0, -0, 1, -1, 0.5, -1.5, 2.5, 1e-40, 5e-324, 3e38, -1e308, Infinity, -Infinity, NaN, 7.25, 2 ** 31, 300.5];
const INTEGERS = [0n, 1n, -1n, 3n, 127n, 128n, 255n, 32_768n, 65_537n, 2n ** 31n, 2n ** 32n + 1n, 2n ** 62n + 2n ** 38n + 1n, -(2n ** 63n)];
const DTYPES = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float16", "float32", "float64", "complex64", "complex128"];

function poolOf(dtype) {
  if (dtype.startsWith("complex")) return nd.array(FLOATS.map((re, at) => ({ re, im: FLOATS[(7 * at + 1) % FLOATS.length] }))).astype(dtype);
  return (dtype.startsWith("float") ? nd.array(FLOATS) : nd.array(INTEGERS)).astype(dtype);
}

/** Between them, the two hold every pair of the pool's values. */
function operands(dtype, size) {
  const [pool, at] = [poolOf(dtype), nd.arange(size)];
  return [at, at.floor_divide(pool.size)].map((indices) => pool.take(indices, { mode: "wrap" }));
}

/** Zeros must agree in sign, and NaNs need not. */
function assertSame(actual, expected, label) {
  assert.deepEqual([actual.dtype, actual.shape], [expected.dtype, expected.shape], label);
  const [found, wanted] = [actual, expected].map((array) => (array.dtype === "float16" ? array.astype("float32") : array).dataSync());
  assert.equal(wanted.findIndex((value, index) => !Object.is(found[index], value)), -1, label);
}

/** The results of calls that each run their own loop. */
function uncompiled(fn, args) {
  isRefused = true;
  try {
    return [fn(...args)].flat().map((array) => (array.itemSync(0), array));
  } finally {
    isRefused = false;
  }
}

function assertAsEager(fn, args, label) {
  nd.scope(() => {
    const fused = [nd.jit(fn)(...args)].flat();
    uncompiled(fn, args).forEach((array, at) => assertSame(fused[at], array, label));
  });
}

function assertCompiles(fn, args, label) {
  const before = compiled;
  assertAsEager(fn, args, label);
  assert.ok(compiled > before, `${label} is compiled`);
}

/** Holds a function of elements to its eager results on a few of them, which repeat, in a nest and in a chain. */
function assertAtEachPair(fn, dtype, [few, many], label) {
  nd.scope(() => {
    const [expected] = uncompiled(fn, few);
    assertSame(nd.jit(fn)(...few), expected, `${label} of ${dtype}, planned`);
    const found = nd.jit(fn)(...many);
    assertSame(found.get(`:${expected.size}`), expected, `${label} of ${dtype}`);
    assertSame(found.get("-99:"), uncompiled(fn, many.map((own) => own.get("-99:")))[0], `${label} of ${dtype}, at the end`);
  });
}

test("each operation and cast that has vector instructions, at special values", () => {
  const names = ["add", "subtract", "multiply", "divide", "maximum", "minimum", "equal", "not_equal", "less", "less_equal", "greater", "greater_equal"];
  names.push("bitwise_and", "bitwise_or", "bitwise_xor", "invert", "abs", "square", "negative", "sqrt", "ceil", "floor", "trunc", "rint");
  const lacks = (name, dtype) => (/bitwise|invert/.test(name) ? /float|complex/ : /ceil|floor|trunc/.test(name) ? /complex/ : /subtract|negative/.test(name) ? /bool/ : /^$/).test(dtype);
  for (const dtype of DTYPES) {
    nd.scope(() => {
      const [both, before] = [[operands(dtype, 295), operands(dtype, LARGE)], compiled];
      const chosen = (x, y) => nd.where(x.equal(x), x, y);
      for (const [at, name] of names.entries()) {
        if (!lacks(name, dtype)) assertAtEachPair((x, y) => nd[name](chosen(x, y), ...(at < 15 ? [y] : [])), dtype, both, name);
      }
      for (const to of DTYPES.filter((own) => own !== dtype)) assertAtEachPair((x, y) => chosen(x, y).astype(to), dtype, both, to);
      // The other dtypes have less code, or share modules with these.
      assert.ok(compiled - before > (/^(int|float32|float64)/.test(dtype) ? 45 : 0), `${dtype}: ${compiled - before}`);
    });
  }
});

test("masks that are read, combined and written, at all widths", () => {
  const [i, j] = operands("uint8", LARGE);
  for (const dtype of ["int16", "float32", "int64", "complex128"]) {
    const [x, y] = operands(dtype, LARGE);
    const mask = nd.arange(x.size).remainder(3).equal(0);
    for (const name of ["logical_and", "logical_xor"]) {
      assertCompiles((x, y, mask) => nd[name](mask.logical_not(), x.equal(y)), [x, y, mask], name);
      assertAsEager((x, y, i, j) => nd.where(nd[name](i.less(j), mask.get(3)), x, y), [x, y, i, j], name);
      assertAsEager((x, y, i, j) => nd.where(nd[name](x.equal(y), i.less(j)), i, j), [x, y, i, j], name);
    }
  }
});

test("chains between other operations, of mixed widths, and longer than one module", () => {
  const [[x, y], [i, j]] = ["float32", "int64"].map((dtype) => operands(dtype, LARGE));
  function mixed(x, y, i, j) {
    const [product, isLess] = [x.multiply(y), x.multiply(y).add(1).less(y)];
    const counts = nd.where(isLess, i.add(j).multiply(3n), j);
    return nd.where(counts.greater(i), product.tanh().add(product), x.subtract(2)).multiply(0.5).power(2);
  }
  assertCompiles(mixed, [x, y, i, j], "mixed");
  const long = (i, j) => Array.from({ length: 40 }).reduce((total, _, k) => total.multiply(j).add(BigInt(k)), i);
  assertCompiles(long, [i, j], "long");
});

test("strided, broadcast and gathered operands, short rows and many axes", () => {
  const rng = nd.random.default_rng(0);
  const [grid, picks] = [rng.random([531, 519], "float32"), rng.integers(-519, 519, 601)];
  assertCompiles((x) => x.T.multiply(x.get(":", 0)).subtract(x.get("::-1").T).abs(), [grid], "views");
  assertCompiles((x) => x.get(picks).add(x.get(0)).add(x.T.get(picks, ":519")).multiply(x.get(picks, 2).get(":", null)), [grid], "gathers");
  assertCompiles((x) => x.reshape(-1, 3).subtract(x.get(0, ":3")).multiply(x.reshape(-1, 3).get(":", ":1")), [grid], "points");
  assertAsEager((x) => x.T.add(x).multiply(x), [rng.random([3, 5, 7, 4, 6, 4, 7, 5, 3])], "nine axes");
  function stencil(x) {
    const padded = nd.pad(x, 1, { constant_values: 3 });
    return padded.get("2:", "1:-1").add(padded.get("1:-1", ":-2")).subtract(x.multiply(2));
  }
  assertCompiles(stencil, [grid], "stencil");
});

test("a fused reduction has the bits of the eager one", () => {
  const rng = nd.random.default_rng(1);
  for (const shape of [[301, 257], [9, 20_001], [20_001, 3], [7, 41, 300], [30, 20, 10, 11]]) {
    const x = rng.standard_normal(shape, "float32");
    for (const axis of [null, 0, 1, -1, [0, -1]]) {
      const reduced = (own) => [nd.roll(own, 1, 0).multiply(nd.flip(own)).sum({ axis }), own.abs().max({ axis }), own.greater(1).sum({ axis })];
      assertAsEager(reduced, [x], `[${shape}] along ${axis}`);
    }
  }
});

test("formulas of evaluate give the same bits before and after they are compiled, in place too", () => {
  const texts = ["a * b - c * 2", "np.where(a > b, c, a + b)", "np.exp(a * 0.01) * b + c ** 2", "c[...] = a * c + b", "c += a", "a * 0.5"];
  const before = compiled;
  for (let seed = 0; seed < 90; seed++) {
    const { pick } = seeded(seed);
    const [shape, text] = [pick([[4099], [61, 67], [1300, 3], [130, 5, 6], [11, 10, 37], [170, 170]]), texts[seed % texts.length]];
    const rng = nd.random.default_rng(seed);
    const views = [(own) => own.get(0), (own) => own.get(0, "...", "::-1"), (own) => own.get(0).T.copy().T, (own) => own.get(0, 0), (own) => own.get(0, "...", ":1")];
    nd.scope(() => {
      const make = (dtype) => rng.uniform(0, 99, [1, ...shape]).astype(dtype);
      const [a, b] = [0, 1].map(() => pick(views)(make(pick(["float64", "float32", "uint8", "int32"]))));
      const [first, viewOf] = [make("float64"), pick(views.slice(0, 3))];
      const run = (c = viewOf(first.copy())) => nd.evaluate(text, { a, b, c }) ?? c;
      const expected = run();
      for (let done = 0; done < LARGE; done += first.size) nd.scope(() => void run());
      assertSame(run(), expected, `seed ${seed}`);
    });
  }
  assert.ok(compiled > before + 40);
});

test("one module serves all numbers and sizes, and little work compiles none", () => {
  const scaled = (factor) => (x) => x.multiply(factor).floor().negative();
  assertCompiles(scaled(2.5), operands("float64", LARGE), "first");
  const [[x], [y]] = [operands("float64", LARGE), operands("float64", 300_001)];
  const step = (k, dt) => nd.evaluate("np.ceil(x[k:] * dt) - x[:-k]", { x, k, dt });
  let before = compiled;
  nd.evaluate("np.trunc(x[:5000] * 3) / x[:5000]", { x });
  nd.jit(scaled(-7))(y);
  assert.equal(compiled, before);
  step(1, 0.5);
  assert.equal(compiled, ++before);
  for (let k = 2; k < 9; k++) step(k, k / 2);
  assert.equal(compiled, before);
});

test("a host that refuses to compile gets the same values", () => {
  const [fn, args] = [(x, y) => x.ceil().divide(y).trunc().sqrt(), operands("float32", LARGE)];
  assertSame(uncompiled(nd.jit(fn), args)[0], fn(...args), "refused");
});
