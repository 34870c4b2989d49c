// All that the entry points share: the public names, and the helpers that the adapters and the series need too.
// The build merges the files behind this one, so those import nothing else of theirs.
import "./index.js"; // First, so that the files run in the same order from every entry.
import { awaited, composites, ensure, formula } from "./composite.js";
import { isPlainObject } from "./containers.js";
import { compute, replace } from "./dispatch.js";
import { isOptions } from "./options.js";
import { ownerOf, ownersIn } from "./registry.js";
import { checkFunction } from "./tracing.js";
import { flatten, isArray, isScalar } from "./tree.js";

export * from "./index.js";

// `export *` leaves a default export out, so the merged index.js needs no list of the public names.
export default {
  checkFunction, compute, flattenTree: flatten, isArray, isOptions, isPlainObject, isScalar, ownerOf, ownersIn, replace,
  awaited, composites, ensure, formula,
};
