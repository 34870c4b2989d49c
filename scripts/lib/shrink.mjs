// Makes the built module and scripts smaller once compressed.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { runPackage } from "./packages.mjs";
import { trapOnPanic } from "./panics.mjs";
import { root } from "./process.mjs";
import { bySimilarity } from "./similarity.mjs";
import { WasmFile } from "./wasm.mjs";

const pkg = path.join(root, "pkg");
const WASM_FILE = path.join(pkg, "wasm/ndweb_bg.wasm");
const GLUE_FILE = path.join(pkg, "wasm/ndweb.js");

// What rustc emits. Naming more would let wasm-opt use instructions that some browsers lack.
const WASM_FEATURES = [
  "bulk-memory",
  "multivalue",
  "mutable-globals",
  "nontrapping-float-to-int",
  "reference-types",
  "sign-ext",
  "simd",
];

const OPTIMISE = [
  "-O2",
  "--shrink-level=2",
  // Inlining a function into its only caller renumbers its locals, and gzip then finds few repeats.
  "--one-caller-inline-max-function-size=0",
  "--skip-pass=memory-packing",
  // The first kilobyte is the far end of the stack.
  "--low-memory-unused",
];
const ARRANGE = [
  "--reorder-functions-by-name",
  // Alignments are only hints, which today's processors do not need.
  "--dealign",
  "--shrink-level=2",
  "--optimize-level=2",
  "--strip-producers",
  "--strip-target-features",
];

function wasmOpt(options) {
  const features = WASM_FEATURES.map((feature) => `--enable-${feature}`);
  return runPackage("binaryen", "wasm-opt", [...options, ...features, WASM_FILE, "-o", WASM_FILE]);
}

/** wasm-bindgen ends each import's name with a hash, which would be downloaded twice. */
function shortenImports(module) {
  const names = new Map(module.imports.map(({ name }, index) => [name, `$${index}`]));
  for (const entry of module.imports) entry.name = names.get(entry.name);
  const glue = readFileSync(GLUE_FILE, "utf8");
  writeFileSync(GLUE_FILE, glue.replace(/\b\w+(?=: )/g, (key) => names.get(key) ?? key));
}

export async function shrinkWasm() {
  const linked = readFileSync(WASM_FILE);
  trapOnPanic(new WasmFile(linked));
  writeFileSync(WASM_FILE, linked);
  await wasmOpt(OPTIMISE);
  const module = new WasmFile(readFileSync(WASM_FILE));
  shortenImports(module);
  // Moving a function means rewriting its calls, so wasm-opt does it, guided by these names.
  const names = [];
  bySimilarity(module.bodies).forEach((at, rank) => (names[at] = String(rank).padStart(6, "0")));
  writeFileSync(WASM_FILE, module.encode(names));
  await wasmOpt(ARRANGE);
}

export async function shrinkScripts() {
  const { minify } = await import("terser");
  const options = { module: true, keep_classnames: true, format: { comments: /@ts-self-types/ } };
  for (const name of readdirSync(pkg, { recursive: true })) {
    if (!name.endsWith(".js")) continue;
    const file = path.join(pkg, name);
    writeFileSync(file, (await minify(readFileSync(file, "utf8"), options)).code);
  }
}
