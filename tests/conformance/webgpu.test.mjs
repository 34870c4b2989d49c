import { defineTests } from "./define-tests.mjs";
import { loadSuite, openWebGpu } from "./suite.mjs";

// Each case of these groups has many kernels, which a software adapter is slow to compile. run.mjs runs them all.
const COMPOSITES = ["series", "signal", "ndimage"];
const SAMPLED = /^conv$|\.(dct|lfilter|sosfilt|convolve2d|gaussian_filter|median_filter|label|map_coordinates|arccos|chebval|lagvander|legder|chebint|legmul)$/;

function thinned(unit) {
  if (!COMPOSITES.includes(unit.group)) return [unit];
  const single = unit.cases.filter(([, [first], expected]) => /^f4\[[1-9]/.test(first) && !/Error$/.test(expected));
  return SAMPLED.test(unit.name) ? [{ ...unit, cases: unit.name === "conv" ? single : single.slice(0, 2) }] : [];
}

const { pools, units } = loadSuite();
defineTests("NumPy's results on WebGPU", openWebGpu, { pools, units: units.flatMap(thinned) });
