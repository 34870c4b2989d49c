// Makes the built module and scripts smaller once compressed.
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { packageProgram } from "./packages.mjs";
import { Failure, root } from "./process.mjs";
import { bySimilarity } from "./similarity.mjs";
import { nameSection, readFunctions } from "./wasm.mjs";

const pkg = path.join(root, "pkg");
export const WASM_FILE = path.join(pkg, "wasm/ndweb_bg.wasm");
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
  // These lay out the branches anew, which saves 3 kB once two more rounds have tidied up.
  "--flatten",
  "--rereloop",
  "-O2",
  "-O2",
  "--shrink-level=2",
  // Inlining a longer function into its only caller renumbers its locals, and gzip then finds few repeats.
  "--one-caller-inline-max-function-size=20",
  // These also make its gzip longer.
  "--skip-pass=code-pushing",
  "--skip-pass=memory-packing",
  "--skip-pass=simplify-locals",
  // The first kilobyte is the far end of the stack.
  "--low-memory-unused",
  "--strip-debug",
];
const ARRANGE = [
  "--reorder-functions-by-name",
  // wasm-bindgen's names end in hashes, which do not compress. This prints the new names.
  "--minify-imports-and-exports-and-modules",
  // Alignments are only hints, which today's processors do not need.
  "--dealign",
  "--shrink-level=2",
  "--optimize-level=2",
  "--strip-producers",
  "--strip-target-features",
];

/** Changes the module in place, and gives what wasm-opt prints. */
function wasmOpt(options) {
  const features = WASM_FEATURES.map((name) => `--enable-${name}`);
  const args = [packageProgram("binaryen", "wasm-opt"), ...options, ...features, WASM_FILE, "-o", WASM_FILE];
  const { status, stdout } = spawnSync(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"], encoding: "utf8" });
  if (status !== 0) throw new Failure("wasm-opt failed");
  return stdout;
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

/** Tells the glue the short names. Exports keep their long ones in JavaScript, where the guard reads them. */
function renameInGlue({ imports, exports }) {
  let glue = readFileSync(GLUE_FILE, "utf8");
  function replace(old, text) {
    const pieces = glue.split(old);
    if (pieces.length !== 2) throw new Failure(`wasm-bindgen's glue should have \`${old}\` once`);
    glue = pieces.join(text);
  }
  for (const [, long, short] of imports) replace(` ${long}: `, ` "${short}": `);
  const [{ module }] = WebAssembly.Module.imports(new WebAssembly.Module(readFileSync(WASM_FILE)));
  replace(`"${imports[0][0]}": `, `"${module}": `);
  const entries = exports.map(([long, short]) => `${long}: instance.exports["${short}"]`);
  replace("wasm = instance.exports;", `wasm = { ${entries.join(", ")} };`);
  writeFileSync(GLUE_FILE, glue);
}

export function shrinkWasm() {
  wasmOpt(OPTIMISE);
  nameBySimilarity();
  renameInGlue(JSON.parse(wasmOpt(ARRANGE)));
}

export async function shrinkScripts() {
  // Terser may only just have been installed.
  const { minified } = await import("./minify.mjs");
  for (const name of readdirSync(pkg, { recursive: true })) {
    if (!name.endsWith(".js")) continue;
    const file = path.join(pkg, name);
    writeFileSync(file, await minified(readFileSync(file, "utf8")));
  }
}
