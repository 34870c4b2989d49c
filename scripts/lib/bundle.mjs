// Runs webpack from code.
import { promisify } from "node:util";
import webpack from "webpack";
import { Failure } from "./process.mjs";

/** Builds `config`. A warning is a failure, since an app that imports ndweb would see it too. */
export async function bundle(config) {
  const stats = await promisify(webpack)(config);
  if (stats.hasErrors() || stats.hasWarnings()) {
    throw new Failure(`webpack reported:\n${stats.toString("errors-warnings")}`);
  }
}
