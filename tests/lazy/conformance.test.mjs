// The conformance cases, with each call traced under jit.
import { defineTests } from "../conformance/define-tests.mjs";
import { loadSuite, openCpu, openWebGpu } from "../conformance/suite.mjs";

// Nearly every case has a kernel of its own, which a software adapter is slow to compile.
const ON_GPU = ["pad", "take", "choose", "roll", "concatenate", "set", "add.at", "astype", "var", "sort", "einsum"];
const CASES_ON_GPU = 5;

function sample({ cases, ...unit }) {
  const step = Math.ceil(cases.length / CASES_ON_GPU);
  return { ...unit, cases: cases.filter((_, at) => at % step === 0) };
}

const { pools, units } = loadSuite();
defineTests("under jit on the CPU", () => openCpu(pools, { underJit: true }), { pools, units });
defineTests("under jit on WebGPU", () => openWebGpu(pools, { underJit: true }), {
  pools,
  units: units.filter((unit) => ON_GPU.includes(unit.name)).map(sample),
  isSample: true,
});
