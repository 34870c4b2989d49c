// As hardware.mjs, for `ndweb/polynomial`, through which the playground starts the library.
export * from "../../pkg/polynomial/index.js";
export { init } from "./hardware.mjs";
