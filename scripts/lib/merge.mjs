// Merges the wrapper's scripts and wasm-bindgen's glue, since few files compress better than many.
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { Failure, root } from "./process.mjs";

const pkg = path.join(root, "pkg");
const GLUE = path.join(pkg, "wasm/ndweb.js");
const SERIES = "polynomial/index.js";
const ENTRIES = ["core.js", "raw.js", "probes.js"];
/** What `ndweb` and `ndweb/wasm` share. It goes into shared.js with the glue, so that both have its state. */
const SHARED = [...["entries.js", "errors.js", "guard.js", "module.js"].map((name) => path.join(pkg, name)), GLUE];
const KEPT = ["wasm/", "jax.js", "tfjs.js", "worker.js", "generated/parameters.js", "adapters/"].map(path.normalize);

/** The glue moves up a folder, and bundlers follow its path to the module. */
const withMovedPath = (glue) => glue.replace(/(["'])ndweb_bg\.wasm\1/, '"./wasm/ndweb_bg.wasm"');

async function merged() {
  // Rollup and Acorn may only just have been installed.
  const [{ rollup }, { withEnumValues }] = await Promise.all([import("rollup"), import("./enums.mjs")]);
  const glue = await import(pathToFileURL(GLUE));
  const bundle = await rollup({
    input: ENTRIES.map((name) => path.join(pkg, name)),
    plugins: { name: "glue", transform: (code, file) => (file === GLUE ? withMovedPath(code) : withEnumValues(code, glue)) },
    onwarn({ message }) {
      throw new Failure(`Rollup reported: ${message}`);
    },
  });
  const { output } = await bundle.generate({ manualChunks: { shared: SHARED }, chunkFileNames: "[name].js", generatedCode: "es2015" });
  return output;
}

/** The series reach the core only through its two entries. */
async function mergedSeries() {
  const { rollup } = await import("rollup");
  const outside = ["index.js", "core.js"].map((name) => path.join(pkg, name));
  const bundle = await rollup({ input: path.join(pkg, SERIES), external: outside });
  const stray = bundle.watchFiles.find((file) => !file.startsWith(path.join(pkg, "polynomial")));
  if (stray) throw new Failure(`pkg/src/polynomial imports ${stray}, which would be copied with its state`);
  const { output } = await bundle.generate({ generatedCode: "es2015" });
  return { fileName: SERIES, code: output[0].code };
}

export async function mergeScripts() {
  const files = [...(await merged()), await mergedSeries()];
  for (const name of readdirSync(pkg, { recursive: true })) {
    if (name.endsWith(".js") && !KEPT.some((kept) => name.startsWith(kept))) rmSync(path.join(pkg, name));
  }
  for (const { fileName, code } of files) writeFileSync(path.join(pkg, fileName), code);
  writeFileSync(path.join(pkg, "index.js"), 'export * from "./core.js";\n');
}
