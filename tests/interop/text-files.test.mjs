// `loadtxt`, `genfromtxt` and `savetxt`, against NumPy's results (fixtures/texts.py).
import assert from "node:assert/strict";
import { test } from "node:test";
import { testOnBoth } from "../support/devices.mjs";
import { seeded } from "../support/seeded.mjs";
import { described, nd } from "./fixtures/files.mjs";
import { arrayOf, reads, writes } from "./fixtures/texts.mjs";

const READERS = [nd.loadtxtSync, nd.genfromtxtSync];
const CSV = { delimiter: "," };
const each = (result, show) => (result instanceof nd.NDArray ? show(result) : Object.fromEntries(Object.entries(result).map(([name, column]) => [name, show(column)])));
const listed = (result) => each(result, (a) => a.tolistSync());

test("the readers give NumPy's arrays", async () => {
  for (const { reader, text, options, result } of reads) {
    assert.deepEqual(each(await nd[reader](text, options), described), result, `${reader}(${JSON.stringify([text, options])})`);
  }
});

test("savetxt writes NumPy's text", async () => {
  for (const { array, options, text } of writes) assert.equal(await nd.savetxt(arrayOf(array), options), text, `${array.dtype} ${options.fmt}`);
});

test("what savetxt writes reads back exactly, in every dtype", () => {
  const rng = nd.random.default_rng(0);
  for (const dtype of new Set(writes.map(({ array }) => array.dtype))) {
    const bits = dtype === "bool" ? rng.random(1600).less(0.5) : nd.frombuffer(rng.bytes(1600), dtype);
    const a = nd.where(nd.isnan(bits), nd.zeros_like(bits), bits).reshape(-1, 4);
    for (const options of [{}, { delimiter: ";", decimal: "," }]) {
      const text = nd.savetxtSync(a, { header: "a title", ...options });
      for (const read of READERS) assert.deepEqual(described(read(text, { dtype, ...options })), described(a), dtype);
    }
  }
});

test("a file is text, bytes in any encoding, a Blob or a Response, of at most max_bytes", async () => {
  const [text, bytes] = ["é\n1\n2\n", Buffer.from("é\n1\n2\n")];
  const sources = () => [text, bytes, Uint8Array.from(bytes).buffer, new Blob([bytes]), new Response(bytes)];
  for (const file of sources()) assert.deepEqual(listed(await nd.loadtxt(file, { names: true })), { é: [1, 2] });
  for (const file of sources()) await assert.rejects(nd.genfromtxt(file, { max_bytes: 5 }), /MemoryError: genfromtxt: .*max_bytes/);
  for (const [encoding, file] of [["latin1", Buffer.from(text, "latin1")], ["utf-16", Buffer.from(`\ufeff${text}`, "utf16le")]]) {
    assert.deepEqual(listed(nd.loadtxtSync(file, { names: true, encoding })), { é: [1, 2] });
    assert.throws(() => nd.loadtxtSync(file, { names: true }), /ValueError: loadtxt: .*encoding/);
  }
  await assert.rejects(nd.loadtxt(new Response("gone", { status: 404 })), /ValueError: loadtxt: .*404/);
  assert.throws(() => nd.loadtxtSync(new Blob([bytes])), nd.TypeError);
  assert.throws(() => nd.loadtxtSync("data.csv"), /contents, not its name/);
});

test("a file as a spreadsheet saves it reads like a clean one", () => {
  const files = [
    "\ufeffa,b\r\n1.5,2\r\n3,4\r\n",
    "a,b\r1.5,2\r3,4",
    '"a","b"\n"1.5", "2" \n" 3",4\n',
    " a , b \n 1.5 ,\t2\n3\u00a0,4 \n",
    '\n,\na,b\n\n1.5,2\n , \n"",""\n3,4\n,,,\n\n',
    "# a,b\n1.5,2 # x\n3,4,,\n",
  ];
  for (const read of READERS) {
    for (const file of files) {
      for (const source of [file, Buffer.from(file)]) assert.deepEqual(listed(read(source, { ...CSV, names: true })), { a: [1.5, 3], b: [2, 4] }, file);
    }
    assert.deepEqual(listed(read("1,5;2\n-3,25e1;4", { delimiter: ";", decimal: "," })), [[1.5, 2], [-32.5, 4]]);
    assert.deepEqual(listed(read("−1.5 ２")), [-1.5, 2]);
    assert.deepEqual(listed(read('"1,5",2', { ...CSV, decimal: "," })), [1.5, 2]);
    assert.deepEqual(listed(read("5%,x\n7%,yy", { ...CSV, converters: { 0: parseFloat, "-1": (cell) => cell.length } })), [[5, 1], [7, 2]]);
    assert.deepEqual(Object.keys(read("__proto__ then\n1 2", { names: true })), ["__proto__", "then"]);
  }
  assert.deepEqual(listed(nd.loadtxtSync("1,2,,\n3,4,,\n", CSV)), [[1, 2], [3, 4]]);
  assert.deepEqual(listed(nd.genfromtxtSync("1,2\n#N/A,3\n4,#DIV/0!\n", CSV)), [[1, 2], [NaN, 3], [4, NaN]]);
  for (const error of ["#NV", "#WERT!", "#N/D", "#¡VALOR!", "#SPILL!", "#NAME?"]) {
    assert.deepEqual(listed(nd.genfromtxtSync(`#NOTE! a comment\n#####\n1,2\n${error},3`, CSV)), [[1, 2], [NaN, 3]], error);
    assert.throws(() => nd.loadtxtSync(`1,2,${error}\n3,4,${error}`, CSV), /line 1, cell 3/);
  }
});

