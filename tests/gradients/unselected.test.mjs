// What a selection left out adds nothing to a derivative, whatever its own slope.
import { testOnBoth, testOnCpu } from "../support/devices.mjs";

testOnBoth("unselected values contribute nothing, in either mode", async (nd, expect, device) => {
  const x = nd.array([-1, 0, 4], "float32");
  const constant = (values) => nd.array(values, "float32");
  const last = nd.array([false, false, true]);
  const column = (x) => x.reshape([3, 1]);
  const written = (x, write) => {
    const roots = nd.sqrt(x);
    write(roots);
    return roots;
  };
  // Each is the square root of the last element, plus a constant.
  const ways = [
    (x) => nd.where(x.greater(0), nd.sqrt(x), 0),
    (x) => nd.where(x.less_equal(0), 1, nd.exp(nd.log(x).multiply(0.5))),
    (x) => nd.fmax(nd.sqrt(x), 1),
    (x) => nd.sqrt(nd.maximum(x.subtract(constant([0, 1, 0])), 0)),
    (x) => nd.clip(nd.sqrt(nd.abs(x)), 1.5, 3),
    (x) => nd.sqrt(nd.abs(x)).max(),
    (x) => nd.nanmax(nd.sqrt(x)),
    (x) => nd.nansum(nd.sqrt(x).get("::2")),
    (x) => nd.sqrt(x).get(2),
    (x) => nd.sqrt(x).get("::-3"),
    (x) => nd.take(nd.sqrt(x), [2, 2]).multiply(0.5),
    (x) => nd.sort(nd.sqrt(x)).get(1),
    (x) => nd.diagonal(nd.sqrt(nd.stack([x, x, x])), 2),
    (x) => nd.pad(nd.sqrt(x), 1, "edge").get(4),
    (x) => nd.cumsum(nd.sqrt(nd.flip(x))).get(0),
    (x) => nd.cumprod(nd.sqrt(nd.flip(x))).get(0),
    (x) => nd.sqrt(nd.concatenate([constant([0]), x.get("2:")])),
    (x) => written(x, (roots) => roots.set([":2"], 0)),
    (x) => written(x, (roots) => nd.put(roots, [0, 1], 0)),
    (x) => column(nd.sqrt(x)).sum(1).get(2),
    (x) => nd.matmul(column(nd.sqrt(x)), constant([[1, NaN]])).get(2, 0),
    (x) => nd.matmul(constant([[NaN], [1]]), column(nd.sqrt(x)).T).get(1, 2),
    (x) => nd.convolve(nd.sqrt(x), constant([1])).get(2),
    (x) => nd.convolve(constant([1, NaN, NaN]), nd.sqrt(x).get("2:")).get(0),
    (x) => nd.real(nd.fft.fft(column(nd.sqrt(x)))).get(2),
    (x) => nd.linalg.solve(constant([[1]]), column(nd.sqrt(x)).T).get(0, 2),
    (x) => nd.real(nd.where(last, nd.sqrt(x.astype("complex64")), 0)),
    (x) => nd.where(last, nd.checkpoint(nd.sqrt)(x), 0),
    (x) => nd.vmap((y) => nd.where(y.greater(0), nd.sqrt(y), 0))(x),
    (x) => nd.vmap(nd.sqrt)(x).get(2),
    (x) => nd.custom_jvp(nd.sqrt, ([y], [t]) => [nd.sqrt(y), t.divide(nd.sqrt(y)).divide(2)])(x).get(2),
    (x) => nd.scan((c, y) => [c, nd.sqrt(y)], constant(0), x)[1].get(2),
    (x) => nd.scan((c, y) => [nd.where(y.greater(0), y, c), c], constant(0), nd.sqrt(x))[0],
    // The last step's carry is not used, and the first step's does not vary.
    (x) => nd.scan((c, y) => [nd.sqrt(y), c], constant(0), nd.flip(x).get(":2"))[1].get(1),
    (x) => nd.scan((c, y) => [y, nd.sqrt(c)], constant(0), nd.flip(x).get(":2"))[1],
    (x) => nd.fori_loop(0, 2, (i, c) => nd.where(i.equal(0), nd.sqrt(c), nd.flip(c)), x).get(0),
    (x) => nd.scan((c) => [nd.scan((d) => [d.add(nd.sqrt(x)), null], c, null, { length: 2 })[0], null], nd.zeros_like(x), null, { length: 2 })[0].get(2).divide(4),
    (x) => nd.where(last, nd.jit(nd.sqrt)(x), 0),
    (x) => nd.where(last, nd.cond(x.get(2).greater(0), nd.sqrt, nd.negative, [x]), 0),
    (x) => nd.cond(x.get(2).greater(0), (y) => y.get(2), nd.sum, [nd.sqrt(x)]),
  ];
  const rounded = async (array) => (await array.tolist()).map((v) => Math.round(v * 1e5) / 1e5 + 0);
  for (const [number, way] of ways.entries()) {
    const loss = (x) => way(x).sum();
    expect(await rounded(nd.grad(loss)(x)), [0, 0, 0.25], `${way}`);
    // Shaders are slow to compile, so the GPU takes a sample of the rest.
    if (device !== "cpu" && number % 10 !== 0) continue;
    const curvature = nd.jit(nd.grad((x) => nd.grad(loss)(x).sum()));
    expect(await rounded(curvature(x)), [0, 0, -0.03125], `the curvature of ${way}`);
    const slope = nd.jvp(loss, [x], [constant([1, 1, 1])])[1];
    expect(await rounded(slope.reshape([1])), [0.25], `the jvp of ${way}`);
  }
});

