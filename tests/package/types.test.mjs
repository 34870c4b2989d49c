// The dtypes in the declarations are those of real calls, and every function has a summary.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";
import ts from "typescript";
import { RULE_OF } from "../../scripts/lib/result-dtypes.mjs";
import { appFromTarball } from "../support/app.mjs";
import { checked } from "../support/typescript.mjs";

const app = appFromTarball();
await nd.init({ device: "cpu" });

const DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128".split(" ");
const ARRAYS = DTYPES.map((dtype) => `_${dtype}`);
const PRELUDE = `const rng = nd.random.default_rng(1); ${DTYPES.map((dtype) => `const _${dtype} = nd.eye(2, { dtype: "${dtype}" });`).join(" ")}`;
const PLAIN = ["2", "0.5", "2n", "true", "[1, 2]", "[[true, false]]", "Float32Array.of(1, 2)", "Int16Array.of(1, 2)"];
const FEW = ["_bool", "_uint8", "_int64", "_float32", "_complex64"];

/** The arguments after the first, where a function needs some and its rule does not depend on them. */
const OTHER_ARGUMENTS = {
  "[2, 2]": "broadcast_to reshape sliding_window_view",
  "1": "array_split delete expand_dims full_like pad repeat roll split take tile get filter",
  "0, 1": "moveaxis swapaxes",
  "[[0]], 0": "take_along_axis",
  '"cpu"': "to_device",
  '"int16"': "astype",
  "_float32": "equal greater greater_equal isclose isin less less_equal logical_and logical_or logical_xor not_equal",
};
const WHOLE_CALLS = {
  arange: ['nd.arange(3, { dtype: "int8" })'],
  digitize: ["nd.digitize(_float32, [0, 1])"],
  searchsorted: ["nd.searchsorted([0, 1], _float32)"],
  "fft.fftfreq": ["nd.fft.fftfreq(4)"],
  "fft.rfftfreq": ["nd.fft.rfftfreq(4)"],
  "Generator.normal": ["rng.normal(_float32)"],
  "Generator.uniform": ["rng.uniform(_float32)"],
  full: [...ARRAYS, ...PLAIN].map((value) => `nd.full([2, 2], ${value})`),
};

/** Calls of a function, as text. Those that throw are left out later. */
function callsOf(name, rule) {
  if (name in WHOLE_CALLS) return WHOLE_CALLS[name];
  const short = name.replace("NDArray.", "");
  const others = Object.keys(OTHER_ARGUMENTS).filter((text) => OTHER_ARGUMENTS[text].split(" ").includes(short));
  const call = (...values) => (name === short ? `nd.${name}(${name === "where" ? "_bool, " : ""}${values})` : `${values[0]}.${short}(${values.slice(1)})`);
  const isBinary = /\bB\b/.test(rule);
  const pairs = (lefts, rights) => lefts.flatMap((left) => rights.map((right) => [left, right]));
  const mixed = [...FEW, ...PLAIN];
  const lists = isBinary
    ? [...pairs(mixed, mixed), ...(name === "add" ? pairs(ARRAYS, ARRAYS) : [])]
    : [...ARRAYS, ...(name === short ? [...PLAIN, "[_int8, _int8]", "[_int8, _float32]", "[_uint8, 2]"] : [])].map((first) => [first, ...others]);
  const options = ['{ dtype: "float32" }', "{ dtype: nd.complex128 }", '{ dtype: "int16" }', "{ dtype: null }", '{ out: nd.zeros([2, 2], "complex128") }', '{ out: nd.zeros([], "complex128") }'];
  const withOptions = pairs(["_int8", "_float32", "_complex64"], options).map(([first, last]) => [first, ...(isBinary ? [first] : others), last]);
  return [...lists, ...withOptions].map((values) => call(...values));
}

/** The dtype in the type of an array, of a list of arrays or of a promise of either; undefined if it is not known. */
function declaredDtype(checker, type) {
  const [inner] = type.objectFlags & ts.ObjectFlags.Reference ? checker.getTypeArguments(type) : [];
  if (type.isUnion()) return declaredDtype(checker, type.types[0]);
  if (type.symbol?.name !== "NDArray") return inner && declaredDtype(checker, inner);
  return inner.flags & ts.TypeFlags.Any ? undefined : checker.typeToString(inner).replaceAll('"', "");
}

