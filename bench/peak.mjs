// node bench/peak.mjs
// How near `matmul` comes to the most multiply-adds that the engine can do, in Node and in Chromium.
import binaryen from "binaryen";
import { openPage } from "../tests/support/browser.mjs";
import { rounded, table } from "./format.mjs";

const SUMS = 12;

/** A loop of independent float64 multiply-adds on registers, which touches no memory. */
function peakLoop(isFused) {
  const each = (line) => Array.from({ length: SUMS }, (_, at) => line(`$sum${at}`, at)).join("\n");
  const term = (sum) =>
    isFused
      ? `(f64x2.relaxed_madd (local.get $x) (local.get $x) (local.get ${sum}))`
      : `(f64x2.add (f64x2.mul (local.get ${sum}) (local.get $x)) (local.get $x))`;
  const module = binaryen.parseText(`(module (func (export "run") (param $rounds i32) (param $value f64) (result f64)
    (local $x v128) ${each((sum) => `(local ${sum} v128)`)}
    (local.set $x (f64x2.splat (local.get $value)))
    ${each((sum, at) => `(local.set ${sum} (v128.const f64x2 ${at} ${at}))`)}
    (loop $again
      ${each((sum) => `(local.set ${sum} ${term(sum)})`)}
      (br_if $again (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1)))))
    ${each((sum) => `(local.set $x (f64x2.add (local.get $x) (local.get ${sum})))`)}
    (f64x2.extract_lane 0 (local.get $x))))`);
  module.setFeatures(binaryen.Features.All);
  return [...module.emitBinary()];
}

/** Gives GFLOPS, from the best times. This is sent to the page as text. */
async function measure({ loops, sums }) {
  const nd = await import("ndweb");
  await nd.init({ device: "cpu", threads: 1 });
  const usable = loops.map((bytes) => Uint8Array.from(bytes)).findLast((bytes) => WebAssembly.validate(bytes));
  const { run } = new WebAssembly.Instance(new WebAssembly.Module(usable)).exports;
  const product = (n, dtype, flops) => {
    const a = nd.random.default_rng(1).random([n, n]).astype(dtype);
    return { flops: flops * n ** 3, work: () => a.matmul(a).dispose() };
  };
  const entries = [{ flops: 1e6 * sums * 4, work: () => run(1e6, 0.5) }, product(480, "float64", 2), product(480, "float32", 2), product(240, "complex128", 8)];
  const rates = entries.map(() => 0);
  for (let round = 0; round < 20; round++) {
    entries.forEach(({ flops, work }, at) => {
      const start = performance.now();
      work();
      rates[at] = Math.max(rates[at], flops / (performance.now() - start) / 1e6);
    });
    await new Promise((resolve) => setTimeout(resolve));
  }
  return rates;
}

function row(name, [peak, double, single, complex]) {
  const share = (rate, most) => `${rounded(rate, 3)} (${Math.round((100 * rate) / most)}%)`;
  return [name, rounded(peak, 3), share(double, peak), share(single, 2 * peak), share(complex, peak)];
}

const request = { loops: [peakLoop(false), peakLoop(true)], sums: SUMS };
const rows = [row(`Node ${process.versions.node}`, await measure(request))];
const { page, close } = await openPage();
rows.push(row(`Chromium ${page.context().browser().version()}`, await page.evaluate(measure, request).finally(close)));
console.log(table(["GFLOPS", "float64 peak", "float64, 480", "float32, 480", "complex128, 240"], rows));
