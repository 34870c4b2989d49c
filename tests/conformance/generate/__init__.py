"""Runs NumPy and SciPy to make the conformance cases."""

import os

# NumPy's wider x86 loops fuse multiply-adds and use looser transcendentals. Its baseline loops
# give the same fixtures on every machine. This must be set before NumPy is imported.
os.environ.setdefault("NPY_DISABLE_CPU_FEATURES", "X86_V3 X86_V4 AVX512_ICL AVX512_SPR")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
