#!/usr/bin/env node
// Cargo runs the release build's rustc through this. It compiles the hot modules for speed and all
// else for size, for which stable Rust has no attribute: a first, quick run lists the functions,
// and LLVM is told which of them are cold.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { functionAttributes } from "./lib/cold.mjs";

const LLVM_OPTIONS = [
  // Browsers unroll small loops themselves.
  "-unroll-runtime=false",
  // Hot code inlines what is short or marked `#[inline]`, and cold code only what is tiny.
  "-inline-threshold=5",
  "-inlinehint-threshold=200",
];

const [rustc, ...given] = process.argv.slice(2);
// Only native tests need the rlib, and rustc cannot optimise across crates while it makes one.
const args = given.filter((arg, at) => arg !== "rlib" && given[at + 1] !== "rlib");
// This names file descriptors that Node does not pass on.
const env = { ...process.env, CARGO_MAKEFLAGS: undefined };

function compile(options, stdio = "inherit") {
  return spawnSync(rustc, options, { env, stdio }).status ?? 1;
}

function compileColdForSize(folder) {
  const [listing, table] = ["crate.ll", "cold.csv"].map((name) => path.join(folder, name));
  const unoptimised = [`--emit=llvm-ir=${listing}`, "-Cno-prepopulate-passes"];
  // Nothing is cached: this is stable Rust's only switch for its own inliner, which ignores size.
  const common = [...args, `-Cincremental=${path.join(folder, "incremental")}`];
  const others = common.filter((arg) => !arg.startsWith("--emit="));
  // On failure, the usual command reports the errors.
  if (compile([...others, ...unoptimised], "ignore") !== 0) return compile(args) || 1;
  const attributes = functionAttributes(readFileSync(listing, "utf8"));
  writeFileSync(table, attributes.map((pair) => `${pair.join(",")}\n`).join(""));
  const llvm = [`-forceattrs-csv-path=${table}`, ...LLVM_OPTIONS];
  // Cargo counts a build as stale while one of its outputs is missing.
  writeFileSync(path.join(given[given.indexOf("--out-dir") + 1], "libndweb.rlib"), "");
  return compile([...common, "-Clto", `-Cllvm-args=${llvm.join(" ")}`]);
}

if (args.includes("cdylib") && args.includes("opt-level=3")) {
  // rustc splits LLVM's arguments at spaces, which the checkout's own path may hold.
  const folder = mkdtempSync(path.join(os.tmpdir(), "ndweb-"));
  process.exitCode = compileColdForSize(folder);
  rmSync(folder, { recursive: true });
} else {
  process.exitCode = compile(given);
}
