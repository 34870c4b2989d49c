// `cond` for a library's arrays.
import { asarray, checkFunction, flattenTree, ownerOf, TypeError, ValueError } from "./core.js";
import type { Operand } from "../types.js";
import { type Library, type Tensor, isFloat } from "./library.js";
import { Real } from "./real.js";
import { type Adapter, mended } from "./trust.js";

type Branch = (...args: unknown[]) => unknown;

const isTensor = (value: unknown): boolean => ownerOf(value) !== undefined;
const describe = ({ dtype, shape }: Tensor): string => `${dtype}[${shape}]`;

/** Runs both branches, and selects among their results. */
function select(library: Library, pred: Tensor, branches: Branch[], args: unknown[]): unknown {
  const given = flattenTree(args, isTensor);
  const [first, second] = branches.map((branch, isSecond) => {
    // A NaN in the gradient of the branch not taken must not reach the arguments.
    const guard = (tensor: Tensor): Tensor =>
      library.scope(() => {
        const [x, holds] = [new Real(library, tensor), new Real(library, pred).cast("bool")];
        return [(isFloat(x.dtype) ? x.unless(isSecond ? holds : holds.not(), x.detach()) : x.reshape(x.shape)).tensor];
      })[0];
    return flattenTree(branch(...(given.build((given.leaves as Tensor[]).map(guard)) as unknown[])), isTensor);
  });
  const [left, right] = [first, second].map(({ structure, leaves }) => `${structure} ${(leaves as Tensor[]).map(describe)}`);
  if (left !== right) throw new TypeError(`cond: the branches give ${left} and ${right}`);
  const chosen = library.scope(() => {
    const holds = new Real(library, pred).cast("bool").tensor;
    return first.leaves.map((leaf, at) => library.where(holds, leaf as Tensor, second.leaves[at] as Tensor));
  });
  return first.build(chosen);
}

/** Where `pred` has a value, only the branch that it picks runs. */
export function cond(library: Adapter, pred: unknown, true_fn: Branch, false_fn: Branch, given: unknown = []): unknown {
  checkFunction("cond", true_fn);
  checkFunction("cond", false_fn);
  const args = Array.isArray(given) ? given : (given as { args?: unknown })?.args;
  if (!Array.isArray(args)) throw new TypeError("cond: args must be a list");
  const tensor = pred as Tensor;
  const isAbstract = isTensor(pred) && library.isAbstract(tensor);
  const known = isAbstract ? undefined : asarray(isTensor(pred) ? library.read(tensor) : (pred as Operand));
  const { shape } = known ?? tensor;
  if (shape.length > 0) throw new ValueError(`cond: pred must be 0-d, but has shape (${shape})`);
  if (!known) return select(mended(library, library.prepare([tensor])), tensor, [true_fn, false_fn], args);
  return (known.to_device("cpu").astype("bool").itemSync() ? true_fn : false_fn)(...args);
}
