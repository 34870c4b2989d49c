// A user's tests can fail: by Node's deep equality, and by the assertions of `testing`.
import assert, { strict } from "node:assert";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import * as nd from "ndweb";
import { root } from "../../scripts/lib/process.mjs";
import { DIFFERENT, EQUAL } from "../support/comparisons.mjs";
import { testOnBoth, testOnGpu } from "../support/devices.mjs";

for (const [name, { deepEqual, notDeepEqual }] of Object.entries({ loose: assert, strict })) {
  test(`Node's ${name} equality compares dtypes, shapes and values`, () => {
    for (const make of EQUAL) deepEqual(...make(), String(make));
    for (const make of DIFFERENT) {
      notDeepEqual(...make(), String(make));
      assert.throws(() => deepEqual(...make().reverse()), assert.AssertionError, String(make));
    }
  });
}

test("equality sees the values as they are now, and shows them", () => {
  const [a, b] = [nd.array([1, 2]), nd.array([1, 2])];
  strict.deepEqual(a, b);
  b[1] = 77;
  assert.throws(() => strict.deepEqual(a, b), /77/);
  assert.throws(() => strict.deepEqual(nd.placeholder("x", [2]), nd.placeholder("y", [2])), /no values/);
});

test("an assertion does not pass for arguments that NumPy's refuses", () => {
  const { assert_equalSync, assert_almost_equalSync, assert_approx_equalSync } = nd.testing;
  for (const list of [[3, 3], [3], []]) assert.throws(() => assert_equalSync(list, 3), { name: "AssertionError" });
  assert_equalSync(nd.array([3, 3]), 3);
  assert.throws(() => assert_almost_equalSync(1, 1.5, null), { name: "TypeError" });
  assert.throws(() => assert_approx_equalSync({ re: 1, im: 5 }, 1), { name: "TypeError" });
});

// NumPy 2.4 gives the same verdicts.
testOnBoth("the assertions pass and fail as NumPy's do", async (nd, expect) => {
  const { assert_allclose: close, assert_array_equal: equal } = nd.testing;
  const a = nd.add(Float32Array.of(1, 2, NaN, Infinity), 0);
  const passes = [
    () => close(a, [1, 2 + 1e-7, NaN, Infinity]),
    () => close(a, [1.05, 2, NaN, Infinity], 0, 0.1),
    () => close([0.5], [1], { rtol: 0.5 }),
    () => close(nd.zeros([0, 3]), 7),
    () => equal(a, [1, 2, NaN, Infinity]),
    () => equal(0, [[0, -0]]),
    () => equal(nd.arange(2), [false, true]),
    () => equal(a, a.copy(), { strict: true }),
  ];
  for (const call of passes) expect(await call(), undefined, String(call));
  const failures = [
    [() => close(a, [1, 2 + 1e-6, NaN, Infinity]), /rtol=1e-7, atol=0\nMismatched elements: 1 \/ 4 \(25.0%\)/],
    [() => close(a, a, { equal_nan: false }), /\[2\]: nan \(ACTUAL\), nan \(DESIRED\)/],
    [() => close(a, [1, 2, NaN, -Infinity], 1), /\[3\]: inf \(ACTUAL\), -inf \(DESIRED\)/],
    [() => close([1], [0.5], { rtol: 0.5 }), /absolute difference among violations: 0.5\n.*violations: 1.0\n/],
    [() => close({ re: 1, im: 1 }, { re: 1, im: -1 }), /absolute difference among violations: 2.0/],
    [() => close([[1, 1]], [1, 1]), /shapes \(1, 2\), \(2,\) mismatch/],
    [() => equal([[1, 2], [3, 4]], [[1, 2], [5, 4]], "why"), /not equal\nwhy\n[^]*\[1, 0\]: 3.0 [^]*DESIRED: array\(\[\[1., 2.\]/],
    [() => equal([2n ** 62n], [2n ** 62n + 1n], { verbose: false }), /violations: 1\n.*$/],
    [() => equal(nd.float32(0.1), 0.1), /1 \/ 1/],
    [() => equal([1], 1, { strict: true }), /shapes \(1,\), \(\) mismatch/],
    [() => equal(a, a.astype("float64"), { strict: true }), /dtypes float32, float64 mismatch/],
  ];
  for (const [call, message] of failures) await expect.rejects(call, "AssertionError", message);
  await expect.throws(() => nd.testing.assert_array_equalSync([1], [2]), "AssertionError", /^testing\.assert_array_equal: /);
});

testOnGpu("a Sync assertion refuses values that are on the GPU", async (nd, expect) => {
  const a = nd.add(Float32Array.of(1), 1);
  await expect.throws(() => nd.testing.assert_allcloseSync(a, 2), "DeviceError", /await testing\.assert_allclose/);
  await nd.testing.assert_allclose(a, 2);
});

test("a failure that nothing awaits still fails the run, and names its line", () => {
  const code = `import { test } from "node:test"; import * as nd from "ndweb"; await nd.init();
    test("forgetful", function forgetful() { nd.testing.assert_allclose([1], [2]); });`;
  const options = { cwd: root, encoding: "utf8", env: { ...process.env, NODE_TEST_CONTEXT: undefined } };
  const { status, stdout } = spawnSync(process.execPath, ["--input-type=module", "--eval", code], options);
  assert.equal(status, 1);
  assert.match(stdout, /Not equal to tolerance/);
  return strict.rejects((function caller() { return nd.testing.assert_allclose([1], [2]); })(), { stack: /at caller/ });
});
