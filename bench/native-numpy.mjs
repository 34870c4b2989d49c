// The ceiling: native NumPy on one thread, given the same inputs.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { output } from "../scripts/lib/process.mjs";
import { agree, sample } from "./agreement.mjs";
import { PAD_WIDTH, ROWS, makeInputs } from "./rows.mjs";

export const PYTHON = process.env.PYTHON || "python3";
const SCRIPT = fileURLToPath(new URL("native_numpy.py", import.meta.url));
const ONE_THREAD = { OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1", VECLIB_MAXIMUM_THREADS: "1" };

/** Undefined where Python or NumPy is not installed. */
export function numpyVersion() {
  return output(PYTHON, ["-c", "import numpy; print(numpy.__version__)"]);
}

/** Runs Python with NumPy on one thread, and gives what `spawnSync` does. */
export function runPython(args, input, variables = {}) {
  return spawnSync(PYTHON, args, { input, env: { ...process.env, ...ONE_THREAD, ...variables }, encoding: "utf8", maxBuffer: Infinity });
}

/** A cell like those of `measureRow`. `expected` is its sample of the libraries' result. */
export function measureNumpy(row, rounds, expected) {
  const inputs = Object.entries(makeInputs(row)).map(([name, { data, shape, dtype }]) => ({
    name,
    dtype,
    bytes: Buffer.from(data.buffer).toString("base64"),
    shape,
  }));
  const request = { operation: ROWS[row].operation, rounds, inputs, padWidth: PAD_WIDTH };
  const { status, stdout, stderr } = runPython([SCRIPT], JSON.stringify(request));
  if (status !== 0) return { status: "failed", message: stderr.trim().split("\n").at(-1) };

  const { ms, values } = JSON.parse(stdout);
  if (!expected) return { status: "unchecked", ms };
  const result = new Float64Array(new Uint8Array(Buffer.from(values, "base64")).buffer);
  if (agree(sample(result), expected, ROWS[row].tolerance)) return { status: "ok", ms };
  return { status: "failed", message: "its result is not the one that the libraries agree on" };
}
