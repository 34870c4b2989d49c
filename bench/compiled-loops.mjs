// Loops, a training step and long traces, beside NumPy and JAX on one thread. compiled_loops.py has the twins.
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Failure } from "../scripts/lib/process.mjs";
import { table } from "./format.mjs";
import { runPython } from "./native-numpy.mjs";

const TWINS = fileURLToPath(new URL("compiled_loops.py", import.meta.url));
const BUDGET_MS = 1000;

function lorenzStep(nd, state, h = 0.001) {
  const slope = ([x, y, z]) => nd.stack([y.subtract(x).multiply(10), x.multiply(nd.subtract(28, z)).subtract(y), x.multiply(y).subtract(z.multiply(8 / 3))]);
  const k1 = slope(state);
  const k2 = slope(state.add(k1.multiply(h / 2)));
  const k3 = slope(state.add(k2.multiply(h / 2)));
  const k4 = slope(state.add(k3.multiply(h)));
  return state.add(k1.add(k2.add(k3).multiply(2)).add(k4).multiply(h / 6));
}

const trajectory = (nd, start) => nd.scan((state) => Array(2).fill(lorenzStep(nd, state)), start, null, { length: 10_000 })[1];

/** So many steps of Adam on a network of `tanh` layers with these widths. It gives the last loss. */
function adam(nd, batch, widths, steps) {
  const rng = nd.random.default_rng(0);
  const normal = (...shape) => rng.standard_normal(shape, "float32");
  const [x, y] = [normal(batch, widths[0]), normal(batch, widths.at(-1))];
  const first = widths.slice(1).map((width, at) => [normal(widths[at], width).divide(Math.sqrt(widths[at])), normal(width)]);
  const predict = (layers) => layers.reduce((h, [w, b], at) => nd.matmul(at > 0 ? nd.tanh(h) : h, w).add(b), x);
  const loss = (layers) => nd.square(predict(layers).subtract(y)).mean();
  const update = (layers, m, v, t) => {
    const [value, g] = nd.value_and_grad(loss)(layers);
    m = nd.tree_map((m, g) => m.multiply(0.9).add(g.multiply(0.1)), m, g);
    v = nd.tree_map((v, g) => v.multiply(0.999).add(g.multiply(g).multiply(0.001)), v, g);
    const rate = nd.sqrt(nd.subtract(1, nd.power(0.999, t))).divide(nd.subtract(1, nd.power(0.9, t))).multiply(1e-3);
    return [nd.tree_map((p, m, v) => p.subtract(m.multiply(rate).divide(nd.sqrt(v).add(1e-8))), layers, m, v), m, v, value];
  };
  const step = nd.jit(update, { dynamic_argnums: 3 });
  const zeros = nd.tree_map((p) => nd.zeros_like(p), first);
  return () => {
    let state = [first, zeros, zeros];
    for (let t = 1; t <= steps; t++) state = step(state[0], state[1], state[2], t);
    return state[3];
  };
}

/** The gradient of three layers of rotations and CNOTs on 12 qubits, for 32 sets of angles. */
function circuit(nd, dtype) {
  const [qubits, layers] = [12, 3];
  const cnot = nd.eye(4, { dtype }).get([0, 1, 3, 2]).reshape([2, 2, 2, 2]);
  function energy(angles) {
    let state = nd.eye(1, 2 ** qubits, { dtype }).reshape(Array(qubits).fill(2));
    for (let layer = 0; layer < layers; layer++) {
      for (let q = 0; q < qubits; q++) {
        const [turn, phase] = angles.get(layer, q);
        const [c, s, e] = [nd.cos(turn), nd.sin(turn), nd.exp(phase.multiply({ re: 0, im: 1 }))];
        const gate = nd.stack([nd.stack([c, s.negative()]).multiply(e.conj()), nd.stack([s, c]).multiply(e)]);
        state = nd.moveaxis(nd.tensordot(gate, state, [[1], [q]]), 0, q);
      }
      for (let q = 0; q < qubits - 1; q++) state = nd.moveaxis(nd.tensordot(cnot, state, [[2, 3], [q, q + 1]]), [0, 1], [q, q + 1]);
    }
    const chances = nd.real(state.multiply(state.conj()));
    return chances.get("...", 0).sum().subtract(chances.get("...", 1).sum());
  }
  const angles = nd.random.default_rng(0).uniform(-1, 1, [32, layers, qubits, 2]).astype(nd.real(cnot).dtype);
  const gradient = nd.jit(nd.vmap(nd.grad(energy)));
  return () => nd.abs(gradient(angles));
}

