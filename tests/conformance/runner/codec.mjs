// Dtypes and their bytes, without the library under test. A "component" is one real number:
// a complex element has two. Components are numbers, or bigints for 64-bit integers.

function floatFormat(precision, minExponent, Storage, Bits, nanBits) {
  return { float: { precision, minExponent, Bits, nanBits }, Storage };
}

const HALF = floatFormat(11, -14, Uint16Array, Uint16Array, 0x7e00);
const SINGLE = floatFormat(24, -126, Float32Array, Uint32Array, 0x7fc00000);
const DOUBLE = floatFormat(53, -1022, Float64Array, BigUint64Array, 0x7ff8000000000000n);

function dtype(name, format, componentCode) {
  return { name, ...format, componentCode, parts: name.startsWith("complex") ? 2 : 1 };
}

/** By NumPy's type code. */
export const DTYPES = {
  b1: dtype("bool", { Storage: Uint8Array }, "b1"),
  i1: dtype("int8", { Storage: Int8Array }, "i1"),
  i2: dtype("int16", { Storage: Int16Array }, "i2"),
  i4: dtype("int32", { Storage: Int32Array }, "i4"),
  i8: dtype("int64", { Storage: BigInt64Array }, "i8"),
  u1: dtype("uint8", { Storage: Uint8Array }, "u1"),
  u2: dtype("uint16", { Storage: Uint16Array }, "u2"),
  u4: dtype("uint32", { Storage: Uint32Array }, "u4"),
  u8: dtype("uint64", { Storage: BigUint64Array }, "u8"),
  f2: dtype("float16", HALF, "f2"),
  f4: dtype("float32", SINGLE, "f4"),
  f8: dtype("float64", DOUBLE, "f8"),
  c8: dtype("complex64", SINGLE, "f4"),
  c16: dtype("complex128", DOUBLE, "f8"),
};

export const dtypeNamed = (name) => Object.values(DTYPES).find((type) => type.name === name);
export const componentSize = (type) => type.Storage.BYTES_PER_ELEMENT;
export const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);
export const parseShape = (text) => (text === "" ? [] : text.split(",").map(Number));

function exponentOf(magnitude, minExponent) {
  const estimate = Math.floor(Math.log2(magnitude));
  return Math.max(2 ** estimate > magnitude ? estimate - 1 : estimate, minExponent);
}

/** The distance between neighbouring floats of the dtype at this magnitude: one ULP. */
export function spacing(type, magnitude) {
  return 2 ** exponentOf(magnitude, type.float.minExponent) * 2 ** (1 - type.float.precision);
}

function halfToNumber(bits) {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 1024 + fraction : fraction) * 2 ** (Math.max(exponent, 1) - 25);
}

function numberToHalf(value) {
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const magnitude = Math.abs(value);
  if (magnitude >= 65520) return sign | 0x7c00;
  const exponent = exponentOf(magnitude, -14);
  const steps = magnitude / 2 ** (exponent - 10);
  const nearest = steps % 1 === 0.5 ? 2 * Math.round(steps / 2) : Math.round(steps);
  return sign | (((exponent + 14) << 10) + nearest);
}

/** For a float dtype, a bigint among the components is taken as raw bits. */
export function encode(type, components) {
  const storage = new type.Storage(components.length);
  const bits = type.float && new type.float.Bits(storage.buffer);
  const isWide = componentSize(type) === 8;
  components.forEach((value, i) => {
    if (!type.float) storage[i] = isWide ? BigInt(value) : Number(value);
    else if (typeof value === "bigint") bits[i] = isWide ? value : Number(value);
    else if (Number.isNaN(value)) bits[i] = type.float.nanBits;
    else storage[i] = type.name === "float16" ? numberToHalf(value) : value;
  });
  return new Uint8Array(storage.buffer);
}

export function decode(type, bytes) {
  const components = Array.from(new type.Storage(bytes.slice().buffer));
  return type.name === "float16" ? components.map(halfToNumber) : components;
}

/** Reads space-separated values. A hexadecimal one gives the bits of a NaN. */
export function parseValues(type, text) {
  const parseFloatWord = (word) => (word.startsWith("0x") ? BigInt(word) : Number(word.replace("inf", "Infinity")));
  return encode(type, text === "" ? [] : text.split(" ").map(type.float ? parseFloatWord : BigInt));
}

export function formatComponent(type, value) {
  if (!type.float) return String(value);
  if (Number.isNaN(value)) return "nan";
  if (Object.is(value, -0)) return "-0.0";
  const shown = componentSize(type) === 8 ? value : Number(value.toPrecision(9));
  return String(shown).replace("Infinity", "inf");
}

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

/** CRC-32, as Python's zlib computes it. */
export function digest(bytes) {
  const crc = bytes.reduce((state, byte) => CRC_TABLE[(state ^ byte) & 255] ^ (state >>> 8), -1);
  return (~crc >>> 0).toString(16).padStart(8, "0");
}

export const sameBytes = (a, b) => a.length === b.length && a.every((byte, i) => byte === b[i]);
