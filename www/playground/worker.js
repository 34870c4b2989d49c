// Runs one program. It posts `{ slot, text, image }` for each value shown, and `{ isDone, error }` when
// the program's body has ended.
import * as nd from "ndweb";
import { coloured, stretched, thinned } from "../lib/heat.js";

const [MOST_OUTPUTS, MOST_MEMBERS, DEEPEST, LONGEST_TEXT] = [100, 100, 4, 5000];
const AsyncFunction = (async () => {}).constructor;
const reads = [];
let slots = 0;

function describe(value, depth = 0) {
  const isList = Array.isArray(value) || ArrayBuffer.isView(value);
  if (!isList && value?.constructor !== Object) return String(value);
  if (depth === DEEPEST) return "…";
  const member = (each) => describe(each, depth + 1);
  const members = isList
    ? Array.prototype.slice.call(value, 0, MOST_MEMBERS + 1).map(member)
    : Object.entries(value).map(([name, each]) => `${name}: ${member(each)}`);
  const text = members.fill("…", MOST_MEMBERS).slice(0, MOST_MEMBERS + 1).join(", ");
  return isList ? `[${text}]` : `{ ${text} }`;
}

const post = (slot, value, image) => postMessage({ slot, text: describe(value).slice(0, LONGEST_TEXT), image });

async function postValues(slot, array) {
  const host = array.to_device("cpu");
  const isMatrix = host.ndim === 2 && host.size > 0;
  const image = isMatrix ? nd.scope(() => nd.to_image_data(coloured(stretched(thinned(host))))) : undefined;
  post(slot, host, (await Promise.all([image, host.ravel().get(":1").data()]))[0]);
  host.dispose();
}

/** A traced array, which has no values, refuses with a `TypeError`. Its text is all that there is. */
const follow = (work) => reads.push(work.catch((error) => (error instanceof nd.TypeError ? undefined : error)));

/** Text goes out at once, so that a loop that never ends still shows it. Values follow when they are read. */
function show(...values) {
  const isArrays = (value) => Array.isArray(value) && value[0] instanceof nd.NDArray;
  for (const value of values.flatMap((value) => (isArrays(value) ? value : [value]))) {
    const slot = slots++;
    if (slot === MOST_OUTPUTS) post(slot, "Further output is left out.");
    if (slot >= MOST_OUTPUTS) return;
    post(slot, value);
    const complete = (value) => (value instanceof nd.NDArray ? postValues(slot, value) : post(slot, value));
    if (value instanceof nd.NDArray) follow(complete(value));
    if (value instanceof Promise) follow(value.catch(String).then(complete));
  }
}

const shown = Object.fromEntries(["log", "info", "debug", "warn", "error", "table"].map((name) => [name, show]));

onmessage = async ({ data: { code, device } }) => {
  try {
    await nd.init({ device });
    // An example from the manual runs as it is.
    const body = code.replace(/^import \* as nd from ["']ndweb["'];?/m, "");
    await new AsyncFunction("nd", "show", "console", body)(nd, show, { ...console, ...shown });
    const failure = (await Promise.all(reads)).find(Boolean);
    if (failure) throw failure;
    postMessage({ isDone: true, dispatches: nd.stats().dispatches });
  } catch (error) {
    await Promise.all(reads);
    postMessage({ isDone: true, error: String(error) });
  }
};
