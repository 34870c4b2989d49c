// Holds the download to its budget.
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { Failure, root } from "./process.mjs";
import { WASM_FILE } from "./shrink.mjs";

const LIMIT_BYTES = 800_000;

const kilobytes = (bytes) => `${(bytes / 1000).toFixed(1)} kB`;

/** Each file is compressed alone, as a page without a bundler fetches it. */
function compressedBytes(compress, files) {
  return files.reduce((total, file) => total + compress(readFileSync(file)).length, 0);
}

/** A script and all that it imports. The other entry points cost only the pages that use them. */
function loadedBy(entry) {
  const files = new Set([entry]);
  for (const file of files) {
    const imports = readFileSync(file, "utf8").matchAll(/\b(?:from|import) ?"(\.[^"]+)"/g);
    for (const [, name] of imports) files.add(path.resolve(path.dirname(file), name));
  }
  return [...files];
}

export function checkSize() {
  const pkg = path.join(root, "pkg");
  if (!existsSync(path.join(pkg, "index.js"))) throw new Failure("run `npm run build` first");
  const scripts = loadedBy(path.join(pkg, "index.js"));
  function report(name, compress) {
    const [wasm, script] = [[WASM_FILE], scripts].map((files) => compressedBytes(compress, files));
    console.log(`${kilobytes(wasm + script)} ${name}: ${kilobytes(wasm)} wasm, ${kilobytes(script)} JavaScript`);
    return wasm + script;
  }
  const total = report("gzip", gzipSync);
  report("brotli", brotliCompressSync);
  const series = loadedBy(path.join(pkg, "polynomial/index.js")).filter((file) => !scripts.includes(file));
  console.log(`${kilobytes(total + compressedBytes(gzipSync, series))} gzip with ndweb/polynomial`);
  if (total > LIMIT_BYTES) throw new Failure(`the download is over its limit of ${kilobytes(LIMIT_BYTES)} after gzip`);
}
