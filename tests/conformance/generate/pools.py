"""Named lists of awkward values for each real dtype, shared with the runner through pools.json."""

import numpy as np

from .dtypes import FLOATS, INTEGERS


def integer_edges(dtype):
    info = np.iinfo(dtype)
    wanted = [0, 1, 2, 3, 7, -1, -2, -7, info.bits - 1, info.bits, 100, info.max, info.max - 1, info.min, info.min + 1]
    wanted += [info.max // 2 + 1, 2**24 + 1, 2**31, 2**32 - 1, 2**32, -(2**32) - 1, 2**53 + 1]
    return np.array([v for v in dict.fromkeys(wanted) if info.min <= v <= info.max], dtype)


def float_edges(dtype):
    info = np.finfo(dtype)
    sizes = [0, 0.5, 1, 2, 3, info.smallest_subnormal, info.tiny, info.max, np.inf]
    others = [np.nan, 1 + info.eps, 1 - info.epsneg, 0.1, -2.5, info.tiny * 0.75]
    return np.array([sign * float(v) for v in sizes for sign in (1, -1)] + others, dtype)


def float_patterns(dtype):
    """Edges, with the NaNs that arithmetic would not preserve: negative, signalling, with a payload."""
    unsigned = f"u{np.dtype(dtype).itemsize}"
    infinity, quiet = np.array([np.inf, np.nan], dtype).view(unsigned).tolist()
    sign = 1 << (8 * np.dtype(dtype).itemsize - 1)
    nans = np.array([quiet | sign, quiet | 5, infinity | 1, 2 * sign - 1], unsigned).view(dtype)
    return np.concatenate([float_edges(dtype), nans])


def for_floats(values):
    return {dtype: np.array(values, dtype) for dtype in FLOATS}


DISCRETE_EDGES = {"bool": np.array([False, True])} | {dtype: integer_edges(dtype) for dtype in INTEGERS}

POOLS = {
    "edges": DISCRETE_EDGES | {dtype: float_edges(dtype) for dtype in FLOATS},
    "patterns": DISCRETE_EDGES | {dtype: float_patterns(dtype) for dtype in FLOATS},
    # Few enough to take all pairs: for binary functions, and for both sides of each branch cut.
    "corners": for_floats([0.0, -0.0, 0.5, 1, -1, 2, -2, np.inf, -np.inf, np.nan]),
    # Sums and products of these are exact in any order.
    "gaps": for_floats([np.nan, np.nan, 1, 2, -1, 4, 0.5, -3, 0]),
    "infinite": for_floats([np.nan, np.inf, -np.inf, 1, 2, -1, 4, 0.5, -3, 1, 2, 0]),
    "zeros": for_floats([0.0, -0.0, 0.0, -0.0, np.nan, 1]),
    "odd": {"int32": np.array([1, -1, 3, 5, -7, 11], "int32")},
}
