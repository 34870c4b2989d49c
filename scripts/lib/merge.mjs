// Merges the wrapper's scripts into core.js, since one file compresses better than many.
import { readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "./process.mjs";

const pkg = path.join(root, "pkg");
const MERGED = "merged.js";

/** What other entries import too. These stay files, so that all share their state. */
const SHARED = ["entries.js", "errors.js", "guard.js", "module.js", "wasm/ndweb.js"];
const OTHER_ENTRIES = ["raw.js", "generated/raw.js", "jax.js", "tfjs.js", "generated/parameters.js", "adapters/"];
const KEPT = [...SHARED, ...OTHER_ENTRIES, MERGED].map(path.normalize);

async function sharedFile({ context, request }) {
  const file = path.resolve(context, request);
  const name = SHARED.find((shared) => path.join(pkg, shared) === file);
  return name && `./${name}`;
}

export async function mergeScripts() {
  const publicNames = Object.keys(await import(pathToFileURL(path.join(pkg, "index.js"))));
  // webpack may only just have been installed.
  const { bundle } = await import("./bundle.mjs");
  await bundle({
    mode: "production",
    target: "es2022",
    entry: path.join(pkg, "core.js"),
    output: { path: pkg, filename: MERGED, module: true, library: { type: "module" } },
    experiments: { outputModule: true },
    externals: sharedFile,
    externalsType: "module",
    optimization: { minimize: false },
    performance: false,
  });
  for (const name of readdirSync(pkg, { recursive: true })) {
    if (name.endsWith(".js") && !KEPT.some((kept) => name.startsWith(kept))) rmSync(path.join(pkg, name));
  }
  renameSync(path.join(pkg, MERGED), path.join(pkg, "core.js"));
  writeFileSync(path.join(pkg, "index.js"), `export { ${publicNames.join(", ")} } from "./core.js";\n`);
}
