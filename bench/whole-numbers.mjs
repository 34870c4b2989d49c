// node bench/whole-numbers.mjs [BASELINE]
// What the check for overflow costs int64 index arithmetic. It compares whole numbers, which are
// checked, with the same arithmetic in the package whose index.js is BASELINE, or else with bigints.
// A bigint takes some microseconds longer to pass, which shows in the eager rows for small arrays.
import process from "node:process";
import { pathToFileURL } from "node:url";
import * as nd from "ndweb";

const ROUNDS = 15;
const baselinePath = process.argv[2];
const baseline = baselinePath ? await import(pathToFileURL(baselinePath)) : nd;
await Promise.all([...new Set([nd, baseline])].map((library) => library.init({ device: "cpu", threads: 1 })));

const FORMULAS = {
  "i + 1": (literal) => (i) => i.add(literal(1)),
  "(i * 3 + 1) % 7": (literal) => (i) => i.multiply(literal(3)).add(literal(1)).remainder(literal(7)),
  "(i * 3 + 1) * 2 - 5": (literal) => (i) => i.multiply(literal(3)).add(literal(1)).multiply(literal(2)).subtract(literal(5)),
};

/** Gives a function that times one round. A fresh input comes from a typed array, with no known bounds. */
function timer(library, formula, { size, isJitted, isFresh }) {
  const values = BigInt64Array.from({ length: size }, (_, at) => BigInt((at * 7919) % size));
  const run = isJitted ? library.jit(formula) : formula;
  const [reused, calls] = [library.array(values), Math.max(2, Math.min(2000, Math.floor(2e6 / size)))];
  return () =>
    library.scope(() => {
      const inputs = Array.from({ length: calls }, () => (isFresh ? library.array(values) : reused));
      const start = performance.now();
      for (const input of inputs) library.scope(() => void run(input));
      return ((performance.now() - start) / calls) * 1000;
    });
}

console.log("| formula | elements | how | input | checked, µs | baseline, µs | ratio |\n|---|--:|---|---|--:|--:|--:|");
for (const [name, formula] of Object.entries(FORMULAS)) {
  for (const size of [16, 10_000, 1_000_000]) {
    for (const [isJitted, isFresh] of [[false, false], [false, true], [true, false], [true, true]]) {
      const work = { size, isJitted, isFresh };
      const timers = [timer(nd, formula(Number), work), timer(baseline, formula(baselinePath ? Number : BigInt), work)];
      const rounds = Array.from({ length: ROUNDS }, () => timers.map((time) => time()));
      const [checked, unchecked] = [0, 1].map((side) => Math.min(...rounds.map((round) => round[side])));
      const cells = [name, size, isJitted ? "jit" : "eager", isFresh ? "fresh" : "reused", checked.toFixed(2), unchecked.toFixed(2)];
      console.log(`| ${[...cells, (checked / unchecked).toFixed(2)].join(" | ")} |`);
    }
  }
}
