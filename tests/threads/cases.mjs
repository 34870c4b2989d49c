// Work that is large enough to share, and the check that workers change none of its bits. It runs in Node and in a page.

const PATIENCE_MS = 30_000;

const normal = (nd, shape, dtype = "float64") => {
  const [re, im] = nd.random.default_rng(shape.length + shape[0]).standard_normal([2, ...shape]);
  return (dtype.startsWith("complex") ? re.add(im.multiply({ re: 0, im: 1 })) : re.multiply(9)).astype(dtype);
};
const heavy = (x) => x.sin().exp().add(x.cos()).tanh().arcsinh();

function product(left, right, dtype, view = (a, b) => [a, b]) {
  return (nd) => {
    const [a, b] = view(normal(nd, left, dtype), normal(nd, right, dtype));
    return () => nd.matmul(a, b);
  };
}

function fused(work, ...shapes) {
  return (nd) => {
    const [compiled, inputs] = [nd.jit((...arrays) => work(nd, ...arrays)), shapes.map((shape) => normal(nd, shape))];
    return () => compiled(...inputs);
  };
}

function eager(work, shape, dtype) {
  return (nd) => {
    const input = normal(nd, shape, dtype);
    return () => work(nd, input);
  };
}

/** Each makes its inputs, and gives the work. */
export const CASES = {
  "matmul, float32": product([333, 301], [301, 259], "float32"),
  "matmul, float64": product([203, 530], [530, 130], "float64"),
  "matmul, complex64": product([170, 150], [150, 131], "complex64"),
  "matmul, int32": product([301, 200], [200, 203], "int32"),
  "matmul of transposes": product([270, 261], [131, 270], "float64", (a, b) => [a.T, b.T]),
  "matmul of reversed views": product([261, 270], [270, 131], "float64", (a, b) => [a.get("::-1", "::-1"), b.get("::-1")]),
  "matmul of a long stack": product([50, 47, 70], [50, 70, 65], "float64"),
  "matmul of a short stack": product([2, 301, 170], [2, 170, 165], "float64"),
  "matmul of short rows by one matrix": product([700, 2, 90], [90, 110], "float64"),
  "a fused chain": fused((nd, x) => heavy(x), [200_003]),
  "a fused chain of few long rows": fused((nd, x, y) => heavy(x.add(y)), [3, 1], [100_001]),
  "a fused table": fused((nd, x, y) => heavy(x.multiply(y)).greater(0.5), [501, 1], [403]),
  "a fused stencil": fused((nd, x) => heavy(nd.pad(x, 1).get(":-2", "2:").subtract(x)), [450, 451]),
  "a fused function of the position": fused((nd, x) => nd.index_lambda([401, 499], (i, j) => heavy(x.get(0).multiply(i).add(j))), [1]),
  "fused sums of rows": fused((nd, x) => heavy(x.reshape(-1, 1).subtract(x)).sum(1), [601]),
  "fused counts in columns": fused((nd, x) => heavy(x.reshape(-1, 1).subtract(x)).greater(0.5).sum(0), [601]),
  "a fused total": fused((nd, x) => heavy(x).sum(), [300_007]),
  "a few fused maxima": fused((nd, x, y) => heavy(x.multiply(y)).max(0), [100_003, 1], [3]),
  "a ufunc": eager((nd, x) => nd.arcsinh(x), [300_007]),
  "a ufunc of views, into a view": eager((nd, x) => {
    const out = nd.zeros([703, 400], "complex128");
    nd.power(x.get("::-1"), x.get(0), { out: out.get(":", "3:-4") });
    return out;
  }, [703, 393], "complex128"),
  "a formula of `evaluate`": eager((nd, x) => nd.evaluate("np.tanh(np.exp(np.sin(x)) + 2 * np.cos(x))", { x }), [3, 70_001], "float32"),
  "a batch of FFTs": eager((nd, x) => nd.fft.fft(x), [301, 509], "complex128"),
  "a batch of real FFTs": eager((nd, x) => nd.fft.rfft(x), [3, 201, 2 * 257], "float32"),
  "a batch of inverse real FFTs": eager((nd, x) => nd.fft.irfft(x), [601, 258], "complex64"),
  "sorted rows": eager((nd, x) => [nd.sort(x), nd.argsort(x)], [101, 1001]),
  "a stack of SVDs": eager((nd, x) => nd.linalg.svd(x), [61, 24, 20]),
  "a stack of inverses": eager((nd, x) => nd.linalg.inv(x), [5, 21, 40, 40], "complex128"),
};

/** FNV-1a of the bytes of some arrays, which it disposes of. */
export function digest(result) {
  let hash = 0x811c9dc5;
  for (const array of Array.isArray(result) ? result : [result]) {
    const { buffer, byteOffset, byteLength } = array.dataSync();
    const bytes = new Uint8Array(buffer, byteOffset, byteLength);
    for (let at = 0; at < byteLength; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
    array.dispose();
  }
  return hash;
}

/** Repeats work, and never yields, until workers have done shares of two runs. It gives the distinct digests. */
export function digestsOnceShared(nd, work, name = "the work") {
  const [digests, start] = [new Set(), performance.now()];
  for (let shared = 0; shared < 2; ) {
    if (performance.now() - start > PATIENCE_MS) throw new Error(`no worker took a share of ${name}`);
    const before = nd.stats().worker_shares;
    digests.add(digest(work()));
    if (nd.stats().worker_shares > before) shared++;
  }
  return [...digests];
}

/** The names of the cases whose bits differ between one thread and these counts. */
export default async function differences(counts, pattern = "") {
  const nd = await import("ndweb");
  await nd.init({ device: "cpu", threads: 1 });
  const works = Object.entries(CASES).filter(([name]) => name.match(pattern)).map(([name, make]) => [name, make(nd)]);
  const [expected, names] = [works.map(([, work]) => digest(work())), []];
  for (const threads of counts) {
    await nd.init({ threads });
    // On a busy machine, a page's workers may take longer to load than `init` waits.
    if (!globalThis.process) await new Promise((resolve) => setTimeout(resolve, 1000));
    if (nd.stats().threads !== threads) throw new Error(`${nd.stats().threads} threads in place of ${threads}`);
    works.forEach(([name, work], at) => String(digestsOnceShared(nd, work, name)) === String(expected[at]) || names.push(`${name}, on ${threads}`));
  }
  return names;
}
