// Finds on which device a function's kernels run, for each dtype. It needs WebGPU to be in use.

import { DTYPES } from "./codec.mjs";
import { isOperand } from "./recipes.mjs";
import { Workspace } from "./workspace.mjs";

const CASES_PER_DTYPE = 3;

/** The dtype of a case's array operands: the one inexact dtype, or else the first operand's. */
function dtypeOf(args) {
  if (JSON.stringify(args).includes('"dtype"')) return undefined;
  const codes = args.flat(2).filter(isOperand).map((text) => text.split("[")[0]);
  const inexact = [...new Set(codes.filter((code) => /^[fc]/.test(code)))];
  return inexact.length > 1 ? undefined : DTYPES[inexact[0] ?? codes[0]]?.name;
}

/** Resolves to an object with "G", "C", "GC" or "" for each dtype that some case has. */
export async function observePlacements(nd, placements, cases, pools) {
  const seen = {};
  for (const [name, args, expected] of cases) {
    const dtype = dtypeOf(args);
    if (dtype === undefined || /Error$/.test(expected) || seen[dtype]?.cases === CASES_PER_DTYPE) continue;
    const workspace = new Workspace(nd, pools, true);
    const values = workspace.build(args);
    const before = placements();
    workspace.own(await workspace.invoke(name, values));
    const after = placements();
    workspace.dispose();
    const entry = (seen[dtype] ??= { cases: 0, cpu: 0, webgpu: 0 });
    entry.cases += 1;
    entry.cpu += after.cpu - before.cpu;
    entry.webgpu += after.webgpu - before.webgpu;
  }
  const letters = ({ cpu, webgpu }) => (webgpu > 0 ? "G" : "") + (cpu > 0 ? "C" : "");
  return Object.fromEntries(Object.entries(seen).map(([dtype, entry]) => [dtype, letters(entry)]));
}
