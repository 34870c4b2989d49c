// Maps and instances of classes are trees in every transform.
import { testOnBoth, testOnCpu } from "../support/devices.mjs";

testOnBoth("a gradient has the class and the keys of its argument", async (nd, expect) => {
  const tag = Symbol("tag");
  class Layer {
    w = nd.array([1, 2], "float32");
    [tag] = nd.array(3, "float32");
    name = "first";
    training = true;
    activation = nd.square;
    forward() {
      return this.activation(this.w).sum().multiply(this[tag]);
    }
  }
  class Stack extends Array {}
  const loss = (model) => model.get("layers")[0].forward().add(model.get(7).square());
  const model = new Map([["layers", Stack.of(new Layer())], [7, nd.array(4, "float32")]]);
  const pulled = (own) => nd.vjp(loss, own)[1](1)[0];
  for (const transform of [nd.grad(loss), nd.jit(nd.grad(loss)), nd.grad(nd.jit(loss)), pulled]) {
    const gradient = transform(model);
    const [layers, [layer]] = [gradient.get("layers"), gradient.get("layers")];
    expect([[...gradient.keys()], layers instanceof Stack, layer instanceof Layer, layer.name], [["layers", 7], true, true, "first"]);
    expect([await layer.w.tolist(), await layer[tag].item(), await gradient.get(7).item()], [[6, 12], 5, 8]);
  }
});

testOnBoth("results may be maps and instances", async (nd, expect) => {
  class Pair {
    constructor(x) {
      this.parts = new Map([["x", x], ["twice", x.add(x)]]);
    }
  }
  const [x, make] = [nd.array([1, 2], "float32"), (y) => new Pair(y)];
  const results = [
    nd.jit(make)(x),
    nd.vjp(make, x)[0],
    nd.cond(nd.array(false), (y) => make(y.negative()), make, [x]),
    nd.compile(make(nd.placeholder("x", { shape: [2], dtype: "float32" }))).run({ x }),
  ];
  for (const pair of results) expect([pair instanceof Pair, await pair.parts.get("twice").tolist()], [true, [2, 4]]);
  await expect.throws(() => nd.cond(nd.array(true), make, (y) => ({ ...make(y) }), [x]), "TypeError", /branches give Pair/);
});

testOnCpu("what cannot be rebuilt is refused", async (nd, expect) => {
  const w = nd.ones(2);
  class Private {
    #w = w;
    loss() {
      return this.#w.sum();
    }
  }
  class Derived extends Private {}
  class Arrow {
    w = w;
    loss = () => this.w.sum();
  }
  class Bound {
    w = w;
    loss = this.total.bind(this);
    total() {
      return this.w.sum();
    }
  }
  const refused = [
    [new Private(), /Private cannot be rebuilt .* private members/],
    [new Derived(), /Derived cannot be rebuilt .* private members/],
    [new Arrow(), /'loss' is tied to the original/],
    [new Bound(), /'loss' is tied to the original/],
    [{ inner: new Set([w]) }, /Set cannot be rebuilt/],
    [[w, new WeakMap()], /WeakMap cannot be rebuilt/],
  ];
  for (const [model, message] of refused) {
    for (const transform of [nd.grad, nd.jit]) await expect.throws(() => transform(() => w.sum())(model), "TypeError", message);
    await expect.throws(() => nd.jit(() => model)(), "TypeError", message);
  }
  // An argument that is not differentiated by is passed as it is.
  expect(nd.grad((x, model) => x.multiply(model.loss()))(3, new Private()).itemSync(), 2);
});

testOnCpu("lists that share their entries are refused without being unfolded", async (nd, expect) => {
  for (const [core, double] of [[1, (d) => [d, d]], [nd.ones(1), (d) => [d, d]], ["text", (d) => ({ a: d, b: d })]]) {
    let reads = 0;
    let d = new Proxy([core], { get: (target, key) => (reads++, target[key]) });
    for (let level = 0; level < 40; level++) d = double(d);
    const uses = [() => nd.grad(nd.sum)(d), () => nd.jit(nd.sum)(d), () => nd.jit(() => d)(), () => nd.vjp(nd.sum, 1)[1](d), () => nd.compile(d)];
    for (const use of uses) await expect.throws(use, "MemoryError", /entries|elements/);
    expect(reads < 1e6, true);
  }
});
