// Second derivatives of smooth functions that are built on kinks: right, or NaN.
import { testOnBoth } from "../support/devices.mjs";

testOnBoth("squares of abs, norms and distances have their curvature at 0", async (nd, expect, device) => {
  const { abs, square, linalg } = nd;
  const { norm } = linalg;
  const distance = (x) => nd.sqrt(square(x).sum());
  const complex = (x) => x.get(0).add(x.get(1).multiply({ re: 0, im: 1 }));
  // Each is the sum of the squares of two numbers.
  const ways = [
    (x) => square(abs(x)),
    (x) => nd.power(abs(x), 2),
    (x) => abs(x).multiply(abs(x)),
    (x) => nd.evaluate("d = np.abs(x); d **= 2; d", { x }),
    (x) => nd.evaluate("d = np.abs(x); d *= d; d", { x }),
    (x) => abs(x).multiply(2).multiply(abs(x)).divide(2),
    (x) => square(abs(abs(x))),
    (x) => square(nd.take(abs(x), [1, 0]).astype("float64")),
    (x) => square(nd.copysign(x, -1)),
    (x) => square(abs(complex(x))),
    (x) => abs(complex(x).multiply(nd.conj(complex(x)))),
    (x) => abs(square(x)),
    (x) => square(nd.hypot(x.get(0), x.get(1))),
    (x) => square(norm(x)),
    (x) => norm(x).multiply(norm(x)),
    (x) => nd.power(norm(x.reshape([1, 2]), "fro", [0, 1], true), 2),
    (x) => square(norm(x.reshape([2, 1]), 1, 1)),
    (x) => square(norm(x.reshape([2, 1]), Infinity, 1)),
    (x) => square(norm(x).divide(2)).multiply(4),
    (x) => square(norm(x).subtract(0)),
    (x) => square(distance(x)),
    (x) => square(nd.vmap((row) => norm(row))(x.reshape([1, 2]))),
    (x) => square(nd.stack([norm(x.get(":1")), abs(x.get(1))])),
    (x) => square(nd.where([true, false], abs(x), x)),
    (x) => nd.negative(norm(x)).multiply(norm(x)).multiply(-1),
    (x) => norm(x).multiply(norm(x).divide(2)).multiply(2),
    (x) => square(nd.power(square(x).sum(), 0.5)),
    (x) => nd.exp(square(distance(x).multiply(-2))).divide(4),
    (x) => square(nd.std(nd.concatenate([x, nd.negative(x)]))).multiply(2),
    (x) => square(nd.stack([x, nd.negative(x)]).max(0)),
    (x) => square(x).add(nd.power(abs(x), 3)).add(nd.power(norm(x), 4)),
    (x) => nd.where(abs(x).less(1), square(abs(x)), abs(x)),
    (x) => nd.float_power(nd.fabs(x), 2),
    (x) => nd.dot(abs(x), abs(x)),
    (x) => nd.vdot(abs(x).multiply(2), abs(x)).divide(2),
    (x, sizes = abs(x.astype("float16"))) => nd.inner(sizes, sizes),
    (x) => nd.einsum("i,i", abs(x), abs(x)),
    (x) => abs(x).reshape([2, 1]).T.matmul(abs(x).reshape([2, 1])),
    (x) => nd.vmap(square)(abs(x)),
    (x) => square(nd.checkpoint(norm)(x)),
    (x) => nd.checkpoint(square)(abs(x)),
    (x) => square(nd.cond(x.sum().less(1), abs, nd.sin, [x])),
    (x) => square(nd.scan((carry, row) => [carry, abs(row)], 0, x)[1]),
    (x) => square(nd.scan((carry, row) => [nd.hypot(carry, row), null], 0, x)[0]),
    (x) => nd.scan((carry, row) => [carry.add(square(row)), null], 0, abs(x))[0],
    (x) => nd.scan((carry, row) => [abs(row), square(carry)], abs(x.get(0)), x.get("::-1"))[1],
    (x, sizes = abs(x)) => nd.fori_loop(0, 2, (i, total) => total.add(square(sizes.get(i))), 0),
    (x) => square(x.multiply(nd.sign(x))),
    (x) => nd.power(nd.sign(x).multiply(x), 2),
    (x) => square(x.multiply(nd.copysign(1, x))),
    (x) => square(nd.where(x.greater(0), x, nd.negative(x))),
  ];
  const zero = nd.zeros([2], "float32");
  const direction = nd.array([1, 3], "float32");
  const rounded = async (array) => (await array.tolist()).map((v) => Math.round(v * 1e5) / 1e5 + 0);
  // Shaders are slow to compile, so the GPU takes a sample.
  for (const way of ways.filter((_, number) => device === "cpu" || number % 11 === 1)) {
    const gradient = nd.grad((x) => way(x).sum());
    expect(await rounded(gradient(zero)), [0, 0], `the gradient of ${way}`);
    const product = nd.grad((x) => gradient(x).multiply(direction).sum());
    expect(await rounded(product(zero)), [2, 6], `${way}`);
    expect(await rounded(nd.jvp(gradient, [zero], [direction])[1]), [2, 6], `the jvp of ${way}`);
  }
});

testOnBoth("other smooth functions of a kink have a curvature of NaN there", async (nd, expect, device) => {
  const { abs, cos, maximum, negative } = nd;
  const ways = [
    (x) => cos(abs(x)),
    (x) => cos(abs(x.astype("complex64"))),
    (x) => cos(nd.copysign(x, 1)),
    (x) => cos(nd.hypot(x, x)),
    (x) => cos(nd.linalg.norm(x)),
    (x) => cos(nd.linalg.norm(x, 3)),
    (x) => cos(nd.std(nd.concatenate([x, negative(x)]))),
    (x) => cos(maximum(x, negative(x))),
    (x) => maximum(x, 0).add(nd.log1p(nd.exp(negative(abs(x))))),
    (x) => abs(x.multiply(nd.sin(x))),
    (x) => nd.square(x).multiply(nd.sin(nd.arctan2(x, x).multiply(2))),
    (x) => nd.entr(nd.square(x).multiply(2)).divide(2).subtract(nd.entr(nd.square(x))),
  ];
  const steps = [
    (x) => cos(x.multiply(nd.sign(x))),
    (x) => nd.square(x).multiply(nd.square(nd.sign(x))),
    (x) => nd.square(x.multiply(nd.heaviside(x, 0.5))).add(nd.square(x.multiply(nd.heaviside(negative(x), 0.5)))),
    (x) => nd.square(maximum(x, negative(x))),
  ];
  for (const way of device === "cpu" ? [...ways, ...steps] : ways.filter((_, number) => number % 4 === 0)) {
    const gradient = nd.grad((x) => way(x).sum());
    const curvature = nd.grad((x) => gradient(x).sum());
    expect(await curvature(nd.zeros([1], "float32")).tolist(), [NaN], `${way}`);
  }
});

testOnBoth("a kink that is not reached leaves the curvature alone", async (nd, expect) => {
  const loss = (x) => nd.square(nd.clip(nd.maximum(x, 0), 0, 5)).sum();
  const curvature = nd.grad((x) => nd.grad(loss)(x).sum());
  expect(await curvature(nd.array([-1, 2, 6], "float32")).tolist(), [0, 2, 0]);
});

testOnBoth("a scaled magnitude of float16 has a slope at 0, though the scale's square overflows", async (nd, expect) => {
  const slopes = nd.grad((x) => nd.square(nd.abs(x).multiply(512)).sum())(nd.array([0, 2 ** -7], "float16"));
  expect(await slopes.tolist(), [0, 4096]);
});
