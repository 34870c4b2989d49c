// Defines tests from scenarios (see scenario.mjs). Those for WebGPU are sent to a page as text, so
// they can use nothing from the file around them.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { openPage } from "./browser.mjs";
import { play } from "./scenario.mjs";

let opening;
after(async () => (await opening)?.close());

function checkClaims(claims) {
  assert.ok(claims.length > 0, "the scenario expects something");
  for (const { actual, expected, source } of claims) {
    try {
      (expected instanceof RegExp ? assert.match : assert.deepEqual)(actual, expected);
    } catch (error) {
      assert.fail(`${source}\n${error.message}`);
    }
  }
}

export function testOnCpu(name, scenario) {
  test(`cpu: ${name}`, async () => checkClaims((await play(scenario, "cpu")).claims));
}

/** `prepare`, if given, runs in the page first. */
export function testOnGpu(name, scenario, prepare) {
  test(`webgpu: ${name}`, async () => {
    const { page } = await (opening ??= openPage({ webgpu: true }));
    if (prepare) await page.evaluate(prepare);
    const { claims, dispatches } = await page.evaluate(
      `import("/tests/support/scenario.mjs").then(({ play }) => play(${scenario}, "webgpu"))`,
    );
    checkClaims(claims);
    assert.ok(dispatches > 0, "a kernel was dispatched");
  });
}

export function testOnBoth(name, scenario) {
  testOnCpu(name, scenario);
  testOnGpu(name, scenario);
}