test("a file that would be misread is an error with the line, the cell and the likely cause", () => {
  const faults = [
    ["1,2,3\n4,5,6", {}, /line 1, cell 1: "1,2,3" .* pass delimiter: ","/],
    ["1;2\n3;4", CSV, /line 1, cell 1: .* pass delimiter: ";"/],
    ["a\t2\nb\t4", CSV, /line 1, cell 1: .* pass delimiter: "\\t"/],
    ["1 2\n3 4", CSV, /line 1, cell 1: .* pass delimiter: " "/],
    ["1;2\n3;4,5", { delimiter: ";" }, /line 2, cell 2: "4,5" .* pass decimal: ","/],
    ["1,5;2,5", CSV, /line 1, cell 2: .* pass delimiter: ";".* pass decimal: ","/],
    ["1;2.5", { delimiter: ";", decimal: "," }, /line 1, cell 2: .* pass decimal: "."/],
    ['1,"1,234.5"', CSV, /line 1, cell 2: .* thousands/],
    ["1,12%", CSV, /line 1, cell 2: "12%" .* converters/],
    ["# x\n\nx,y\n1,2", CSV, /line 3, cell 1: "x" .* header or a title, pass skip\w+: 3/],
    ["Results\nx,y\n1,2", { ...CSV, names: true }, /line 2, cell 2: .* if line 1 is a title/],
    ["Results,\nx,y\n1,2", { ...CSV, names: true }, /line 2, cell \d: .* pass skip\w+: 1/],
    ["1,2\r\n3,4\r\n5\r\n", CSV, /line 3, cell 2: it is missing, as line 1 has 2; .*ragged/],
    ["1,2\n3,4,5", CSV, /line 2, cell 3: "5" is extra.* decimal comma/],
    ["1 2\n3 ", {}, /line 2, cell 2: it is missing/],
    ['1,"a\nb",2\n3', { ...CSV, usecols: [0, 2] }, /line 3, cell 2: .* usecols needs 3/],
    ['1,2\n3,"4\n5,6', { ...CSV, usecols: 0 }, /line 2, cell 2: a quote is never closed/],
    ["1 300", { dtype: "uint8" }, /line 1, cell 2: "300" is not a value of uint8/],
    ["1 2.5", { dtype: "int64" }, /line 1, cell 2: "2.5" is not a value of int64/],
    ["NA,NA\n-,", CSV, /line 1, cell 1: /],
  ];
  for (const read of READERS) for (const [text, options, message] of faults) assert.throws(() => read(text, options), { name: "ValueError", message }, text);
  assert.throws(() => nd.loadtxtSync("1,2\n3,", CSV), /line 2, cell 2: it is empty; genfromtxt/);
  assert.throws(() => nd.loadtxtSync("1 0x10"), /"0x10" is not a number/);
  assert.throws(() => nd.genfromtxtSync("1 x", { loose: false }), /line 1, cell 2/);
});

test("a bad option is named", () => {
  const bad = { skip_header: -1, delimiter: "", usecols: [0.5], ndmin: 3, decimal: ";", usemask: true, converters: 1, quotechar: "''", comments: [1], skiprows: 1 };
  for (const [name, value] of Object.entries(bad)) assert.throws(() => nd.genfromtxtSync("1", { [name]: value }), RegExp(`Error: genfromtxt: .*${name}`));
  for (const options of [{ fmt: "%q" }, { fmt: "%d %d %d" }, { header: 1 }, { delimiter: ",", decimal: "," }]) {
    assert.throws(() => nd.savetxtSync([[1, 2]], options), RegExp(`Error: savetxt: .*${Object.keys(options)[0]}`));
  }
  assert.throws(() => nd.savetxtSync(1), /ValueError: savetxt: expected 1 or 2 axes/);
});

