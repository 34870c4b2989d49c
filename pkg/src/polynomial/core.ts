// What the series need of the core beyond its public names.
import helpers from "../core.js";

export const { awaited, composites, formula } = helpers;
// An assertion needs a declared type.
export const ensure: typeof helpers.ensure = helpers.ensure;
