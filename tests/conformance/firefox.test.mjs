import { defineTests } from "./define-tests.mjs";
import { openFirefoxCpu } from "./suite.mjs";

defineTests("NumPy's results on the CPU in Firefox", openFirefoxCpu);
