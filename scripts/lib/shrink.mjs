// Makes the built module and scripts smaller once compressed.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { runPackage } from "./packages.mjs";
import { root } from "./process.mjs";
import { bySimilarity } from "./similarity.mjs";
import { nameSection, readFunctions } from "./wasm.mjs";

const pkg = path.join(root, "pkg");
export const WASM_FILE = path.join(pkg, "wasm/ndweb_bg.wasm");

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
  // These two also make the module shorter and its gzip longer.
  "--skip-pass=memory-packing",
  "--skip-pass=simplify-locals",
  // The first kilobyte is the far end of the stack.
  "--low-memory-unused",
  "--strip-debug",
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
  const features = WASM_FEATURES.map((name) => `--enable-${name}`);
  return runPackage("binaryen", "wasm-opt", [...options, ...features, WASM_FILE, "-o", WASM_FILE]);
}

/**
 * Names each function by its place among similar ones, so that wasm-opt can sort them by name. gzip
 * refers back only 32 kB, and gains about 8% from that order.
 */
function nameBySimilarity() {
  const module = readFileSync(WASM_FILE);
  const { firstIndex, bodies } = readFunctions(module);
  const names = [];
  bySimilarity(bodies).forEach((at, place) => (names[at] = String(place).padStart(6, "0")));
  writeFileSync(WASM_FILE, Buffer.concat([module, nameSection(firstIndex, names)]));
}

export async function shrinkWasm() {
  await wasmOpt(OPTIMISE);
  nameBySimilarity();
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
