// Holds the download to its budget.
import { existsSync, readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { Failure, root } from "./process.mjs";

const LIMIT_BYTES = 450_000;

const kilobytes = (bytes) => `${(bytes / 1000).toFixed(1)} kB`;

/** Each file is compressed alone, as a page without a bundler fetches it. */
function gzipBytes(folder, extension) {
  return readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(extension))
    .reduce((total, file) => total + gzipSync(readFileSync(path.join(folder, file))).length, 0);
}

export function checkSize() {
  const pkg = path.join(root, "pkg");
  if (!existsSync(path.join(pkg, "index.js"))) throw new Failure("run `npm run build` first");
  const script = gzipBytes(pkg, ".js");
  const wasm = gzipBytes(pkg, ".wasm");
  const total = script + wasm;
  console.log(
    `${kilobytes(total)} gzip of ${kilobytes(LIMIT_BYTES)} allowed: ` +
      `${kilobytes(wasm)} wasm, ${kilobytes(script)} JavaScript`,
  );
  if (total > LIMIT_BYTES) throw new Failure("the download is over its size limit");
}
