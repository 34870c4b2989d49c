"""What each ndweb function means, in NumPy and SciPy."""

import ast
import functools

import numpy as np
import scipy.linalg
import scipy.special


def parse_keys(keys):
    def parse(key):
        if not isinstance(key, str):
            return key
        return ... if key == "..." else slice(*(int(part) if part else None for part in key.split(":")))

    return tuple(map(parse, keys))


def get(a, *keys):
    # With a trailing ellipsis a lone element is a 0-d view, as it is in ndweb.
    keys = parse_keys(keys)
    return a[keys] if any(key is ... for key in keys) else a[(*keys, ...)]


def set_keys(a, keys, value):
    a[parse_keys(keys)] = value


def per_axis(indices):
    """A list of lists or arrays gives one index per axis; anything else indexes axis 0."""
    is_nested = isinstance(indices, (list, tuple)) and any(np.ndim(index) > 0 for index in indices)
    return tuple(indices) if is_nested else indices


def ufunc_at(ufunc):
    return lambda a, indices, b, /: ufunc.at(a, per_axis(indices), b)


def in_brackets(builder):
    """`np.r_` and its kin, with slices as strings."""

    def parse(item):
        is_slice = isinstance(item, str) and ":" in item
        return slice(*(ast.literal_eval(part) if part else None for part in item.split(":"))) if is_slice else item

    return lambda *items: builder[tuple(map(parse, items)) if len(items) > 1 else parse(items[0])]


def scatter(indices, values, shape):
    out = np.zeros(shape, np.asarray(values).dtype)
    out[per_axis(indices)] = values
    return out


def scatter_element_add(x, index, value):
    out = np.array(x)
    np.add.at(out, tuple(index), value)
    return out


def coerce(arrays):
    return [np.asarray(a, np.result_type(*arrays)) for a in arrays]


def block_diag(*blocks):
    is_list_of_arrays = len(blocks) == 1 and isinstance(blocks[0], list) and isinstance(blocks[0][0], np.ndarray)
    return scipy.linalg.block_diag(*(blocks[0] if is_list_of_arrays else blocks))


def entr(x, *, axis=-1):
    return np.sum(scipy.special.entr(x), axis=axis)


def as_complex(result, like):
    """NumPy's dtype depends on the values, where ndweb's is always complex."""
    dtype = np.asarray(like).dtype
    return result.astype(np.result_type(dtype, np.complex64) if dtype.kind in "fc" else complex)


def schur(a, output="real"):
    """SciPy's, with the errors of NumPy's `linalg`, which are also ValueErrors."""
    np.linalg.eigvals(a)
    return scipy.linalg.schur(a, output)


def series_roots(module, prefix):
    return lambda c: as_complex(getattr(getattr(np.polynomial, module), f"{prefix}roots")(c), c)


SERIES = {"poly": "polynomial", "cheb": "chebyshev", "leg": "legendre", "herm": "hermite", "herme": "hermite_e", "lag": "laguerre"}

OWN = {
    **{f"polynomial.{module}.{prefix}roots": series_roots(module, prefix) for prefix, module in SERIES.items()},
    "linalg.eig": lambda a: [as_complex(part, a) for part in np.linalg.eig(a)],
    "linalg.eigvals": lambda a: as_complex(np.linalg.eigvals(a), a),
    "linalg.schur": schur,
    "roots": lambda p: as_complex(np.roots(p), p),
    "poly": lambda x: as_complex(np.poly(x), x) if np.iscomplexobj(x) and np.size(x) else np.poly(x),
    "get": get,
    "filter": get,
    "set": set_keys,
    "gather": lambda x, indices: np.asarray(x)[indices],
    "scatter": scatter,
    "scatter_element_add": scatter_element_add,
    "coerce": coerce,
    "flatten": lambda x: np.asarray(x).flatten(),
    "get_dtype_name": lambda x: np.asarray(x).dtype,
    "block_diag": block_diag,
    **{name: in_brackets(getattr(np, name)) for name in ("mgrid", "ogrid", "r_", "c_")},
    "entr": entr,
    "toString": repr,
    "tobytesSync": np.ndarray.tobytes,
    "sliding_window_view": np.lib.stride_tricks.sliding_window_view,
    **{f"{name}.at": ufunc_at(getattr(np, name)) for name in ("add", "multiply", "maximum", "minimum")},
    **{
        name: getattr(scipy.special, name)
        for name in ("gamma", "gammaln", "digamma", "erf", "erfc", "expit", "xlogy", "logsumexp")
        + ("logit", "erfinv", "ndtr", "ndtri", "softmax", "log_softmax")
    },
}

# These give plain JavaScript values; every other function gives arrays.
PLAIN = {"shape", "ndim", "size", "can_cast", "allclose", "array_equal", "result_type", "promote_types", "get_dtype_name"}
PLAIN |= {"isfortran", "iscomplexobj", "isrealobj", "broadcast_shapes", "min_scalar_type", "common_type"}
PLAIN |= {"finfo", "iinfo", "isdtype", "issubdtype", "array_equiv"}
PLAIN |= {".toString", "array2string"}

# Most specific first: AxisError and LinAlgError are also ValueErrors.
ERROR_NAMES = [
    (np.exceptions.AxisError, "AxisError"),
    (np.linalg.LinAlgError, "LinAlgError"),
    (IndexError, "IndexError"),
    (TypeError, "TypeError"),
    (RuntimeError, "RuntimeError"),
    ((ValueError, OverflowError, ZeroDivisionError), "ValueError"),
]


def function_named(name):
    """A leading dot marks a method, which means the function of that name."""
    name = name.lstrip(".")
    try:
        return OWN.get(name) or functools.reduce(getattr, name.split("."), np)
    except AttributeError:
        return functools.reduce(getattr, name.split("."), scipy)


def error_name(error):
    """ndweb's name for an exception, or None where it has no counterpart."""
    return next((name for kind, name in ERROR_NAMES if isinstance(error, kind)), None)
