// What a text cannot do or reach, and how the error shows the place.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";
import { seeded } from "../support/seeded.mjs";

await nd.init({ device: "cpu" });

const a = nd.arange(6).reshape(2, 3);

function errorOf(text, names = { a }) {
  try {
    nd.evaluate(text, names);
  } catch (error) {
    return error;
  }
  return assert.fail(`${text} did not fail`);
}

test("an error shows its line, with a mark under the place", () => {
  // The dollar is where the mark belongs.
  const cases = [
    ["a + $b", "ValueError", /the name 'b' is not defined/],
    ["x = 1\n  y = (x +\n\t2 $3)", "ValueError", /invalid syntax, in line 3/],
    ["a +$", "ValueError", /incomplete/],
    ["np.sum(a$", "ValueError", /incomplete/],
    ["a$) + 1", "ValueError", /invalid syntax/],
    ["1 + $012", "ValueError", /invalid number/],
    ["$1__0", "ValueError", /invalid number/],
    ["a.astype($'int)", "ValueError", /invalid syntax/],
    ["a $+ 1 = 2", "ValueError", /cannot be assigned/],
    ["a.$shape = 6", "ValueError", /cannot be assigned/],
    ["a.sum(axis=0, $1)", "ValueError", /keyword/],
    ["a.sum(axis=0, $axis=1)", "ValueError", /keyword/],
    ["θ = 1; 𝑥 = θ $/ 0", "ValueError", /division by zero/],
    ["2 * (a $+ a.T) - 1", "ValueError", /^add: .*broadcast/],
    ["x = a $- a.T\ny = 2\nx * y", "ValueError", /^subtract: .*in line 1/],
    ["a$[2]", "IndexError", /out of/],
    ["a$[1.0]", "IndexError", /key/],
    ["a $+= 0.5", "TypeError", /cannot cast/],
    ["1 + np.$sun(a)", "TypeError", /no attribute 'sun'/],
    ["a.$sum(axes=1)", "TypeError", /axes/],
    ["$x, y, z = a", "ValueError", /cannot unpack 2 values/],
    ["a > 0 $and a < 3", "ValueError", /element|size/],
    ["1.5 $& 1", "TypeError", /'&'/],
    ["math.$sqrt(-1)", "ValueError", /math domain/],
    ["math.$log(8, 2)", "TypeError", /log does not take/],
    ["$range(0.5)", "TypeError", /range does not take/],
    ["$a(1)", "TypeError", /only a function/],
    [`${"1 + ".repeat(100)}$b${" + 1".repeat(100)}`, "ValueError", /^.*\n.{0,130}\n/],
  ];
  for (const [marked, name, reason] of cases) {
    const error = errorOf(marked.replace("$", ""));
    assert.ok(error instanceof nd[name], `${marked}: ${error}`);
    assert.match(error.message, reason);
    assert.ok(error.stack.includes(error.message));
    const [line, mark] = error.message.split("\n").slice(-2);
    assert.match(mark, /^ +\^$/);
    const [before, after] = [[...line].slice(0, mark.length - 1), [...line].slice(mark.length - 1)].map((part) => part.join(""));
    assert.ok(marked.includes(`${before.trimStart()}$${after}`), `${marked}\n${error.message}`);
  }
});

