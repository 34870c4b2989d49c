// The adapters' one way to the core.
import helpers from "../core.js";

export * from "../core.js";
export const { checkFunction, compute, flattenTree, isArray, isOptions, isPlainObject, isScalar, ownerOf, ownersIn, replace } = helpers;
