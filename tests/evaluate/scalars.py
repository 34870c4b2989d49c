"""Writes scalars.json: what NumPy makes of texts in which a scalar of its own differs from an array."""

import json
import pathlib
import warnings

import numpy as np

DRAWS = """random() random(()) random(1) random(dtype=np.float32) normal(f[0],2) uniform() standard_gamma(2.5) poisson(3)
    binomial(9,0.5) choice(5) choice([0.5,2.0]) integers(9)""".split()
SCALARS = "int64(300) int64(-128) uint8(200) uint64(2**63) float64(127.9) float32(-129) float16(inf) float64(nan)".split()


def texts():
    for draw in DRAWS:
        yield f"f * np.random.default_rng(3).{draw}"
    for scalar in SCALARS:
        # The sum makes the scalar depend on `f`, so that it is traced.
        value = f"(np.{scalar} + (f[0] * 0).astype(np.{scalar.split('(')[0]}))"
        for dtype, key in [("int8", "0"), ("int8", ":"), ("int64", "..., 1"), ("int8", "[0]"), ("uint8", "0")]:
            # NumPy leaves the cast of a float that is out of range to the processor.
            if "float" not in scalar or dtype != "uint8" and key != "[0]":
                yield f"a = np.zeros(2, np.{dtype})\na[{key}] = {value}\na"
    yield "np.add(f[0], 2, out=...)"


def outcome(text):
    names = {"np": np, "inf": np.inf, "nan": np.nan, "f": np.array([1, 2], "float32")}
    *statements, last = text.split("\n")
    try:
        exec("\n".join(statements), names)
    except (OverflowError, ValueError):
        return "ValueError"
    result = eval(last, names)
    return [result.dtype.name, result.tolist()]


warnings.simplefilter("error")
lines = ",\n".join(json.dumps([text, outcome(text)]) for text in texts())
pathlib.Path(__file__).with_suffix(".json").write_text(f"[\n{lines}\n]\n")
