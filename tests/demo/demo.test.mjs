// The demo page, built as a static site and driven as a visitor would, with and without WebGPU.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import * as nd from "ndweb";
import { bundle } from "../../scripts/lib/bundle.mjs";
import config from "../../webpack.config.js";
import { openPage } from "../support/browser.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { visit } from "./visitor.mjs";

const PARTS = ["simulation", "explorer", "lab", "quantum", "playground", "benchmark"];
const checks = await Promise.all(PARTS.map((name) => import(`./parts/${name}.mjs`)));

const site = temporaryFolder();
await bundle({ ...config, output: { ...config.output, path: site } });
await nd.init();

for (const webgpu of [false, true]) {
  describe(`the demo page ${webgpu ? "with" : "without"} WebGPU`, () => {
    const requests = [];
    let session, page, visitor;

    before(async () => {
      session = await openPage({ webgpu, folder: site });
      ({ page } = session);
      visitor = visit(page);
      page.setDefaultTimeout(120_000);
      page.on("request", (request) => requests.push(request.url()));
      await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
      // The simulation then waits for its Play button.
      await page.emulateMedia({ reducedMotion: "reduce" });
      await page.goto(session.origin);
      await visitor.settled();
    });
    after(() => session.close());

    test("says which device it uses and why, and switches", async () => {
      assert.match(await page.textContent("#device"), webgpu ? /^On the CPU.*software/ : /^On the CPU.*no WebGPU adapter/);
      await visitor.chooseDevice("CPU");
      await page.getByRole("radio", { name: "WebGPU" }).click();
      await visitor.settled();
      assert.match(await page.textContent("#device"), webgpu ? /^On WebGPU/ : /^On the CPU/);
      assert.match(await visitor.error(), webgpu ? /^$/ : /adapter/);
      assert.equal(await page.getByRole("radio", { name: "CPU" }).isChecked(), !webgpu);
    });

    PARTS.forEach((part, at) => {
      for (const [name, check] of Object.entries(checks[at].default)) {
        test(`${part}: ${name}`, async () => {
          await visitor.open(part);
          await check(visitor, webgpu);
          assert.equal(await visitor.error(), "");
        });
      }
    });

    test("fits a phone, and has a dark theme", async () => {
      await page.setViewportSize({ width: 320, height: 640 });
      for (const part of PARTS) {
        await visitor.open(part);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), part);
      }
      for (const [colorScheme, colour] of [["light", "rgb(246, 246, 250)"], ["dark", "rgb(12, 14, 26)"]]) {
        await page.emulateMedia({ colorScheme });
        assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), colour);
      }
    });

    test("has fetched only its own files", () => {
      assert.ok(requests.some((url) => url.endsWith(".wasm")));
      assert.deepEqual(requests.filter((url) => new URL(url).origin !== session.origin), []);
    });
  });
}
