// The packed package has threads with no configuration, once bundlers have minified its worker's script.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import * as esbuild from "esbuild";
import * as vite from "vite";
import { bundle } from "../../scripts/lib/bundle.mjs";
import { packageProgram } from "../../scripts/lib/packages.mjs";
import { appFromTarball } from "../support/app.mjs";
import { openPage } from "../support/browser.mjs";
import { ISOLATION } from "../support/server.mjs";

const app = appFromTarball();
const dist = path.join(app.folder, "dist");

/** Multiplies until a worker has helped, and gives whether that product is right. */
async function helped(nd, wasm) {
  await nd.init({ device: "cpu", threads: 2, wasm });
  const ones = nd.ones([256, 256]);
  for (const start = Date.now(); Date.now() - start < 30_000; await new Promise((resolve) => setTimeout(resolve))) {
    const product = nd.matmul(ones, ones);
    if (nd.stats().worker_shares > 0) return String(product.equal(256).all().itemSync());
  }
  return "no worker helped";
}

const pageWith = (script) => `<!doctype html><link rel="icon" href="data:,"><script type="module" src="${script}"></script>`;
const program = (imports, wasm) => `import * as nd from "ndweb"; ${imports} (${helped})(nd, ${wasm}).then((text) => (globalThis.document ? document.body.append(text) : console.log(text)));`;
app.write("src/index.js", program("", "undefined"));
app.write("src/embedded.js", program('import wasm from "ndweb/ndweb_bg.wasm";', "wasm"));

async function assertPageIsHelped() {
  const { page, close } = await openPage({ folder: dist, path: "/", headers: ISOLATION });
  const text = page.waitForFunction(() => document.body.innerText, undefined, { timeout: 60_000 }).then((it) => it.jsonValue());
  assert.equal(await text.finally(close), "true");
}

test("webpack", async () => {
  await bundle({ mode: "production", context: app.folder, entry: "./src/index.js", output: { path: dist }, performance: false });
  app.write("dist/index.html", pageWith("main.js"));
  await assertPageIsHelped();
});

test("Vite", async () => {
  app.write("index.html", pageWith("/src/index.js"));
  await vite.build({ root: app.folder, logLevel: "warn" });
  await assertPageIsHelped();
});

test("esbuild, for Node, with names kept", async () => {
  const outfile = path.join(dist, "main.cjs");
  const options = { bundle: true, minify: true, keepNames: true, platform: "node", loader: { ".wasm": "binary" }, target: "es2020", logLevel: "error" };
  await esbuild.build({ entryPoints: [path.join(app.folder, "src/embedded.js")], outfile, ...options });
  assert.equal(app.run(process.execPath, outfile), "true\n");
});

test("Jest, with the CommonJS copy", () => {
  app.write("jest/package.json", "{}");
  app.write("jest/helped.test.js", `test("helped", async () => expect(await (${helped})(require("ndweb"))).toBe("true"), 60_000);`);
  app.run(process.execPath, packageProgram("jest", "jest"), "--rootDir", "jest", "--cacheDirectory", `${app.folder}/.cache`);
});
