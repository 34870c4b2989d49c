// The modules of both crates import only from the rows above them in docs/architecture.md.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/lib/process.mjs";

const read = (...parts) => readFileSync(path.join(root, ...parts), "utf8");
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, capture]) => capture);

/** The row of each module. */
function readRows() {
  const [table] = read("docs/architecture.md").match(/^\| module \|.*\n(\|.*\n)+/m);
  const cells = captures(table, /^\| (`.*?) \|/gm);
  return new Map(cells.flatMap((cell, row) => captures(cell, /`(\w+)`/g).map((name) => [name, row])));
}

/** The names at the crate's root that a file uses. Its module lies `depth` levels below the root. */
function rootNames(source, depth) {
  const code = source.replace(/\/\/.*/g, "");
  const prefix = new RegExp(`(?:\\bcrate::|(?<!::)\\b(?:super::){${depth}})([^;]*?(?=;)|$)`, "gy");
  const starts = [...code.matchAll(/\b(?:crate|super)::/g)];
  return starts.flatMap(({ index }) => {
    prefix.lastIndex = index;
    let rest = prefix.exec(code)?.[1];
    if (rest === undefined) return [];
    if (!rest.startsWith("{")) return rest.match(/^\w+/) ?? [];
    for (rest = rest.slice(1); rest.includes("{"); ) rest = rest.replace(/\{[^{}]*\}/g, "");
    return captures(rest, /(?:^|,)\s*(\w+)/g);
  });
}

const files = readdirSync(path.join(root, "src"), { recursive: true })
  .filter((file) => file.endsWith(".rs") && path.basename(file) !== "lib.rs")
  .map((file) => {
    // The root crate exports the modules of `core` as its own.
    const parts = file.replace(/^core[/\\]|([/\\]mod)?\.rs$/g, "").split(path.sep);
    // In a module of tests, `super` is the file itself.
    const source = read("src", file).replace(/^ +use super::.*/gm, "");
    return { file, module: parts[0], source, names: rootNames(source, parts.length) };
  });

test("imports are found in each of their forms", () => {
  const source = `
    use crate::{a::{b, c::{d}}, e};
    use super::sibling;
    use super::super::f::G; // crate::comment
    fn h() { crate::i::j($crate::k!(1)); }`;
  assert.deepEqual(rootNames(source, 2), ["a", "e", "f", "i", "k"]);
});

test("the table lists the crates' modules, and no others", () => {
  const modules = new Set(files.map(({ module }) => module));
  assert.deepEqual([...readRows().keys()].sort(), [...modules].sort());
});

test("a module imports only from the rows above it", () => {
  const rows = readRows();
  const macros = ({ module, source }) =>
    captures(source, /#\[macro_export\]\s*macro_rules! (\w+)/g).map((name) => [name, module]);
  const homes = new Map(files.flatMap(macros));
  const offences = files.flatMap(({ file, module, names }) =>
    names
      .map((name) => (rows.has(name) ? name : (homes.get(name) ?? name)))
      .filter((used) => used !== module && !(rows.get(used) < rows.get(module)))
      .map((used) => `${file} uses ${used}`),
  );
  assert.deepEqual(offences, []);
});

test("no composite asks whether an array is traced, or where its values are", () => {
  const asking = (pattern) => files.filter(({ module, source }) => module === "ops" && pattern.test(source)).map(({ file }) => file);
  assert.deepEqual(asking(/\b(is_lazy|is_on_host|at_hand|is_tracing|Availability)\b|\.(lazy|traced)\(|\btrace::/), []);
  // These two describe an array's memory, and say so where a lazy array has none.
  assert.deepEqual(asking(/\.(stored|backing)\(/).sort(), ["ops/memory.rs", "ops/text/mod.rs"].map(path.normalize));
});

test("the wrapper's files import one another in no circle", () => {
  const folder = path.join(root, "pkg/src");
  const sources = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".ts"));
  const importsOf = (file) =>
    captures(read("pkg/src", file), /^(?:import|export) (?!type)[^;]*?from "(\.[^"]*)\.js";/gm)
      .map((name) => path.join(file, "..", `${name}.ts`))
      .filter((name) => sources.includes(name));
  const left = new Map(sources.map((file) => [file, importsOf(file)]));
  assert.ok(left.get("numpy.ts").includes("ndarray.ts"));
  for (let round = 0; round < sources.length; round++) {
    for (const [file, imports] of left) if (!imports.some((name) => left.has(name))) left.delete(file);
  }
  assert.deepEqual([...left.keys()], []);
});

// The runtime takes its executor from wasm-bindgen-futures, which shows it no JavaScript value.
test("only bindings, and the GPU's platform for the web, know JavaScript", () => {
  const knowing = files.filter(({ source }) => /\b(wasm_bindgen|serde_wasm_bindgen|js_sys|web_sys)::/.test(source));
  const folders = knowing.filter(({ module }) => module !== "bindings").map(({ file }) => path.dirname(file));
  assert.deepEqual([...new Set(folders)], [path.normalize("gpu/platform/web")]);
});
