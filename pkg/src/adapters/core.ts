// The adapters' one way to the core: its public names, and the helpers that it lends.
import { lent } from "../lent.js";

export * from "../index.js";
export const { checkFunction, compute, flatten, isArray, isPlain, isScalar, ownerOf, ownersIn, replace } = lent;
