// The site, built as `npm run site` builds it and driven as a visitor would, without WebGPU and on it.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import config from "../../webpack.config.js";
import { testFrame } from "./frame.mjs";
import { testManual } from "./manual.mjs";
import { buildSite, testParts, visitorOf } from "./site.mjs";

const folder = await buildSite();

function testRequests(visitor) {
  test("it has fetched only its own files", () => {
    assert.ok(visitor.requests.some((url) => url.endsWith(".wasm")));
    assert.deepEqual(visitor.requests.filter((url) => new URL(url).origin !== visitor.origin), []);
  });
}

describe("the site without WebGPU, from a plain host", () => {
  const visitor = visitorOf({ folder });

  test("it shows WebGPU as unavailable", async () => {
    await visitor.page.getByText("Running on the CPU. WebGPU is not available in this browser.").waitFor();
    assert.ok(await visitor.page.getByRole("radio", { name: "WebGPU" }).isDisabled());
  });
  testParts(visitor, "cpu", ["everywhere", "onBothDevices", "once"]);
  testFrame(visitor);
  testManual(visitor, folder);
  testRequests(visitor);
});

describe("the site on WebGPU, with the headers of `npm start`", () => {
  const visitor = visitorOf({ folder, webgpu: true, headers: config.devServer.headers });
  const sentence = () => visitor.page.textContent("#device");

  test("it is cross-origin isolated", async () => assert.ok(await visitor.page.evaluate(() => crossOriginIsolated)));

  test("it says plainly which device it uses, and switches", async () => {
    const cores = Math.min(16, await visitor.page.evaluate(() => navigator.hardwareConcurrency));
    const running = `Running on ${cores > 1 ? `${cores} threads of ` : ""}the CPU.`;
    await visitor.page.getByText(`${running} This browser only emulates a GPU.`).waitFor();
    await visitor.chooseDevice("CPU");
    assert.equal(await sentence(), running);

    await visitor.page.evaluate(() => void (navigator.gpu.requestAdapter = async () => null));
    await visitor.page.getByRole("radio", { name: "WebGPU" }).click();
    await visitor.settled();
    assert.equal(await sentence(), `${running} WebGPU would not start.`);
    assert.ok(await visitor.page.getByRole("radio", { name: "CPU" }).isChecked());

    await visitor.page.evaluate(() => delete navigator.gpu.requestAdapter);
    await visitor.chooseDevice("WebGPU");
    assert.equal(await sentence(), "Running on WebGPU, which this browser emulates slowly.");
  });
  testParts(visitor, "webgpu", ["everywhere", "onBothDevices", "withGpu"]);
  testRequests(visitor);
});