test("where a result's type has a dtype, the call gives that dtype", async () => {
  const defaults = ["nd.zeros(2)", "nd.ones(2, nd.int8)", "nd.tri(2)", "nd.indices([2])", "rng.integers(3)", 'rng.random(2, "float32")', "nd.uint8(2)"];
  const methods = ARRAYS.flatMap((a) => [".T", "[0]", '["1:"]', ".sum(0)", '.mean(0, "float32")', ".add(_int16)", ".less(1)"].map((text) => a + text));
  const rules = [...RULE_OF].filter(([name]) => !/^NDArray\.(data|item|tolist)$/.test(name));
  const all = [...rules.flatMap(([name, rule]) => callsOf(name, rule).map((text) => ({ name, text }))), ...[...defaults, ...methods].map((text) => ({ name: text.replace(/^_\w+/, ""), text }))];
  // Each call gets arrays of its own, since some write to them.
  const fresh = (text) => text.replace(/\b_(\w+)/g, 'nd.eye(2, { dtype: "$1" })');
  const thunks = new Function("nd", `${PRELUDE} return [${all.map(({ text }) => `async () => ${fresh(text)}`)}];`)(nd);
  const results = await Promise.allSettled(thunks.map((thunk) => thunk()));
  const calls = all.map((call, at) => ({ ...call, dtype: [results[at].value].flat()[0]?.dtype })).filter(({ dtype }) => dtype);

  const source = `import * as nd from "ndweb"; ${PRELUDE}\n${calls.map(({ text }) => `(${text});`).join("\n")}`;
  const { program, sourceFile } = checked(app, "calls.ts", source);
  const checker = program.getTypeChecker();
  const declared = sourceFile.statements.slice(-calls.length).map(({ expression }) => declaredDtype(checker, checker.getTypeAtLocation(expression)));
  const wrong = calls.flatMap(({ text, dtype }, at) => (declared[at] && declared[at] !== dtype ? `${text} is ${dtype}, not ${declared[at]}` : []));
  assert.deepEqual(wrong, []);
  const known = new Set(calls.filter((_, at) => declared[at]).map(({ name }) => name));
  assert.deepEqual([...new Set(all.map(({ name }) => name))].filter((name) => !known.has(name)), [], "each has a call whose dtype is known");
});

test("reads have the dtype's types, and a bare NDArray goes anywhere", () => {
  const source = `
    import * as nd from "ndweb";
    type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
    declare function is<Expected>(): <Actual>(value: Actual, ...mismatch: Same<Actual, Expected> extends true ? [] : [never]) => void;
    declare const [bare, named]: [nd.NDArray, nd.DType];
    const x = nd.zeros(3, "float32");
    const [data, item, lists, any] = await Promise.all([x.data(), x.sum().item(), x.tolist(), x.greater(1).any().item()]);
    is<Float32Array<ArrayBuffer>>()(data);
    is<number>()(item);
    is<nd.NestedOf<"float32">>()(lists);
    is<boolean>()(any);
    is<"float32">()(x.dtype);
    const [position, wide, term] = [x.argmax().itemSync(), bare.dataSync("float64"), nd.fft.fft(x)[0].itemSync()];
    is<number | bigint>()(position);
    is<Float64Array<ArrayBuffer>>()(wide);
    is<nd.Complex>()(term);

    const [bareData, bareItem] = [bare.dataSync(), bare.itemSync()];
    is<nd.TypedArray>()(bareData);
    is<nd.Item>()(bareItem);
    is<nd.DType>()(bare.dtype);
    for (const result of [bare.add(x), x.add(bare), bare.sum(), bare.abs(), nd.sqrt(bare), x.astype(named), nd.arange(3).add(1)]) is<nd.DType>()(result.dtype);
    const [joined, spread] = [nd.concatenate([x, bare]), x.std({ mean: nd.zeros(1) })];
    is<nd.DType>()(joined.dtype);
    is<nd.DType>()(spread.dtype);
    declare const unsure: { dtype?: "int8"; out?: typeof x };
    const [byPosition, byName, byOut] = [nd.zeros(3, unsure.dtype), nd.zeros(3, { dtype: unsure.dtype }), nd.sum([1], unsure)];
    is<"int8" | "float64">()(byPosition.dtype);
    is<"int8" | "float64">()(byName.dtype);
    is<"int8" | "float32" | "float64">()(byOut.dtype);
    export const asked: [number, number, Float32Array, number[][]] = [bare.itemSync<number>(), await x.argmax().item(), await bare.data(), await x.tolist()];

    let state = nd.zeros(3);
    state = nd.linalg.pinv(state.add(bare));
    state = nd.fori_loop(0, 2, (i, carry) => carry.add(i), state.astype(bare.dtype));
    export const mixed: nd.NDArray[] = [state, x, x.less(1)];
    export const reversed = <D extends nd.DType>(a: nd.NDArray<D>): nd.NDArray<D> => a.get("::-1").reshape(-1).T;
    export const floats: nd.NDArray<"float32" | "float64"> = x;
    // @ts-expect-error: there is no such option
    x.sum({ dtype: "float64", axes: 0 });
    // @ts-expect-error: a mask is no float64 array
    state = x.less(1);
    // @ts-expect-error: the default is float64
    export const narrow: nd.NDArray<"float32"> = nd.zeros(3);
    // @ts-expect-error: float32 comes in a Float32Array
    export const doubles: Float64Array = await x.data();
    // @ts-expect-error: a comparison gives no number
    export const count: number = await x.less(1).item(0);`;
  const { errors, sourceFile } = checked(app, "reads.ts", source);
  assert.deepEqual(errors(sourceFile), []);
});

