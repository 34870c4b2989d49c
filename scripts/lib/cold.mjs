// Decides which of the crate's functions are compiled for size, and which are worth inlining.

/** What is compiled for speed, with all that it uses of other crates. */
const HOT_PATHS = [
  "bindings::allocator",
  // These only plan work.
  "cpu(?!::chain|::regions|::random::seed)",
  "dtype(?!::decimal)",
  "layout::(space|strides)",
  "scalar::loops",
  "scalar::math",
  "value::nested",
  // Every call passes through these.
  "array::(apply|stored|Array::new)",
  "bindings::(handles::(get|insert|release)|plain)",
  "layout::shape::checked_lengths",
  "runtime::(execute::on_cpu|queue::(submit|must_follow_queue)|shortcut|step::compute|storage::(State|Storage)::\\w+$|view::View::\\w+$)",
];

/** A function of up to so many lines of unoptimised LLVM text counts as `#[inline]`. */
const SHORT_LINES = 60;

const HOT = new RegExp(`ndweb::(${HOT_PATHS.join("|")})\\b`);
const SYMBOL = /@(?:"([^"]+)"|([\w.$]+))/g;

/** The functions and constants in LLVM's text, by symbol. A function has its Rust path as `name`. */
function definitions(listing) {
  const found = new Map();
  let [name, current] = ["", undefined];
  for (const line of listing.split("\n")) {
    if (/^; (?!Function Attrs)/.test(line)) name = line.slice(2);
    if (line === "}") name = "";
    const symbols = [...line.matchAll(SYMBOL)].map(([, quoted, plain]) => quoted ?? plain);
    if (line.startsWith("define ")) found.set(symbols[0], (current = { name, uses: [], lines: 0 }));
    else if (line.startsWith("@")) found.set(symbols[0], { uses: symbols.slice(1) });
    else if (line.startsWith(" ")) {
      current.uses.push(...symbols);
      current.lines++;
    }
  }
  return found;
}

/** Pairs of a symbol and an attribute for it, given the crate as unoptimised LLVM text. */
export function functionAttributes(listing) {
  const all = definitions(listing);
  const functions = [...all.keys()].filter((symbol) => all.get(symbol).name !== undefined);
  const hot = new Set(functions.filter((symbol) => HOT.test(all.get(symbol).name)));
  if (hot.size === 0) throw new Error("LLVM's text names no hot function: has its form changed?");
  const isForeign = (symbol) => all.has(symbol) && !all.get(symbol).name?.includes("ndweb::");
  // A loop over a set also visits what is added on the way.
  for (const symbol of hot) {
    for (const used of all.get(symbol).uses.filter(isForeign)) hot.add(used);
  }
  const cold = functions.filter((symbol) => !hot.has(symbol));
  const short = functions.filter((symbol) => all.get(symbol).lines <= SHORT_LINES);
  return [...cold.map((symbol) => [symbol, "minsize"]), ...short.map((symbol) => [symbol, "inlinehint"])];
}
