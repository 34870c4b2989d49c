"""Writes products.json: derivatives of products whose partial results leave the range of floats, and of
smooth functions at ties, by mpmath.

    python tests/gradients/products.py
"""

import itertools
import json
from pathlib import Path

import mpmath as mp
import numpy as np

mp.mp.prec = 200
rng = np.random.default_rng(16)


def rounded(value, dtype="float64"):
    """JSON has no infinities."""
    with np.errstate(over="ignore"):
        value = float(np.array(float(value)).astype(dtype))
    return value if np.isfinite(value) else ("Infinity" if value > 0 else "-Infinity")


def cumprod(x, dtype):
    x = [float(own) for own in np.array(x, dtype)]
    slope = lambda j, i: mp.fprod(x[k] for k in range(j + 1) if k != i) if i <= j else 0
    return {"x": x, "jacobian": [[rounded(slope(j, i), dtype) for i in range(len(x))] for j in range(len(x))]}


def cumprods(dtype, most):
    big, small = 10.0**most, 10.0**-most
    hard = [[small, small, big, big, big], [big, big, small, small, 3], [0, big, big, big, big, big], [small, 0, big, big, 0]]
    drawn = [rng.uniform(-3, 3, 6) * 10.0 ** rng.integers(-most, most, 6) for _ in range(8)]
    return [cumprod(x, dtype) for x in hard + drawn]


def minor(a, rows, columns):
    """The derivative of the determinant by one element of each of these rows."""
    if len(set(rows)) < len(rows):
        return 0
    total = 0
    for order in itertools.permutations(range(len(a))):
        if all(order[i] == j for i, j in zip(rows, columns)):
            sign = (-1) ** sum(p > q for p, q in itertools.combinations(order, 2))
            total += sign * mp.fprod(a[i][j] for i, j in enumerate(order) if i not in rows)
    return total


def det(a, rows, columns):
    """`bounds` are the derivatives for elements that do not cancel, against which errors are measured."""
    scales = np.outer(2.0 ** np.array(rows), 2.0 ** np.array(columns))
    a, places = (np.array(a) * scales).tolist(), list(np.ndindex(scales.shape))
    volume = sum(rows) + sum(columns)
    bound = lambda *at: rounded(mp.mpf(2) ** (volume - sum(rows[i] + columns[j] for i, j in at)))
    return {
        "a": a,
        "gradient": [[rounded(minor(a, [i], [j])), bound((i, j))] for i, j in places],
        "hessian": [[rounded(minor(a, *zip(p, q))), bound(p, q)] for p in places for q in places],
    }


def hessian(function, point):
    """Central differences, which converge where the function is smooth, whatever it is made of."""
    h, n = mp.mpf(2) ** -70, len(point)
    at = lambda i, p, j, q: function([mp.mpf(x) + h * (p * (k == i) + q * (k == j)) for k, x in enumerate(point)])
    entry = lambda i, j: (at(i, 1, j, 1) - at(i, 1, j, -1) - at(i, -1, j, 1) + at(i, -1, j, -1)) / (4 * h * h)
    return [[float(mp.chop(entry(i, j), 1e-15)) for j in range(n)] for i in range(n)]


def logsumexp(x):
    return mp.log(mp.fsum(mp.exp(own - max(x)) for own in x)) + max(x)


def softmax_loss(x):
    return mp.fsum((mp.exp(own - logsumexp(x)) - target) ** 2 for own, target in zip(x, [1, 0, 0.5]))


REGULAR, SINGULAR = [[2, -1, 3], [1, 4, -2], [-3, 1, 1]], [[1, 2, 3], [2, 4, 6], [1, -1, 2]]
SCALES = [([-600] * 3, [0] * 3), ([-400] * 3, [0] * 3), ([400] * 3, [0] * 3), ([600] * 3, [0] * 3), ([-500, -500, 0], [0, -100, 100])]
tables = {
    "cumprod": {"float64": cumprods("float64", 300), "float32": cumprods("float32", 36)},
    "det": [det(a, *scales) for a in (REGULAR, SINGULAR, np.eye(3)) for scales in SCALES],
    "logsumexp": hessian(logsumexp, [0, 0, 0]),
    "softmax": hessian(softmax_loss, [0, 0, 0]),
}
Path(__file__).with_suffix(".json").write_text(json.dumps(tables, separators=(",", ":")) + "\n")
