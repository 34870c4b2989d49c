import { defineTests } from "./define-tests.mjs";
import { openWebGpu } from "./suite.mjs";

defineTests("NumPy's results on WebGPU", openWebGpu);
