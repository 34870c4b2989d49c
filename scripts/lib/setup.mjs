// Installs what a build needs and this machine lacks.
import { ensurePackages } from "./packages.mjs";
import { together } from "./process.mjs";
import { ensureWasmBindgen, ensureWasmPack, ensureWasmTarget } from "./rust.mjs";

async function ensureRustTools() {
  await ensureWasmTarget();
  await together(ensureWasmPack(), ensureWasmBindgen());
}

export function ensureBuildTools() {
  return together(ensurePackages(), ensureRustTools());
}
