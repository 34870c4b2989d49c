// Each short way gives what the general way gives, at the sizes and layouts where it takes over.
import { testOnBoth, testOnCpu } from "../support/devices.mjs";

testOnCpu("an elementwise call on small arrays", async (nd, expect) => {
  const binary = ["add", "subtract", "divide", "less", "equal", "power", "left_shift", "logical_and", "maximum"];
  const outcome = (call) => {
    try {
      const result = call();
      return `${result.dtype} ${result.shape} ${result.tobytesSync()}`;
    } catch (error) {
      return String(error);
    }
  };
  for (const dtype of ["bool", "uint8", "int32", "uint64", "float16", "float32", "complex64"]) {
    const x = nd.array([9, 9, 0, 1, 3, 200], dtype).get("2:").reshape(2, 2);
    const seconds = [x, x.T, x.get(0), x.astype("int8"), 2, -1, 0.5, -0, 300, NaN, 2 ** 70];
    for (const name of [...binary, "negative", "abs", "sqrt", "isnan"]) {
      for (const others of [[], ...(binary.includes(name) ? seconds.map((y) => [y]) : [])]) {
        // An object of options leads down the general way.
        const general = outcome(() => nd[name](x, ...others, {}));
        expect([outcome(() => nd[name](x, ...others)), outcome(() => x[name](...others))], [general, general], `${name} ${dtype} ${others}`);
      }
    }
  }
});

testOnBoth("indices are checked again after a write, for a shorter axis, and beyond a checked view", async (nd, expect) => {
  const [long, short] = [5, 3].map((length) => nd.arange(length));
  const indices = nd.add(Int32Array.of(0, 4, -5), 0);
  expect(await short.take(indices.get(":1")).tolist(), [0]);
  await expect.fails(() => short.take(indices).tolist(), "IndexError", /out of bounds/);
  expect(await long.take(indices).tolist(), [0, 4, 0]);
  await expect.fails(() => short.take(indices).tolist(), "IndexError", /out of bounds/);
  indices.get("1:").set([0], 5);
  await expect.fails(() => long.take(indices).tolist(), "IndexError", /index 5/);
});

testOnBoth("int32 indices, also negative ones, read and write as int64 ones do", async (nd, expect) => {
  const random = nd.random.default_rng(3);
  const indices = random.integers(-2500, 2500, [3, 2500]);
  async function results(dtype, at) {
    const grid = nd.arange(4 * 2500).reshape(4, 2500).astype(dtype).get("1:");
    const taken = [nd.take_along_axis(grid, at, 1), grid.get(1).take(at)];
    nd.put_along_axis(grid, at, taken[1], 1);
    nd.put(grid.get(2), at, taken[0]);
    nd.add.at(grid.get(1), at, taken[0]);
    nd.maximum.at(grid.get(0), at, taken[0]);
    return String(await nd.stack([...taken, grid]).tobytes());
  }
  for (const dtype of ["uint8", "float64"]) {
    expect((await results(dtype, indices.astype("int32"))) === (await results(dtype, indices)), true, dtype);
  }
});

testOnBoth("transposes whose tiles are cut short", async (nd, expect) => {
  for (const [count, rows, columns] of [[1, 67, 1031], [1, 1031, 67], [1, 5, 70], [3, 33, 95]]) {
    const size = rows * columns;
    const source = (i) => i - (i % size) + (i % rows) * columns + Math.floor((i % size) / rows);
    for (const dtype of ["int32", "complex128"]) {
      const view = nd.arange(count * size).astype(dtype).reshape(count, rows, columns).swapaxes(1, 2);
      for (const result of [view.copy(), view.negative().negative(), view.add(nd.zeros(view.shape, dtype))]) {
        expect((await result.real().data()).findIndex((value, i) => value !== source(i)), -1, `${dtype} ${view.shape}`);
      }
    }
  }
});

