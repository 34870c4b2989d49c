// Runs one program. It posts `{ slot, text, image }` for each value shown, and then `{ isDone, error }`.
import * as nd from "ndweb";
import { coloured, stretched } from "../lib/heat.js";

const [MOST_OUTPUTS, LONGEST_TEXT, LONGEST_SIDE] = [100, 5000, 1024];
const AsyncFunction = (async () => {}).constructor;
const reads = [];
let slots = 0;

function describe(value) {
  const plain = (_, member) => {
    if (member instanceof nd.NDArray || typeof member === "bigint") return String(member);
    return ArrayBuffer.isView(member) ? Array.from(member) : member;
  };
  const isData = Array.isArray(value) || value?.constructor === Object;
  return (isData ? JSON.stringify(value, plain) : String(value)).slice(0, LONGEST_TEXT);
}

function heatMap(array) {
  if (array.ndim !== 2 || array.size === 0) return undefined;
  const every = `::${Math.ceil(Math.max(...array.shape) / LONGEST_SIDE)}`;
  return nd.scope(() => nd.to_image_data(coloured(stretched(array.get(every, every)))));
}

async function showValues(slot, array) {
  const host = array.to_device("cpu");
  const [image] = await Promise.all([heatMap(host), host.ravel().get(":1").data()]);
  postMessage({ slot, text: describe(host), image });
  host.dispose();
}

/** Text goes out at once, so that a loop that never ends still shows it. An array's values follow. */
function show(...values) {
  for (const value of values) {
    const slot = slots++;
    if (slot === MOST_OUTPUTS) postMessage({ slot, text: "Further output is left out." });
    if (slot >= MOST_OUTPUTS) return;
    postMessage({ slot, text: describe(value) });
    if (value instanceof nd.NDArray) reads.push(showValues(slot, value).catch((error) => error));
  }
}

onmessage = async ({ data: { code, device } }) => {
  try {
    await nd.init({ device });
    // An example from the manual runs as it is.
    const body = code.replace(/^import \* as nd from "ndweb";?/m, "");
    await new AsyncFunction("nd", "show", "console", body)(nd, show, { ...console, log: show });
    const failure = (await Promise.all(reads)).find(Boolean);
    if (failure) throw failure;
    postMessage({ isDone: true, dispatches: nd.stats().dispatches });
  } catch (error) {
    await Promise.all(reads);
    postMessage({ isDone: true, error: String(error) });
  }
};
