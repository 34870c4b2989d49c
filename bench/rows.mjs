// The work to time. Each library has an operation under a row's name, which takes its inputs.
// Values are float32 and indices int32 unless the name says otherwise. A result must be exact
// unless `tolerance` allows an error, which is relative to the largest value.
import { inputMakers } from "./inputs.mjs";

const SIDE = 1000;
const COUNT = SIDE * SIDE;

export const PAD_WIDTH = 8;

const square = (make) => ({ x: make.float32(SIDE, SIDE) });

export const ROWS = {
  "take random": {
    inputs: (make) => ({ x: make.float32(COUNT), indices: make.indices(COUNT, COUNT) }),
  },
  "take rows": {
    inputs: (make) => ({ ...square(make), indices: make.indices(SIDE, SIDE) }),
  },
  take_along_axis: {
    inputs: (make) => ({ ...square(make), indices: make.indices(SIDE, SIDE, SIDE) }),
  },
  put: {
    inputs: (make) => ({
      x: make.float32(COUNT),
      indices: make.permutations(COUNT),
      values: make.float32(COUNT),
    }),
  },
  put_along_axis: {
    inputs: (make) => ({
      ...square(make),
      indices: make.permutations(SIDE, SIDE),
      values: make.float32(SIDE, SIDE),
    }),
  },
  place: {
    inputs: (make) => ({
      x: make.float32(COUNT),
      mask: make.mask(COUNT),
      values: make.float32(COUNT),
    }),
  },
  putmask: {
    inputs: (make) => ({
      x: make.float32(COUNT),
      mask: make.mask(COUNT),
      values: make.float32(COUNT),
    }),
  },
  nonzero: { inputs: (make) => ({ mask: make.mask(COUNT) }) },
  choose: {
    inputs: (make) => ({
      indices: make.indices(4, COUNT),
      a: make.float32(COUNT),
      b: make.float32(COUNT),
      c: make.float32(COUNT),
      d: make.float32(COUNT),
    }),
  },
  where: {
    inputs: (make) => ({ mask: make.mask(COUNT), x: make.float32(COUNT), y: make.float32(COUNT) }),
  },
  fill_diagonal: { inputs: square },
  "diagonal copy": { inputs: square },
  gather: {
    inputs: (make) => ({ x: make.float32(COUNT / 4, 4), indices: make.indices(COUNT / 4, COUNT / 4) }),
  },
  scatter: {
    inputs: (make) => ({ indices: make.permutations(COUNT), values: make.float32(COUNT) }),
  },
  // Into zeros as long as `values`.
  "scatter-add": {
    inputs: (make) => ({ indices: make.indices(COUNT, COUNT), values: make.float32(COUNT) }),
    tolerance: 1e-6,
  },
  "pad constant": { inputs: square },
  "pad reflect": { inputs: square },
  add: { inputs: (make) => ({ x: make.float32(COUNT), y: make.float32(COUNT) }) },
  "broadcast add": { inputs: (make) => ({ ...square(make), y: make.float32(SIDE) }) },
  "transposed copy": { inputs: square },
  "add 8 elements": { inputs: (make) => ({ x: make.float32(8), y: make.float32(8) }) },
  sum: { inputs: (make) => ({ x: make.float32(COUNT) }), tolerance: 1e-4 },
  "sum axis 0": { inputs: square, tolerance: 1e-5 },
  "exp float64": { inputs: (make) => ({ x: make.float64(COUNT) }), tolerance: 1e-13 },
  "sort 250,000": { inputs: (make) => ({ x: make.float32(250_000) }) },
  "matmul 480": {
    inputs: (make) => ({ x: make.float32(480, 480), y: make.float32(480, 480) }),
    tolerance: 1e-5,
  },
  "matmul 480 float64": {
    inputs: (make) => ({ x: make.float64(480, 480), y: make.float64(480, 480) }),
    tolerance: 1e-13,
  },
  // Zero padding and a five-point stencil on 2000 x 2000: call by call, and then under `jit`.
  "stencil eager": { inputs: (make) => ({ x: make.float32(2000, 2000) }), tolerance: 1e-6 },
  "stencil fused": { inputs: (make) => ({ x: make.float32(2000, 2000) }), tolerance: 1e-6 },
  "kron 30x30": { inputs: (make) => ({ x: make.float32(30, 30), y: make.float32(30, 30) }) },
  "fft2 480x512 float64": { inputs: (make) => ({ x: make.float64(480, 512) }), tolerance: 1e-12 },
  "eigvalsh 96 float64": { inputs: (make) => ({ x: make.symmetric(96) }), tolerance: 1e-10 },
};

export function makeInputs(rowName) {
  return ROWS[rowName].inputs(inputMakers());
}
