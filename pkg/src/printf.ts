// Numbers as Python's `%` operator writes them.
import { ValueError } from "./errors.js";
import type { Item } from "./types.js";

export type Real = number | bigint | boolean;

/** A conversion such as `%-8.3f`, or `%%`. */
export const CONVERSION = /%%|%([-+ #0]*)(\d{0,3})(?:\.(\d{0,2}))?l?(.?)/g;

/** Whether rounding to `places` may meet an exact half, which JavaScript rounds up and Python to even. */
const mayTie = (size: number, places: number): boolean => (size * 2 ** (places + 1)) % 2 === 1;

/** The digits of `size * 10 ** places`, rounded exactly. */
export function scaled(size: number | bigint, places: number): string {
  let [top, bottom] = [size, 10n ** BigInt(Math.max(-places, 0))];
  for (; typeof top === "number" && !Number.isInteger(top); top *= 2) bottom *= 2n;
  const twice = 2n * BigInt(top) * 10n ** BigInt(Math.max(places, 0)) + bottom;
  const nearest = twice / (2n * bottom);
  return `${twice % (2n * bottom) === 0n ? nearest & -2n : nearest}`;
}

const withPoint = (digits: string, places: number): string => (places ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits);

function fixed(size: number | bigint, places: number): string {
  if (typeof size === "number" && size < 1e21 && places <= 100 && !mayTie(size, places)) return size.toFixed(places);
  return withPoint(scaled(size, places).padStart(places + 1, "0"), places);
}

function scientific(size: number | bigint, places: number): string {
  let text = Number(size).toExponential(places);
  const exponent = typeof size === "bigint" ? `${size}`.length - 1 : Number(text.slice(text.indexOf("e") + 1));
  if (typeof size === "bigint" || mayTie(size, places - exponent)) {
    const digits = scaled(size, places - exponent);
    const own = exponent + digits.length - places - 1;
    if (digits.length > places) text = `${withPoint(digits.slice(0, places + 1), places)}e${own < 0 ? "" : "+"}${own}`;
  }
  return text.at(-3) === "e" ? `${text.slice(0, -1)}0${text.at(-1)}` : text;
}

/** With `digits` significant digits, in the scientific form from the exponent `most` on. */
function general(size: number | bigint, digits: number, most: number): string {
  const text = scientific(size, digits - 1);
  const exponent = Number(text.split("e")[1]);
  return exponent < -4 || exponent >= most ? text : fixed(size, Math.max(digits - 1 - exponent, 0));
}

/** Adding a number whose last place is a float16's rounds to that. */
function toHalf(size: number): number {
  const shift = 2 ** (Math.max(Math.floor(Math.log2(size)), -14) + 42);
  return size + shift - shift;
}

/** As Python's `str`: the fewest digits that read back. */
function shortest(size: number, dtype: string): string {
  const [round, most] = dtype === "float16" ? [toHalf, 3] : /32|x64/.test(dtype) ? [Math.fround, 6] : [Number, 16];
  let digits = 1;
  while (round(Number(size.toPrecision(digits))) !== size) digits++;
  return general(Number(size.toPrecision(digits)), digits, most).replace(/^\d+$/, "$&.0");
}

/** The function that writes a value by a match of `CONVERSION`. `dtype` matters to `%s` alone. */
export function converter([whole, flags, width, precision, letter]: string[], dtype: string): (value: Real) => string {
  if (!/[diuoxXeEfFgGs]/.test(letter)) throw new ValueError(`fmt has '${whole}', which is not a conversion of a number`);
  const [kind, places, has] = [letter.toLowerCase(), Number(precision ?? 6), (flag: string): boolean => flags.includes(flag)];
  const [plus, isFull] = [kind === "s" ? "" : has("+") ? "+" : has(" ") ? " " : "", has("#")];
  const isInteger = "diuox".includes(kind);

  function unsigned(size: number | bigint): string {
    if (size !== size || size === Infinity) {
      if (isInteger) throw new ValueError(`${size} cannot be written with '${whole}'`);
      return size === Infinity ? "inf" : "nan";
    }
    if (kind === "e") return scientific(size, places);
    if (kind === "f") return fixed(size, places);
    if (kind === "s") return /int/.test(dtype) ? `${size}` : shortest(size as number, dtype);
    if (isInteger) return BigInt(size).toString(kind === "x" ? 16 : kind === "o" ? 8 : 10).padStart(Number(precision ?? 0), "0");
    const text = general(size, places || 1, places || 1);
    return isFull ? text : text.replace(/(\.\d*[1-9])0*(?=e|$)|\.0*(?=e|$)/, "$1");
  }

  return (value) => {
    const exact = typeof value === "bigint" && !Number.isSafeInteger(Number(value)) ? value : isInteger ? Math.trunc(Number(value)) + 0 : Number(value);
    const isNegative = exact < 0 || Object.is(exact, -0);
    const body = kind === "s" && dtype === "bool" ? (value ? "True" : "False") : unsigned(isNegative ? -exact : exact);
    const sign = (isNegative ? "-" : plus) + (isFull && "ox".includes(kind) ? `0${letter}` : "");
    const full = isFull && "efg".includes(kind) ? body.replace(/^\d+(?=e|$)/, "$&.") : body;
    const text = sign + (letter === kind ? full : full.toUpperCase());
    if (!width) return text;
    if (has("-")) return text.padEnd(+width);
    return has("0") && kind !== "s" ? sign + text.slice(sign.length).padStart(+width - sign.length, "0") : text.padStart(+width);
  };
}

/** An element as Python's `str` writes it. */
export function scalarText(value: Item, dtype: string): string {
  const write = converter(["%s", "", "", "", "s"], dtype);
  if (typeof value !== "object") return write(value);
  const [real, imaginary] = [value.re, value.im].map((part) => write(part).replace(/\.0$/, ""));
  return real === "0" ? `${imaginary}j` : `(${real}${imaginary.replace(/^\b/, "+")}j)`;
}
