"""The package `polynomial`, and `emath`."""

import numpy as np
from numpy import inf, nan

from ..dtypes import ALL, LAPACK
from ..operands import lit
from ..reference import SERIES
from ..suite import section


def families():
    """Each family's prefix, and what its functions' names start with."""
    return [(prefix, f"polynomial.{module}.{prefix}") for prefix, module in SERIES.items()]


def known(values, dtype="float64"):
    """Last zeros decide a shape, which is known in time only on the host."""
    return lit(values, dtype).on_host()


@section
def series_values(s):
    case = s.within("transform")
    for _, name in families():
        for dtype in ("float32", "complex128", s.pick(["int16", "uint8", "float64", "complex64"])):
            case(f"{name}val", s.reals(dtype, None, -1, 1), s.reals(dtype, 5))
            case(f"{name}vander", s.reals(dtype, s.shape(longest=2), -1, 1), 3)
        for x, c in [((), ()), (3, 1), (0, 2), (2, (3, 2, 2))]:
            case(f"{name}val", s.reals("float32", x), s.reals("float64", c))
        case(f"{name}val", s.reals("float64", 3), s.reals("float64", (4, 2, 3)), tensor=False)
        case(f"{name}val", 0.5, s.reals("float32", 3))
        case(f"{name}val", 1j, s.reals("float32", 3))
        case(f"{name}val", lit([nan, inf, -inf, 0]), [1.0, 2.0, 3.0])
        s.within("factor")(f"{name}val", s.reals("float64", 4, -0.9, 0.9), s.reals("float64", 60))
        s.within("factor").sampled(":", "::25")(f"{name}vander", s.reals("float64", 2, -0.9, 0.9), 100)
        case(f"{name}vander", 0.5, 0)
        s.fails(f"{name}val", 0.5, s.reals("float64", 0))
        s.fails(f"{name}vander", [1.0], -1)
        s.fails(f"{name}vander", [1.0], 1.5)
        for rank in (2, 3):
            points = [s.reals("float32", 2, -1, 1) for _ in range(rank)]
            case(f"{name}val{rank}d", *points, s.reals("float32", (2, 3, 2)))
            case(f"{name}grid{rank}d", *points[1:], 0.5, s.reals("float32", (3, 2, 2)))
            case(f"{name}vander{rank}d", *points, [1, 2, 0][:rank])
            s.fails(f"{name}val{rank}d", *points[1:], [1.0], s.reals("float32", (2, 2, 2)))
            s.fails(f"{name}vander{rank}d", *points, [1])
    name = "polynomial.polynomial.polyvalfromroots"
    for x, r, tensor in [((2, 2), 3, True), (2, (3, 2), True), (2, (3, 2), False), (2, 0, True), (2, 2, False)]:
        case.either(name, s.reals("float32", x), s.reals("complex64", r), tensor=tensor)


@section
def series_fits(s):
    case = s.within("factor", 0)
    nodes = [-2, -1, 0, 1, 2, 3]
    for _, name in families():
        name += "fit"
        for dtype in ("float32", "complex128", "int32"):
            case(name, lit(nodes, dtype, "R"), s.reals(dtype, s.pick([6, (6, 2)]), layout=""), 2, **s.maybe(w=s.reals("float64", 6, 1, 2)))
        x, y = known(nodes), s.reals("float64", 6, layout="").on_host()
        case(name, x, y, [3, 0])
        case(name, x, y, 3, rcond=0.5)
        for options in ({"deg": -1}, {"deg": []}, {"deg": 1.5}, {"deg": 1, "w": [1.0, 2.0]}):
            s.fails(name, x, y, **options)
    for left, right in [(0, 0), ((2, 2), 2), (3, 2), (2, (2, 1, 1))]:
        s.fails(name, s.reals("float64", left), s.reals("float64", right), 1)


@section
def series_calculus(s):
    case = s.within("transform")
    for _, name in families():
        for function in (f"{name}der", f"{name}int"):
            for dtype, length, m in [("float32", 6, 1), ("complex128", 5, 2), ("int8", 2, 3), ("float64", 1, 1), ("float32", 2, 0)]:
                case(function, s.reals(dtype, length, 1, 4), m=m)
            case(function, s.reals("float32", (2, 4, 2)), m=2, scl=-0.5, axis=-2)
            case.sampled("::20")(function, s.reals("float64", 101))
            for options in ({"m": -1}, {"m": 0.5}, {"axis": 1}, {"scl": 1j}):
                s.fails(function, [1.0, 2.0, 3.0], **options)
        case(f"{name}int", s.reals("float32", 3), m=3, k=[1.5, 2.0], lbnd=-0.5)
        case(f"{name}int", s.reals("float64", (3, 2)), k=[[1.5, 2.0]], lbnd=0.5, scl=2.5)
        case(f"{name}int", known([0]), m=2, k=2.5)
        for options in ({"k": [1.0, 2.0]}, {"lbnd": [0.0]}, {"scl": [1.0]}):
            s.fails(f"{name}int", [1.0, 2.0], **options)


