// Optional parameters, which go by position or by name in a trailing object.
import { TypeError } from "./errors.js";
import { isPlainObject } from "./containers.js";

/** How `evaluate` passes a float such as `2.0`. */
export const isWholeFloat = (value: unknown): value is { float: number } => isPlainObject(value) && typeof value.float === "number";

/** Whether a last argument names parameters. As in the crate, a record, a number and an object of values by axis do not. */
export const isOptions = (value: unknown): value is Record<string, unknown> =>
  isPlainObject(value) && !("data" in value && "shape" in value) && !("re" in value && "im" in value) && !isWholeFloat(value) && !/^-?\d+$/.test(Object.keys(value)[0]);

/** An argument that may go by position, or by name in a trailing object. */
export function option<Value>(caller: string, name: string, given: unknown): Value | undefined {
  if (!isOptions(given)) return given as Value;
  const unknown = Object.keys(given).find((key) => key !== name);
  if (unknown) throw new TypeError(`${caller}: unknown option '${unknown}'`);
  return (given as Record<string, Value>)[name];
}

/** Parameters that go by position in the order of `defaults`, or by name in a trailing object. */
export function readOptions<Options extends object>(transform: string, defaults: Options, given: readonly unknown[]): Options {
  const [names, last] = [Object.keys(defaults), given.at(-1)];
  const [positional, named] = isPlainObject(last) ? [given.slice(0, -1), last] : [given, {}];
  if (positional.length > names.length) throw new TypeError(`${transform}: too many arguments`);
  const options = { ...defaults } as Record<string, unknown>;
  for (const [name, value] of [...positional.map((value, at) => [names[at], value] as const), ...Object.entries(named)]) {
    if (!names.includes(name)) throw new TypeError(`${transform}: unknown option '${name}'`);
    if (value === undefined) continue;
    if (typeof options[name] === "boolean" && typeof value !== "boolean") throw new TypeError(`${transform}: ${name} must be a boolean`);
    options[name] = value;
  }
  return options as Options;
}

export type Positions = number | readonly number[];
