// Turns the crate's numbered functions into JavaScript functions and methods. Each tries a direct call
// or a view, if it has one, and otherwise makes the general call.
import { assign, compute, item, write } from "./direct.js";
import { routeCall } from "./dispatch.js";
import { OWN } from "./entries.js";
import { withFields } from "./fields.js";
import { callGenerally, wrap } from "./general.js";
import { FIELDS, IDS, NDArrayMethods } from "./generated/methods.js";
import { hasTrapped } from "./guard.js";
import { splitKeys } from "./keys.js";
import { fromNumbers } from "./lists.js";
import { checkLoaded } from "./module.js";
import { naming } from "./naming.js";
import { internals } from "./ndarray.js";
import { isOptions } from "./options.js";
import { type Implementation, type Namespace, ndweb, nested, ownersIn } from "./registry.js";
import { OPAQUE, type Plain, View } from "./storage.js";
import { isTracing } from "./tracing.js";
import { index, reshape, transpose } from "./views.js";
import { DirectCall, directForm } from "./wasm/ndweb.js";

const { viewOf } = internals;

type Method = (this: unknown, ...others: unknown[]) => unknown;

/** What `directForm` says of a function, once an array shows that the module has loaded. */
interface Form {
  id: number;
  call: number;
  /** 0 if there is no direct call, and -1 until that is known. */
  arity: number;
  takesOut: boolean;
}

const formOf = (id: number): Form => ({ id, call: 0, arity: -1, takesOut: false });

function learn(form: Form): void {
  const [call, arity, takesOut] = directForm(form.id) ?? [0, 0, 0];
  Object.assign(form, { call, arity, takesOut: takesOut === 1 });
}

const plain = (value: unknown): Plain => (typeof value === "number" ? value : viewOf(value));

/** The array in `out` or `{ out }`. */
function outOf(last: unknown): unknown {
  if (typeof last !== "object" || last === null || viewOf(last)) return last;
  const keys = Object.getPrototypeOf(last) === Object.prototype ? Object.keys(last) : [];
  return keys.length === 1 && keys[0] === "out" ? Object.getOwnPropertyDescriptor(last, "out")?.value : undefined;
}

function callDirectly(form: Form, count: number, first: unknown, second: unknown, third: unknown): unknown {
  const a = plain(first);
  const b = plain(second);
  if ((typeof a !== "object" && typeof b !== "object") || isTracing()) return undefined;
  if (form.arity < 0) learn(form);
  const { id, call, arity } = form;
  if (count === arity) {
    const result = compute(id, call, count, a, b, plain(third));
    return result && wrap(result);
  }
  if (count !== arity + 1 || count > 3 || !form.takesOut) return undefined;
  const out = outOf(arity === 1 ? second : third);
  const target = viewOf(out);
  return target && write(target, id, call, arity, a, arity === 2 ? b : undefined, undefined) && out;
}

/** The view of an array whose own views the wrapper may make. */
export function storedView(array: unknown): View | undefined {
  const view = viewOf(array);
  return view && view.dtype !== OPAQUE && !isTracing() && !hasTrapped() ? view : undefined;
}

function itemOf(array: unknown, positions: unknown[]): number | boolean | undefined {
  const view = storedView(array);
  if (!view || positions.length === 0) return view && item(view);
  const isCoordinates = 2 * positions.length === view.axes.length && positions.every((position) => typeof position === "number");
  const element = isCoordinates ? index(view, positions) : undefined;
  return element && item(element);
}

function arrayOf(list: unknown, id: number): unknown {
  checkLoaded();
  const view = isTracing() || hasTrapped() ? undefined : fromNumbers(list, id);
  return view && wrap(view);
}

const withSplitKeys = (general: Method): Method =>
  function (...keys) {
    return general.apply(this, splitKeys(keys) ?? keys);
  };

