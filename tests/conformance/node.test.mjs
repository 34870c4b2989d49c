import { defineTests } from "./define-tests.mjs";
import { openCpu } from "./suite.mjs";

defineTests("NumPy's results on the CPU", openCpu);
