// What the core lends the adapters. The build merges its files, so they cannot import those.
import type * as dispatch from "./dispatch.js";
import type * as registry from "./registry.js";
import type * as tracing from "./tracing.js";
import type * as tree from "./tree.js";

export const lent = {} as Pick<typeof dispatch, "compute" | "replace"> &
  Pick<typeof registry, "isPlain" | "ownerOf" | "ownersIn"> &
  Pick<typeof tracing, "checkFunction"> &
  Pick<typeof tree, "flatten" | "isArray" | "isScalar">;
