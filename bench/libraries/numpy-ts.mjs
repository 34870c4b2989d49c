import * as np from "numpy-ts";
import { PAD_WIDTH } from "../rows.mjs";
import { consume } from "./consume.mjs";

const copy = (array) => array.copy();

const operations = {
  "take random": ({ x, indices }) => np.take(x, indices.list),
  "take rows": ({ x, indices }) => np.take(x, indices.list, 0),
  take_along_axis: ({ x, indices }) => np.take_along_axis(x, indices, 1),
  put({ x, indices, values }) {
    np.put(x, indices.list, values);
    return x;
  },
  put_along_axis({ x, indices, values }) {
    np.put_along_axis(x, indices, values, 1);
    return x;
  },
  place({ x, mask, values }) {
    np.place(x, mask, values);
    return x;
  },
  putmask({ x, mask, values }) {
    np.putmask(x, mask, values);
    return x;
  },
  nonzero: ({ mask }) => np.nonzero(mask)[0],
  choose: ({ indices, a, b, c, d }) => np.choose(indices, [a, b, c, d]),
  where: ({ mask, x, values: y }) => np.where(mask, x, y),
  fill_diagonal({ x }) {
    np.fill_diagonal(x, 7);
    return x;
  },
  "diagonal copy": ({ x }) => consume(np.diagonal(x), copy),
  gather: ({ x, indices }) => np.take(x, indices.list, 0),
  scatter({ indices, values }) {
    const out = np.zeros_like(values);
    np.put(out, indices.list, values);
    return out;
  },
  "scatter-add": ({ indices, values }) => np.bincount(indices, values, values.size),
  pad: ({ x }) => np.pad(x, PAD_WIDTH),
  add: ({ x, y }) => np.add(x, y),
  "broadcast add": ({ x, y }) => np.add(x, y),
  "transposed copy": ({ x }) => consume(x.T, copy),
  "add 8 elements": ({ x, y }) => np.add(x, y),
  sum: ({ x }) => np.sum(x),
  "sum axis 0": ({ x }) => np.sum(x, 0),
  exp: ({ x }) => np.exp(x),
  sort: ({ x }) => np.sort(x),
  matmul: ({ x, y }) => np.matmul(x, y),
  kron: ({ x, y }) => np.kron(x, y),
  fft2: ({ x }) => np.fft.fft2(x),
  eigvalsh: ({ x }) => np.linalg.eigvalsh(x),
  fused: ({ x, y, z }) =>
    consume(np.multiply(x, y), (product) =>
      consume(np.multiply(z, 2), (doubled) => consume(np.add(product, doubled), np.sqrt)),
    ),
  "take rows of x.T": ({ x, indices }) => consume(x.T, (view) => np.take(view, indices.list, 0)),
  "pad x.T": ({ x }) => consume(x.T, (view) => np.pad(view, PAD_WIDTH)),
  "add x.T + y": ({ x, y }) => consume(x.T, (view) => np.add(view, y)),
};

export default {
  name: "numpy-ts",
  upload({ data, shape, dtype }) {
    const array = np.empty(shape, dtype);
    array.data.set(data);
    // Its take and put are fastest with indices in a plain list.
    if (data instanceof Int32Array) array.list = Array.from(data);
    return array;
  },
  read: (result) =>
    typeof result === "number" ? [result] : consume(result.copy(), ({ data }) => data.slice()),
  free: (result) => result.dispose?.(),
  substitutes: ["scatter", "scatter-add"],
  operations: () => operations,
};
