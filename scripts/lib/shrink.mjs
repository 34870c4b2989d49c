// Makes the built module and scripts smaller once compressed.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { alignFramePointers, matchLocals } from "./locals.mjs";
import { runPackage } from "./packages.mjs";
import { trapOnPanic } from "./panics.mjs";
import { root, together } from "./process.mjs";
import { withRelaxedSimd } from "./relaxed.mjs";
import { bySimilarity } from "./similarity.mjs";
import { WasmFile } from "./wasm.mjs";

const pkg = path.join(root, "pkg");
/** A page loads one of these. */
export const WASM_FILES = ["ndweb_bg.wasm", "ndweb_relaxed.wasm"].map((name) => path.join(pkg, "wasm", name));
const [PLAIN_FILE, RELAXED_FILE] = WASM_FILES;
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
  "--skip-pass=simplify-locals",
  // The first kilobyte is the far end of the stack.
  "--low-memory-unused",
  // Finds constant arguments and results across the module, and folds them.
  "--gufa",
  "-O2",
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

function wasmOpt(file, options) {
  const features = [...WASM_FEATURES, ...(file === RELAXED_FILE ? ["relaxed-simd"] : [])];
  return runPackage("binaryen", "wasm-opt", [...options, ...features.map((name) => `--enable-${name}`), file, "-o", file]);
}

/** `shortNames` has one for each import. */
async function shrink(file, bytes, shortNames) {
  writeFileSync(file, bytes);
  await wasmOpt(file, OPTIMISE);
  const module = new WasmFile(readFileSync(file));
  for (const entry of module.imports) entry.name = shortNames.get(entry.name);
  alignFramePointers(module);
  // Moving a function means rewriting its calls, so wasm-opt does it, guided by these names.
  const names = [];
  bySimilarity(module.bodies).forEach((at, rank) => (names[at] = String(rank).padStart(6, "0")));
  writeFileSync(file, module.encode(names));
  await wasmOpt(file, ARRANGE);
  const arranged = new WasmFile(readFileSync(file));
  matchLocals(arranged);
  writeFileSync(file, arranged.encode());
}

export async function shrinkWasm() {
  const linked = readFileSync(PLAIN_FILE);
  const module = new WasmFile(linked);
  trapOnPanic(module);
  // wasm-bindgen ends each import's name with a hash, which would be downloaded twice.
  const shortNames = new Map(module.imports.map(({ name }, index) => [name, `$${index}`]));
  const glue = readFileSync(GLUE_FILE, "utf8");
  writeFileSync(GLUE_FILE, glue.replace(/\b\w+(?=: )/g, (key) => shortNames.get(key) ?? key));
  await together(shrink(PLAIN_FILE, linked, shortNames), shrink(RELAXED_FILE, withRelaxedSimd(linked), shortNames));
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
