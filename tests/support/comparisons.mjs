// Pairs of values for the deep equality of test runners.
import * as nd from "ndweb";

await nd.init({ device: "cpu" });

const grid = () => nd.arange(6).reshape(2, 3);
const matrix = (value) => nd.sparse.csr_array([[0, value]]);

export const EQUAL = [
  () => [grid(), grid().T.copy().T],
  () => [nd.array(1.5), nd.array([1.5])[0]],
  () => [nd.array([NaN, Infinity]), nd.array([NaN, -Infinity]).abs()],
  () => [nd.zeros([0, 2]), nd.ones([0, 2])],
  () => [{ all: [nd.array({ re: 1, im: 2 })] }, { all: [nd.array({ re: 1, im: 2 })] }],
  () => [matrix(1), matrix(1)],
  () => [nd.size_param("n").add(1), nd.size_param("n").add(1)],
];

export const DIFFERENT = [
  () => [grid(), grid().minimum(4)],
  () => [grid(), grid().reshape(3, 2)],
  () => [grid(), grid().astype("int32")],
  () => [grid(), grid().tolistSync()],
  () => [grid(), {}],
  () => [nd.array(1.5), nd.array(2.5)],
  () => [nd.array(1.5), nd.array([1.5])],
  () => [nd.array([2n ** 62n]), nd.array([2n ** 62n + 1n])],
  () => [nd.zeros([0, 2]), nd.zeros([0, 3])],
  () => [nd.zeros(0), nd.zeros(0, "bool")],
  () => [{ all: [nd.array({ re: 1, im: 2 })] }, { all: [nd.array({ re: 1, im: 3 })] }],
  () => [matrix(1), matrix(2)],
  () => [nd.size_param("n"), nd.size_param("m")],
  () => [nd.random.default_rng(1), nd.random.default_rng(2)],
];