function chain(nd, count) {
  return (x) => {
    for (let step = 0; step < count; step++) x = step % 2 ? x.add(1) : nd.sin(x);
    return x.sum();
  };
}

/** Each makes its inputs, and gives the work. That gives an array, whose sum is checked. */
const ROWS = {
  "Lorenz, 10,000 RK4 steps in a scan, traced at each call": (nd) => () => trajectory(nd, nd.ones(3)),
  "the same under jit": (nd) => ((run) => () => run(nd.ones(3)))(nd.jit((start) => trajectory(nd, start))),
  "its gradient under jit": (nd) => ((run) => () => run(nd.ones(3)))(nd.jit(nd.grad((start) => trajectory(nd, start).mean()))),
  "the same steps as 10,000 jitted calls": (nd) => {
    const step = nd.jit((state) => lorenzStep(nd, state));
    return () => {
      let state = nd.ones(3);
      for (let count = 0; count < 10_000; count++) state = step(state);
      return state;
    };
  },
  "a recurrence in place, 100,000 elements": (nd) => {
    const run = nd.jit((x) => nd.fori_loop(1, x.length, (i, a) => (a.set([i], a.get(i).add(a.get(i.subtract(1)).multiply(0.5))), a), x));
    return () => run(nd.ones(100_000));
  },
  "Adam, 100 steps, batch 32, widths 8-32-32-1": (nd) => adam(nd, 32, [8, 32, 32, 1], 100),
  "Adam, 100 steps, batch 128, widths 64-128-128-10": (nd) => adam(nd, 128, [64, 128, 128, 10], 100),
  "Adam, 20 steps, batch 128, widths 784-256-10": (nd) => adam(nd, 128, [784, 256, 10], 20),
  "a 12-qubit circuit's gradient under vmap, complex128": (nd) => circuit(nd, "complex128"),
  "a 12-qubit circuit's gradient under vmap, complex64": (nd) => circuit(nd, "complex64"),
  "grad of 2,000 chained operations, traced": (nd) => () => nd.grad(chain(nd, 2000))(nd.ones(3)),
  "grad of 8,000 chained operations, traced": (nd) => () => nd.grad(chain(nd, 8000))(nd.ones(3)),
  "grad of 32,000 chained operations, traced": (nd) => () => nd.grad(chain(nd, 32_000))(nd.ones(3)),
  "jit of 100,000 chained operations, traced": (nd) => () => nd.jit(chain(nd, 100_000))(nd.ones(3)),
};

/** The median milliseconds of the runs after the first, and the sum of the result. */
function measure(work) {
  const times = [];
  let result = work();
  for (const start = performance.now(); times.length < 2 || performance.now() - start < BUDGET_MS; ) {
    const before = performance.now();
    result = work();
    times.push(performance.now() - before);
  }
  return { ms: times.sort((a, b) => a - b)[times.length >> 1], sum: result.sum().itemSync() };
}

export async function compiledLoops({ packageFolder, pattern }) {
  const nd = await import(pathToFileURL(path.join(packageFolder, "index.js")));
  await nd.init({ device: "cpu", threads: 1 });
  const lines = [];
  for (const name of Object.keys(ROWS).filter((own) => pattern.test(own))) {
    const own = measure(ROWS[name](nd));
    const { status, stdout, stderr } = runPython([TWINS, name]);
    if (status !== 0) throw new Failure(`the twins need NumPy and JAX: ${stderr?.trim().split("\n").at(-1)}`);
    const twins = JSON.parse(stdout);
    for (const [library, { sum }] of Object.entries(twins)) {
      if (!(Math.abs(sum - own.sum) <= 1e-3 * Math.abs(sum))) throw new Failure(`${name}: ${own.sum} is not ${library}'s ${sum}`);
    }
    lines.push([name, ...[own, twins.NumPy, twins.JAX].map((cell) => (cell ? `${Number(cell.ms.toPrecision(3))}` : ""))]);
  }
  return table(["milliseconds", "ndweb", "NumPy", "JAX"], lines);
}
