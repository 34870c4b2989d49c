// The packed package, installed in an app outside the checkout.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { runPackage } from "../../scripts/lib/packages.mjs";
import { root } from "../../scripts/lib/process.mjs";
import { openPage } from "../support/browser.mjs";
import { temporaryFolder } from "../support/folders.mjs";

const app = temporaryFolder();
const installed = path.join(app, "node_modules/ndweb");
const ENTRY_URL = "/node_modules/ndweb/pkg/index.js";

function write(name, text) {
  writeFileSync(path.join(app, name), text);
}

function runInApp(command, ...args) {
  return execFileSync(command, args, { cwd: app, encoding: "utf8" });
}

function runInNode(source) {
  write("main.js", source);
  return runInApp(process.execPath, "main.js");
}

async function evaluateInPage(body) {
  const { page, close } = await openPage({ folder: app, imports: { ndweb: ENTRY_URL } });
  try {
    return await page.evaluate(body);
  } finally {
    await close();
  }
}

write("package.json", JSON.stringify({ private: true, type: "module" }));
const tarball = runInApp("npm", "pack", root, "--ignore-scripts", "--loglevel=error").trim();
runInApp("npm", "install", `./${tarball}`, "--offline", "--no-audit", "--no-fund");

const PROGRAM = `
  import * as nd from "ndweb";
  await nd.init();
  const grid = nd.array(Float32Array.of(1, 2, 3, 4, 5, 6), { shape: [2, 3] });
  const padded = nd.pad(nd.take(grid, [2, 0], { axis: 1 }), [[0, 0], [1, 1]], { mode: "edge" });
  export const result = await padded.tolist();`;
const RESULT = [
  [3, 3, 1, 1],
  [6, 6, 4, 4],
];

test("it holds all that it exports and both licences, and brings no other package", () => {
  const files = readdirSync(installed, { recursive: true });
  const { exports } = JSON.parse(readFileSync(path.join(installed, "package.json"), "utf8"));
  const targets = Object.values(exports).flatMap((target) =>
    typeof target === "string" ? target : Object.values(target),
  );
  for (const file of [...targets, "LICENSE-MIT", "LICENSE-APACHE", "README.md"]) {
    assert.ok(files.includes(path.normalize(file)), `${file} is packed`);
  }
  assert.deepEqual(files.filter((file) => /\.rs$|(?<!\.d)\.ts$/.test(file)), []);
  const packages = readdirSync(path.dirname(installed)).filter((name) => !name.startsWith("."));
  assert.deepEqual(packages, ["ndweb"]);
});

test("the README's first example prints what its comments say", () => {
  const readme = readFileSync(path.join(installed, "README.md"), "utf8");
  const [, example] = readme.match(/^```js\r?\n(.*?)^```/ms);
  const comments = [...example.matchAll(/console\.log\(.*\);\s*\/\/(.*)/g)].map(([, text]) => text);
  assert.ok(comments.length > 0, "the example shows its output");
  // Node spaces and wraps what it prints in its own way.
  const withoutSpace = (text) => text.replace(/\s/g, "");
  assert.equal(withoutSpace(runInNode(example)), withoutSpace(comments.join("")));
});

test("the import works in Node", () => {
  const printed = runInNode(`${PROGRAM} console.log(JSON.stringify(result));`);
  assert.deepEqual(JSON.parse(printed), RESULT);
});

test("the import works in a page", async () => {
  write("page.js", PROGRAM);
  assert.deepEqual(await evaluateInPage(async () => (await import("/page.js")).result), RESULT);
});

test("the import works in a module worker", async () => {
  // Import maps do not reach workers, so without a bundler they import by URL.
  write("worker.js", `${PROGRAM.replace('"ndweb"', `"${ENTRY_URL}"`)} postMessage(result);`);
  const result = await evaluateInPage(
    () =>
      new Promise((resolve, reject) => {
        const worker = new Worker("/worker.js", { type: "module" });
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => reject(new Error(message ?? "the worker did not load"));
        setTimeout(() => reject(new Error("the worker did not answer")), 60_000);
      }),
  );
  assert.deepEqual(result, RESULT);
});

test("a strict TypeScript app sees its types", async () => {
  write(
    "typed.ts",
    `${PROGRAM}
    import * as raw from "ndweb/wasm";
    export const exported: string[] = Object.keys(raw);
    export const shape: readonly number[] = padded.shape;
    // @ts-expect-error: there is no such option
    nd.take(grid, [0], { axes: 1 });`,
  );
  const compilerOptions = { strict: true, noEmit: true, module: "nodenext", types: [] };
  write("tsconfig.json", JSON.stringify({ compilerOptions, files: ["typed.ts"] }));
  await assert.doesNotReject(runPackage("typescript", "tsc", ["--project", app]));
});
