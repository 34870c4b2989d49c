// The site under `auto`, with an adapter that passes for hardware.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { pickSmallPicture } from "./parts/lab.mjs";
import { QUICK, buildSite, testParts, visitorOf } from "./site.mjs";
import { assertPixels } from "./visitor.mjs";

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const alias = { ndweb$: beside("hardware.mjs"), "ndweb/polynomial$": beside("hardware-polynomial.mjs") };
const folder = await buildSite({ ...QUICK, resolve: { alias } });

describe("the site under auto, with a GPU", () => {
  const visitor = visitorOf({ folder, webgpu: true });
  const sentence = () => visitor.page.textContent("#device");

  async function loseDevice() {
    await visitor.page.evaluate("loseDevice().then(() => {})");
    await visitor.page.getByText("Running on the CPU. The browser took the GPU away.").waitFor();
    await visitor.settled();
  }

  test("it says that it uses the GPU", async () => {
    // The lab's own picture would take the software adapter many seconds.
    await visitor.chooseDevice("CPU");
    await visitor.open("lab");
    await pickSmallPicture(visitor);
    await visitor.chooseDevice("Auto");
    assert.equal(await sentence(), "Running on the CPU, and on your GPU where that is faster.");
  });
  testParts(visitor, "auto", ["everywhere"]);

  test("the dish outlives a lost device, or starts again if it was only there", async () => {
    const middle = () => visitor.pixels("canvas", [160, 80, 64, 64]);
    await visitor.open("simulation");
    await visitor.press("Reset");
    const start = await middle();
    await visitor.press("Step");
    const stepped = await middle();
    await loseDevice();
    assertPixels(await middle(), stepped, 3);

    await visitor.chooseDevice("WebGPU");
    assert.equal(await sentence(), "Running on your GPU.");
    await visitor.press("Step");
    await loseDevice();
    assertPixels(await middle(), start);
    assert.equal(await visitor.error(), "");
  });
});
