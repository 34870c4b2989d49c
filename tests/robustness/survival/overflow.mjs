// Overflows JavaScript's stack in and around calls. It runs in Node and in pages.
import * as nd from "../../../pkg/index.js";

const isOverflow = (error) => /call stack size|too much recursion|stack overflow/i.test(error.message);

/** Recurses until the stack is full, and then makes the call at each depth until it has worked often. */
function climb(call, outcomes) {
  let successes = 0;
  (function dive() {
    try {
      dive();
    } catch {
      // This is the deepest frame.
    }
    if (successes === 5 || outcomes.fault) return;
    try {
      outcomes.last = call();
      successes++;
    } catch (error) {
      if (error.name === "TrapError") outcomes.fault = error;
      outcomes.refusal = error;
    }
  })();
}

/** Gives, for each kind of call, how it was refused and what it gave at the edge. */
export default async function overflow(device) {
  await nd.init({ device });
  const a = nd.array([[4, 1], [1, 3]], "float32");
  const deep = Array(63).fill().reduce((inner) => [inner], [5]);
  const calls = {
    plain: () => a.add(a).sum(),
    views: () => nd.scope(() => a.get("::-1", [0]).T.sum()),
    nested: () => nd.array(deep).sum(),
    getter: () => nd.sum(a, { get axis() { return a.add(1).ndim - 2; } }).get(0),
    composite: () => nd.einsum("ij,jk->", a, nd.pad(a, [[0, 0], [1, 1]], "reflect")),
    gradient: () => nd.grad((x) => x.square().sum())(a).sum(),
    fused: () => nd.jit((x) => Array(200).fill().reduce((y) => y.flip().add(1), x))(a).sum(),
    chain: () => nd.jit((x) => Array(600).fill().reduce((y) => y.negative(), x))(a).sum(),
    text: () => nd.array(nd.array(deep).toString().length > 0),
    promise: () => nd.flatnonzero(a),
  };
  const results = {};
  for (const [name, call] of Object.entries(calls)) {
    const outcomes = {};
    climb(call, outcomes);
    if (outcomes.fault) throw outcomes.fault;
    results[name] = [isOverflow(outcomes.refusal), await (await outcomes.last).sum().item()];
  }
  const runaway = (x) => runaway(x.reshape(4).reshape(2, 2)).add(1);
  const refusals = Array.from({ length: 3 }, () => Promise.resolve(a).then(runaway).catch(isOverflow));
  results.runaway = [(await Promise.all(refusals)).every((it) => it === true), await a.sum().item()];
  return results;
}
