// Makes the calls from `workerData.first` on, and ends after one that may have broken the module.
import { parentPort, workerData } from "node:worker_threads";
import * as nd from "ndweb/polynomial";
import { Workspace } from "../../conformance/runner/workspace.mjs";
import { helpers } from "./values.mjs";

const { calls, first, pools, progress } = workerData;
const OURS = ["Value", "Type", "Index", "Memory", "Device", "Assertion", "Runtime"].map((kind) => nd[`${kind}Error`]);

let panic = "";
console.error = (text) => (panic = text);
await nd.init({ device: "cpu" });
const placeholders = [];
const named = { nd, ...helpers(nd, placeholders) };

/** A result that is wrongly laid out would show only when it is read. */
function read(result) {
  if (Array.isArray(result)) result.slice(0, 4).forEach((item) => item instanceof nd.NDArray && read(item));
  if (!(result instanceof nd.NDArray)) return;
  result.toString();
  if (placeholders.length > 0) runProgram(result);
  else if (typeof result.size === "number" && result.size < 1e4) result.tobytesSync();
}

function runProgram(output) {
  const program = nd.compile([output, placeholders]);
  for (const n of [5, 1, 0]) {
    const bind = ({ shape, dtype }, at) => [`p${at}`, nd.ones(shape.map((length) => (length instanceof nd.Size ? n : length)), dtype)];
    program.run(Object.fromEntries(placeholders.map(bind)));
  }
}

async function attempt(source) {
  const workspace = new Workspace(nd, pools);
  const call = new Function("operand", ...Object.keys(named), `return ${source}`);
  placeholders.length = 0;
  let outcome = "refused";
  try {
    let pending;
    nd.scope(() => {
      const result = call((json) => workspace.build(json), ...Object.values(named));
      outcome = "returned";
      if (result instanceof Promise) pending = result;
      else read(result);
    });
    await pending;
  } catch (error) {
    if (!OURS.some((Class) => error instanceof Class)) throw error;
  }
  return outcome;
}

for (let at = first; at < calls.length; at++) {
  Atomics.store(progress, 0, at);
  try {
    if ((await attempt(calls[at])) === "returned") Atomics.add(progress, 1, 1);
    const total = nd.scope(() => nd.arange(5).sum().itemSync());
    if (Number(total) !== 10) throw new Error(`the next call gave ${total}`);
  } catch (error) {
    parentPort.postMessage({ at, problem: panic || String(error) });
    if (panic || error instanceof nd.TrapError) process.exit();
  }
}
Atomics.store(progress, 0, calls.length);
