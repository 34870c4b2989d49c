// What goes into one kernel, and what is left out.
import { testOnBoth, testOnCpu, testOnGpu } from "../support/devices.mjs";

// This comes first, while the heap has no free room to hide an allocation in.
testOnCpu("a padded stencil allocates its result, and no padded copy", async (nd, expect) => {
  const { loadedModule } = await import("../../pkg/probes.js");
  const memory = Object.values(await loadedModule()).find((value) => value instanceof WebAssembly.Memory);
  const stencil = nd.jit((x) => {
    const p = nd.pad(x, 1);
    return p.get(":-2", "1:-1").add(p.get("2:", "1:-1")).add(p.get("1:-1", ":-2")).add(p.get("1:-1", "2:")).add(x);
  });
  const x = nd.ones([2000, 2000], "float32");
  // The memory grows ahead of need, but stays zero until it is used.
  const written = () => new Uint32Array(memory.buffer).reduce((count, word) => count + (word !== 0), 0);
  const before = written();
  const result = stencil(x);
  expect(Math.round((written() - before) / x.size), 1);
  expect(await result.get(":2", ":2").tolist(), [[3, 4], [4, 5]]);
});

testOnBoth("pad and a five-point stencil are one kernel, for every size", async (nd, expect, device) => {
  function laplacian(x) {
    const p = nd.pad(x, 1, { constant_values: [[1, 2], [3, 4]] });
    const around = p.get(":-2", "1:-1").add(p.get("2:", "1:-1")).add(p.get("1:-1", ":-2")).add(p.get("1:-1", "2:"));
    return around.subtract(x.multiply(4));
  }
  const shape = [nd.size_param("n"), nd.size_param("m")];
  const program = nd.compile(laplacian(nd.placeholder("x", { shape, dtype: "float32" })));
  expect(`${program}`.match(/index_lambda/g).length, 1);

  const [jitted, compilations] = [nd.jit(laplacian), []];
  for (const [n, m] of [[40, 50], [1, 1], [3, 70], [0, 2]]) {
    const x = nd.array(Float32Array.from({ length: n * m }, (_, i) => (i * i) % 11), { shape: [n, m] });
    const expected = await laplacian(x).tolist();
    for (const run of [() => program.run({ x }), () => jitted(x)]) {
      const before = nd.stats();
      expect(await run().tolist(), expected);
      expect(nd.stats().dispatches - before.dispatches, device === "webgpu" && n > 0 ? 1 : 0);
      if (run.toString().includes("program")) compilations.push(nd.stats().kernels_compiled - before.kernels_compiled);
    }
  }
  expect(compilations, [device === "webgpu" ? 1 : 0, 0, 0, 0]);
});

testOnCpu("what a kernel could not address quickly is stored, unless it is small", async (nd, expect) => {
  const programs = {
    windows: [2, (x) => nd.sliding_window_view(nd.pad(x, 2, "symmetric"), [5, 5]).min([2, 3])],
    transposed: [2, (x) => x.T.ravel().add(1)],
    rolled: [2, (x) => nd.roll(x, 5).add(x)],
    rows: [1, (x) => x.get("1:").ravel().add(1)],
  };
  for (const [name, [kernels, fn]] of Object.entries(programs)) {
    const count = (side) => `${nd.compile(fn(nd.placeholder("x", { shape: [side, side], dtype: "float32" })))}`.match(/index_lambda/g).length;
    expect([count(6), count(70)], [1, kernels], name);
    const x = nd.random.default_rng(0).random([70, 70]);
    expect(nd.jit(fn)(x).tolistSync(), fn(x).tolistSync(), name);
  }
});

testOnGpu("gathers and a trailing reduction fuse", async (nd, expect) => {
  const fn = (x, rows) => nd.roll(nd.take(x, rows, { axis: 0, mode: "wrap" }), 1, 1).multiply(x).sum({ axis: 1 });
  const jitted = nd.jit(fn);
  // Each pass of a reduction combines 4096 values of a row.
  for (const [columns, dispatches] of [[33, 1], [4096, 1], [4097, 2]]) {
    const x = nd.array(Float32Array.from({ length: 3 * columns }, (_, i) => i % 7), { shape: [3, columns] });
    const rows = nd.array(Int32Array.of(2, -3, 4));
    const [expected, before] = [await fn(x, rows).tolist(), nd.stats().dispatches];
    expect(await jitted(x, rows).tolist(), expected);
    expect(nd.stats().dispatches - before, dispatches);
  }
});