testOnBoth("padding in several bands", async (nd, expect) => {
  const [grid, widths] = [nd.arange(300 * 200).reshape(300, 200), [[130, 7], [3, 250]]];
  for (const mode of ["edge", "reflect", "symmetric", "wrap"]) {
    const [down, across] = widths.map((pair, axis) => nd.pad(nd.arange(grid.shape[axis]), pair, mode));
    expect(await nd.array_equal(nd.pad(grid, widths, mode), grid.take(down, 0).take(across, 1)), true, mode);
  }
  const rows = nd.vstack([nd.full([130, 200], -1), grid, nd.full([7, 200], -2)]);
  const whole = nd.hstack([nd.full([437, 3], -3), rows, nd.full([437, 250], -4)]);
  expect(await nd.array_equal(nd.pad(grid, widths, { constant_values: [[-1, -2], [-3, -4]] }), whole), true);
});

testOnBoth("choose blends a few large choices as it gathers from a stack", async (nd, expect) => {
  const grid = nd.arange(200 * 170).reshape(200, 170);
  const choices = [grid.astype("float32"), -1, grid.get(3), grid.get("::-1").astype("int8"), grid.get(":", ":1")];
  const stacked = nd.stack(nd.broadcast_arrays(...choices));
  for (const [mode, numbers] of [["raise", grid.remainder(5).astype("uint8")], ["clip", grid.remainder(9).subtract(2)]]) {
    const [blended, gathered] = [choices, stacked].map((each) => nd.choose(numbers, each, { mode }));
    expect([blended.dtype, await nd.array_equal(blended, gathered)], [gathered.dtype, true], mode);
  }
  await expect.fails(() => nd.choose(grid.remainder(6), choices).data(), "ValueError", /^choose: choice 5/);
  const slope = nd.grad((x) => nd.choose(grid.remainder(2), [x, x.multiply(3)]).sum())(grid.astype("float32"));
  expect(await slope.get(0, ":4").tolist(), [1, 3, 1, 3]);
});

testOnBoth("kron of many short rows", async (nd, expect) => {
  const [a, b] = [nd.arange(9 * 5).reshape(9, 5), nd.arange(11 * 3).reshape(3, 11).T];
  expect(await nd.array_equal(nd.kron(a, b), nd.outer(a, b).reshape(9, 5, 11, 3).swapaxes(1, 2).reshape(99, 15)), true);
});

testOnCpu("sorting words without a payload gives what argsort's order gives", async (nd, expect) => {
  const bits = nd.random.default_rng(5).integers(0, 2 ** 32, [3, 1001]);
  const floats = bits.subtract(2 ** 31).divide(7).astype("float32");
  const inputs = [bits.astype("uint32"), bits.astype("int32"), bits.remainder(200).subtract(100).astype("int32"), bits.left_shift(16).astype("int32")];
  for (const specials of [[0, Infinity, -Infinity, 1e-45], [0, -0, 0, -0], [NaN, -1, NaN, 0]]) {
    inputs.push(nd.hstack([floats, nd.broadcast_to(nd.array(specials, "float32"), [3, 4])]));
  }
  for (const x of inputs.flatMap((x) => [x, x.get(":", "-48:"), x.get(":", "-49:")])) {
    const sorted = nd.sort(x);
    expect(String(await sorted.tobytes()) === String(await nd.take_along_axis(x, nd.argsort(x), 1).tobytes()), true, x.dtype);
    expect(await sorted.get(":", "1:").less(sorted.get(":", ":-1")).any().item(), false);
  }
});

testOnCpu("nonzero and place at every density, with values that cycle", async (nd, expect) => {
  const draws = nd.random.default_rng(8).random([3, 333]);
  for (const density of [0, 0.02, 0.5, 0.97, 1]) {
    const mask = draws.less(density);
    const numbers = [...(await mask.data())].flatMap((isSet, at) => (isSet ? [at] : []));
    const [rows, columns] = await nd.nonzero(mask);
    expect(await rows.multiply(333).add(columns).tolist(), numbers);
    for (const count of [2, 63, 999]) {
      const target = nd.full([3, 333], -1, "int16");
      nd.place(target, mask, nd.arange(count).astype("int16"));
      expect(await target.ravel().tolist(), Array.from({ length: 999 }, (_, at) => numbers.indexOf(at) % count));
    }
  }
});

