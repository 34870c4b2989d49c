// The text helpers, the assertions and `lib`, against NumPy (fixtures/helpers.py).
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { nd } from "./fixtures/files.mjs";

function outcome(text) {
  try {
    const value = nd.evaluate(text) ?? null;
    return value instanceof nd.NDArray ? { array: `${value}` } : value;
  } catch (error) {
    return { error: error.name };
  }
}

test("each text gives NumPy's value, or its error", () => {
  const cases = JSON.parse(readFileSync(new URL("fixtures/helpers.json", import.meta.url)));
  const results = cases.map(([text, expected]) => [text, expected, outcome(text)]);
  assert.ok(cases.length > 300);
  assert.deepEqual(results.filter(([, expected, actual]) => !isDeepStrictEqual(actual, expected)).map((result) => JSON.stringify(result)), []);
});

test("printoptions puts the old options back, also after an error or a wait", async () => {
  const [a, usual] = [nd.array([1 / 3]), nd.get_printoptions()];
  assert.deepEqual(usual, { precision: 8, threshold: 1000, edgeitems: 3, linewidth: 75, suppress: false, nanstr: "nan", infstr: "inf", sign: "-", floatmode: "maxprec" });
  assert.equal(nd.printoptions({ precision: 2, threshold: Infinity }, () => `${a}`), "array([0.33])");
  assert.equal(await nd.printoptions({ precision: 1 }, async () => `${await a.item()} ${a}`), `${1 / 3} array([0.3])`);
  assert.throws(() => nd.printoptions({ sign: "+" }, () => a.reshape(2)), nd.ValueError);
  await assert.rejects(nd.printoptions({ sign: "+" }, async () => a.reshape(2)), nd.ValueError);
  assert.deepEqual(nd.get_printoptions(), usual);
});

test("as_strided stays within the array's memory, and writes only where no element repeats", () => {
  const { as_strided } = nd.lib.stride_tricks;
  const a = nd.arange(9, { dtype: "int32" });
  as_strided(a, [3], [16]).fill(-1);
  assert.deepEqual(a.tolistSync(), [-1, 1, 2, 3, -1, 5, 6, 7, -1]);
  for (const view of [as_strided(a, [3, 3], [4, 8]), as_strided(a, [2], [0]), as_strided(a, { writeable: false }), as_strided(nd.broadcast_to(a, [9]))]) {
    assert.throws(() => view.fill(0), /read-only/);
  }
  for (const [shape, strides] of [[[10], [4]], [[2], [-4]], [[2], [2 ** 34]], [[2], [2]], [[2], [NaN]], [[2], [4, 4]], [[2], null], [[-1], [4]]]) {
    assert.throws(() => as_strided(a, shape, strides), /ValueError: lib.stride_tricks.as_strided/, `${shape} by ${strides}`);
  }
  assert.throws(() => as_strided(a, [2 ** 20, 2 ** 20], [0, 0]), nd.MemoryError);
  assert.throws(() => nd.jit((x) => as_strided(x, [2], [4]))(a), nd.TypeError);
});

test("a count of digits has a limit", () => {
  assert.throws(() => nd.binary_repr(1, 2 ** 30), /ValueError: binary_repr: width/);
  assert.throws(() => nd.format_float_positional(1, { pad_left: 2 ** 30 }), /ValueError: format_float_positional: pad_left/);
});

test("finfo and iinfo take their dtype by name", () => {
  assert.deepEqual([nd.finfo({ dtype: "float32" }).bits, nd.iinfo({ int_type: nd.int8 }).max], [32, 127]);
});
