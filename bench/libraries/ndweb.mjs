import * as nd from "ndweb";
import { PAD_WIDTH } from "../rows.mjs";

// On this device every call has finished its work when it returns, so there is nothing to force.
await nd.init({ device: "cpu" });

/** Calls `fn` on a temporary array and frees that. */
function consume(temporary, fn) {
  const result = fn(temporary);
  temporary.dispose();
  return result;
}

const matmul = ({ x, y }) => nd.matmul(x, y);

function stencil(x) {
  const padded = nd.pad(x, 1);
  const vertical = padded.get(":-2", "1:-1").add(padded.get("2:", "1:-1"));
  const around = vertical.add(padded.get("1:-1", ":-2")).add(padded.get("1:-1", "2:"));
  return around.subtract(x.multiply(4));
}

const fusedStencil = nd.jit(stencil);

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
    "exp float64": ({ x }) => nd.exp(x),
    "sort 250,000": ({ x }) => nd.sort(x),
    "matmul 480": matmul,
    "matmul 480 float64": matmul,
    "stencil eager": ({ x }) => nd.scope(() => stencil(x)),
    "stencil fused": ({ x }) => fusedStencil(x),
    "kron 30x30": ({ x, y }) => nd.kron(x, y),
    "fft2 480x512 float64": ({ x }) => nd.fft.fft2(x),
    "eigvalsh 96 float64": ({ x }) => nd.linalg.eigvalsh(x),
  },
};
