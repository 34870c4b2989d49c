// WebGPU has no synchronous read, so both libraries draw the bytes on a canvas and read its pixels.
// A browser that guards against fingerprinting adds noise to those.
import { TypeError } from "./core.js";

/** More than tfjs would keep on the CPU. */
const LENGTH = 2048;

let isFaithful = false;

/** Throws unless `echo`, which sends positive floats to the GPU and reads them back, has once changed none. */
export function checkCanvas(echo: (values: Float32Array) => Float32Array): void {
  if (isFaithful) return;
  const values = Float32Array.from({ length: LENGTH }, (_, at) => Math.exp(at / 16 - 64));
  const read = echo(values.slice());
  isFaithful = values.every((value, at) => value === read[at]);
  if (!isFaithful) {
    throw new TypeError("this browser changes values that are read from WebGPU synchronously; pass on `await x.data()` instead");
  }
}
