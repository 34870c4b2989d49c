// The conformance cases of the adapters' functions.
import { DEFINITIONS } from "../../pkg/adapters/register.js";
import { loadSuite } from "../conformance/suite.mjs";

const { pools, units } = loadSuite();
const NAMES = [...Object.keys(DEFINITIONS), "shape", "ndim", "size", "get_dtype_name"];
const cases = Object.fromEntries(NAMES.map((name) => [name, []]));
for (const testCase of units.flatMap((unit) => unit.cases)) cases[testCase[0]]?.push(testCase);

export { pools };

/** Each function's cases, in an order that starts all over the list. Each `seed` from 0 to 1 starts with others. */
export function shuffledCases(seed) {
  const position = (at) => ((at + 1) * 0.618034 + seed) % 1;
  const spread = (list) => [...list.keys()].sort((a, b) => position(a) - position(b)).map((at) => list[at]);
  return Object.fromEntries(NAMES.map((name) => [name, spread(cases[name])]));
}
