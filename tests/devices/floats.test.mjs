// The shaders' quick paths for float32 give what the CPU does, at their boundaries and on a careless driver.
import { testOnGpu } from "../support/devices.mjs";

const FLOATS = 'import("/tests/support/floats.mjs")';

/** The scenario is called as `scenario(nd, expect, floats)`. */
const testFloats = (name, scenario) => testOnGpu(name, `async (nd, expect) => (${scenario})(nd, expect, await ${FLOATS})`);

testFloats("vectors have tails, and views need not start at one", async (nd, expect, { differences, sample }) => {
  for (const size of [16384, 16385, 16387, 262146]) {
    const inputs = [sample(size + 9, 50), sample(size + 9, 50)];
    for (const [from, to] of size > 20000 ? [[4, 4]] : [[0, 0], [1, 4], [4, 3]]) {
      const inPlace = (x, y) => {
        const target = y.get(`${to}:${to + size}`);
        nd.multiply(target, x.get(`${from}:${from + size}`), { out: target });
        return y;
      };
      expect(await differences(inPlace, inputs), [], `${size} from ${from} to ${to}`);
    }
  }
  const square = (x) => x.reshape(131, 131);
  const moves = [
    (x) => nd.pad(square(x), [[1, 2], [3, 1]], { constant_values: -0 }),
    (x) => x.take(nd.arange(17001, { dtype: "int32" }).multiply(7).remainder(x.size)),
    (x) => square(x).subtract(square(x).get(5)),
    (x) => nd.jit((a, b) => a.multiply(b).add(b.T).subtract(a.get(":", ":1")))(square(x), square(x.negative())),
    (x) => nd.jit((a, b) => a.divide(b))(x.get("4:-3"), x.get("7:")),
  ];
  for (const move of moves) expect(await differences(move, [sample(131 * 131, 20)]), [], String(move));
});

testFloats("a fused formula rounds, overflows and underflows at each step", async (nd, expect, { differences, sample, EDGES }) => {
  const { length } = EDGES;
  const column = (period) => Float32Array.from([...Array.from({ length: length ** 3 }, (_, i) => EDGES[Math.floor(i / period) % length]), ...sample(20001, 100)]);
  const inputs = [column(1), column(length), column(length ** 2)];
  const formulas = [
    (x, y, z) => x.multiply(y).multiply(z),
    (x, y, z) => x.multiply(y).subtract(z),
    (x, y, z) => x.add(y).subtract(x).divide(z),
    (x, y, z) => x.divide(y).sqrt().add(z),
    (x, y, z) => x.multiply(y).less(z),
    (x, y, z) => nd.where(x.greater(0), x.divide(y), z.square()),
  ];
  for (const formula of formulas) {
    const work = (x, y, z, device) => (device === "cpu" ? formula : nd.jit(formula))(x, y, z);
    expect(await differences(work, inputs), [], String(formula));
  }
});

testFloats("functions keep their bounds, and give an operand one result whatever lies beside it", async (nd, expect, { differences, sample, ulps, EDGES }) => {
  const limits = [2 ** -13, 0.625, 10, 87.33655, 88.72283, 103.97208, 104, 8192, ...Array.from({ length: 5300 }, (_, n) => (n * Math.PI) / 2)];
  const near = limits.flatMap((x) => [x * (1 - 2 ** -23), x, -x, x * (1 + 2 ** -23)]);
  const values = Float32Array.from([...EDGES, ...near, ...sample(20000), ...sample(20000).map((x) => 27 * x), ...sample(9000).map((x) => 2100 * x)]);
  for (const [name, bound] of Object.entries({ exp: 2, sin: 2, cos: 2, tanh: 3 })) {
    expect(await differences((x) => nd[name](x), [values], (a, b) => ulps(a, b) <= bound), [], name);
    const [alone, besideNaN] = [values, Array.from(values).flatMap((x) => [x, NaN])].map((list) => nd[name](nd.array(list, "float32")));
    const [first, second] = [await alone.data(), await besideNaN.get("::2").data()];
    expect(first.filter((value, at) => !Object.is(value, second[at])).length, 0, name);
  }
});

