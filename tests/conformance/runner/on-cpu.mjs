// Runs cases on the CPU, in a page that has no import map.

import * as nd from "../../../pkg/polynomial/index.js";
import { runCases } from "./index.mjs";

await nd.init({ device: "cpu" });

export default async (cases, options) => (await runCases(nd, cases, { ...options, onGpu: false })).failures;
