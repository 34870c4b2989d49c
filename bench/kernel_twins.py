"""Times a row of kernel-rows.mjs, which it reads as JSON, at each of its sizes."""

import io
import json
import operator
import statistics
import sys
import time

import numpy as np

row = json.load(sys.stdin)


def poisson(n):
    from scipy import sparse

    line, one = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(n, n)), sparse.eye_array(n)
    return sparse.kron(line, one, "csr") + sparse.kron(one, line, "csr")


def operands(n):
    rng = np.random.default_rng(0)
    names = {
        "np": np,
        "n": n,
        "normal": lambda *shape: rng.standard_normal(shape),
        "uniform": lambda *shape: rng.random(shape),
        "poisson": poisson,
        "table": lambda n: "\n".join(" ".join(f"{x:.6f}" for x in line) for line in rng.standard_normal((n // 10, 10)).tolist()),
    }
    *statements, last = row["operands"].split("\n")
    exec("\n".join(statements), names)
    return eval(last, names)


def sample(result):
    values = np.ravel(result[row["part"]] if "part" in row else result)
    values = values.astype(complex).view(float) if row["isComplex"] else values.astype(float)
    values = np.sort(abs(values)) if row.get("unordered") else values
    return values[:: -(-len(values) // row["sampleLength"])].tolist()


def measure(n):
    inputs, times = operands(n), []
    start = time.perf_counter()
    result = function(*inputs)
    first = time.perf_counter() - start
    count = max(1, int(0.001 / first))
    while first < 0.4 and (len(times) < 3 or time.perf_counter() - start < row["budgetMs"] / 1000):
        before = time.perf_counter()
        for _ in range(count):
            function(*inputs)
        times.append((time.perf_counter() - before) / count)
    return {"ms": 1000 * statistics.median(times or [first]), "sample": sample(result)}


OTHERS = {"sparse.matmul": operator.matmul, "loadtxt": lambda text: np.loadtxt(io.StringIO(text))}
function = OTHERS.get(row["call"]) or operator.attrgetter(row["call"])(np)
json.dump([measure(n) for n in row["sizes"][1:]], sys.stdout)
