"""Writes quadrature.json: some nodes and weights of Gauss's rules, with mpmath's values and NumPy's relative errors."""

import json
from pathlib import Path

import mpmath as mp
import numpy as np

mp.mp.dps = 60


def hermite_e(n, x):
    return mp.hermite(n, x / mp.sqrt(2)) / mp.sqrt(2) ** n


# Each family's polynomial, and the weight at one of its roots.
RULES = {
    "legendre.leggauss": (mp.legendre, lambda n, x: 2 * (1 - x**2) / (n * mp.legendre(n - 1, x)) ** 2),
    "hermite.hermgauss": (mp.hermite, lambda n, x: 2 ** (n - 1) * mp.factorial(n) * mp.sqrt(mp.pi) / (n * mp.hermite(n - 1, x)) ** 2),
    "hermite_e.hermegauss": (hermite_e, lambda n, x: mp.factorial(n) * mp.sqrt(2 * mp.pi) / (n * hermite_e(n - 1, x)) ** 2),
    "laguerre.laggauss": (lambda n, x: mp.laguerre(n, 0, x), lambda n, x: x / ((n + 1) * mp.laguerre(n + 1, 0, x)) ** 2),
}

cases = []
for name, (polynomial, weight) in RULES.items():
    module, function = name.split(".")
    for n in (30, 100, 500 if module == "legendre" else 150):
        places = [0, 1, n // 3, n // 2, n - 2, n - 1]
        found = np.array(getattr(getattr(np.polynomial, module), function)(n))[:, places]
        nodes = [mp.findroot(lambda x: polynomial(n, x) / polynomial(n - 1, x), (x, x * (1 + 1e-12)), verify=False) for x in found[0].tolist()]
        exact = np.array([nodes, [weight(n, x) for x in nodes]], float)
        cases.append([name, n, places, exact.tolist(), np.abs(found / exact - 1).max(axis=1).tolist()])

Path(__file__).with_suffix(".json").write_text("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n")
