// Finds on which device a function's kernels run, for each dtype. It needs WebGPU to be in use.

import { DTYPES } from "./codec.mjs";
import { isOperand } from "./recipes.mjs";
import { Workspace } from "./workspace.mjs";

const CASES_PER_DTYPE = 2;

/** The code of a case's array operands: the one inexact dtype, or else the first operand's. */
function codeOf([, args]) {
  if (JSON.stringify(args).includes('"dtype"')) return undefined;
  const codes = args.flat(2).filter(isOperand).map((text) => text.split("[")[0]);
  const inexact = [...new Set(codes.filter((code) => /^[fc]/.test(code)))];
  return inexact.length > 1 ? undefined : (inexact[0] ?? codes[0]);
}

/** The case with zeros and ones of another dtype in place of its own values. */
function retyped(testCase, code) {
  const operand = new RegExp(`"${codeOf(testCase)}(\\[[\\d,]*\\][A-Z]?[htr!]*)[^"]*"`, "g");
  return JSON.parse(JSON.stringify(testCase).replace(operand, `"${code}$1:0..1#1"`));
}

/** The devices that were given kernels, as letters, or undefined if the call is refused. */
async function lettersOf(nd, placements, [name, args], pools) {
  const workspace = new Workspace(nd, pools, true);
  try {
    const values = workspace.build(args);
    const before = placements();
    workspace.own(await workspace.invoke(name, values));
    const after = placements();
    return (after.webgpu > before.webgpu ? "G" : "") + (after.cpu > before.cpu ? "C" : "");
  } catch (error) {
    if (["TypeError", "IndexError", "ValueError"].some((kind) => error instanceof nd[kind])) return undefined;
    throw error;
  } finally {
    workspace.dispose();
  }
}

/** Resolves to a cell of docs/functions.md for each dtype. */
export async function observePlacements(nd, placements, cases, pools) {
  const valid = cases.filter((testCase) => !/Error$/.test(testCase[2]));
  const model = valid.find(codeOf);
  const cells = [];
  for (const code of Object.keys(DTYPES)) {
    const own = valid.filter((testCase) => codeOf(testCase) === code).slice(0, CASES_PER_DTYPE);
    const seen = [];
    for (const testCase of own.length > 0 ? own : [model ? retyped(model, code) : valid[0]]) {
      seen.push(await lettersOf(nd, placements, testCase, pools));
    }
    const letters = [..."GC"].filter((letter) => seen.join("").includes(letter)).join("");
    cells.push(seen.includes(undefined) ? "-" : letters || "v");
  }
  // Whether a function such as reshape must copy depends on the layout, not on the dtype.
  return cells.includes("G") ? cells.map((cell) => (cell === "v" ? "G" : cell)) : cells;
}
