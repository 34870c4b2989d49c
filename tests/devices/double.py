"""Writes double.json: operands that are hard for float64, and mpmath's results, correctly rounded."""

import json
import math
import random
from pathlib import Path

import mpmath

mpmath.mp.prec = 1400
random.seed(20)


def between(low, high, count=12):
    return [random.uniform(low, high) for _ in range(count)]


# The first is the float64 that is nearest to a multiple of pi / 2.
ANGLES = [6381956970095103 * 2.0**797, 1.7976931348623157e308, 1e22, 5e-324, 0.5]
ANGLES += [k * math.pi / 4 for k in (1, 2, 3, 4, -6, 1000002)] + [-(2.0**x) for x in between(-3, 1023, 36)]
NEAR_ONE = [1 + sign * 2.0**x for sign in (1, -1) for x in between(-52, -1, 8)]
POWERS = [(x, random.uniform(-700, 700) / math.log(x)) for x in between(0.7, 1.42, 24) + between(2, 50) + NEAR_ONE]
POWERS += [(2, 1023), (2, -1074), (10, 22), (3, 33), (49, 0.5), (-5, 21)]

CASES = {
    "exp": (mpmath.exp, zip([709.78, -745.1, -720, 1e-17, *between(-700, 700), *between(-1, 1)])),
    "log": (mpmath.log, zip([5e-324, 1.7e308, 2**0.5, 0.5**0.5, *NEAR_ONE, *between(0, 30)])),
    "sin": (mpmath.sin, zip(ANGLES)),
    "cos": (mpmath.cos, zip(ANGLES)),
    "arctan2": (mpmath.atan2, [(1e-300, 1e10), (3 * 2.0**-600, 1), *zip(between(-3, 3), between(-3, 3))]),
    "power": (mpmath.power, POWERS),
}

rows = {name: [[*xs, float(f(*map(mpmath.mpf, xs)))] for xs in operands] for name, (f, operands) in CASES.items()}
Path(__file__).with_suffix(".json").write_text(json.dumps(rows, separators=(",", ":")) + "\n")
