// The adapters' functions on a sample of the conformance cases. Set ALL_CASES to replay every case.
import assert from "node:assert/strict";
import { test } from "node:test";
import { DEFINITIONS } from "../../pkg/adapters/register.js";
import { loadSuite } from "../conformance/suite.mjs";
import { LIBRARIES } from "./libraries.mjs";
import { replay } from "./replay.mjs";

const { pools, units } = loadSuite();
const NAMES = [...Object.keys(DEFINITIONS), "shape", "ndim", "size", "get_dtype_name"];
const cases = Object.fromEntries(NAMES.map((name) => [name, []]));
for (const testCase of units.flatMap((unit) => unit.cases)) cases[testCase[0]]?.push(testCase);

/** Cases from all over the list, and other ones for each library. */
function spread(list, first) {
  const position = (at) => ((at + 1) * 0.618034 + first / LIBRARIES.length) % 1;
  return [...list.keys()].sort((a, b) => position(a) - position(b)).map((at) => list[at]);
}

LIBRARIES.forEach((library, number) => {
  test(`${library.name} gives NumPy's answers`, async () => {
    await library.select();
    const problems = [];
    for (const name of NAMES) {
      if (name.startsWith("fft.") && !library.dtypes.includes("complex64")) continue;
      const wanted = process.env.ALL_CASES ? Infinity : name === "pad" ? 40 : 6;
      let count = 0;
      for (const testCase of spread(cases[name], number)) {
        const outcome = replay(library, testCase, pools);
        if (outcome?.problem) problems.push(`${name} ${JSON.stringify(testCase[1])}: ${outcome.problem}`);
        if (outcome && ++count === wanted) break;
      }
      if (count === 0) problems.push(`${name}: no case was replayed`);
    }
    assert.deepEqual(problems, []);
  });
});
