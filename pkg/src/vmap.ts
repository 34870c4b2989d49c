import { alongside, isArrayOrScalar, operandTest } from "./alongside.js";
import { inBatch } from "./batches.js";
import { isPlainContainer } from "./containers.js";
import { compute } from "./dispatch.js";
import { TypeError, ValueError } from "./errors.js";
import { asarray } from "./generated/functions.js";
import type { Arrays, Operands } from "./gradients.js";
import type { NDArray } from "./ndarray.js";
import { readOptions } from "./options.js";
import { ownersIn } from "./registry.js";
import type { Size } from "./size.js";
import { type AnyFunction, checkFunction, detached, trace, traceScope } from "./tracing.js";
import { type Tree, flatten } from "./tree.js";
import { finishMapping, startMapping } from "./wasm/ndweb.js";

/** An axis for all the arrays of a tree, `null` for none, or a tree of those. */
export type MappedAxes = number | null | readonly MappedAxes[] | { readonly [key: string]: MappedAxes } | ReadonlyMap<unknown, MappedAxes>;

export interface VmapOptions {
  /** The axis to map of every argument, or a list with an entry for each. The default is 0. */
  in_axes?: number | null | readonly MappedAxes[];
  /** Where the mapped axis goes in the results. The default is 0. */
  out_axes?: MappedAxes;
  /** The number of items, which must be given if no array is mapped. */
  axis_size?: number | Size;
}

const isAxis = (value: unknown): boolean => value === null || typeof value === "number";

/** The axis of each leaf. */
function axesOf(name: string, tree: Tree, axes: unknown): (number | null)[] {
  const found = alongside(`vmap: ${name}`, tree, axes, isAxis);
  if (!found.every((axis) => axis === null || Number.isInteger(axis))) {
    throw new TypeError(`vmap: ${name} must hold an integer or null for each array`);
  }
  return found as (number | null)[];
}

function mapOver(fn: AnyFunction, args: unknown[], { in_axes, out_axes, axis_size }: VmapOptions): unknown {
  const perArgument: readonly unknown[] = Array.isArray(in_axes) ? in_axes : args.map(() => in_axes);
  if (perArgument.length !== args.length) {
    throw new ValueError(`vmap: in_axes has ${perArgument.length} entries for ${args.length} arguments`);
  }
  const isOperand = operandTest();
  // A flag stays as it is, like a string. An argument that is not mapped need not be a tree at all.
  const trees = args.map((value, at) => flatten(value, (leaf) => typeof leaf !== "boolean" && isOperand(leaf), perArgument[at] === null ? isPlainContainer : undefined));
  const axes = trees.flatMap((tree, at) => (perArgument[at] === null ? tree.leaves.map(() => null) : axesOf("in_axes", tree, perArgument[at])));
  const leaves = trees.flatMap((tree) => tree.leaves);
  const mapping = startMapping([leaves.filter((_, at) => axes[at] !== null), axes.filter((axis) => axis !== null), axis_size]);
  const [size, , items] = mapping as [number | Size, NDArray[], NDArray[]];

  const makeArguments = (): unknown[] => {
    let next = 0;
    const own = detached(leaves.map((leaf, at) => (axes[at] !== null ? items[next++] : Array.isArray(leaf) ? asarray(leaf) : leaf)));
    return trees.map((tree) => tree.build(own.splice(0, tree.leaves.length)));
  };
  const { result, start } = inBatch({ size, position: items.at(-1) as NDArray }, () => trace("vmap", fn, makeArguments));
  const outputs = flatten(result, isArrayOrScalar);
  return outputs.build(finishMapping([...mapping, outputs.leaves, axesOf("out_axes", outputs, out_axes)], start));
}

/**
 * The function that applies `fn` to each item along an axis of its arguments, and stacks the
 * results. `fn` is traced once for all the items, and a random draw in it differs for each.
 */
export function vmap<Args extends NDArray[], Result>(
  fn: (...args: Args) => Result,
  options?: VmapOptions | VmapOptions["in_axes"],
  out_axes?: VmapOptions | MappedAxes,
): (...args: Operands<Args>) => Arrays<Result>;
export function vmap<Args extends unknown[], Result>(
  fn: (...args: Args) => Result,
  options?: VmapOptions | VmapOptions["in_axes"],
  out_axes?: VmapOptions | MappedAxes,
): (...args: Args) => Arrays<Result>;
export function vmap(fn: AnyFunction, ...given: unknown[]): AnyFunction {
  checkFunction("vmap", fn);
  const options = readOptions<VmapOptions>("vmap", { in_axes: 0, out_axes: 0, axis_size: undefined }, given);
  if (!isAxis(options.in_axes) && !Array.isArray(options.in_axes)) {
    throw new TypeError("vmap: in_axes must be an integer, null, or a list with an entry for each argument");
  }
  const mapped = (...args: unknown[]): unknown => traceScope(() => mapOver(fn, args, options));
  return (...args) => (ownersIn(args) ? compute("vmap", mapped, args) : mapped(...args));
}
