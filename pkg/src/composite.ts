// Makes public functions of composites: plain functions over ndweb's own.
import { dispatched } from "./dispatch.js";
import { DeviceError, TypeError, ValueError } from "./errors.js";
import { evaluate } from "./evaluate/index.js";
import { naming } from "./naming.js";
import type { NDArray } from "./ndarray.js";
import { isOptions, isWholeFloat } from "./options.js";
import { scope, sweeping, track } from "./scope.js";
import type { Composites, Definitions, Steps } from "./signatures.js";
import { isTracing } from "./tracing.js";

type Body = (...values: unknown[]) => unknown;

/** The arguments in the order of `parameters`, of which the first `required` must be given. */
function bind(parameters: string[], required: number, given: unknown[]): unknown[] {
  const names = parameters.map((parameter) => parameter.replace(/^\W+/, ""));
  const named = isOptions(given.at(-1)) ? (given.pop() as Record<string, unknown>) : {};
  if (given.some((_, at) => (parameters[at] ?? "*")[0] === "*")) throw new TypeError("too many arguments");
  if (given.some((value) => typeof value === "symbol")) throw new TypeError("a symbol is not an argument");
  for (const [name, value] of Object.entries(named)) {
    const at = names.indexOf(name);
    if (at < 0) throw new TypeError(`unknown option '${name}'`);
    if (given[at] !== undefined) throw new TypeError(`'${name}' is given twice`);
    given[at] = value;
  }
  names.forEach((name, at) => {
    if (at < required && given[at] === undefined) throw new TypeError(`'${name}' is missing`);
    if (parameters[at][0] === "!" && given[at] != null) throw new TypeError(`'${name}' is not supported`);
    // The bodies take JavaScript's numbers. Python's types matter only to an operand's dtype, and to `worN`, where an int is a count.
    const value = given[at];
    if (isWholeFloat(value) && name !== "worN") given[at] = value.float;
    else if (typeof value === "bigint" && at >= required) given[at] = Number(value);
  });
  return given;
}

/** Runs a generator to its end, and frees what it made but does not return. With `isSync`, no promise is made. */
function drive(name: string, start: () => Steps<unknown>, isSync: boolean): unknown {
  let made: NDArray[] = [];
  let steps: Steps<unknown> | undefined;
  let step: IteratorResult<(isSync: boolean) => unknown> | undefined;
  let answer: unknown;
  function advance(): void {
    const resume = (): void => {
      step = (steps ??= start()).next(answer);
      if (!step.done) answer = step.value(isSync);
    };
    sweeping(
      () => naming(name, resume),
      (arrays) => arrays.forEach((array) => made.push(array)),
    );
  }
  const finish = (): unknown =>
    scope(() => {
      made.forEach(track);
      made = [];
      return step?.done ? step.value : undefined;
    });
  if (isSync) {
    try {
      while (!step?.done) advance();
      return finish();
    } catch (error) {
      // The advice is for the caller, who has not called the step that failed.
      if (error instanceof DeviceError) error.message = error.message.replace(/^\S+(: .*`await )[\w.]+(?=\(\.)/, `${name}$1${name}`);
      throw error;
    } finally {
      finish();
    }
  }
  if (isTracing()) throw new TypeError(`${name}: a traced function cannot wait; call ${name}Sync`);
  return (async () => {
    try {
      for (; !step?.done; answer = await answer) advance();
      return finish();
    } finally {
      finish();
    }
  })();
}

/**
 * The public functions of a namespace, such as `"signal."`, from `{ name: [parameters, body] }`. The parameters' names are
 * parted by spaces. `*` before one makes it and the rest go only by name, and `!` refuses any value but null. The
 * body gets them by position, and has their defaults. A generator gives a promise, and a twin that ends in `Sync`.
 */
export function composites<const Defined extends Definitions>(prefix: string, definitions: Defined): Composites<Defined> {
  const functions: Record<string, Body> = {};
  for (const [key, [parameters, body]] of Object.entries(definitions)) {
    const name = prefix + key;
    const run = (values: unknown[]): unknown => (body as Body)(...bind(parameters.split(" "), body.length, values));
    const reads = String(Reflect.get(body, Symbol.toStringTag)) === "GeneratorFunction";
    for (const suffix of reads ? ["", "Sync"] : [""]) {
      functions[key + suffix] = dispatched(name + suffix, (...values: unknown[]) =>
        reads ? drive(name, () => run(values) as Steps<unknown>, suffix !== "") : scope(() => naming(name, () => run(values))),
      );
    }
  }
  return functions as Composites<Defined>;
}

/** In a generator, `yield*` this for the result of a function that has a `Sync` twin. */
export function* awaited<Result>(later: () => Promise<Result> | Result, now = later): Steps<Result> {
  return (yield (isSync) => (isSync ? now() : later())) as Result;
}

export function ensure(holds: unknown, message: string, Class: new (message: string) => Error = ValueError): asserts holds {
  if (!holds) throw new Class(message);
}

/** As `evaluate`, but an error does not show its place in a text that the user has not written. */
export function formula<Result = NDArray>(text: string, names: object): Result {
  try {
    return evaluate<Result>(text, names);
  } catch (error) {
    const place = error instanceof Error && /, in line \d+:\n.*\n *\^$/.exec(error.message)?.[0];
    if (place) Object.assign(error, { message: error.message.slice(0, -place.length), stack: error.stack?.replace(place, "") });
    throw error;
  }
}
