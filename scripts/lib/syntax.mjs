// Edits a script by its syntax tree.
import { parse } from "acorn";

export const parsed = (code) => parse(code, { ecmaVersion: "latest", sourceType: "module" });

export const childrenOf = (node) => Object.values(node).flat().filter((child) => child?.type);

/** Applies edits, each as `[start, end, text]`, that do not overlap. */
export function edited(code, edits) {
  const sorted = edits.toSorted(([a], [b]) => a - b);
  return sorted.map(([start, , text], at) => code.slice(sorted[at - 1]?.[1], start) + text).join("") + code.slice(sorted.at(-1)?.[1]);
}
