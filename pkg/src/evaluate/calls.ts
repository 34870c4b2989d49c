// Calls functions, ndweb's and the caller's, and reads the values that Python's own operations need.
import { storedView } from "../call.js";
import { item } from "../direct.js";
import steps from "../generated/functions.js";
import { Generator } from "../random.js";
import { ownerOf, takePlainNumbers } from "../registry.js";
import { trackIn } from "../scope.js";
import { DTYPES, View } from "../storage.js";
import { Exact } from "../terms.js";
import { Pending, settleAll, settledView, termOf } from "./formulas.js";
import { type Scalar, complexOf, isScalar } from "./numbers.js";
import { typeError } from "./places.js";
import { ask, current, pause, releaseArrays } from "./run.js";
import { Member, Sequence, type Value, fromCaller, fromLibrary, isArray, stable, toArgument, toCaller } from "./values.js";

const hasFloats = (array: unknown): boolean => /^[fc]/.test((array as { dtype: string }).dtype);

/** A function of the caller's, which may keep what it is given. A dtype such as `nd.float32` does not. */
const isCallback = (value: Value): boolean =>
  value instanceof Sequence ? value.items.some(isCallback) : typeof value === "function" && !("dtype" in value);

/** NumPy gives a draw that has no size as one of Python's numbers, unless it comes from `integers` or from an array. */
function asDrawn(drawn: unknown, rng: Generator, method: unknown, values: Value[]): unknown {
  const hasSize = values.some((value) => value === drawn || (value instanceof Sequence && value.count === 0));
  const isNumpys = method === rng.integers || method === rng.permuted || (method === rng.choice && !isScalar(values[0]));
  if (!isArray(drawn) || drawn.ndim > 0 || hasSize || isNumpys) return drawn;
  if (!storedView(drawn)) return steps.bare_number(drawn);
  const areFloats = hasFloats(drawn);
  const convert = (value: unknown): Value => fromLibrary(value, areFloats);
  return current.answers ? drawn.item().then(convert) : convert(drawn.itemSync());
}

/** Only a tuple has a key for each axis. `at` cannot tell one from a list, and goes by whether all the items are numbers. */
function asKeys(value: Value): Value {
  if (!(value instanceof Sequence)) return value;
  const { items, isTuple } = value;
  return !isTuple ? new Sequence([value], true) : items.every(isScalar) ? new Sequence([...items, "..."], true) : value;
}

/** `keywords` are the names of the last values. */
export function call(callee: Value, values: Value[], keywords: string[] = []): Value {
  const own = callee instanceof Member ? callee : undefined;
  const result = keywords.length === 0 ? own?.run?.(values) : undefined;
  if (result !== undefined) return result;
  const fn = own ? (current.answers ? own.value : own.twin) : callee;
  if (typeof fn !== "function") typeError("only a function can be called");
  const isOwn = own && !values.some(isCallback);
  // Another library's functions know only JavaScript's numbers, which beside floats mean the same.
  const isForeign = values.some((value) => value instanceof Exact) && values.some((value) => ownerOf(value) && hasFloats(value));
  if (own?.takesKeys) values = values.map((value, at) => (at === 1 ? asKeys(value) : value));
  const given = values.map(isOwn && !isForeign && !takePlainNumbers.has(fn) ? toArgument : toCaller);
  if (keywords.length > 0) {
    const named = given.splice(-keywords.length).map((value, at) => {
      // A ufunc's `out` may be a tuple of one.
      const isLone = keywords[at] === "out" && own && Array.isArray(value) && value.length === 1;
      return [keywords[at], isLone ? value[0] : value];
    });
    // `out=...` asks NumPy for an array in place of a scalar, which every result is here.
    given.push(Object.fromEntries(named.filter(([name, value]) => name !== "out" || value !== "...")));
  }
  const invoke = (): unknown => fn.apply(own?.owner, given);
  if (!isOwn) {
    const { made, outer } = current;
    // The items of `*p` are in no register, so they must be given up before the pause frees what is dead.
    releaseArrays([callee, ...values]);
    pause();
    trackIn(outer);
    try {
      return (own ? fromLibrary : fromCaller)(ask(invoke) ?? null);
    } finally {
      trackIn(made);
    }
  }
  settleAll();
  const { owner } = own;
  const answer = ask(owner instanceof Generator ? (): unknown => asDrawn(invoke(), owner, fn, values) : invoke) ?? null;
  if (isArray(answer)) return answer;
  // A method reads the values of its array, unless it gives arrays.
  const isRead = isArray(owner) && !isArray((answer as unknown[] | null)?.[0]);
  const value = fromLibrary(answer, isRead && hasFloats(owner), !isRead);
  if (value instanceof Member || typeof value === "function") releaseArrays();
  return value;
}

/** The value of a 0-d array on the host, if its dtype's name has this part. */
export function elementIn(value: Value, kind: "int" | "bool" | "float"): number | boolean | undefined {
  const term = termOf(value);
  const view = term instanceof Pending ? settledView(term) : term;
  return view instanceof View && view.axes.length === 0 && DTYPES[view.dtype].includes(kind) ? item(view) : undefined;
}

/** A number, or the only element of an array. */
export function scalarOf(value: Value): Scalar {
  const known = elementIn(value, "bool") ?? value;
  if (isScalar(known)) return known;
  const array = stable(value);
  if (!isArray(array)) typeError("expected a number");
  return fromLibrary(ask(() => (current.answers ? array.item() : array.itemSync())), hasFloats(array)) as Scalar;
}

/** Python's `bool`. */
export function truthOf(value: Value): boolean {
  const items = value instanceof Sequence ? value.items : value;
  if (items === null || typeof items === "string" || Array.isArray(items)) return Boolean(items?.length);
  const { re, im } = complexOf(scalarOf(value));
  return re !== 0 || im !== 0;
}
