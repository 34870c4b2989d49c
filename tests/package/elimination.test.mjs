// What `solve`, `inv`, `det` and `slogdet` make of singular matrices, whose LU factorisation goes
// through without an error. The special values are NumPy's.
import { testOnBoth, testOnGpu } from "../support/devices.mjs";

testOnBoth("a singular matrix anywhere in a stack is a LinAlgError, also under jit", async (nd, expect) => {
  const { inv, solve } = nd.linalg;
  // The zero is the first, a middle and the last pivot.
  for (const singular of [[0, 1, 2, 0, 3, 4, 0, 5, 7], [1, 2, 0, 2, 4, 1, 4, 8, 3], [1, 2, 4, 2, 4, 8, 1, 0, 1]]) {
    for (const dtype of ["float32", "float64", "complex128"]) {
      const stack = nd.stack([nd.eye(3), nd.reshape(singular, [3, 3])]).astype(dtype);
      for (const [name, fn] of [["inv", (a) => inv(a)], ["solve", (a) => solve(a, [1, 2, 3])]]) {
        const message = RegExp(`${name}: singular matrix of shape \\(3, 3\\)`);
        for (const form of [fn, nd.jit(fn)]) await expect.fails(() => form(stack).data(), "LinAlgError", message);
      }
    }
  }
});

testOnBoth("a singular matrix is no error where there is nothing to solve", async (nd, expect) => {
  for (const shape of [[2, 0], [0, 2, 1]]) {
    const x = nd.linalg.solve(nd.zeros([2, 2]), nd.zeros(shape));
    expect([x.shape, (await x.data()).length], [shape, 0]);
  }
});

testOnBoth("a zero pivot makes a determinant 0, even beside NaN or infinity", async (nd, expect) => {
  const rows = [[0, 1, 0, NaN], [0, 1, 0, Infinity], [Infinity, 0, 0, 0], [-1, 0, 0, 0], [1, 0, 0, NaN], [Infinity, 0, 0, -1], [0, 1, 1, 0]];
  const stack = nd.array(rows).reshape(-1, 2, 2).copy();
  const all = (a) => [nd.linalg.det(a), ...nd.linalg.slogdet(a)];
  for (const form of [all, nd.jit(all)]) {
    const [det, sign, logarithm] = form(stack);
    expect(await det.tolist(), [0, 0, 0, 0, NaN, -Infinity, -1]);
    expect(await sign.tolist(), [0, 0, 0, 0, 1, -1, -1]);
    expect(await logarithm.tolist(), [-Infinity, -Infinity, -Infinity, -Infinity, NaN, Infinity, 0]);
  }
});

testOnGpu("float64 matrices that are too large for a shader stay on the host, so their results can be read at once", async (nd, expect) => {
  // It reverses 18 numbers, by nine exchanges.
  const counts = Array.from({ length: 18 }, (_, at) => at);
  const a = nd.array(counts.map((row) => counts.map((column) => +(row + column === 17))));
  expect([nd.linalg.det(a).itemSync(), nd.linalg.solve(a, counts).tolistSync()], [-1, counts.toReversed()]);
  expect(await nd.linalg.det(a.add(a).divide(2)).item(), -1);
});
