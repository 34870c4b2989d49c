import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { formatFailures, loadSuite } from "./suite.mjs";
import { documentedCells, formatCells, isListed } from "./table.mjs";

/** Defines one test for each function and known fault, on the device that `open` gives. */
export function defineTests(title, open, { pools, units, isSample } = loadSuite()) {
  describe(title, () => {
    let device;
    before(async () => {
      device = await open(pools);
    });
    after(() => device?.close());

    for (const unit of units) {
      test(`${unit.group}/${unit.name}`, async () => {
        const failures = await device.run(unit);
        assert.ok(failures.length === 0, formatFailures(unit, failures));
        if (isSample || !device.placements || !isListed(unit)) return;
        const observed = formatCells(await device.placements(unit));
        assert.equal(documentedCells(unit.name), observed, "docs/functions.md says where it runs");
      });
    }
  });
}
