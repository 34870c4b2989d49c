// Builds the npm package into pkg/.
import { appendFileSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { readApi } from "./api.mjs";
import { cargoArguments, cargoOutputs } from "./cargo.mjs";
import { writeCommonJs } from "./commonjs.mjs";
import { mergeScripts } from "./merge.mjs";
import { ensurePackages, runPackage } from "./packages.mjs";
import { Failure, root, run, together } from "./process.mjs";
import { ensureWasmTools } from "./rust.mjs";
import { shrinkScripts, shrinkWasm } from "./shrink.mjs";
import { typescriptFiles } from "./typescript.mjs";

async function compileCrate(dev) {
  await run("cargo", [...cargoArguments({ dev }), "--quiet"]);
  await run("wasm-bindgen", ["--target", "web", "--out-dir", "pkg/wasm", cargoOutputs({ dev }).module]);
  // The glue keeps the module's exports in its variable `wasm`, and has no hook for pkg/src/guard.ts.
  const glue = path.join(root, "pkg/wasm/ndweb");
  if (!/^let wasmModule,.* wasm;$/m.test(readFileSync(`${glue}.js`, "utf8"))) throw new Failure("wasm-bindgen's glue should declare `wasmModule` and `wasm`");
  appendFileSync(`${glue}.js`, "\nexport function wrapExports(wrap) {\n  wasm = wrap(wasm);\n}\n");
  // Workers need the module. The crate cannot ask for it, since wasm-pack's default target refuses that.
  appendFileSync(`${glue}.js`, "\nexport const compiledModule = () => wasmModule;\n");
  // jsdom hides these two from the tests that run in it.
  const codecs = 'const { TextDecoder, TextEncoder } = globalThis.TextDecoder ? globalThis : process.getBuiltinModule("node:util");';
  writeFileSync(`${glue}.js`, readFileSync(`${glue}.js`, "utf8").replace("\n", `\n${codecs}\n`));
  appendFileSync(`${glue}.d.ts`, "\nexport function wrapExports(wrap: (exports: object) => object): void;\nexport function compiledModule(): WebAssembly.Module;\n");
}

function generateWrapper(dev) {
  const folder = path.join(root, "pkg/src/generated");
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(typescriptFiles(readApi({ dev })))) {
    writeFileSync(path.join(folder, name), text);
  }
}

async function compileWrapper() {
  // Output left by a deleted source file would still satisfy imports, and be packed.
  const pkg = path.join(root, "pkg");
  for (const name of readdirSync(pkg)) {
    if (name !== "src" && name !== "wasm") rmSync(path.join(pkg, name), { recursive: true });
  }
  // Editors need the doc comments, and pages do not.
  const outputs = [["--emitDeclarationOnly"], ["--declaration", "false", "--noCheck", "--removeComments"]];
  await together(...outputs.map((options) => runPackage("typescript", "tsc", options)));
  // These thousands of signatures have just been checked. Checking them again would double the time of a user's tsc.
  for (const name of ["functions", "methods"]) {
    const file = path.join(pkg, `generated/${name}.d.ts`);
    writeFileSync(file, `// @ts-nocheck\n${readFileSync(file, "utf8")}`);
  }
}

/**
 * Installs what is missing and builds the package. A `dev` build is quick to make, and large and
 * slow to run.
 */
export async function build({ dev = false } = {}) {
  await together(ensurePackages(), ensureWasmTools());
  await compileCrate(dev);
  if (!dev) shrinkWasm();
  generateWrapper(dev);
  await compileWrapper();
  if (!dev) {
    await mergeScripts();
    await shrinkScripts();
  }
  await writeCommonJs();
}