testOnGpu("a program with a reduction and a matmul compiles nothing at a new size", async (nd, expect) => {
  const [n, m] = [nd.size_param("n"), nd.size_param("m")];
  const x = nd.placeholder("x", { shape: [n, m], dtype: "float32" });
  const program = nd.compile([x.get("::-1").reshape(n.multiply(m)).multiply(2).sum(), nd.matmul(x, x.T).max({ axis: 0 })]);
  const counts = new Set();
  for (const [rows, columns] of [[2, 3], [1, 1], [70, 80], [1, 1100], [33, 1]]) {
    const [sum, most] = program.run({ x: { data: new Float32Array(rows * columns).fill(1), shape: [rows, columns] } });
    expect([await sum.item(), await most.tolist()], [2 * rows * columns, Array(rows).fill(columns)]);
    counts.add(nd.stats().kernels_compiled);
  }
  expect(counts.size, 1, `kernels compiled: ${[...counts]}`);
});

testOnGpu("a kernel splits at the limit of bindings, and stays on the GPU", async (nd, expect) => {
  const total = nd.jit((arrays) => arrays.reduce((sum, array) => sum.add(array)));
  for (const [count, dispatches] of [[7, 1], [8, 2], [20, 4]]) {
    const before = nd.stats();
    const result = total(Array.from({ length: count }, (_, i) => Int32Array.of(i, 1)));
    expect([result.device, await result.tolist()], ["webgpu", [(count * (count - 1)) / 2, count]]);
    expect([nd.stats().dispatches - before.dispatches, nd.stats().readbacks - before.readbacks], [dispatches, 1]);
  }
});

testOnBoth("chained stencil steps give a linear number of kernels", async (nd, expect) => {
  function smooth(x, steps) {
    for (let step = 0; step < steps; step++) {
      const p = nd.pad(x, 1, { mode: "edge" });
      x = p.get(":-2", "1:-1").add(p.get("2:", "1:-1")).subtract(p.get("1:-1", ":-2")).add(p.get("1:-1", "2:"));
    }
    return x;
  }
  const input = nd.placeholder("x", { shape: [nd.size_param("n"), 9], dtype: "int32" });
  const programs = [50, 100].map((steps) => nd.compile(smooth(input, steps)));
  const [half, whole] = programs.map((program) => `${program}`);
  expect(whole.match(/index_lambda/g).length <= 100, true);
  expect(whole.split("\n").length < 2.1 * half.split("\n").length, true);

  const x = nd.arange(45).astype("int32").reshape(5, 9);
  const [expected, before] = [await smooth(x, 100).tolist(), nd.stats().kernels_compiled];
  expect(await programs[1].run({ x }).tolist(), expected);
  expect(nd.stats().kernels_compiled - before <= 4, true, "equal steps share a kernel");
});

testOnCpu("common and dead subexpressions are removed", async (nd, expect) => {
  const x = nd.placeholder("x", { shape: [3] });
  nd.cos(x).sum();
  const text = `${nd.compile(nd.sin(x.add(1)).multiply(nd.sin(x.add(1))).add(nd.sort(x)).add(nd.sort(x)))}`;
  expect([/sin\(/g, /sort\(/g, /cos/g].map((word) => text.match(word)?.length), [1, 1, undefined]);

  const ignoresSingular = nd.jit((a) => (nd.linalg.inv(a), a.add(1)));
  expect(await ignoresSingular(nd.zeros([1, 1])).tolist(), [[1]]);
});

testOnCpu("long chains overflow no stack", async (nd, expect) => {
  const chain = (step) =>
    nd.jit((x) => {
      for (let count = 0; count < 50_000; count++) x = step(x);
      return x;
    })(nd.array([[1, 2], [3, 4]]));
  expect(await chain((x) => x.add(1)).tolist(), [[50_001, 50_002], [50_003, 50_004]]);
  expect(await chain((x) => x.T).tolist(), [[1, 2], [3, 4]]);
});

testOnCpu("addresses stay exact through many reshapes", async (nd, expect) => {
  function shuffle(x) {
    for (let count = 0; count < 101; count++) x = x.T.reshape(2, 3);
    return x;
  }
  expect(await nd.jit(shuffle)(nd.arange(6).reshape(2, 3)).tolist(), [[0, 3, 1], [4, 2, 5]]);
});

testOnGpu("wgsl compiles, and holds none of the user's names", async (nd, expect) => {
  const size = nd.size_param("secret_size */ }");
  const x = nd.placeholder("secret_name\n@compute", { shape: [size, 3], dtype: "float32" });
  const program = nd.compile([nd.exp(nd.pad(x, 1)), x.astype("int64").add(size).max({ axis: 1 }), x.greater(0)]);
  expect(/secret/.test(program.wgsl), false);

  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const modules = program.wgsl.split(/^\/\/ The next kernel.*$/m);
  expect(modules.length, 3);
  for (const code of modules) {
    const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
    expect([/@compute/.test(code), messages.map(({ message }) => message)], [true, []]);
  }
  device.destroy();
  expect(await program.run({ "secret_name\n@compute": [[1, 5, 2], [0, 0, 0]] })[1].tolist(), [7, 2]);
});