testFloats("reductions and scans keep special values", async (nd, expect, { differences, sample }) => {
  // Sums of these are exact in any order.
  const whole = (...how) => sample(...how).map((x) => Math.round(x));
  const cases = [
    whole(260 * 270, 400, [Infinity, -Infinity, NaN]),
    whole(260 * 270).map((x) => x * 2 ** -149),
    whole(260 * 270, 400, [2 ** 110]).map((x) => (Math.abs(x) > 4 ? x : x * 2 ** 100)),
    whole(260 * 270, 200, [2 ** 127]).map(Math.abs),
    new Float32Array(260 * 270).fill(-0),
  ];
  const works = [0, 1].flatMap((axis) => [
    (x) => x.reshape(260, 270).sum({ axis }),
    (x) => x.reshape(260, 270).cumsum(axis),
    (x) => nd.jit((a) => a.multiply(0.5).multiply(2).sum({ axis }))(x.reshape(260, 270)),
  ]);
  for (const [number, values] of cases.entries()) {
    for (const work of works) expect(await differences(work, [values]), [], `case ${number}: ${work}`);
  }
  for (const shape of [[-1], [-1, 3], [7, -1, 10]]) {
    expect(await differences((x) => x.reshape(shape).cumsum(shape.indexOf(-1)), [whole(84000)]), [], `${shape}`);
  }
  for (const dtype of ["uint8", "complex128"]) {
    expect(await differences((x) => x.abs().astype(dtype).cumsum(0, dtype), [whole(70001)]), [], dtype);
  }
});

testFloats("a product has NumPy's infinities, NaN and tiny sums", async (nd, expect, { differences, sample }) => {
  const kinds = {
    "infinities on the left": [(n) => sample(n, 60, [Infinity, -Infinity]), (n) => sample(n, 9, [0, 1e-42])],
    "infinities on the right": [(n) => sample(n, 9, [0]), (n) => sample(n, 60, [Infinity, -Infinity])],
    "infinities of one sign on both sides": Array(2).fill((n) => sample(n, 8, [Infinity]).map(Math.abs)),
    "NaN among infinities": Array(2).fill((n) => sample(n, 300, [NaN, Infinity, -Infinity])),
    "subnormals that large values show": [(n) => sample(n).map((x) => x * 2 ** -135), (n) => sample(n).map((x) => x * 2 ** 90)],
    "products that underflow": Array(2).fill((n) => sample(n).map((x) => x * 2 ** -70)),
    "products that overflow": [(n) => sample(n, 200, [2 ** 100]).map(Math.abs), (n) => sample(n, 20, [2 ** 100]).map(Math.abs)],
  };
  for (const [kind, makers] of Object.entries(kinds)) {
    for (const [rows, depth, columns, parts] of [[70, 37, 67, 1], [9, 530, 17, 1], [35, 21, 33, 2], [2, 37, 40, 1]]) {
      const inputs = [rows * depth, depth * columns].map((count, side) => makers[side](count * parts));
      const matrix = (x, shape) => (parts === 2 ? x.view("complex64") : x).reshape(shape);
      const product = (a, b) => matrix(a, [rows, depth]).matmul(matrix(b, [depth, columns]));
      const [a, b] = inputs.map((input) => nd.array(input).to_device("cpu"));
      const scale = Math.max(...(await product(a, b).data()).filter(Number.isFinite).map(Math.abs));
      const isClose = (x, y) => Object.is(x, y) || (Number.isFinite(y) && Math.abs(x - y) <= 1e-5 * scale + depth * 2 ** -149);
      expect(await differences(product, inputs, isClose), [], `${kind}, ${[rows, depth, columns, parts]}`);
    }
  }
});

testFloats("the careless driver has found each way between bits and floats", async (nd, expect, { differences, sample, unusedChanges }) => {
  expect(await differences((x) => x.add(x).reshape(16, 16).matmul(nd.eye(16, { dtype: "float32" })), [sample(256)]), []);
  expect([...unusedChanges], []);
});
