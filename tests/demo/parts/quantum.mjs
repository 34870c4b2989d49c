import assert from "node:assert/strict";
import { EXPECTED } from "../visitor.mjs";

const { angles, entropy, curve } = EXPECTED.quantum;

export default {
  async "the sliders give NumPy's entropy and its curve"(visitor) {
    for (const [at, angle] of angles.entries()) await visitor.part.getByRole("slider").nth(at).fill(String(angle));
    await visitor.settled();
    assert.equal(await visitor.text("[name=entropy]"), entropy.toFixed(4));
    const points = (await visitor.part.locator(".curve").getAttribute("points")).split(" ");
    const levels = await visitor.part.locator(".rule").evaluateAll((rules) => rules.map((rule) => rule.y1.baseVal.value));
    curve.forEach((expected, quarter) => {
      const bits = (points[16 * quarter].split(",")[1] - levels[0]) / (levels[1] - levels[0]);
      assert.ok(Math.abs(bits - expected) < 1e-10, `${bits} is ${expected}`);
    });
  },

  async "the gradient climbs to the most that there can be"(visitor) {
    await visitor.press("Maximise by grad");
    assert.equal(await visitor.text("[name=entropy]"), "2.0000");
  },
};
