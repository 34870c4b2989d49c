"""Writes transforms.json: the errors of NumPy's Fourier transforms in single precision."""

import json
from pathlib import Path

import numpy as np

LENGTHS = [6, 15, 64, 100, 243, 512, 625, 1001, 1009, 2018, 4096, 10007]
cases = []
for name in ["fft", "ifft", "rfft", "irfft"]:
    for length in LENGTHS:
        lines = 2 * (4096 // length) + 1
        re, im = np.random.default_rng(length).standard_normal((2, lines, length)).astype("float32")
        single = re if name == "rfft" else re + im * np.complex64(1j)
        double = single.astype(np.result_type(single, "float64"))
        # With no scale to apply, NumPy computes in double precision.
        found, exact = (getattr(np.fft, name)(x, length, norm="ortho") for x in (single, double))
        error = np.linalg.norm(found - exact) / np.linalg.norm(exact)
        cases.append([name, lines, length, float(f"{error:.3g}")])

Path(__file__).with_suffix(".json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")
