// Several keys in one string, masks in `get`, and `data` with a dtype. The conformance suite holds the longer forms
// to NumPy, and these tests hold the shorter ones to those.
import { testOnBoth, testOnCpu, testOnGpu } from "../support/devices.mjs";

testOnBoth("a string of keys reads and writes as the separate keys do", async (nd, expect) => {
  const spellings = [[1, "1"], [-1, "-1"], [":", ":"], ["1:-1", "1 : -1"], ["::-2", "::-2"], [null, "None"], ["...", "..."]];
  const fresh = () => nd.arange(60).astype("float32").reshape(3, 4, 5);
  const a = fresh();
  for (const [at, first] of spellings.entries()) {
    for (const second of spellings.filter(([key]) => key !== "..." || first[0] !== "...")) {
      const [keys, text] = [[first[0], second[0], 0], [first[1], second[1], 0].join(at % 2 ? "," : " , ")];
      const [own, plain] = [fresh(), fresh()];
      own.set(text, -1);
      plain.set(keys, -1);
      expect(await Promise.all([a.get(text).tolist(), own.tolist()]), await Promise.all([a.get(...keys).tolist(), plain.tolist()]), text);
    }
  }
});

testOnCpu("strings of keys mix with other keys, and work in brackets and under transforms", async (nd, expect) => {
  const a = nd.arange(12).reshape(3, 4);
  expect(a.get("0, np.newaxis", [3, 1]).tolistSync(), [[3], [1]]);
  expect([a.get("1,").shape, a.get("1").shape, a.get("null, ...").shape], [[4], [4], [1, 3, 4]]);
  expect([await (await a.filter("1:, 0")).tolist(), a.filterSync("1:, 0").tolistSync()], [[4, 8], [4, 8]]);
  a.get("1:, ::2").fill(0);
  a.set(["0, None", [0, 1]], [[7], [8]]);
  a[":, -1"] = 9;
  expect(a["::-1, :"].tolistSync(), [[0, 9, 0, 9], [0, 5, 0, 9], [7, 8, 2, 9]]);
  a.set({ keys: "0, :", value: 3 });
  expect(a[0].tolistSync(), [3, 3, 3, 3]);
  const corner = (x) => x.get("1:, :1").sum();
  expect(nd.jit(nd.grad(corner))(nd.ones([2, 2])).tolistSync(), [[0, 0], [1, 0]]);
});

testOnCpu("a string that holds something else is refused, and nothing is written", async (nd, expect) => {
  const a = nd.zeros([2, 2]);
  for (const [text, message] of [["0,,1", /''/], [",", /''/], ["0, i", /'i'/], ["0, 1.5", /'1.5'/], ["[0, 1], 0", /'\[0'/], ["0, 2", /out of bounds/], ["0, 0, 0", /too many/], ["0,".repeat(1e5), /too many/]]) {
    await expect.throws(() => a.get(text), "IndexError", message);
    await expect.throws(() => a.set(text, 1), "IndexError", message);
  }
  // JavaScript prints these lists as "0,1" and ":,0,1", which would be other keys.
  for (const list of [[0, 1], [":", [0, 1]]]) await expect.throws(() => a[list], "IndexError", /pass it to get/);
  expect(a.any().itemSync(), false);
});

testOnBoth("get takes a mask that is on the host, wherever the array is", async (nd, expect) => {
  const a = nd.arange(6).astype("float32").reshape(2, 3).add(1);
  const grid = nd.array([[true, false], [false, true], [true, true]]).T;
  for (const keys of [[[false, true]], [":", nd.array([true, false, true])], [grid], [true], [[false, false], 1]]) {
    const [own, filtered] = [a.get(...keys), await a.filter(...keys)];
    expect([own.shape, await own.tolist()], [filtered.shape, await filtered.tolist()]);
  }
  expect(await a.get(grid).tolist(), [1, 3, 5, 6]);
  await expect.throws(() => a.get([true, false, true]), "IndexError", /^get: a mask of shape/);
});

testOnGpu("get names filter for a mask that is on the GPU alone", async (nd, expect) => {
  const a = nd.array(Float32Array.of(1, 2));
  await expect.throws(() => a.get(a.greater(1)), "DeviceError", /^get: .*await filter/);
  expect(await (await a.filter(a.greater(1))).tolist(), [2]);
});

testOnCpu("under a transform, get takes a captured mask, and refuses a traced one", async (nd, expect) => {
  const mask = nd.array([true, false, true]);
  const picked = nd.jit((x) => x.get(mask));
  expect(picked(nd.array([1, 2, 3])).tolistSync(), [1, 3]);
  mask.set(0, false);
  expect(picked(nd.array([1, 2, 3])).tolistSync(), [3]);
  expect(nd.grad((x) => x.get(mask).square().sum())([1, 2, 3]).tolistSync(), [0, 0, 6]);
  expect(nd.vmap((x) => x.get(mask))([[1, 2, 3], [4, 5, 6]]).tolistSync(), [[3], [6]]);
  await expect.throws(() => nd.jit((x) => x.get(x.greater(1)))(nd.array([1, 2])), "TypeError", /^get: /);
});

testOnBoth("data casts as it reads", async (nd, expect) => {
  const counts = nd.arange(3).multiply(-2);
  const reads = [counts.data("float64"), counts.data({ dtype: nd.int32 }), counts.data("bool"), counts.data("complex64"), counts.data(null)];
  counts.fill(0);
  const described = (data) => `${data.constructor.name} ${data}`;
  const expected = ["Float64Array 0,-2,-4", "Int32Array 0,-2,-4", "Uint8Array 0,1,1", "Float32Array 0,0,-2,0,-4,0", "BigInt64Array 0,-2,-4"];
  expect((await Promise.all(reads)).map(described), expected);
  expect(described(nd.array([[1.5, 2], [3, 4]]).T.dataSync("float32")), "Float32Array 1.5,3,2,4");
  await expect.fails(() => nd.array([{ re: 1, im: 2 }]).data("float64"), "TypeError", /^data: cannot read complex128 as float64/);
  await expect.fails(() => counts.data("float128"), "TypeError", /float128/);
});
