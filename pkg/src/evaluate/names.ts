// The names of ndweb, from the registry in which each function enters itself.
import { may_share_memory, shares_memory } from "../attributes.js";
import { defined } from "../call.js";
import * as callbacks from "../callbacks.js";
import * as constants from "../constants.js";
import { finfo, iinfo, isdtype, issubdtype } from "../dtype-info.js";
import { random } from "../random.js";
import * as ranges from "../ranges.js";
import { type Implementation, type Namespace, ndweb, nested } from "../registry.js";
import { sparse } from "../sparse.js";
import { directForm } from "../wasm/ndweb.js";
import { applyDirectly } from "./formulas.js";
import { float } from "./numbers.js";
import { Member, type Value } from "./values.js";

/** The public functions and constants, in their namespaces. */
function library(): Namespace {
  const root = nested(ndweb.found as Map<string, Implementation>);
  // NumPy and SciPy have these in modules of their own.
  const lib = Object.assign(root.lib as Namespace, { scimath: root.emath });
  Object.assign(lib.stride_tricks as Namespace, { sliding_window_view: root.sliding_window_view });
  // The registry has only what other libraries' arrays can be given to.
  return { ...root, ...constants, ...callbacks, ...ranges, special: root, finfo, iinfo, isdtype, issubdtype, may_share_memory, shares_memory, random, sparse };
}

function describe(value: unknown, ids: Map<unknown, number>, twin?: unknown): Value {
  if (Object(value) !== value) return typeof value === "number" ? float(value) : value;
  const [member, own, id] = [new Member(value, undefined, twin), value as Namespace, ids.get(value) ?? -1];
  const keys = Object.keys(own).filter((key) => key !== "prototype");
  member.attributes = new Map(keys.map((key) => [key, describe(own[key], ids, own[`${key}Sync`])]));
  const at = member.attributes.get("at");
  if (at instanceof Member) at.takesKeys = true;
  const [call, arity] = (id >= 0 && directForm(id)) || [];
  if (arity) member.run = applyDirectly.bind(undefined, { fn: value as Implementation, id, call, arity });
  return member;
}

let root: Member | undefined;
let known = 0;

/** Forgets the names if there are new ones, as after an import of `ndweb/polynomial`, and tells whether it did. */
export function refreshNames(): boolean {
  if (known === ndweb.found.size) return false;
  [root, known] = [undefined, ndweb.found.size];
  return true;
}

/** What `np` stands for. */
export const numpy = (): Member => (root ??= describe(library(), new Map([...defined].map(([id, fn]) => [fn, id]))) as Member);

export const fromNumpy = (name: string): Member => numpy().attributes?.get(name) as Member;

/** How an error ends that is about a missing name or attribute. */
export const hintFor = (name: string): string => (name === "polynomial" && !fromNumpy(name) ? `; import "ndweb/polynomial"` : "");
