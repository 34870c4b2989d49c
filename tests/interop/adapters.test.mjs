// The adapters on the libraries' CPU back ends. Set ALL_CASES to replay every conformance case.
import assert from "node:assert/strict";
import { test } from "node:test";
import { underJit } from "./backends.mjs";
import { TRACEABLE, kindsOfHazard, tryHazards } from "./hazards.mjs";
import { LIBRARIES } from "./libraries.mjs";
import { replaySample } from "./replay.mjs";
import { pools, shuffledCases } from "./sample.mjs";

function testHazards(library, kind) {
  test(`${library.name}: ${kind}`, async () => {
    await library.select();
    assert.deepEqual(tryHazards(library, kind), []);
  });
}

LIBRARIES.forEach((library, number) => {
  test(`${library.name} gives NumPy's answers`, async () => {
    await library.select();
    const wanted = (name) => (process.env.ALL_CASES ? Infinity : name === "pad" ? 40 : 6);
    assert.deepEqual(replaySample(library, shuffledCases(number / LIBRARIES.length), pools, wanted), []);
  });

  for (const kind of kindsOfHazard(library.dtypes.includes("complex64"))) testHazards(library, kind);
  if (library.jax) for (const kind of TRACEABLE) testHazards(underJit(library), kind);
});
