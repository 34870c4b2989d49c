"""Runs a program of fusion.mjs, given as JSON, and prints its least time and the norm of its result."""

import json
import sys
import time

import numpy as np

BUDGET_S = 0.3

shape, dtype, text = json.loads(sys.argv[1])
rng = np.random.default_rng(0)
inputs = [rng.uniform(0, 100, shape).astype(dtype) for _ in range(2)]
*lines, last = text.strip().split("\n")
exec("\n    ".join(["def work(a, b):", *lines, f"return {last}"]))

times, start = [], time.perf_counter()
while len(times) < 4 or time.perf_counter() - start < BUDGET_S:
    before = time.perf_counter()
    result = work(*inputs)  # noqa: F821
    times.append(time.perf_counter() - before)
print(json.dumps({"ms": 1000 * min(times), "norm": float(np.linalg.norm(result.astype("float64").ravel()))}))