@section
def series_arithmetic(s):
    case = s.within("transform")
    for prefix, name in families():
        for function in ("add", "sub", "mul", "div"):
            for left, right in [(("float64", 5), ("complex64", 3)), (("int8", 2), ("float32", 4)), (("float64", 3), ("float64", ()))]:
                case(name + function, s.reals(*left, 1, 4), s.reals(*right, 2, 4))
            case(name + function, known([1, 2, 3, 0]), known([5, 2, 3, 0, 0]))
            case.either(name + function, known([1, 2]), known([0, 0]))
            s.fails(name + function, s.reals("float64", s.pick([0, (2, 2)])), [1.0])
        for function in ("add", "sub", "mul"):
            case(name + function, s.reals("float32", 3), s.reals("float32", 4))
        s.within("factor").sampled("::9")(f"{name}mul", s.reals("float64", 20), s.reals("float64", 25))
        conversions = [] if prefix == "poly" else [f"{name}2poly", f"{name[: -len(prefix)]}poly2{prefix}"]
        for function in [f"{name}mulx", *conversions]:
            for c in (s.reals("float32", 5), s.reals("complex128", 12), known([0, 0]), known([1, 2, 0], "int32")):
                case(function, c)
        for power in (0, 1, 5):
            case(f"{name}pow", s.reals("float32" if power < 2 else "float64", 3, 1, 2), power)
        for power, options in [(-1, {}), (1.5, {}), (3, {"maxpower": 2}), (17, {})]:
            s.within("factor").either(f"{name}pow", [0.5, 0.25], power, **options)
        for off, scl in [(1.5, -2.5), (1j, 0.5), (s.reals("float32", ()), s.reals("float32", ()))]:
            case(f"{name}line", off, scl)
        case(f"{name}line", known(1.5), known(0))
        for tol in (0, 0.5, 9, -1):
            s.within("value").either(f"{name}trim", lit([1, 0, -2, 0.25, 0], "float32"), tol=tol)


@section
def series_roots(s):
    case = s.within("factor", 0)
    for _, name in families():
        for dtype in LAPACK:
            case(f"{name}roots", s.reals(dtype, s.pick([2, 4, 6]), 1, 4, ""))
        for c in ([3], [0, 0], [1, 2, 3, 0]):
            case(f"{name}roots", known(c))
        for c in (s.reals("float32", 4, 1, 4), s.reals("complex128", 2, 1, 4), known([1, 2, 3, 0]), known([1, 0])):
            case.either(f"{name}companion", c)
        case(f"{name}fromroots", s.ints("float32", 3))
        for dtype, length in [("complex128", 6), ("int8", 1), ("float64", 0), ("float64", 15)]:
            case(f"{name}fromroots", s.reals(dtype, length, -1, 1))
        s.fails(f"{name}roots", known([1, nan, 2]))


@section
def series_quadrature(s):
    case = s.within("factor", 0)
    for _, name in families()[1:]:
        # NumPy's only Chebyshev node is cos(pi / 2), with that rounding error.
        s.within("sum", 1)(f"{name}gauss", 1)
        for deg in (2, 5, 8, 0, 1.5):
            case.either(f"{name}gauss", deg)
        for dtype in ("float32", "complex128"):
            s.within("formula")(f"{name}weight", s.reals(dtype, 3, -0.9, 0.9))
    for name in ("chebpts1", "chebpts2"):
        for npts in (0, 1, 2, 7, 2.5):
            s.within("sum").either(f"polynomial.chebyshev.{name}", npts)


@section
def beyond_real_domains(s):
    """With an element outside the real domain, NumPy's result is complex too."""
    case = s.within("formula")
    for name in ("sqrt", "log", "log2", "log10", "arccos", "arcsin", "arctanh"):
        for dtype in ALL:
            if np.dtype(dtype).kind in "ifc":
                case(f"emath.{name}", lit([-4, 0, 1, 3], dtype))
        case(f"emath.{name}", lit([-2, 0.5, -inf, inf, nan]))
        case(f"emath.{name}", -2.5)
        as_complex = s.within("sum").defined_by(lambda x: getattr(np.emath, name)(x).astype(complex))
        as_complex(f"emath.{name}", s.reals("float64", 4, 0.1, 0.9))
    for dtype in ("float32", "float64", "int32", "complex64"):
        x = lit([-4, 2, 3], dtype)
        for other in (2.5, -2.5, lit([[2], [-3]], dtype)):
            s.within("special")("emath.power", x, other)
            case("emath.logn", other, x)
