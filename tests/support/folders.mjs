// Scratch folders outside the checkout.
import { mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";

/** A new empty folder, which is removed when the process ends. */
export function temporaryFolder() {
  const folder = mkdtempSync(path.join(os.tmpdir(), "ndweb-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
