// The table in docs/functions.md, of where each function runs for each dtype.

import { readFileSync, writeFileSync } from "node:fs";

import { DTYPES } from "./runner/codec.mjs";

const PAGE = new URL("../../docs/functions.md", import.meta.url);
const START = "\n## ";

const row = (cells) => `| ${cells.join(" | ")} |`;

/**
 * Known faults and text are no functions, and each function in `numbers` has its row from its own group. `arrays` and
 * `ufuncs` hold options and compositions of functions that have rows, as do `series`, `signal` and `ndimage`.
 */
export const isListed = ({ group, cases }) => !["text", "numbers", "arrays", "ufuncs", "series", "signal", "ndimage"].includes(group) && !cases[0][3]?.id;

export const formatCells = row;

/** What the page says of a function, in the form of `formatCells`. */
export function documentedCells(name) {
  const line = readFileSync(PAGE, "utf8").split("\n").find((text) => text.startsWith("| `") && text.includes(`\`${name}\``));
  return line?.slice(line.indexOf("|", 1));
}

/** Rewrites the tables from a list of `{ group, name, cells }`. */
export function writeTable(entries) {
  const codes = Object.keys(DTYPES);
  const sections = [...new Set(entries.map(({ group }) => group))].map((group) => {
    const rows = new Map();
    for (const { name, cells } of entries.filter((entry) => entry.group === group)) {
      rows.set(cells, [...(rows.get(cells) ?? []), `\`${name}\``]);
    }
    const lines = [...rows].map(([cells, names]) => `| ${names.join(", ")} ${cells}`);
    return [`${START}${group}\n`, row(["function", ...codes]), row(["---", ...codes.map(() => "-")]), ...lines, ""].join("\n");
  });
  const [introduction] = readFileSync(PAGE, "utf8").split(START);
  writeFileSync(PAGE, introduction + sections.join(""));
}
