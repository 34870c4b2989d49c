// All that the entry points share: the public names, and the helpers that the adapters need too.
// The build merges the files behind this one, so an adapter imports nothing else of theirs.
export * from "./index.js";
export { compute, replace } from "./dispatch.js";
export { isPlain, ownerOf, ownersIn } from "./registry.js";
export { checkFunction } from "./tracing.js";
export { flatten as flattenTree, isArray, isScalar } from "./tree.js";
