// Turns an operand's text, such as "f4[3,4]T!:any#17", into the bytes of its base array and the
// steps that take a view of it. It mirrors generate/operands.py.

import { DTYPES, componentSize, encode, parseShape, parseValues, sizeOf } from "./codec.mjs";

const OPERAND = /^([biufc]\d+)\[([\d,]*)\]([TRSOMB]?)([hltr!]*)(?:=(.*)|:([^#]+)(?:#(\d+))?)$/;
const SLICES = { R: "::-1", S: "1::2", O: "1:-1", M: "-2::-2" };

export const isOperand = (value) => typeof value === "string" && OPERAND.test(value);

function baseShapeOf(shape, layout) {
  if (layout === "B") return [1, ...shape.slice(1)];
  if (layout === "O") return shape.length ? shape.map((n) => n + 2) : [3];
  const grown = layout === "S" || layout === "M" ? shape.map((n) => 2 * n + 1) : [...shape];
  return layout === "T" || layout === "M" ? grown.reverse() : grown;
}

function keysOf(shape, layout) {
  if (layout === "O" && shape.length === 0) return [1, "..."];
  return layout in SLICES ? shape.map(() => SLICES[layout]) : [];
}

function randomWords(seed, position) {
  return [0, 1, 2].map((row) => {
    let x = Math.imul(seed, 0x9e3779b9) + 3 * position + row;
    x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return (x ^ (x >>> 16)) >>> 0;
  });
}

/** A pool's components, each as its bytes, so that NaN payloads survive. */
function poolEntries(pools, name, type) {
  const bytes = parseValues(type, pools[name][type.componentCode]);
  const size = componentSize(type);
  return Array.from({ length: bytes.length / size }, (_, i) => bytes.subarray(i * size, (i + 1) * size));
}

function joinComponents(type, entries) {
  const bytes = new Uint8Array(entries.length * componentSize(type));
  entries.forEach((entry, i) => bytes.set(entry, i * entry.length));
  return bytes;
}

function randomBytes(pools, type, count, fill, seed) {
  const draw = (make) => Array.from({ length: count }, (_, i) => make(...randomWords(seed, i)));
  if (fill.includes("..")) {
    const [first, last] = fill.split("..").map(Number);
    return encode(
      type,
      draw((choice) => first + (choice % (last - first + 1))),
    );
  }
  if (fill.includes("~")) {
    const [start, stop] = fill.split("~").map(Number);
    return encode(
      type,
      draw((_, high, low) => start + (stop - start) * ((high * 2 ** 21 + (low >>> 11)) / 2 ** 53)),
    );
  }
  const pool = poolEntries(pools, fill === "any" ? "patterns" : fill, type);
  const hasNoise = fill === "any" && type.name !== "bool";
  const noise = (high, low) => new Uint8Array(Uint32Array.of(low, high).buffer, 0, componentSize(type));
  return joinComponents(
    type,
    draw((choice, high, low) => (hasNoise && choice >>> 30 ? noise(high, low) : pool[choice % pool.length])),
  );
}

function listedBytes(pools, type, count, name) {
  const pool = poolEntries(pools, name, type);
  const entries = type.parts === 2 ? pool.flatMap((re) => pool.flatMap((im) => [re, im])) : pool;
  return joinComponents(
    type,
    Array.from({ length: count }, (_, i) => entries[i % entries.length]),
  );
}

export function parseOperand(text, pools) {
  const [, code, shapeText, layout, flags, values, fill, seed] = OPERAND.exec(text);
  const type = DTYPES[code];
  const shape = parseShape(shapeText);
  const baseShape = baseShapeOf(shape, layout);
  const count = sizeOf(baseShape) * type.parts;

  let bytes;
  if (values !== undefined) bytes = parseValues(type, values);
  else if (seed === undefined) bytes = listedBytes(pools, type, count, fill);
  else bytes = randomBytes(pools, type, count, fill, Number(seed));

  return {
    type,
    shape,
    baseShape,
    bytes,
    keys: keysOf(shape, layout),
    isTransposed: layout === "T" || layout === "M",
    isBroadcast: layout === "B",
    isTarget: flags.includes("!"),
    staysOnHost: flags.includes("h"),
    form: { l: "list", t: "typed", r: "record" }[flags.replace(/[h!]/g, "")] ?? "array",
  };
}

/** Nests a flat list of elements to the given shape. */
export function nest(elements, shape) {
  if (shape.length === 0) return elements[0];
  const step = sizeOf(shape.slice(1));
  return Array.from({ length: shape[0] }, (_, i) => nest(elements.slice(i * step, (i + 1) * step), shape.slice(1)));
}
