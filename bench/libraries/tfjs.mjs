// TensorFlow.js on its wasm back end, which has no float64.
import "@tensorflow/tfjs-backend-wasm";
import * as tf from "@tensorflow/tfjs-core";
import { PAD_WIDTH } from "../rows.mjs";

tf.enableProdMode();
if (!(await tf.setBackend("wasm"))) throw new Error("tfjs could not start its wasm back end");

const PADDINGS = [
  [PAD_WIDTH, PAD_WIDTH],
  [PAD_WIDTH, PAD_WIDTH],
];

const column = (indices) => tf.reshape(indices, [-1, 1]);
const add = ({ x, y }) => tf.add(x, y);
// Much faster than its `gather`.
const gather = ({ x, indices }) => tf.tidy(() => tf.gatherND(x, column(indices)));
// It adds at repeated indices, so it serves for both rows.
const scatter = ({ indices, values }) =>
  tf.tidy(() => tf.scatterND(column(indices), values, values.shape));

const operations = {
  "take random": gather,
  "take rows": gather,
  take_along_axis: ({ x, indices }) => tf.gather(x, indices, 1, 1),
  put: ({ x, indices, values }) =>
    tf.tidy(() => tf.tensorScatterUpdate(x, column(indices), values)),
  putmask: ({ x, mask, values }) => tf.where(mask, values, x),
  nonzero: ({ mask }) => tf.whereAsync(mask),
  choose: ({ indices, a, b, c, d }) =>
    tf.tidy(() =>
      [b, c, d].reduce((rest, choice, k) => tf.where(tf.equal(indices, k + 1), choice, rest), a),
    ),
  where: ({ mask, x, values: y }) => tf.where(mask, x, y),
  gather,
  scatter,
  "scatter-add": scatter,
  pad: ({ x }) => tf.pad(x, PADDINGS),
  "pad reflect": ({ x }) => tf.mirrorPad(x, PADDINGS, "reflect"),
  add,
  "broadcast add": add,
  "transposed copy": ({ x }) => tf.transpose(x),
  "add 8 elements": add,
  sum: ({ x }) => tf.sum(x),
  "sum axis 0": ({ x }) => tf.sum(x, 0),
  sort: ({ x }) => tf.tidy(() => tf.reverse(tf.topk(x, x.size).values)),
  matmul: ({ x, y }) => tf.matMul(x, y),
  kron: ({ x, y }) =>
    tf.tidy(() =>
      tf.mul(
        tf.reshape(x, [x.shape[0], 1, x.shape[1], 1]),
        tf.reshape(y, [1, y.shape[0], 1, y.shape[1]]),
      ),
    ),
  fused: ({ x, y, z }) => tf.tidy(() => tf.sqrt(tf.add(tf.mul(x, y), tf.mul(z, 2)))),
  // It has no views.
  "take rows of x.T": ({ x, indices }) => tf.tidy(() => gather({ x: tf.transpose(x), indices })),
  "pad x.T": ({ x }) => tf.tidy(() => tf.pad(tf.transpose(x), PADDINGS)),
  "add x.T + y": ({ x, y }) => tf.tidy(() => tf.add(tf.transpose(x), y)),
};

export default {
  name: "tfjs-wasm",
  upload: ({ data, shape, dtype }) => tf.tensor(data, shape, dtype),
  read: (tensor) => tensor.data(),
  free: (tensor) => tensor.dispose(),
  substitutes: ["put", "putmask", "choose", "sort", "kron"],
  operations: (dtype) => (["float32", "int32"].includes(dtype) ? operations : undefined),
};
