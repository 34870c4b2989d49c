// jax-js on its wasm back end. A call consumes its operands, hence `.ref` on the resident ones.
import { defaultDevice, init, jit, numpy as np } from "@jax-js/jax";
import { PAD_WIDTH } from "../rows.mjs";

await init("wasm");
defaultDevice("wasm");

/** It has no complex dtype: such a result is a pair of arrays. */
const partsOf = (result) => (result instanceof np.Array ? [result] : [result.real, result.imag]);

const add = ({ x, y }) => np.add(x.ref, y.ref);
const matmul = ({ x, y }) => np.matmul(x.ref, y.ref);
const takeRows = ({ x, indices }) => np.take(x.ref, indices.ref, 0);
const fused = jit((x, y, z) => np.sqrt(x.mul(y).add(z.mul(2))));

function stencil(x) {
  const padded = np.pad(x.ref, 1);
  const [height, width] = x.shape;
  const shifted = (row, column) => padded.ref.slice([row, row + height], [column, column + width]);
  const around = shifted(0, 1).add(shifted(2, 1)).add(shifted(1, 0)).add(shifted(1, 2));
  padded.dispose();
  return around.sub(x.mul(4));
}

const fusedStencil = jit(stencil);

const operations = {
  "take random": takeRows,
  "take rows": takeRows,
  take_along_axis: ({ x, indices }) => np.takeAlongAxis(x.ref, indices.ref, 1),
  putmask: ({ x, mask, values }) => np.where(mask.ref, values.ref, x.ref),
  choose: ({ indices, a, b, c, d }) =>
    np.select([0, 1, 2].map((k) => np.equal(indices.ref, k)), [a.ref, b.ref, c.ref], d.ref),
  where: ({ mask, x, values: y }) => np.where(mask.ref, x.ref, y.ref),
  "diagonal copy": ({ x }) => np.diagonal(x.ref),
  gather: takeRows,
  pad: ({ x }) => np.pad(x.ref, PAD_WIDTH),
  add,
  "broadcast add": add,
  "transposed copy": ({ x }) => np.transpose(x.ref),
  "add 8 elements": add,
  sum: ({ x }) => np.sum(x.ref),
  "sum axis 0": ({ x }) => np.sum(x.ref, 0),
  exp: ({ x }) => np.exp(x.ref),
  sort: ({ x }) => np.sort(x.ref),
  matmul,
  fft2: ({ x }) => np.fft.fft2({ real: x.ref, imag: np.zerosLike(x.ref) }),
  eigvalsh: ({ x }) => np.linalg.eigvalsh(x.ref),
  kron: ({ x, y }) =>
    np.multiply(
      x.ref.reshape([x.shape[0], 1, x.shape[1], 1]),
      y.ref.reshape([1, y.shape[0], 1, y.shape[1]]),
    ),
  fused: ({ x, y, z }) => fused(x.ref, y.ref, z.ref),
  "take rows of x.T": ({ x, indices }) => np.take(np.transpose(x.ref), indices.ref, 0),
  "pad x.T": ({ x }) => np.pad(np.transpose(x.ref), PAD_WIDTH),
  "add x.T + y": ({ x, y }) => np.add(np.transpose(x.ref), y.ref),
  "stencil eager": ({ x }) => stencil(x.ref),
  "stencil fused": ({ x }) => fusedStencil(x.ref),
};

export default {
  name: "jax-js",
  upload({ data, shape }) {
    if (data instanceof Uint8Array) return np.array(Int32Array.from(data), { shape, dtype: np.bool });
    // Given a Float64Array it looks for Float16Array, which Node has only from version 24.
    const lacking = !globalThis.Float16Array;
    if (lacking) globalThis.Float16Array = class {};
    const array = np.array(data, { shape });
    if (lacking) delete globalThis.Float16Array;
    return array;
  },
  async force(result) {
    for (const part of partsOf(result)) {
      // blockUntilReady leaves pads and transposes as views, and reading would add a copy.
      part._realizeSource();
      await part.blockUntilReady();
    }
  },
  read: (result) => np.stack(partsOf(result).map((part) => part.ref), -1).data(),
  free: (result) => partsOf(result).forEach((part) => part.dispose()),
  substitutes: ["putmask", "choose", "kron"],
  operations: (dtype) => (["uint8", "complex128"].includes(dtype) ? undefined : operations),
};
