// Where NumPy has a scalar and ndweb a 0-d array, a text still does what NumPy does. scalars.py has the outcomes from NumPy.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as nd from "ndweb";

await nd.init({ device: "cpu" });

const CASES = JSON.parse(readFileSync(new URL("scalars.json", import.meta.url)));
const WAYS = {
  "at once": (text, f) => nd.evaluate(text, { f }),
  "with await": (text, f) => nd.evaluate_async(text, { f }),
  "under jit": (text, f) => nd.jit((f) => nd.evaluate(text, { f }))(f),
};

for (const [way, run] of Object.entries(WAYS)) {
  test(`single draws and assigned scalars, ${way}`, async () => {
    for (const [text, expected] of CASES) {
      const outcome = async () => {
        const result = await run(text, nd.array([1, 2], "float32"));
        return [result.dtype, await result.tolist()];
      };
      assert.deepEqual(await outcome().catch((error) => error.name), expected, text);
    }
  });
}
