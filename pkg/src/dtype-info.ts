// The kinds and limits of dtypes.
import { TypeError, ValueError } from "./errors.js";
import { result_type } from "./generated/functions.js";
import { naming } from "./naming.js";
import { option, readOptions } from "./options.js";
import type { DType, DTypeArgument, DTypeLike } from "./types.js";

/** What `finfo` gives. */
export interface FloatInfo extends Record<"bits" | "eps" | "epsneg" | "max" | "min" | "tiny" | "resolution" | "precision", number> {
  dtype: DType;
  smallest_normal: number;
  smallest_subnormal: number;
  nmant: number;
  nexp: number;
  iexp: number;
  maxexp: number;
  minexp: number;
  machep: number;
  negep: number;
}

/** What `iinfo` gives. A limit is a bigint for 64 bits. */
export interface IntegerInfo {
  dtype: DType;
  bits: number;
  min: number | bigint;
  max: number | bigint;
}

/** The bytes of one element. */
export const widthOf = (dtype: DType): number => Number(/\d+/.exec(dtype) ?? 8) / 8;

/** For each width of float: the bits of its fraction, and its `resolution`, which is a power of ten rounded to it. */
const FLOATS: Record<number, [number, number]> = { 16: [10, 1049 / 2 ** 20], 32: [23, Math.fround(1e-6)], 64: [52, 1e-15] };

/** The limits of a float dtype, or of the parts of a complex one: `eps`, `max`, `tiny` and the others of NumPy. */
export function finfo(dtype: DTypeLike | { dtype: DTypeLike }): FloatInfo {
  const name = naming("finfo", () => result_type(option("finfo", "dtype", dtype) as DTypeLike));
  if (!issubdtype(name, "inexact")) throw new ValueError(`finfo: ${name} is not inexact`);
  const bits = widthOf(name) * (name.startsWith("complex") ? 4 : 8);
  const [nmant, resolution] = FLOATS[bits];
  const nexp = bits - 1 - nmant;
  const maxexp = 2 ** (nexp - 1);
  const [eps, tiny] = [2 ** -nmant, 2 ** (2 - maxexp)];
  const max = (2 - eps) * 2 ** (maxexp - 1);
  return {
    dtype: `float${bits}` as DType, bits, eps, epsneg: eps / 2, max, min: -max, tiny, smallest_normal: tiny,
    smallest_subnormal: tiny * eps, resolution, precision: Math.floor(-Math.log10(eps)),
    nmant, nexp, iexp: nexp, maxexp, minexp: 2 - maxexp, machep: -nmant, negep: -nmant - 1,
  };
}

/** The `min`, `max` and `bits` of an integer dtype. The limits of 64 bits are bigints. */
export function iinfo(int_type: DTypeLike | { int_type: DTypeLike }): IntegerInfo {
  const name = naming("iinfo", () => result_type(option("iinfo", "int_type", int_type) as DTypeLike));
  if (!issubdtype(name, "integer")) throw new ValueError(`iinfo: ${name} is not an integer dtype`);
  const bits = 8 * widthOf(name);
  const count = 1n << BigInt(bits);
  const least = name.startsWith("u") ? 0n : -count / 2n;
  const [min, max] = [least, least + count - 1n].map((limit) => (bits < 64 ? Number(limit) : limit));
  return { dtype: name, bits, min, max };
}

/** NumPy's abstract types, each with the first letters of its dtypes. */
const SUPERTYPES = new Map(Object.entries({
  generic: "biufc", number: "iufc", integer: "iu", signedinteger: "i", unsignedinteger: "u", inexact: "fc", floating: "f", complexfloating: "c",
}));
/** The kinds of the Array API standard, likewise. */
const KINDS = new Map(Object.entries({
  "signed integer": "i", "unsigned integer": "u", integral: "iu", "real floating": "f", "complex floating": "c", numeric: "iufc",
}));

function nameOf(caller: string, dtype: DTypeArgument | string): DType {
  if (typeof dtype !== "string" && typeof dtype !== "function") throw new TypeError(`${caller}: expected a dtype`);
  return naming(caller, () => result_type(dtype as DType));
}

/** Whether a dtype is another, or lies within a kind such as `nd.integer` or `nd.floating`. */
export function issubdtype(arg1: DTypeArgument | string, arg2: DTypeArgument | string): boolean {
  const [own, wanted] = [arg1, arg2].map((kind) => SUPERTYPES.get(kind as string));
  if (wanted) return [...(own ?? nameOf("issubdtype", arg1)[0])].every((letter) => wanted.includes(letter));
  return nameOf("issubdtype", arg2) === (own ?? nameOf("issubdtype", arg1));
}

type Kinds = DTypeArgument | string | readonly (DTypeArgument | string)[];

/** Whether a dtype is another, or of a kind such as `"integral"`, `"real floating"` or `"numeric"`, or any of a list of those. */
export function isdtype(dtype: DTypeArgument | { dtype: DTypeArgument; kind: Kinds }, kind?: Kinds | { kind: Kinds }): boolean {
  const given = readOptions("isdtype", { dtype: null, kind: null }, kind === undefined ? [dtype] : [dtype, kind]) as unknown as { dtype: DTypeArgument; kind: Kinds };
  const name = nameOf("isdtype", given.dtype);
  return [given.kind].flat().map((each) => KINDS.get(each as string)?.includes(name[0]) ?? nameOf("isdtype", each) === name).includes(true);
}
