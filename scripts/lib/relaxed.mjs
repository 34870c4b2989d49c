// Makes the second module, in which matmul's tiles use relaxed SIMD's multiply-add. Turning that
// feature on in rustc would also relax minima and maxima, whose NaNs would then depend on the processor.
import { LOCAL_GET, LOCAL_SET } from "./instructions.mjs";
import { Failure } from "./process.mjs";
import { WasmFile, number } from "./wasm.mjs";

const FUSED = /cpu::product::kernels::tiles/;
const V128 = 0x7b;

// Code is searched as text, with two hexadecimal digits and a space for each byte.
const hex = (bytes) => Array.from(bytes, (byte) => `${byte.toString(16).padStart(2, "0")} `).join("");
const instruction = (code) => (operand) => hex([code, ...number(operand)]);
const [get, set, simd] = [LOCAL_GET, LOCAL_SET, 0xfd].map(instruction);
const ANY_GET = `${hex([LOCAL_GET])}(?:[89a-f]. )*[0-7]. `;

/** For f32x4 and f64x2: `mul`, `add` and `relaxed_madd`. */
const OPERATIONS = [
  [0xe6, 0xe4, 0x105],
  [0xf2, 0xf0, 0x107],
].map((codes) => codes.map(simd));

/** `a`, `b` and `sum` are spare locals. The sum may be pushed after the product, or before its factors. */
function fuse(code, [a, b, sum]) {
  let text = hex(code);
  for (const [multiply, add, fused] of OPERATIONS) {
    text = text.replace(new RegExp(`${multiply}(${ANY_GET})${add}`, "g"), `$1${fused}`);
    text = text.replaceAll(multiply + add, set(b) + set(a) + set(sum) + get(a) + get(b) + get(sum) + fused);
  }
  return Buffer.from(text.replaceAll(" ", ""), "hex");
}

/** `bytes` must still have its functions' names. */
export function withRelaxedSimd(bytes) {
  const module = new WasmFile(bytes);
  const places = module.names().flatMap((name, at) => (FUSED.test(name) ? [at] : []));
  if (places.length === 0) throw new Failure("the module has no matmul tiles: have they been renamed?");
  for (const at of places) module.rewrite(at, [V128, V128, V128], fuse);
  return module.encode();
}
