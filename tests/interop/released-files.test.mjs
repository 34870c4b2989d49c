// Files that earlier releases wrote still open.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { described, nd } from "./fixtures/files.mjs";
import { samples } from "./fixtures/samples.mjs";

const open = (name) => nd.load(readFileSync(new URL(`fixtures/written-by-0.1.0/${name}`, import.meta.url)));
const members = (arrays) => Object.entries(arrays).map(([name, array]) => [name, described(array)]);

test("the .npy files of 0.1.0 open", async () => {
  for (const name of ["fortran", "int64", "complex128"]) {
    assert.deepEqual(described(await open(`${name}.npy`)), described(samples(nd)[name]), name);
  }
});

test("the archives of 0.1.0 open", async () => {
  for (const name of ["stored.npz", "deflated.npz"]) assert.deepEqual(members(await open(name)), members(samples(nd)), name);
});
