// Attributes. Only arrays and ndweb's other objects have any, and JavaScript's own are out of reach.
import { OWN } from "../entries.js";
import { NDArray } from "../ndarray.js";
import { CsrArray } from "../sparse.js";
import { transpose } from "../views.js";
import { settledView } from "./formulas.js";
import { hintFor } from "./names.js";
import { complexOf, float, isReal, isScalar } from "./numbers.js";
import { typeError } from "./places.js";
import { Member, Sequence, type Value, fromLibrary, isArray, readable, stable } from "./values.js";

type Fields = Record<string, unknown>;

/** What may show its fields to a text: an object of ndweb's, or an operand as an array. */
function objectOf(value: Value): unknown {
  if (value instanceof Member) return typeof value.value === "function" ? undefined : value.value;
  if (typeof value !== "object" || value === null) return undefined;
  if (OWN in value || value instanceof CsrArray) return value;
  return ArrayBuffer.isView(value) ? readable(value) : undefined;
}

export function attribute(name: string): (values: Value[]) => Value {
  const isHidden = name in Object.prototype || /^(_|dispose$)/.test(name);
  // A key such as "2024" would be taken for an index.
  const twin = /^[a-z]/.test(name) && `${name}Sync` in NDArray.prototype ? `${name}Sync` : name;
  const isPart = name === "real" || name === "imag";

  function find(owner: Value): Value {
    if (owner instanceof Member && owner.attributes) return owner.attributes.get(name);
    const view = name === "T" && settledView(owner);
    if (view) return transpose(view);
    if (isPart && isScalar(owner)) return name === "real" && isReal(owner) ? owner : float(complexOf(owner)[name === "real" ? "re" : "im"]);
    const list = owner instanceof Sequence ? owner.source : owner;
    // The named fields of a result, such as the `S` of `svd`.
    if (Array.isArray(list)) return name !== "length" && Object.hasOwn(list, name) ? fromLibrary((list as unknown as Fields)[name], true) : undefined;
    const object = objectOf(stable(owner)) as Fields | undefined;
    const field = object?.[name];
    if (typeof field !== "function") return fromLibrary(field);
    return isPart ? field.call(object) : new Member(field, object, isArray(object) ? object[twin as never] : field);
  }

  return (values) => {
    const value = isHidden ? undefined : find(values[0]);
    return value === undefined ? typeError(`there is no attribute '${name}'${hintFor(name)}`) : value;
  };
}