test("at a call of any function or method, an editor shows a summary", () => {
  const calls = ["nd.sum(x)", "x.sum(0)", "x.itemSync()", "nd.linalg.toeplitz(x)", "nd.linalg.null_spaceSync(x)", "nd.grad(nd.sum)"];
  const source = `import * as nd from "ndweb/polynomial"; const x = nd.eye(2); ${calls.join("; ")};
    declare const all: [typeof nd, nd.NDArray, nd.Generator, nd.CsrArray, nd.Size]; all;`;
  const { program, sourceFile, hover } = checked(app, "hovers.ts", source);
  const checker = program.getTypeChecker();
  const hovers = new Map(calls.map((call) => [call, [hover(source.indexOf(call) + call.indexOf("(") - 1)]]));
  const commentOf = (documented) => ts.displayPartsToString(documented.getDocumentationComment(checker));
  const isOwn = (type) => (type.isIntersection() ? type.types.some(isOwn) : type.symbol?.declarations?.[0].getSourceFile().fileName.includes("/ndweb/"));
  function visit(owner, prefix) {
    for (const member of checker.getPropertiesOfType(owner)) {
      const symbol = member.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(member) : member;
      const type = checker.getTypeOfSymbol(symbol);
      if (member.name.startsWith("_") || !isOwn(type)) continue;
      // An editor falls back on the comment of the first overload or, if there are none, on that of the name.
      const signatures = type.getCallSignatures();
      hovers.set(prefix + member.name, signatures.map((each) => commentOf(each) || commentOf(signatures.length > 1 ? signatures[0] : symbol)));
      const isNamespace = (type.isIntersection() || type.objectFlags & ts.ObjectFlags.Anonymous) && !(symbol.flags & ts.SymbolFlags.Class);
      if (isNamespace && prefix.split(".").length < 5) visit(type, `${prefix}${member.name}.`);
    }
  }
  checker.getTypeArguments(checker.getTypeAtLocation(sourceFile.statements.at(-1).expression)).forEach((type, at) => visit(type, `${at}.`));
  for (const name of ["0.zeros", "0.linalg.det", "0.linalg.toeplitz", "0.add.reduce", "1.dataSync", "2.normal"]) assert.ok(hovers.get(name)?.length, name);
  const hasSummary = (text) => /\w.*\./s.test(text.replace(/^`[^`]*`(\n\n|$)/, "").split("\n\n")[0]);
  assert.deepEqual([...hovers].filter(([, texts]) => !texts.every(hasSummary)).map(([name]) => name), []);
});
