import * as exported from "ndweb";
import { PAD_WIDTH } from "../rows.mjs";

// A plain object, so that a bundler lets us ask for functions that may not exist.
const nd = { ...exported };

// On this device every call has finished its work when it returns, so there is nothing to force.
await nd.init({ device: "cpu" });

/** Calls `fn` on a temporary array and frees that. */
function consume(temporary, fn) {
  const result = fn(temporary);
  temporary.dispose();
  return result;
}

const matmul = nd.matmul && (({ x, y }) => nd.matmul(x, y));

export default {
  name: "ndweb",
  upload: ({ data, shape }) =>
    nd.array(data, data instanceof Uint8Array ? { shape, dtype: "bool" } : { shape }),
  read: (array) => array.data(),
  free: (array) => array.dispose(),
  operations: {
    "take random": ({ x, indices }) => nd.take(x, indices),
    "take rows": ({ x, indices }) => nd.take(x, indices, 0),
    take_along_axis: ({ x, indices }) => nd.take_along_axis(x, indices, 1),
    put({ x, indices, values }) {
      nd.put(x, indices, values);
      return x;
    },
    put_along_axis({ x, indices, values }) {
      nd.put_along_axis(x, indices, values, 1);
      return x;
    },
    place({ x, mask, values }) {
      nd.place(x, mask, values);
      return x;
    },
    putmask({ x, mask, values }) {
      nd.putmask(x, mask, values);
      return x;
    },
    nonzero: ({ mask }) => nd.nonzeroSync(mask)[0],
    choose: ({ indices, a, b, c, d }) => nd.choose(indices, [a, b, c, d]),
    where: ({ mask, x, y }) => nd.where(mask, x, y),
    fill_diagonal({ x }) {
      nd.fill_diagonal(x, 7);
      return x;
    },
    "diagonal copy": ({ x }) => consume(nd.diagonal(x), nd.copy),
    gather: ({ x, indices }) => nd.gather(x, indices),
    scatter: ({ indices, values }) => nd.scatter(indices, values, values.shape),
    "scatter-add"({ indices, values }) {
      const sums = nd.zeros_like(values);
      nd.add.at(sums, indices, values);
      return sums;
    },
    "pad constant": ({ x }) => nd.pad(x, PAD_WIDTH),
    "pad reflect": ({ x }) => nd.pad(x, PAD_WIDTH, "reflect"),
    add: ({ x, y }) => nd.add(x, y),
    "broadcast add": ({ x, y }) => nd.add(x, y),
    "transposed copy": ({ x }) => consume(x.T, nd.copy),
    "add 8 elements": ({ x, y }) => nd.add(x, y),
    sum: ({ x }) => nd.sum(x),
    "sum axis 0": ({ x }) => nd.sum(x, 0),
    "exp float64": nd.exp && (({ x }) => nd.exp(x)),
    "sort 250,000": nd.sort && (({ x }) => nd.sort(x)),
    "matmul 480": matmul,
    "matmul 480 float64": matmul,
    "kron 30x30": nd.kron && (({ x, y }) => nd.kron(x, y)),
    "fft2 480x512 float64": nd.fft?.fft2 && (({ x }) => nd.fft.fft2(x)),
    "eigvalsh 96 float64": nd.linalg?.eigvalsh && (({ x }) => nd.linalg.eigvalsh(x)),
  },
};
