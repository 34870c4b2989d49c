"""The part of `linalg` for general eigenproblems, condition numbers, tensors, and the array API's forms.

Eigenvalues are held to NumPy's order, which follows from taking LAPACK's steps. tests/algebra has the hard matrices.
"""

import numpy as np
from numpy import inf, nan

from ..calls import Call
from ..dtypes import ALL, LAPACK
from ..operands import LAYOUTS, lit
from ..suite import section

SPECTRAL = {"linalg.eigvals": "factor", "linalg.eig": ("factor", "free"), "linalg.schur": "free"}


def heavy(s, dtype, shape):
    """Well conditioned matrices."""
    return Call("add", s.reals(dtype, shape, -1, 1, ""), Call("multiply", Call("eye", *shape[-2:], dtype=dtype), 5))


@section
def general_spectra(s):
    for name, rule in SPECTRAL.items():
        case, is_scipy = s.within(rule, 0), name == "linalg.schur"
        # SciPy takes bool and float16 as float32, where `linalg` follows NumPy.
        for dtype in [d for d in ALL if not is_scipy or d not in ("bool", "float16")]:
            case(name, lit([[0, 1, 0], [0, 0, 1], [1, 1, 0]] if dtype == "bool" else [[1, 2, 0], [0, 3, 4], [5, 0, 6]], dtype))
        for dtype in LAPACK:
            for shape in ((1, 1), (2, 2), (5, 5), (2, 2, 3, 3), (12, 12)):
                case(name, s.reals(dtype, shape, layout=""))
            for matrix in (np.zeros((3, 3)), np.diag([3, -1, 2]), [[0, -1], [1, 0]], [[1, 2], [3, 4]], [[1, 0], [2, 3]], [[2, 1], [0, 2]]):
                case(name, lit(matrix, dtype))
            huge = 1e30 if dtype in ("float32", "complex64") else 1e200
            for size in (huge, 1 / huge):
                case(name, s.reals(dtype, (4, 4), -size, size, ""))
        for layout in LAYOUTS:
            case(name, s.reals("float64", (2, 3, 3), layout=layout))
        for shape in [(0, 0)] + [(0, 2, 2), (2, 0, 0)] * (not is_scipy):
            case(name, s.reals("float64", shape))
        for operand in [s.reals("float64", shape) for shape in ((), (3,), (2, 3))] + [lit([[nan]]), lit([[1, inf], [0, 1]])]:
            s.fails(name, operand)
    for dtype in LAPACK + ["int32"]:
        for output in ("real", "complex"):
            s.within("free")("linalg.schur", s.reals(dtype, (6, 6)), output=output)
    s.fails("linalg.schur", lit([[1.0]]), output="upper")


@section
def condition_numbers(s):
    case = s.within("factor", 0)
    for dtype in ALL:
        case("linalg.cond", lit([[1, 1], [0, 1]], dtype))
    for p in (None, 2, -2, 1, -1, inf, -inf, "fro", "nuc"):
        for dtype in ("float32", "complex128"):
            case("linalg.cond", heavy(s, dtype, (2, 3, 3)), p=p)
        case("linalg.cond", lit([np.zeros((2, 2)), [[2, 0], [0, 1]], [[1, 0], [0, 0]]]), p=p) if p != "nuc" else None
        case.either("linalg.cond", heavy(s, "float64", (4, 2)), p=p)
    for p in (None, 1, "fro"):
        case.either("linalg.cond", lit([[[nan, 1], [1, 2]], [[inf, 1], [1, 2]]]), p=p)
        case("linalg.cond", s.reals("float64", (0, 2, 2)), p=p)
        for shape in ((0, 0), (3,), ()):
            s.fails("linalg.cond", s.reals("float64", shape), p=p)
    s.fails("linalg.cond", lit([[1.0]]), p=3)


@section
def tensor_systems(s):
    case = s.within("factor", 0)

    def tensor(dtype, shape):
        side = int(np.prod(shape) ** 0.5)
        return Call("reshape", heavy(s, dtype, (side, side)), list(shape))

    for dtype in ALL:
        case("linalg.tensorinv", lit([[[1, 1]], [[0, 1]]], dtype))
        case("linalg.tensorsolve", lit([[[1, 1]], [[0, 1]]], dtype), s.reals(dtype, 2))
    for dtype in LAPACK:
        for shape, ind in [((2, 3, 6), 2), ((6, 3, 2), 1), ((2, 1, 2, 2, 2), 3), ((1, 1), 5)]:
            case("linalg.tensorinv", tensor(dtype, shape), ind=ind)
        case("linalg.tensorsolve", tensor(dtype, (2, 3, 3, 2)), s.reals(dtype, (2, 3)))
        case("linalg.tensorsolve", tensor(dtype, (2, 2, 4)), s.reals(dtype, 4), axes=[1, 0])
    for shape, ind in [((2, 3, 5), 2), ((2, 2), 0), ((2, 2), -1)]:
        s.fails("linalg.tensorinv", s.reals("float64", shape), ind=ind)
    s.fails("linalg.tensorinv", lit(np.ones((2, 2, 4))))
    for left, right in [((2, 3, 5), (2, 3)), ((4, 2, 2), (3,))]:
        s.fails("linalg.tensorsolve", s.reals("float64", left), s.reals("float64", right))


