// Prints results as a Markdown table and a summary. A result is { row, cells }.

const SUBJECT = "ndweb";
const PEERS = ["numpy-ts", "jax-js", "tfjs-wasm"];
const BASELINE = "loop";

const ROW_WIDTH = 20;
const CELL_WIDTH = 18;

const rounded = (value, digits) => String(Number(value.toPrecision(digits)));
const times = (ratio) => `${rounded(ratio, ratio < 100 ? 2 : 3)}x`;

function line(first, rest) {
  const cells = [first.padEnd(ROW_WIDTH), ...rest.map((text) => text.padStart(CELL_WIDTH))];
  return `| ${cells.join(" | ")} |`;
}

function formatCell(name, cells) {
  const { status, ms, substitute } = cells[name];
  if (ms === undefined) return status;
  const marks = (substitute ? "*" : "") + (status === "unchecked" ? "?" : "");
  const compared = name !== SUBJECT && cells[SUBJECT].ms !== undefined;
  return rounded(ms, 3) + marks + (compared ? ` (${times(ms / cells[SUBJECT].ms)})` : "");
}

export function formatHeader({ cells }) {
  const names = Object.keys(cells);
  const rule = line("-".repeat(ROW_WIDTH), names.map(() => ":".padStart(CELL_WIDTH, "-")));
  return `${line("median ms", names)}\n${rule}`;
}

export function formatRow({ row, cells }) {
  return line(row, Object.keys(cells).map((name) => formatCell(name, cells)));
}

/** How ndweb compares, row by row, with the fastest of `names`. */
function compare(results, label, names) {
  const ratios = results.flatMap(({ row, cells }) => {
    const rivals = names.map((name) => cells[name]?.ms).filter((ms) => ms !== undefined);
    const { ms } = cells[SUBJECT];
    return ms !== undefined && rivals.length > 0 ? { row, ratio: Math.min(...rivals) / ms } : [];
  });
  if (ratios.length === 0) return [];
  const mean = Math.exp(ratios.reduce((sum, { ratio }) => sum + Math.log(ratio), 0) / ratios.length);
  const behind = ratios.filter(({ ratio }) => ratio < 1).map(({ row }) => row);
  return [
    `Against ${label}: geometric mean ${times(mean)} over ${ratios.length} rows; ` +
      `behind on ${behind.join(", ") || "none"}.`,
  ];
}

function compareFusion(results) {
  const ms = (name) => results.find(({ row }) => row === name)?.cells[SUBJECT].ms;
  const ratio = ms("stencil eager") / ms("stencil fused");
  return Number.isNaN(ratio) ? [] : [`The fused stencil is ${times(ratio)} as fast as ndweb's eager one.`];
}

export function formatSummary(results) {
  const failures = results.flatMap(({ row, cells }) =>
    Object.entries(cells)
      .filter(([, { message }]) => message)
      .map(([name, { status, message }]) => `${name}, ${row}: ${status}: ${message}`),
  );
  return [
    "(2x): takes twice as long as ndweb.  *: lacks the function, so an equivalent is timed.",
    "?: no other library confirms the result.  wrong: differs from what the others agree on.",
    ...failures,
    "",
    ...compare(results, "the fastest peer", PEERS),
    ...compare(results, "the loop", [BASELINE]),
    ...compare(results, "native NumPy", ["NumPy"]),
    ...compareFusion(results),
  ].join("\n");
}
