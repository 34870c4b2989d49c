// Heavy work is cut to fit a watchdog, and large shaders to fit a compiler.
import { testOnOwnDevice } from "../support/own-device.mjs";

testOnOwnDevice("heavy dispatches do not share a submission", async (nd, expect, { assume, submissions }) => {
  const [a, b] = [128, 64].map((rows) => nd.ones([rows, 64], "float32"));
  await a.matmul(b).data();
  // Each product then takes 40 ms of a budget of 100.
  assume({ multiplyAdd: 4e7 / (128 * 64 * 64) });
  submissions.length = 0;
  const products = Array.from({ length: 6 }, () => a.matmul(b));
  expect([...new Set(await products[5].data())], [64]);
  expect(submissions.flat(), Array(6).fill(2), "none is cut");
  expect(Math.max(...submissions.map(({ length }) => length)), 2);
});

testOnOwnDevice("a kernel beyond the budget runs in pieces, with the same result", async (nd, expect, { assume, submissions }) => {
  const values = (count, dtype) => nd.array(Array.from({ length: count }, (_, k) => (k * 7919) % 251), dtype);
  const [words, bytes, floats] = [values(2500, "int32"), values(2501, "uint8"), values(9100, "float32").reshape(70, 130)];
  const kernels = [
    () => words.negative(),
    () => bytes.get("1:").invert(),
    () => floats.T.copy(),
    () => floats.sum({ axis: 0 }),
    () => floats.T.matmul(floats),
    () => floats.get(":20").astype("float64").matmul(floats.T),
    () => nd.convolve(words, words.get(":9")),
    () => nd.cumsum(floats, 0),
    () => nd.argsort(words),
    () => floats.argmax(0),
    () => nd.scatter(bytes.get(":2500"), words, 251),
    () => nd.fft.fft(floats.get(":", ":64")),
  ];
  for (const kernel of kernels) {
    assume({});
    const whole = await kernel().tobytes();
    const workgroups = submissions.splice(0).flat().reduce((sum, count) => sum + count);
    // Not even one workgroup fits the budget.
    assume({ instruction: 1e9 });
    expect(await kernel().tobytes(), whole, String(kernel));
    const pieces = submissions.splice(0);
    expect(pieces.length > 1 && pieces.length <= workgroups, true, `${kernel}: ${pieces.length} of ${workgroups}`);
    expect([...new Set(pieces.map(String))], ["1"], String(kernel));
  }
});

testOnOwnDevice("a long fused chain runs in stages that share small shaders", async (nd, expect, { driver }) => {
  const iterate = (x) => {
    let y = x;
    for (let step = 0; step < 80; step++) y = nd.tanh(y.multiply(x));
    return y;
  };
  const x = nd.array(Float32Array.from({ length: 300 }, (_, k) => 0.5 + k / 100));
  const expected = await iterate(x).data();
  const before = nd.stats();
  expect(await nd.jit(iterate)(x).data(), expected);
  const shaders = driver.shaders.slice(before.kernels_compiled);
  const calls = shaders.map((code) => code.split("= tanh_f32(").length - 1);
  expect(Math.max(...calls) <= 32 && shaders.length <= 4, true, `calls of tanh in each shader: ${calls}`);
  expect(nd.stats().dispatches - before.dispatches <= 4, true);
  expect(driver.blockingCompilations, 0);
});

testOnOwnDevice("stages carry values of every width, into maps and reductions", async (nd, expect) => {
  const mix = (x) => {
    const [flags, small] = [x.greater(1), x.multiply(40).astype("uint8")];
    let [z, u] = [x.astype("complex128"), x];
    for (let step = 0; step < 7; step++) [z, u] = [z.multiply(z).add(u), u.multiply(u).subtract(x)];
    return nd.where(flags, nd.real(z).add(small), u.add(nd.imag(z)));
  };
  const x = nd.array(Float64Array.from({ length: 210 }, (_, k) => k / 150)).reshape(3, 70);
  for (const finish of [(y) => y, (y) => y.max(1), (y) => y.greater(30)]) {
    const whole = (x) => finish(mix(x));
    const expected = await whole(x).tolist();
    const before = nd.stats().dispatches;
    expect(await nd.jit(whole)(x).tolist(), expected, String(finish));
    expect(nd.stats().dispatches - before > 1, true, "it ran in stages");
  }
});