test("Python that is out of scope says so", () => {
  const texts = ["for x in a: x", "lambda x: x", "[x for x in a]", "1 if a else 2", "import numpy as np", "def f(): 1", "while a: 1", "{1: 2}", "(x := 1)", "a is None", "del a"];
  for (const text of texts) assert.match(String(errorOf(text)), /^ValueError: evaluate: Python's '\S+' is out of scope/);
});

test("a text that is refused has written nothing", () => {
  for (const rest of ["b", "1 +", "for"]) errorOf(`a[0] = 7\n${rest}`);
  assert.deepEqual(a.get(0).tolistSync(), [0, 1, 2]);
});

test("an error of the caller's function passes unchanged", () => {
  const own = new RangeError("mine");
  const f = () => {
    throw own;
  };
  assert.equal(errorOf("f(a + 1)", { a, f }), own);
  assert.equal(own.message, "mine");
});

test("a name reaches only the bindings' own properties and ndweb's", () => {
  const names = Object.assign(Object.create({ inherited: 1 }), { missing: undefined });
  for (const name of ["inherited", "missing", "constructor", "__proto__", "toString", "hasOwnProperty", "globalThis", "Function", "eval", "process", "this", "init", "prototype"]) {
    assert.match(String(errorOf(name, names)), /^ValueError: .* is not defined/);
  }
  assert.equal(nd.evaluate("__proto__ = 2; constructor = 3; __proto__ * constructor"), 6);
  assert.equal(nd.evaluate("__proto__ + 1", JSON.parse('{ "__proto__": 4 }')), 5);
  assert.match(errorOf("a.sum(__proto__=a)").message, /__proto__/);
  assert.equal(Object.getPrototypeOf(names).inherited, 1);
});

test("an attribute reaches nothing of JavaScript's", () => {
  const names = { a, f: Math.abs, object: { secret: 1 }, list: [1], text: "x", bytes: new Uint8Array(1), date: new Date() };
  const owners = [...Object.keys(names), "a[0]", "a.sum", "a.shape", "a.dtype", "a.tobytes()", "np", "np.linalg", "np.add", "np.float32", "sparse.csr_array"];
  owners.push("sparse.csr_array(a)", "random.Generator", "random.default_rng(0)", "finfo(float)", "linalg.qr(a)", "(1)", "None", "len", "math", "math.sin");
  const attributes = ["constructor", "__proto__", "prototype", "__defineGetter__", "valueOf", "call", "apply", "bind", "buffer", "secret", "push", "getTime", "dispose"];
  for (const owner of owners) {
    for (const name of attributes) assert.match(String(errorOf(`${owner}.${name}`, names)), /^TypeError: evaluate: there is no attribute/, `${owner}.${name}`);
    assert.match(String(errorOf(`${owner}['constructor']`, names)), /^(Type|Index)Error/, owner);
  }
});

test("an operand of a template is never text", () => {
  const text = "1; a[...] = 0";
  assert.equal(nd.evaluate`${text}`, text);
  assert.throws(() => nd.evaluate`${1} + ${text}`, nd.TypeError);
  assert.throws(() => nd.evaluate`${1}0`, /invalid syntax/);
  assert.throws(() => nd.evaluate`np.${"sum"}(1)`, nd.TypeError);
  assert.throws(() => nd.evaluate`np.zeros(1, '${"int8"}')`, /a string can hold/);
  assert.throws(() => nd.evaluate`${a} = 1`, /cannot be assigned/);
});

test("the arguments are checked", async () => {
  for (const values of [[], [1], [null], [["1"]], ["1", 2], ["1", {}, {}]]) {
    assert.throws(() => nd.evaluate(...values), nd.TypeError);
    await assert.rejects(nd.evaluate_async(...values), nd.TypeError);
  }
  assert.throws(() => nd.evaluate("f()", { f: async () => 1 }), /use evaluate_async/);
  const gone = nd.ones(2);
  gone.dispose();
  for (const text of ["gone + 1", "gone[0]", "gone[0] = 1", "gone += 1", "gone.T"]) assert.match(errorOf(text, { gone }).message, /disposed/);
});

test("texts are limited in length and nesting, and values in size", () => {
  const nested = (depth, open, close) => `${open.repeat(depth)}1${close.repeat(depth)}`;
  assert.equal(nd.evaluate("1".padEnd(65536)), 1);
  assert.equal(nd.evaluate(nested(199, "(", ")")), 1);
  assert.equal(nd.evaluate(`x${" + x".repeat(900)}`, { x: nd.ones(1) }).itemSync(), 901);
  assert.equal(nd.evaluate(`${"x = x + 1\n".repeat(5000)}x`, { x: nd.ones(1) }).itemSync(), 5001);
  const refused = [
    ["1".padEnd(65537), /more than 65536 characters/],
    ...[["(", ")"], ["[", "]"], ["-", ""], ["not ", ""], ["2**", ""], ["abs(", ")"], ["a[", "]"]].map((pair) => [nested(9000, ...pair), /nested more than 200/]),
    ...["+a", ".T", "[:]", "()", "<a", " or a"].map((link) => [`a${link.repeat(9000)}`, /more than 1000 operations/]),
    ...["9 ** 9 ** 9", "1 << 10 ** 12", `x = 3\n${"x *= x\n".repeat(40)}`, "2.0 ** 5000"].map((text) => [text, /too large/]),
    ["9".repeat(60000), /invalid number/],
    ...["[0] * 10 ** 12", "range(10 ** 12)", `x = [0]\n${"x = x + x\n".repeat(40)}`, `x = [0]\n${"x = [x, x]\n".repeat(40)}`].map((text) => [text, /at most 1048576 items/]),
    [`x = 0\n${"x = [x]\n".repeat(100)}`, /nested too deeply/],
  ];
  for (const [text, reason] of refused) assert.match(String(errorOf(text)), new RegExp(`^ValueError.*${reason.source}`), text.slice(0, 30));
});

test("random texts give a value or one of ndweb's errors with its place", () => {
  const words = `a a a x x n f np . . T shape sum real sqrt len max int ( ( ) ) [ [ ] ] , , : : = = + - * ** / // % @ & | ~ < == += *= and not
    0 1 2 -1 2.0 .5 1j 1e 0x 'int8' " None True ... ; # \\ $ { ! \u0000 \ud800 é`.split(/\s+/).concat("\n", "\r\n");
  const valid = ["x = a[1:, ::-1] * 2 + n", "a[0, :] += np.sqrt(a).sum(axis=0).astype(int)", "x, *n = f(a.T, [1, 2])[None, ...], 1", "not 1 < n <= len(a.shape) and -2.0 ** n"];
  const outcomes = new Set();
  for (let seed = 0; seed < 6000; seed++) {
    const { below, pick, some } = seeded(seed);
    const parts = seed % 3 ? pick(valid).match(/\w+|\W/g) : some(9, () => `${pick(words)} `);
    for (let edits = 1 + below(2); edits > 0; edits--) parts.splice(below(parts.length + 1), below(3), ...some(1, () => pick(words)));
    try {
      nd.evaluate(parts.join(""), { a: a.copy(), x: [1, 2], n: 2, f: (value) => value });
      outcomes.add("value");
    } catch (error) {
      assert.ok(error instanceof (nd[error.name] ?? Array) && error.message.endsWith("^"), `${JSON.stringify(parts.join(""))}: ${error.stack}`);
      outcomes.add(error.name);
    }
  }
  for (const outcome of ["value", "ValueError", "TypeError", "IndexError"]) assert.ok(outcomes.has(outcome), outcome);
});

test("polynomial names its entry, until that is imported", async () => {
  const [texts, hint] = [["polynomial", "np.polynomial.legendre.legval"], /import "ndweb\/polynomial"/];
  for (const text of texts) assert.match(errorOf(text).message, hint, text);
  for (const text of ["nothing", "np.nothing"]) assert.doesNotMatch(errorOf(text).message, hint, text);
  const whole = await import("ndweb/polynomial");
  assert.deepEqual(Object.keys(whole).filter((name) => !(name in nd)), ["polynomial"]);
  for (const text of [...texts, "scipy.signal.butter", "linalg.expm", "np.fft.dct", "sparse.eye_array"]) nd.evaluate(text);
});
