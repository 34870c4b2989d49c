import * as nd from "ndweb";
import { PAD_WIDTH } from "../rows.mjs";
import { consume } from "./consume.mjs";

// On this device every call has finished its work when it returns, so there is nothing to force.
await nd.init({ device: "cpu", threads: 1 });

const matmul = ({ x, y }) => nd.matmul(x, y);

function stencil(x) {
  const padded = nd.pad(x, 1);
  const vertical = padded.get(":-2", "1:-1").add(padded.get("2:", "1:-1"));
  const around = vertical.add(padded.get("1:-1", ":-2")).add(padded.get("1:-1", "2:"));
  return around.subtract(x.multiply(4));
}

const fusedStencil = nd.jit(stencil);
const fused = nd.jit((x, y, z) => x.multiply(y).add(z.multiply(2)).sqrt());

const operations = {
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
  where: ({ mask, x, values: y }) => nd.where(mask, x, y),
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
  pad: ({ x }) => nd.pad(x, PAD_WIDTH),
  "pad reflect": ({ x }) => nd.pad(x, PAD_WIDTH, "reflect"),
  add: ({ x, y }) => nd.add(x, y),
  "broadcast add": ({ x, y }) => nd.add(x, y),
  "transposed copy": ({ x }) => consume(x.T, nd.copy),
  "add 8 elements": ({ x, y }) => nd.add(x, y),
  sum: ({ x }) => nd.sum(x),
  "sum axis 0": ({ x }) => nd.sum(x, 0),
  exp: ({ x }) => nd.exp(x),
  sort: ({ x }) => nd.sort(x),
  matmul,
  "stencil eager": ({ x }) => nd.scope(() => stencil(x)),
  "stencil fused": ({ x }) => fusedStencil(x),
  kron: ({ x, y }) => nd.kron(x, y),
  fft2: ({ x }) => nd.fft.fft2(x),
  eigvalsh: ({ x }) => nd.linalg.eigvalsh(x),
  fused: ({ x, y, z }) => fused(x, y, z),
  "take rows of x.T": ({ x, indices }) => consume(x.T, (view) => nd.take(view, indices, 0)),
  "pad x.T": ({ x }) => consume(x.T, (view) => nd.pad(view, PAD_WIDTH)),
  "add x.T + y": ({ x, y }) => consume(x.T, (view) => nd.add(view, y)),
};

export default {
  name: "ndweb",
  upload: ({ data, shape, dtype }) => nd.array(data, { shape, dtype }),
  read: (array) => array.data(),
  free: (array) => array.dispose(),
  operations: () => operations,
};
