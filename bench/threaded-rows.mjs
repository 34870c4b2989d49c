// Work on one thread and on all, in Node or in an isolated page.

const BATCH_MS = 60;

const normal = (nd, shape, dtype = "float64") => nd.random.default_rng(0).standard_normal(shape).astype(dtype);
const on = (work, ...inputs) => () => work(...inputs);
const matmul = (n, dtype) => (nd) => on(nd.matmul, normal(nd, [n, n], dtype), normal(nd, [n, n], dtype));
const wave = (x) => x.sin().multiply(x.square().negative().exp()).add(x.tanh());
const potential = (x, y) => x.reshape(-1, 1).subtract(x).square().add(y.reshape(-1, 1).subtract(y).square()).add(0.01).sqrt().reciprocal().sum(1);

/** Each makes its inputs, and gives the work. */
export const ROWS = {
  "matmul, float32, 128": matmul(128, "float32"),
  "matmul, float32, 256": matmul(256, "float32"),
  "matmul, float32, 512": matmul(512, "float32"),
  "matmul, float32, 1024": matmul(1024, "float32"),
  "matmul, float64, 1024": matmul(1024, "float64"),
  "sin(x) * exp(-x * x) + tanh(x), jit, 100,000": (nd) => on(nd.jit(wave), normal(nd, [1e5])),
  "sin(x) * exp(-x * x) + tanh(x), jit, a million": (nd) => on(nd.jit(wave), normal(nd, [1e6])),
  "the sum of that, jit, a million": (nd) => on(nd.jit((x) => wave(x).sum()), normal(nd, [1e6])),
  "potentials of 2,000 bodies, jit": (nd) => on(nd.jit(potential), normal(nd, [2000]), normal(nd, [2000])),
  "sin, a million": (nd) => on(nd.sin, normal(nd, [1e6])),
  "x * x + x, jit, a million": (nd) => on(nd.jit((x) => x.multiply(x).add(x)), normal(nd, [1e6])),
  "fft, 1,000 of 1,024": (nd) => on(nd.fft.fft, normal(nd, [1000, 1024], "complex128")),
  "rfft, 1,000 of 1,024": (nd) => on(nd.fft.rfft, normal(nd, [1000, 1024])),
  "sort, 1,000 of 1,000": (nd) => on(nd.sort, normal(nd, [1000, 1000])),
  "svd, 200 of 32 x 32": (nd) => on((a) => nd.linalg.svd(a)[1], normal(nd, [200, 32, 32])),
  "inv, 800": (nd) => on(nd.linalg.inv, normal(nd, [800, 800])),
};

/** The median milliseconds of a batch of runs. */
async function timed(work) {
  const all = [];
  for (const start = performance.now(); all.length < 3 || performance.now() - start < BATCH_MS; ) {
    const before = performance.now();
    await work();
    all.push(performance.now() - before);
  }
  return all.sort((a, b) => a - b)[all.length >> 1];
}

/** jax-js has threads only where there is a global `Worker`, so not in Node. */
async function jaxProduct(url, n) {
  const { defaultDevice, init, numpy: np } = await import(url);
  await init("wasm");
  defaultDevice("wasm");
  const a = np.array(Float32Array.from({ length: n * n }, (_, at) => Math.sin(at)), { shape: [n, n] });
  return async () => (await np.matmul(a.ref, a.ref).blockUntilReady()).dispose();
}

/** The least of the rounds' times, on one thread, on all, and for jax-js if it has the row. */
export async function measureRow({ urls, name, rounds, cores }) {
  const nd = await import(urls.ndweb);
  await nd.init({ device: "cpu" });
  const threads = cores ?? (globalThis.defaultThreads ??= nd.stats().threads);
  const [make, side] = [ROWS[name](nd), /^matmul, float32, (\d+)/.exec(name)?.[1]];
  // Work may wait until its result is read.
  const work = () => nd.scope(() => make().flat[0].itemSync());
  const peer = urls.jax && side && (await jaxProduct(urls.jax, Number(side)));
  const least = { threads, one: Infinity, all: Infinity, jax: peer ? Infinity : undefined };
  const before = nd.stats().worker_shares;
  for (const [key, count] of [["one", 1], ["all", threads]]) {
    await nd.init({ threads: count });
    // The first batch starts the workers.
    for (let round = 0; round <= rounds; round++) least[key] = Math.min(least[key], await timed(work));
  }
  for (let round = 0; peer && round <= rounds; round++) least.jax = Math.min(least.jax, await timed(peer));
  return { ...least, isShared: nd.stats().worker_shares > before };
}
