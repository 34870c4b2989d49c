// Where the rows run. A runtime is { name, measure(row, rounds), close() }.
import { copyFileSync } from "node:fs";
import path from "node:path";
import webpack from "webpack";
import { bundle } from "../scripts/lib/bundle.mjs";
import { packageFolder } from "../scripts/lib/packages.mjs";
import { root } from "../scripts/lib/process.mjs";
import { openPage } from "../tests/support/browser.mjs";
import { temporaryFolder } from "../tests/support/folders.mjs";
import { measureRow } from "./measure.mjs";

const TFJS_WASM = "tfjs-backend-wasm-simd.wasm";

async function startNode() {
  const { default: libraries } = await import("./libraries/index.mjs");
  return {
    name: `Node ${process.versions.node}`,
    measure: (row, rounds) => measureRow(libraries, row, rounds),
    close() {},
  };
}

/** The page is not cross-origin isolated, so every library has one thread, as it has in Node. */
async function startChromium() {
  const folder = temporaryFolder();
  await bundle({
    mode: "production",
    context: root,
    entry: "./bench/page.mjs",
    output: { path: folder },
    optimization: { minimize: false },
    performance: false,
    // The browser build of numpy-ts names Node's modules in its file functions.
    plugins: [new webpack.IgnorePlugin({ resourceRegExp: /^node:/, contextRegExp: /numpy-ts/ })],
  });
  const tfjs = packageFolder("@tensorflow/tfjs-backend-wasm");
  copyFileSync(path.join(tfjs, "dist", TFJS_WASM), path.join(folder, TFJS_WASM));

  const { page, close } = await openPage({ folder });
  await page.addScriptTag({ url: "/main.js" });
  return {
    name: `Chromium ${page.context().browser().version()}`,
    measure: (...args) => page.evaluate((args) => globalThis.measure(...args), args),
    close,
  };
}

export const RUNTIMES = { node: startNode, chromium: startChromium };
