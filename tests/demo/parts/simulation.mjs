import assert from "node:assert/strict";
import { EXPECTED, assertPixels, decoded, inHeat } from "../visitor.mjs";

const [X, Y] = [100, 60];
const around = (visitor) => visitor.pixels("canvas", [X - 10, Y - 10, 21, 21]);

export default {
  async "a drop from the pointer spreads as NumPy computes it"(visitor, webgpu) {
    await visitor.press("Clear");
    assertPixels(await around(visitor), inHeat({ shape: [21, 21], data: new Uint8Array(441) }));
    const { x, y, width } = await visitor.part.locator("canvas").boundingBox();
    await visitor.page.mouse.click(x + ((X + 0.5) * width) / 384, y + ((Y + 0.5) * width) / 384);
    await visitor.settled();
    await visitor.press("Step");
    // Neighbouring levels differ by up to 3 in a channel.
    assertPixels(await around(visitor), inHeat(decoded(EXPECTED.simulation)), 3);
    assert.match(await visitor.text("[name=route]"), webgpu ? /GPU's buffer with 0 read-backs/ : /from the CPU/);
  },

  async "it plays, with a frame rate and its WGSL"(visitor) {
    const before = await around(visitor);
    await visitor.press("Play");
    await visitor.part.locator("[name=rate]", { hasText: /\d/ }).waitFor();
    await visitor.press("Pause");
    assert.ok(Number(await visitor.text("[name=rate]")) > 0);
    assert.notDeepEqual(await around(visitor), before);
    assert.equal((await visitor.text("pre")).match(/@compute/g).length, 2);
  },
};
