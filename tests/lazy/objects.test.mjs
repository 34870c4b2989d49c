// jit(fn) does what fn does to the objects that it is given, or is a method of.
import { testOnBoth, testOnCpu } from "../support/devices.mjs";

testOnBoth("each step gives the same values under jit, call after call", async (nd, expect) => {
  const vector = (...values) => nd.array(values, "float32");
  // Each takes jit, or a function that changes nothing, and gives one step.
  const programs = {
    method(jit) {
      class Heat {
        u = vector(1, 2);
        step() {
          this.momentum ??= nd.zeros_like(this.u);
          nd.add(this.momentum, this.u, { out: this.momentum });
          return (this.u = this.u.add(this.momentum));
        }
      }
      Heat.prototype.step = jit(Heat.prototype.step);
      const heats = [new Heat(), new Heat()];
      return () => heats[1].step().add(heats[0].step()).add(heats[0].step());
    },
    "field that assigns"(jit) {
      const heat = new (class {
        u = vector(1, 2);
        step = jit(() => (this.u = this.u.multiply(2)));
      })();
      return () => heat.step();
    },
    "field whose array is replaced"(jit) {
      const heat = new (class {
        u = vector(1, 2);
        next = jit(() => this.u.multiply(2));
      })();
      return () => (heat.u = heat.next());
    },
    "argument that is captured too"(jit) {
      const state = { u: vector(1) };
      const step = jit((own) => ((own.u = own.u.add(1)), state.u.sum()));
      return () => step(state);
    },
    "member that captured its object"(jit) {
      const model = { w: vector(1), scale: (x) => x.multiply(model.w) };
      const step = jit((own) => own.scale(own.w.add(1)));
      return () => (model.w = step(model));
    },
    "one object in two places"(jit) {
      const bodies = [1, 2, 4].map((x) => ({ x: vector(x) }));
      const pull = jit((body, all) => (body.x = nd.stack(all.filter((other) => other !== body).map(({ x }) => x)).sum(0)));
      return () => nd.concatenate(bodies.map((body) => pull(body, bodies)));
    },
    enums(jit) {
      class Edge {}
      const [open, closed, kinds] = [new Edge(), new Edge(), { wave: { order: 2 }, heat: { order: 1 } }];
      const step = jit((x, edge, kind) => [x.add(edge === open ? 1 : 2).multiply(kind === kinds.wave ? 3 : 5), edge === open ? closed : open]);
      let [u, edge] = [vector(1), open];
      return () => ([u, edge] = step(u, edge, kinds.wave))[0];
    },
    "list that starts empty"(jit) {
      const [history, u] = [[], vector(1, 2)];
      const step = jit((x, log) => log.push(x.sum().add(log.length)));
      return () => (step(u, history), nd.stack(history));
    },
    queue(jit) {
      const queue = new Map([["a", vector(1)], ["b", vector(5)]]);
      const step = jit((own) => {
        const [[key, value]] = own;
        own.delete(key);
        own.set(key, value.add(1));
      });
      return () => (step(queue), nd.concatenate([...queue.values()]));
    },
    "buffers that change places"(jit) {
      const state = { now: Float32Array.of(1, 2), next: new Float32Array(2) };
      const step = jit((own) => {
        nd.add(own.now, 1, { out: own.next });
        [own.now, own.next] = [own.next, own.now];
      });
      return () => (step(state), vector(...state.now, ...state.next));
    },
  };
  for (const [name, make] of Object.entries(programs)) {
    const [plain, jitted] = [make((fn) => fn), make(nd.jit)];
    for (let call = 0; call < 5; call++) expect(await jitted().tolist(), await plain().tolist(), `${name}, call ${call}`);
  }
});

testOnCpu("a method, and a field that keeps a constant, are not traced again", (nd, expect) => {
  let calls = 0;
  const heat = new (class {
    u = nd.ones(2);
    step = nd.jit(function () {
      calls++;
      this.u = this.u.add(1);
    });
    scaled = nd.jit((x) => (calls++, x.multiply((this.weights ??= nd.arange(2)))));
  })();
  const callsOf = (step) => {
    for (let call = 0; call < 3; call++) step();
    calls = 0;
    step();
    return calls;
  };
  expect([callsOf(() => heat.scaled(heat.u)), callsOf(() => heat.step()), heat.u.tolistSync()], [0, 0, [5, 5]]);
});

testOnCpu("an element of a typed array of flags is refused, since it would always be true", async (nd, expect) => {
  const pick = (x, flags) => (flags[0] ? x.sum() : x.negative().sum());
  for (const transform of [nd.jit, nd.grad, (fn) => nd.grad(nd.jit(fn))]) {
    await expect.throws(() => transform(pick)(nd.ones(1), Uint8Array.of(0)), "TypeError", /typed array is no number/);
    expect(transform(pick)(nd.ones(1), [0]).itemSync(), -1);
  }
});

testOnCpu("a member that reads the original object gives no gradient of zero", async (nd, expect) => {
  class Layer {
    w = nd.array([1, 2]);
    steps = [(x) => x.multiply(this.w)];
  }
  const layer = new Layer();
  const { w } = layer;
  for (const loss of [(own) => own.steps[0](nd.ones(2)).sum(), () => nd.sum(layer.w)]) {
    for (const transform of [nd.grad(loss), nd.jit(nd.grad(loss))]) {
      await expect.throws(() => transform(layer), "TypeError", /read from the original object/);
      expect(layer.w === w, true);
    }
  }
});

testOnCpu("the count that unstack gives is checked when a program runs", async (nd, expect) => {
  const x = nd.placeholder("x", { shape: [nd.size_param("rows")], dtype: "float64" });
  const program = nd.compile(x.sum().divide(nd.unstack(x.get(":5")).length));
  expect(program.run({ x: [1, 2, 3, 4, 5] }).itemSync(), 3);
  await expect.throws(() => program.run({ x: [1, 2] }), "ValueError", /rows/);
});
