// Runs in a page. It compares the GPU with the CPU on float32 that is hard for the hardware, and makes the driver careless.
import * as nd from "ndweb";
import { seeded } from "./seeded.mjs";

const { below, pick } = seeded(1);
const beside = (x) => [x * (1 - 2 ** -24), x, x * (1 + 2 ** -23)];
const SIZES = [0, 1e-45, 1e-40, 3, 1e-25, 1e25, 3.4028234e38, Infinity, NaN, ...[-126, -63, -62, 0, 62, 64].flatMap((n) => beside(2 ** n))];

/** Special values, and those on either side of each limit of the quick paths. */
export const EDGES = SIZES.flatMap((size) => [size, -size]);

/** Values between -4 and 4, of which one in `period` is one of `odd` instead. */
export function sample(length, period = Infinity, odd = EDGES) {
  return Float32Array.from({ length }, () => (below(period) === 0 ? pick(odd) : below(2 ** 30) / 2 ** 27 - 4));
}

/** Counts through the floats in order. Zeros of opposite sign, and whatever is not finite, lie far from the rest. */
function rank(value) {
  if (Number.isNaN(value)) return 2 ** 40;
  const [bits] = new Int32Array(Float32Array.of(value).buffer);
  return (bits < 0 ? -1 : 1) * ((bits & 0x7fffffff) + (Number.isFinite(value) ? 2 ** 32 : 2 ** 36));
}

export const ulps = (a, b) => (Object.is(a, b) ? 0 : Math.abs(rank(a) - rank(b)));

/** The first few results of `work` on the GPU that are not `isClose` to the CPU's. */
export async function differences(work, inputs, isClose = Object.is) {
  const [results, before] = [[], nd.stats().dispatches];
  for (const device of ["webgpu", "cpu"]) {
    results.push(await work(...inputs.map((input) => nd.array(input).to_device(device)), device).data());
  }
  if (nd.stats().dispatches === before) return ["nothing ran on the GPU"];
  const [gpu, cpu] = results;
  const wrong = [...cpu.keys()].filter((at) => !isClose(gpu[at], cpu[at]));
  return wrong.slice(0, 3).map((at) => `at ${at}: ${gpu[at]}, not ${cpu[at]}`);
}

/** The liberties that WGSL allows: subnormals and zeros become -0, and what is not finite becomes 1.5. */
const SPOIL = ["u32", "vec2u", "vec4u"].map((type) => `fn spoil_${type}(a: ${type}) -> ${type} {
  let exponent = a & ${type}(0x7f800000u);
  return select(select(a, ${type}(0x80000000u), exponent == ${type}()), ${type}(0x3fc00000u), exponent == ${type}(0x7f800000u));
}`);

/** Wherever a shader's bits become floats, or its floats bits. */
const CHANGES = [
  [/{return bitcast<f32>\(a\);}/g, "{return bitcast<f32>(spoil_u32(a));}"],
  [/{return bitcast<u32>\(a\);}/g, "{return spoil_u32(bitcast<u32>(a));}"],
  [/bitcast<vec4<Lane>>\((\w+)\)/g, "bitcast<vec4<Lane>>(spoil_vec4u($1))"],
  [/bitcast<vec2u>\(\w+\)/g, "spoil_vec2u($&)"],
];

export const unusedChanges = new Set(CHANGES.map(([from]) => from.source));

const { createShaderModule } = GPUDevice.prototype;
GPUDevice.prototype.createShaderModule = function ({ code, ...rest }) {
  let changed = code;
  for (const [from, to] of CHANGES) {
    if (code.match(from)) unusedChanges.delete(from.source);
    changed = changed.replaceAll(from, to);
  }
  return createShaderModule.call(this, { code: [changed, ...SPOIL].join("\n"), ...rest });
};
