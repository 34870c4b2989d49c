// Defines tests that each start on a fresh device, which they can reach through adapter.mjs.
import { testOnGpu } from "../support/devices.mjs";

/** The scenario is called as `scenario(nd, expect, adapter)`. */
export function testOnOwnDevice(name, scenario, { limit } = {}) {
  const adapter = 'import("/tests/robustness/adapter.mjs")';
  testOnGpu(
    name,
    `async (nd, expect) => (${scenario})(nd, expect, await ${adapter})`,
    `${adapter}.then(({ renew }) => renew(${limit}))`,
  );
}