@section
def chains(s):
    value = s.within("value")

    def factors(dtype, shapes):
        return [s.ints(dtype, shape, -3, 3) for shape in shapes]

    for dtype in ALL:
        value("linalg.multi_dot", factors(dtype, [(2, 3), (3, 1), (1, 4)]))
    for shapes in [
        [(3,), (3, 4), (4,)],
        [(3,), (3, 4), (4, 2), (2, 5)],
        [(5, 2), (2, 6), (6, 1), (1, 7), (7,)],
        [(2, 2, 3), (3, 2)],
        [(), (2,)],
        [(2, 0), (0, 3), (3, 2)],
        [(2, 2)] * 70,
    ]:
        value("linalg.multi_dot", factors("int64" if len(shapes) > 9 else "float32", shapes))
    value("linalg.multi_dot", factors("float32", [(2, 3), (3, 3), (3, 2)]), out=s.ints("float32", (2, 2), layout="").target())
    for shapes in ([(2, 2)], [(2, 2), (2,), (2, 2)], [(2, 2, 2), (2, 2), (2, 2)], [(2, 3), (2, 3), (3, 3)], [(), (1, 1), (1, 1)]):
        s.fails("linalg.multi_dot", factors("float64", shapes))


@section
def array_api_forms(s):
    value, summed = s.within("value"), s.within("sum", 0)
    for dtype in ALL:
        s.case("linalg.diagonal", s.any(dtype, (2, 3, 4)), offset=s.between(-3, 4))
        value("linalg.trace", s.summable(dtype, (2, 3, 4)), offset=s.between(-1, 2))
        value("linalg.outer", s.summable(dtype, 3), s.summable(dtype, 2))
        value("linalg.cross", s.summable(dtype, (2, 3)), s.summable(dtype, 3))
        value("linalg.vecdot", s.summable(dtype, (2, 3)), s.summable(dtype, 3))
        summed("linalg.vector_norm", s.reals(dtype, (2, 3)))
        summed("linalg.matrix_norm", s.reals(dtype, (2, 2, 3)))
    value("linalg.trace", s.any("int8", (4, 4)), dtype="int8")
    value("linalg.cross", s.ints("float32", (3, 2)), s.ints("float32", (3, 1)), axis=-2)
    value("linalg.vecdot", s.ints("complex64", (3, 2)), s.ints("complex64", (3, 1)), axis=0)
    value("linalg.outer", s.ints("float32", 0), s.ints("int8", 2))
    for order in (2, 0, 1, 3, -1, inf, -inf):
        for axis in (None, -1, (2, 0), (), (0, 1, 2)):
            summed("linalg.vector_norm", s.reals("float64", (2, 3, 2)), axis=axis, ord=order, **s.maybe(keepdims=True))
        for operand in (lit(-2.5), lit([nan, 1]), s.reals("float64", (0, 2))):
            summed.either("linalg.vector_norm", operand, ord=order)
    for order in ("fro", "nuc", 1, -1, 2, -2, inf, -inf):
        s.within("factor", 0)("linalg.matrix_norm", heavy(s, "complex64", (2, 3, 4)), ord=order, **s.maybe(keepdims=True))
    for name in ("diagonal", "trace", "matrix_norm"):
        s.fails(f"linalg.{name}", s.reals("float64", 3))
    for options in ({"axis": 2}, {"axis": (0, 0)}, {"ord": "fro"}):
        s.fails("linalg.vector_norm", s.reals("float64", (2, 2)), **options)
    for name, left, right in [("cross", 2, 2), ("cross", 3, 2), ("cross", (), 3), ("outer", (2, 2), 2), ("outer", 2, ()), ("vecdot", 2, 3)]:
        s.fails(f"linalg.{name}", s.reals("float64", left), s.reals("float64", right))


@section
def tensors_of_one_element(s):
    for left, right in [((1, 1), (1, 1)), ((1, 1), (1,)), ((1,), (1,)), ((1, 1), (1, 1, 1)), ((1, 1), ())]:
        s.exact("linalg.tensorsolve", lit(np.full(left, 2.0)), lit(np.full(right, 3.0)))
