// The adapters' one way to the core.
export * from "../core.js";
