// Times each kind of work on both devices, in a worker so that the page stays alive.
// It posts `{ adapter, total }`, then `{ work, device, ms }` for each timing, and last `{ isDone, error }`.
import * as nd from "ndweb";
import { adapterInfo } from "../lib/adapter.js";

const [ROUNDS, BATCH_MS, BUDGET_MS] = [7, 20, 1500];

const fused = nd.jit((x, y) => x.multiply(y).add(x.multiply(2)).sqrt());

const WORK = {
  add: ({ x, y }) => x.add(y),
  "take rows": ({ x, rows }) => nd.take(x, rows, { axis: 0, mode: "clip" }),
  pad: ({ x }) => nd.pad(x, 8, { mode: "reflect" }),
  "fused sqrt(xy + 2x)": ({ x, y }) => fused(x, y),
  "sum of columns": ({ x }) => x.sum({ axis: 0 }),
  matmul: ({ x, y }) => x.matmul(y),
  fft2: ({ x }) => nd.fft.fft2(x),
  "sort rows": ({ x }) => nd.sort(x),
};

function inputsOn(device, side) {
  const random = nd.random.default_rng(1);
  const square = () => random.random([side, side], { dtype: "float32" }).to_device(device);
  return { x: square(), y: square(), rows: random.integers(0, side, side, { dtype: "int32" }).to_device(device) };
}

/** Runs the work `count` times. Reading one element waits for all of it. The loop never yields, so it frees its own results. */
async function batch(work, inputs, count) {
  const start = performance.now();
  for (let i = 1; i < count; i++) nd.scope(() => void work(inputs));
  const first = await work(inputs).ravel().get(0).real().item();
  return { first, ms: (performance.now() - start) / count };
}

async function measure(work, inputs) {
  // The first call compiles.
  const { first } = await batch(work, inputs, 1);
  let count = 1;
  while ((await batch(work, inputs, count)).ms * count < BATCH_MS) count *= 3;
  const [times, end] = [[], performance.now() + BUDGET_MS];
  do times.push((await batch(work, inputs, count)).ms);
  while (times.length < ROUNDS && performance.now() < end);
  return { first, ms: times.sort((a, b) => a - b)[times.length >> 1] };
}

async function openDevices() {
  try {
    await nd.init({ device: "webgpu" });
  } catch {
    await nd.init({ device: "cpu" });
    return { devices: ["cpu"], adapter: "WebGPU is not available in this browser, so only the CPU is measured." };
  }
  const { name, isSoftware } = await adapterInfo();
  const caution = isSoftware ? " The browser emulates it, so its times say nothing about a real GPU." : "";
  return { devices: ["cpu", "webgpu"], adapter: `The GPU is “${name}”.${caution}` };
}

async function run(side) {
  const { devices, adapter } = await openDevices();
  const { threads } = nd.stats();
  postMessage({ adapter: threads > 1 ? `The CPU has ${threads} threads. ${adapter}` : adapter, total: devices.length * Object.keys(WORK).length });
  const inputs = Object.fromEntries(devices.map((device) => [device, inputsOn(device, side)]));
  for (const [name, work] of Object.entries(WORK)) {
    let expected;
    for (const device of devices) {
      const before = nd.stats().dispatches;
      const { first, ms } = await measure(work, inputs[device]);
      expected ??= first;
      if (nd.stats().dispatches > before !== (device === "webgpu")) throw new Error(`${name} did not run on ${device}`);
      if (!(Math.abs(first - expected) <= 1e-4 * Math.abs(expected))) throw new Error(`the devices differ on ${name}`);
      postMessage({ work: name, device, ms });
    }
  }
}

onmessage = ({ data: side }) =>
  run(side).then(
    () => postMessage({ isDone: true }),
    (error) => postMessage({ isDone: true, error: error.message }),
  );
