// A fresh app outside the checkout.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { root } from "../../scripts/lib/process.mjs";
import { examplesOf } from "./examples.mjs";
import { temporaryFolder } from "./folders.mjs";

export const [README_EXAMPLE] = examplesOf(readFileSync(path.join(root, "README.md"), "utf8"));

export function newApp() {
  const folder = temporaryFolder();
  const run = (command, ...args) => execFileSync(command, args, { cwd: folder, encoding: "utf8" });
  function write(name, text) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), text);
  }
  write("package.json", JSON.stringify({ private: true, type: "module" }));
  return {
    folder,
    write,
    run,
    install: (...args) => run("npm", "install", ...args, "--no-audit", "--no-fund"),
    runInNode: (code) => run(process.execPath, "--input-type=module", "--eval", code),
  };
}

/** An app that has installed the packed `tarball`, as pkg/ now stands. */
export function appFromTarball() {
  const app = newApp();
  const tarball = path.join(app.folder, app.run("npm", "pack", root, "--ignore-scripts", "--loglevel=error").trim());
  app.install(tarball, "--offline");
  return { ...app, tarball, installed: path.join(app.folder, "node_modules/ndweb") };
}
