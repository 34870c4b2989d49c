// Lines of NumPy as parts of a composite.
import * as nd from "../numpy.js";
import { formula } from "../composite.js";
import type { NDArray } from "../ndarray.js";
import type { Operand } from "../types.js";

export type State = Record<string, NDArray>;

/** Runs lines of NumPy, and gives the variables that are `wanted`, which commas part. */
export function variables(wanted: string, text: string, names: object): State {
  const values = formula<Operand[]>(`${text}\n${wanted},`, names);
  return Object.fromEntries(wanted.split(",").map((name, at) => [name, nd.asarray(values[at])]));
}

/** The state after lines of NumPy have assigned to its variables, which keep their dtypes. */
export function assigned(state: State, text: string, names?: object): State {
  const next = variables(`${Object.keys(state)}`, text, { ...state, ...names });
  for (const name in state) next[name] = nd.asarray(next[name], state[name].dtype);
  return next;
}
