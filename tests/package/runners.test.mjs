// The packed package under test runners with no configuration, and under `require`.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { packageFolder, packageProgram } from "../../scripts/lib/packages.mjs";
import { appFromTarball } from "../support/app.mjs";

const app = appFromTarball();
app.write("package.json", JSON.stringify({ private: true }));

/** A runner's test. Each runs in a realm of its own, where lists and typed arrays have other classes than Node's. */
const suite = (imports) => `${imports}
  test("ndweb", async () => {
    await nd.init();
    const a = nd.array(Float32Array.of(1, 2, 3, 4), { shape: [2, 2] });
    expect(await a.matmul(a).get(":, 0").data()).toEqual(Float32Array.of(7, 15));
    expect(a.add([1, 1]).tolistSync()).toStrictEqual([[2, 3], [4, 5]]);
    expect(nd.jit(nd.grad((x) => x.square().sum()))(a)).toEqual(a.multiply(2));
    expect(a).not.toEqual(a.T);
    expect(await nd.load(await nd.save(["größe"]))).toEqual(["größe"]);
    expect(() => a.reshape(3)).toThrow(nd.ValueError);
    expect([...(await raw.add([1], 2)).data]).toEqual([3]);
  });`;
const IMPORTS = 'import * as nd from "ndweb"; import * as raw from "ndweb/wasm";';
app.write("required.test.js", suite('const nd = require("ndweb"); const raw = require("ndweb/wasm");'));
app.write("imported.test.mjs", suite(IMPORTS));
app.write("vitest.spec.mjs", suite(`import { expect, test } from "vitest"; ${IMPORTS}`));

function assertPasses(...args) {
  const { stdout, stderr, status } = spawnSync(process.execPath, args, { cwd: app.folder, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout + stderr, /Tests\D.*1 passed/);
}

for (const environment of ["node", "jsdom"]) {
  const jest = [packageProgram("jest", "jest"), "--env", packageFolder(`jest-environment-${environment}`), "--cacheDirectory", `${app.folder}/.cache`];
  test(`Jest with CommonJS, in ${environment}`, () => assertPasses(...jest, "required"));
  test(`Jest with ES modules, in ${environment}`, () => assertPasses("--experimental-vm-modules", ...jest, "imported"));
  test(`Vitest, in ${environment}`, () => assertPasses(packageProgram("vitest", "vitest"), "run", "--environment", environment, "vitest.spec"));
}

const ENTRIES = JSON.stringify(["ndweb", "ndweb/polynomial", "ndweb/wasm", "ndweb/tfjs", "ndweb/jax"]);

test("where Node can require an ES module, require and import give one library", { skip: !process.features.require_module }, () => {
  const code = `Promise.all(${ENTRIES}.map(async (name) => require(name) === await import(name))).then(console.log)`;
  assert.equal(app.run(process.execPath, "--eval", code), "[ true, true, true, true, true ]\n");
});

test("elsewhere, require gives the same names from CommonJS", () => {
  const flags = process.features.require_module ? ["--no-experimental-require-module"] : [];
  const names = (exported) => `String(Object.keys(${exported}).sort())`;
  const code = `
    const nd = require("ndweb");
    const areSame = Promise.all(${ENTRIES}.map(async (name) => ${names("require(name)")} === ${names("await import(name)")}));
    nd.init().then(async () => console.log(require.resolve("ndweb").includes("cjs"), await areSame, nd.arange(2)));`;
  assert.equal(app.run(process.execPath, ...flags, "--eval", code), "true [ true, true, true, true, true ] array([0, 1])\n");
});
