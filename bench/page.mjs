// The bundle's entry for a run in Chromium.
import { setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import { measureRow } from "./measure.mjs";

setWasmPaths("/");
const libraries = import("./libraries/index.mjs");

globalThis.measure = async (row, rounds) => measureRow((await libraries).default, row, rounds);