testOnBoth("arrays stay apart after one is assigned to the other", async (nd, expect) => {
  const [target, source] = [nd.zeros([2, 2]), nd.array([[1, 2], [3, 4]])];
  const row = target.get(1);
  target.set(["..."], source);
  source.set([1, 0], 30);
  row.set([1], 40);
  expect([await target.tolist(), await source.tolist()], [[[1, 2], [3, 40]], [[1, 2], [30, 4]]]);
});

testOnCpu("borders of every length in bytes", async (nd, expect) => {
  for (const dtype of ["uint8", "int16", "float32", "complex128"]) {
    for (let width = 0; width < 70; width++) {
      const padded = nd.pad(nd.ones(2, dtype), [width, 69 - width], { constant_values: [7, 9] });
      expect(await padded.real().tolist(), [...Array(width).fill(7), 1, 1, ...Array(69 - width).fill(9)]);
    }
  }
});

testOnCpu("arithmetic on arrays that are read in four streams", async (nd, expect) => {
  for (const [dtype, size] of [["uint8", 2 ** 21 + 777], ["int32", 2 ** 19 + 77], ["float64", 2 ** 18 + 7]]) {
    const [x, y] = [251, 241].map((period) => nd.arange(size).remainder(period).astype(dtype));
    const wrap = dtype === "uint8" ? 256 : Infinity;
    expect((await x.add(y).data()).findIndex((sum, at) => sum !== ((at % 251) + (at % 241)) % wrap), -1, dtype);
  }
});

testOnCpu("a view of the whole array is another object, also as a target", async (nd, expect) => {
  const x = nd.arange(3);
  for (const view of [x.T, x.ravel(), x.get("..."), x.reshape(3), nd.moveaxis(x, 0, 0)]) {
    expect([nd.add(x, 1, { out: view }) === view, nd.add(x, 1, view) === view, nd.negative(view, x) === x], [true, true, true]);
    view.dispose();
  }
  expect(await x.tolist(), [-2, -3, -4]);
});

testOnCpu("a number fills a diagonal as a list of it does", async (nd, expect) => {
  const views = [(x) => x, (x) => x.T, (x) => x.get("::-2", "1:"), (x) => x.get(":1"), (x) => x.get(":0"), (x) => x.ravel().get("3:30").reshape(3, 3, 3)];
  for (const view of views) {
    const [direct, general] = [-5, [-5]].map((value) => {
      const x = nd.arange(40).reshape(8, 5);
      const before = x.data();
      nd.fill_diagonal(view(x), value);
      return Promise.all([before, x.data()]).then(String);
    });
    expect(await direct, await general, String(view));
  }
  await expect.fails(() => nd.fill_diagonal(nd.zeros([2, 2], "uint8"), -5), "ValueError", /-5/);
  await expect.fails(() => nd.fill_diagonal(nd.broadcast_to(nd.zeros(2), [2, 2]), 1), "ValueError", /read-only/);
});

testOnCpu("long rows of views are added in place", async (nd, expect) => {
  const block = nd.arange(3 * 5 * 70).reshape(3, 5, 70);
  const [x, y] = [block.get("::-1", "::2", "1:"), block.get(1, "::-2", ":-1")];
  const out = nd.zeros([3, 4, 71], "int64").get(":", "1:", "2:");
  const expected = await nd.add(x.copy(), nd.broadcast_to(y, x.shape).copy()).tolist();
  expect([await x.add(y).tolist(), await nd.add(x, y, { out }).tolist()], [expected, expected]);
});
