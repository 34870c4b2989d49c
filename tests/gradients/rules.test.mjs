// First and second derivatives of every differentiable function, against central differences.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as nd from "ndweb/polynomial";
import { CASES } from "./cases/index.mjs";
import { assertClose } from "./close.mjs";
import { difference, directionOf, inputsOf, joined, lossOf, slope } from "./differences.mjs";

await nd.init({ device: "cpu" });

const GROUPS = "core indexing elementwise special reduction shape product polynomials fft".split(" ");
const NOT_DIFFERENTIABLE = {
  "takes no array of floats": `frombuffer zeros ones empty arange eye identity indices tri
    tril_indices triu_indices diag_indices ravel_multi_index unravel_index
    bitwise_and bitwise_or bitwise_xor invert left_shift right_shift bartlett blackman hamming hanning kaiser`,
  "looks only at shapes and dtypes": `zeros_like ones_like empty_like ndim shape size
    get_dtype_name result_type promote_types can_cast`,
  "has a shape that depends on values": "roots polydiv",
  "gives booleans or integers": `equal not_equal less less_equal greater greater_equal nonzero
    flatnonzero argwhere count_nonzero signbit isnan isinf isfinite isclose allclose array_equal
    logical_and logical_or logical_xor logical_not argmin argmax all any
    bitwise_count gcd lcm isneginf isposinf iscomplex isreal array_equiv nanargmin nanargmax`,
  "needs values to choose its dtype": "real_if_close",
};

function check(own, dtype) {
  const [inputs, loss] = [inputsOf(own, dtype), lossOf(own)];
  const gradient = nd.jit(nd.grad(loss));
  const [first, second] = [21, 31].map((seed) => directionOf(inputs, seed));
  const specs = (arrays) => arrays.map((array) => [array.dtype, array.shape]);
  assert.deepEqual(specs(gradient(inputs)), specs(inputs));
  for (const direction of [first, second]) {
    const expected = difference(loss, inputs, direction).itemSync();
    assertClose(slope(gradient(inputs), direction).itemSync(), expected, 1e-7, "first");
  }

  const curvature = nd.grad((point) => slope(nd.grad(loss)(point), first))(inputs);
  const expected = difference((point) => joined(gradient(point)), inputs, first).tolistSync();
  assertClose(joined(curvature).tolistSync(), expected, 1e-6, "second");
}

for (const [name, cases] of Object.entries(CASES)) {
  test(`${name} matches finite differences`, () => {
    const faults = cases.flatMap((own, number) =>
      own.dtypes.flatMap((dtype) => {
        try {
          nd.scope(() => check(own, dtype));
          return [];
        } catch (error) {
          return [`${name}, case ${number}, ${dtype}: ${error.message}`];
        }
      }),
    );
    assert.ok(faults.length === 0, faults.join("\n"));
  });
}

test("each function of the covered groups has cases, or a reason to have none", () => {
  const groups = JSON.parse(
    readFileSync(new URL("../conformance/functions.json", import.meta.url)),
  );
  const excused = Object.values(NOT_DIFFERENTIABLE).flatMap((names) => names.split(/\s+/));
  const isAmiss = (name) => name in CASES === excused.includes(name);
  assert.deepEqual(GROUPS.flatMap((group) => groups[group]).filter(isAmiss), []);
});