test("fuzz: a table survives any way of writing it", () => {
  for (let seed = 0; seed < 1000; seed++) {
    const { below, pick, some } = seeded(seed);
    const [delimiter, decimal] = pick([[",", "."], [";", ","], ["\t", "."], [null, ","], ["|", "."]]);
    const [width, ending] = [1 + below(4), pick(["\n", "\r\n", "\r"])];
    const numeral = () => `${pick(["", "-", "+"])}${below(10)}${some(9, () => below(10)).join("")}.${some(11, () => below(10)).join("")}${pick(["", "", `e${below(40) - 20}`])}`;
    const table = Array.from({ length: 1 + below(4) }, () => Array.from({ length: width }, numeral));
    const dressed = (cell) => pick(["", " "]) + pick([cell, `"${cell}"`]).replace(".", decimal) + pick(["", " "]);
    const filler = () => pick(["", " ", '# "x', (delimiter ?? "\t").repeat(3)]);
    const lines = table.flatMap((row) => [...some(1, filler), row.map(dressed).join(delimiter ?? " ") + pick(["", "#,1"])]);
    const text = pick(["", "\ufeff"]) + lines.join(ending) + pick(["", ending]);
    assert.deepEqual(listed(pick(READERS)(text, { delimiter, decimal, ndmin: 2 })), table.map((row) => row.map(Number)), JSON.stringify(text));
  }
});

test("numerals are rounded as the engine rounds them, also next to a tie", () => {
  const { below, some } = seeded(1);
  const floats = nd.frombuffer(nd.random.default_rng(1).bytes(8 * 10000), "float64").tolistSync().filter(Number.isFinite);
  const ties = Array.from({ length: 5000 }, (_, at) => ((1n << 53n) + BigInt(2 * below(2 ** 30) + 1)) * 5n ** BigInt(at % 16));
  const numerals = [
    ...floats.flatMap((x) => [`${x}`, x.toExponential(18), x.toExponential(below(35))]),
    ...ties.flatMap((tie, at) => [tie - 1n, tie, tie + 1n].map((digits) => `${digits}e-${at % 16}`)),
    ...floats.map(() => `${some(25, () => below(10)).join("")}.${some(25, () => below(10)).join("")}1E${below(80) - 40}`),
  ];
  const read = nd.loadtxtSync(numerals.join(" ")).tolistSync();
  assert.deepEqual(numerals.filter((numeral, at) => !Object.is(read[at], Number(numeral))), []);
  for (const text of [".", "-", "1e", "1e+", "e5", "1.2.3", "--1"]) assert.throws(() => nd.loadtxtSync(text), nd.ValueError, text);
});

test("fuzz: any text gives a table or a ValueError", () => {
  const tokens = [..."0123456789,,,;  \t\n\n\n\r\"\"#.-+ej()é\ufeff\ud800\0\x1f", "nan", "1e999", "NA", "true", "9".repeat(25), "#N/A"];
  let tables = 0;
  for (let seed = 0; seed < 4000; seed++) {
    const { below, pick, some } = seeded(seed);
    const own = [...some(8, () => pick(tokens)), "1", "\n"];
    const text = some(20, () => pick(own)).join("");
    const choices = {
      delimiter: [",", ";", "\t", ", ", 2, [1, 3]],
      dtype: ["int8", "uint64", "bool", "float16", "complex64", null],
      names: [true, "a,b"],
      usecols: [0, [-1, 1], "a"],
      decimal: [","],
      comments: [null, ["--", "("]],
      quotechar: [null, "'"],
      max_rows: [0, 1],
      ndmin: [1, 2],
    };
    const options = Object.fromEntries(Object.entries(choices).flatMap(([name, values]) => (below(4) ? [] : [[name, pick(values)]])));
    try {
      each(pick(READERS)(pick([text, Buffer.from(text)]), options), described);
      tables++;
    } catch (error) {
      assert.match(`${error}`, /^ValueError: \w+txt: (line \d+, cell \d+: |the (file|name) |there are |no column |a gap )/, JSON.stringify([text, options]));
    }
  }
  assert.ok(tables > 1000, `${tables} were read`);
});

testOnBoth("a table is read, computed with and written", async (nd, expect) => {
  const table = await nd.loadtxt("1,2\n3,4", { delimiter: ",", dtype: "float32" });
  expect(await nd.savetxt(table.multiply(2), { fmt: "%g" }), "2 4\n6 8\n");
});
