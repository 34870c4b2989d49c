// Runs cases on WebGPU in a page that has an import map.
import * as nd from "ndweb/polynomial";
import { runCases } from "./index.mjs";

/** Resolves as `runCases` does. A shader that does not compile is a failure, though the CPU stands in. */
export default async function runOnGpu(cases, options) {
  await nd.init({ device: "webgpu" });
  const before = nd.stats().kernels_refused;
  const report = await runCases(nd, cases, { ...options, onGpu: true });
  if (nd.stats().kernels_refused > before) report.failures.unshift({ problem: "the browser refused a shader" });
  return report;
}