/** The methods that the wrapper can often answer itself, each given the general one. */
const OWN_METHODS: Record<string, (general: Method) => Method> = {
  get: (general) =>
    function get(...keys): unknown {
      const view = storedView(this);
      const indices = keys.length === 1 ? viewOf(keys[0]) : undefined;
      const part = view && (indices ? compute(IDS.take, DirectCall.Take, 2, view, indices, undefined) : index(view, keys));
      if (part) return wrap(part);
      const split = splitKeys(keys);
      return split ? get.apply(this, split) : general.apply(this, keys);
    },
  filter: withSplitKeys,
  filterSync: withSplitKeys,
  __getitem__: (general) =>
    function (...keys) {
      const view = storedView(this);
      const part = view && index(view, keys);
      if (part && !(view.axes.length === 2 && part.axes.length === 0)) return wrap(part);
      const copy = part && compute(IDS.copy, DirectCall.Copy, 1, part, undefined, undefined);
      return copy ? wrap(new View(copy.storage, copy.owner, copy.dtype, 0, copy.axes, false)) : general.apply(this, keys);
    },
  set: (general) =>
    function set(...values): unknown {
      const view = values.length === 2 ? storedView(this) : undefined;
      const named = !Array.isArray(values[0]) && isOptions(values[0]) ? values[0] : undefined;
      const given = named ? named.keys : values[0];
      const keys = Array.isArray(given) ? given : [given];
      const target = view && !named && index(view, keys);
      if (target && assign(target, plain(values[1]))) return undefined;
      const split = splitKeys(keys);
      return split ? set.call(this, named ? { ...named, keys: split } : split, ...values.slice(1)) : general.apply(this, values);
    },
  item: (general) =>
    function (...positions) {
      const value = itemOf(this, positions);
      return value === undefined ? general.apply(this, positions) : Promise.resolve(value);
    },
  itemSync: (general) =>
    function (...positions) {
      return itemOf(this, positions) ?? general.apply(this, positions);
    },
  transpose: (general) =>
    function (...order) {
      const view = order.length === 0 ? storedView(this) : undefined;
      return view ? wrap(transpose(view)) : general.apply(this, order);
    },
  reshape: (general) =>
    function (...lengths) {
      const view = lengths.length > 0 ? storedView(this) : undefined;
      const reshaped = view && reshape(view, lengths.length === 1 && Array.isArray(lengths[0]) ? lengths[0] : lengths);
      return reshaped ? wrap(reshaped) : general.apply(this, lengths);
    },
};

/** The public functions, by their numbers. A `Sync` twin has the number's complement. */
export const defined = new Map<number, Implementation>();

/** Names with commas between them, and by how much each one's number exceeds the one before. That compresses well. */
type Table = [names: string, steps: number[]];

function rowsOf([names, steps]: Table): [name: string, id: number, sync: boolean][] {
  let id = 0;
  return names.split(",").map((name, at) => [name, (id += steps[at]), name.endsWith("Sync")]);
}

function define(name: string, id: number, sync: boolean): Implementation {
  const form = formOf(id);
  const fields = FIELDS[id];
  const takesList = name === "array" || name === "asarray";
  const fn = (...values: unknown[]): unknown =>
    (takesList && values.length === 1 ? arrayOf(values[0], id) : undefined) ??
    (form.arity === 0 ? undefined : callDirectly(form, values.length, values[0], values[1], values[2])) ??
    withFields(ownersIn(values) ? routeCall(name, fn, values) : callGenerally(id, values, sync), fields);
  defined.set(sync ? ~id : id, fn);
  return fn;
}

/** `reduce` and its kin take the name of their ufunc first. */
function defineUfuncMethod(ufunc: string, key: string, id: number): Implementation {
  const path = `${ufunc}.${key}`;
  const fn = (...values: unknown[]): unknown =>
    ownersIn(values) ? routeCall(path, fn, values) : naming(path, () => callGenerally(id, [ufunc, ...values], false));
  ndweb.found.set(path, fn);
  return fn;
}

/** The functions, in their namespaces. A ufunc has an arity above 0, and the methods of that arity. */
export function defineFunctions(functions: Table, arities: number[], methodsByArity: Record<string, number>[]): Namespace {
  const named = rowsOf(functions).map(([name, id, sync], at): [string, Implementation] => {
    // An alias comes after its function.
    const original = defined.get(sync ? ~id : id);
    const fn = original ?? define(name, id, sync);
    ndweb.found.set(name, fn);
    const methods = original ? [] : Object.entries(methodsByArity[arities[at]]);
    for (const [key, method] of methods) Object.assign(fn, { [key]: defineUfuncMethod(name, key, method) });
    return [name, fn];
  });
  return nested(named);
}

export function defineMethods(prototype: object, methods: Table): void {
  Object.defineProperty(prototype, OWN, {});
  for (const [name, id, sync] of rowsOf(methods)) {
    const form = formOf(id);
    const fields = FIELDS[id];
    const own = (...values: unknown[]): unknown => callGenerally(id, values, sync);
    const general = (...values: unknown[]): unknown =>
      withFields(ownersIn(values) ? routeCall(name, defined.get(sync ? ~id : id) ?? own, values) : callGenerally(id, values, sync), fields);
    // An engine makes no list of arguments that are only read and passed on.
    const method: Method = function (...others) {
      return (form.arity === 0 ? undefined : callDirectly(form, 1 + others.length, this, others[0], others[1])) ?? general(this, ...others);
    };
    const quicker = prototype === NDArrayMethods.prototype && Object.hasOwn(OWN_METHODS, name) ? OWN_METHODS[name] : undefined;
    Object.defineProperty(prototype, name, { value: quicker?.(method) ?? method, writable: true, configurable: true });
  }
}