testOnBoth("rows of missing data do not reach the weights", async (nd, expect) => {
  const data = nd.array([1, 2, NaN, 3, 4, 5], "float32").reshape([3, 2]);
  const isKnown = nd.array([true, false, true]);
  const loss = (w) => nd.where(isKnown, nd.square(nd.matmul(data, w)), 0).sum();
  expect(await nd.grad(loss)(nd.ones([2], "float32")).tolist(), [78, 102]);
});

testOnBoth("a cotangent that merely is 0 still meets a singularity", async (nd, expect) => {
  const x = nd.array([0, 1], "float32");
  const ways = [
    (x) => nd.cos(nd.sqrt(x)),
    (x) => nd.cos(nd.sqrt(x).get(0)),
    (x) => nd.where(x.less(1), nd.cos(nd.sqrt(x)), 0),
    (x) => nd.sqrt(x).multiply(nd.sqrt(x.multiply(2))),
  ];
  for (const way of ways) {
    expect((await nd.grad((x) => way(x).sum())(x).tolist())[0], NaN, `${way}`);
  }
});

testOnBoth("derivatives of float16 accumulate in float32, in either mode", async (nd, expect, device) => {
  const zeros = nd.zeros([5000], "int32");
  const ways = [
    (x) => nd.take(x, zeros),
    (x) => nd.repeat(x, 5000),
    (x) => nd.tile(x, 5000),
    (x) => nd.pad(x, [0, 4999], "edge"),
    (x) => nd.cumsum(nd.pad(x, [0, 4999])),
    (x) => nd.broadcast_to(x, [5000]),
    (x) => nd.take(x, zeros).astype("float32").multiply(1e5).divide(1e5),
    // The cotangent overflows float16 on the way.
    (x) => nd.take(x.divide(64), zeros).multiply(64),
    (x) => Array.from({ length: 8 }, () => x).reduceRight((sum, y) => y.add(sum), x.multiply(4992)),
  ];
  const spread = (x) => nd.broadcast_to(x, [5000]);
  const added = (x) => {
    const total = nd.zeros_like(x);
    nd.add.at(total, zeros, spread(x));
    return total;
  };
  const steps = (x, step) => nd.scan(step, x, null, { length: 5000 });
  const onCpu = [
    added,
    (x) => nd.cumsum(spread(x)).get(-1),
    (x) => steps(x, (c) => [c, c])[1],
    (x) => steps(nd.zeros_like(x), (c) => [c.add(x), null])[0],
    (x) => steps(nd.zeros_like(x), (c) => [nd.cond(c.get(0).less(1), nd.add, nd.subtract, [c, x]), null])[0],
    (x) => nd.checkpoint((y) => y.divide(64))(nd.checkpoint((y) => y.multiply(64))(x).multiply(5000)),
    (x) => steps(x, (c) => [nd.custom_vjp(nd.positive, (y) => [y, null], (_, g) => [g])(c), c])[1],
    (x) => steps(nd.zeros_like(x), (c) => [nd.vmap(nd.custom_jvp(nd.add, (ys, ts) => [nd.add(...ys), nd.add(...ts)]))(c, x), null])[0],
    (x) => nd.sort(x.multiply(5000).multiply(64)).max().divide(64),
  ];
  const x = nd.zeros([1], "float16");
  for (const way of device === "cpu" ? [...ways, ...onCpu] : ways) {
    const loss = (x) => way(x).sum();
    for (const mode of device === "cpu" ? [nd.grad, nd.jacfwd] : [nd.grad]) {
      const gradient = mode(loss)(x);
      expect([gradient.dtype, await gradient.tolist()], [mode === nd.grad ? "float16" : loss(x).dtype, [5000]], `${way}`);
    }
  }
});

testOnCpu("a singular matrix has derivatives of NaN, and none if it is not selected", async (nd, expect) => {
  const { linalg } = nd;
  const [regular, nilpotent] = [[[2, 1, 0], [0.5, 3, 1], [1, 0, 5]], nd.eye(3, 3, 1)];
  const [stack, along] = [nd.stack([regular, nilpotent]), nd.ones([2, 3, 3])];
  const ways = [(x) => linalg.slogdet(x)[1], (x) => nd.square(nd.abs(linalg.eigvals(x))).sum(-1)];
  for (const way of ways) {
    const derivatives = (loss) => {
      const gradient = nd.grad(loss);
      const curvature = nd.grad((x) => gradient(x).sum());
      return nd.stack([gradient(stack), nd.jacfwd(loss)(stack), curvature(stack), nd.jvp(gradient, [stack], [along])[1]]);
    };
    const alone = derivatives((x) => way(x.get(0)));
    expect(await nd.allclose(derivatives((x) => nd.where([true, false], way(x), 0).sum()), alone), true, `${way}`);
    expect(await nd.isnan(derivatives((x) => way(x).sum()).get(":", 1)).all().item(), true, `${way}`);
  }
});

testOnBoth("an entry of a Jacobian has nothing from the other elements", async (nd, expect) => {
  const x = nd.array([0, 4], "float32");
  for (const jacobian of [nd.jacfwd, nd.jacrev]) {
    expect(await jacobian(nd.sqrt)(x).ravel().tolist(), [Infinity, 0, 0, 0.25]);
  }
  const hessian = await nd.hessian((x) => nd.cos(nd.abs(x)).add(x.multiply(x)).sum())(x).tolist();
  expect([hessian[0], hessian[1][0]], [[NaN, 0], 0]);
});

testOnCpu("a rule that clips its cotangent passes on what was not selected", async (nd, expect) => {
  const clipped = nd.custom_vjp(nd.positive, (x) => [x, null], (_, g) => [nd.clip(g, -1, 1)]);
  const loss = (x) => clipped(nd.sqrt(x)).get(1).multiply(5);
  expect(await nd.grad(loss)([-1, 4]).tolist(), [0, 0.25]);
});
