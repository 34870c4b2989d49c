"""Making arrays, casting them, and questions about dtypes."""

import numpy as np

from ..calls import BigInt, Call, exactly
from ..dtypes import ALL, COMPLEX, DISCRETE, FLOATS, INEXACT, INTEGERS, TYPED, WIDTHS
from ..operands import LAYOUTS, listed, lit
from ..suite import section

LIST_DTYPES = ["bool", "int64", "float64", "complex128"]
SCALARS = [True, 3, -7, 2.5, float("nan"), 1.5 - 2j, 2**60 + 1, 2**63 + 5]


@section
def array_from_each_form(s):
    for name in ("array", "asarray"):
        for dtype in ALL:
            s.case(name, s.any(dtype))
            s.exact(name, s.reals(dtype, None, 0, 99), dtype=s.pick(ALL))
        for dtype in TYPED:
            s.case(name, s.any(dtype, s.between(0, 5)).as_typed())
            s.case(name, s.any(dtype).as_record())
        for dtype in LIST_DTYPES:
            s.exact(name, s.drawn("edges", dtype).as_list())
        for scalar in SCALARS:
            s.exact(name, exactly(scalar))
        for empty in ([], [[]], [[], []]):
            s.case(name, empty)
        s.case(name, [s.any("int8", 2), s.any("uint8", 2)])
        s.case(name, [s.ints("float32", 2), [1.5, 2.0]])
        s.case(name, [True, 2.5])
        s.case(name, [1.5, 2j])
        s.fails(name, [[1.0, 2.0], [3.0]])
        s.fails(name, [1.0, [2.0]])
        s.fails(name, [[[1.0], [2.0]], [3.0, 4.0]])
        s.fails(name, [s.any("int8", 2), s.any("int8", 3)])
        s.fails(name, [1.0], dtype="float24")
        s.fails(name, [1.0], colour="red")
    for dtype in ALL:
        s.case("array", [[0.0, 1.75], [2.5, 100.0]], dtype=dtype)
    for scalar, dtype in [(300, "uint8"), (-1, "uint32"), (2**63, "int64"), (float("nan"), "int32"), (1j, "float64")]:
        s.fails("array", scalar, dtype=dtype)
    for ndmin in (0, 2, 4):
        s.case("array", s.any("int16", (2, 3)), ndmin=ndmin)
    s.case(".set", Call("array", s.any("int32", 4).target()), [0], 9)
    s.case(".set", Call("asarray", s.any("int32", 4).target()), [0], 9)


@section
def array_from_flat_data(s):
    shaped = s.case.defined_by(lambda data, shape: np.reshape(data, shape))
    for dtype in TYPED:
        shaped("array", s.any(dtype, 12).as_typed(), shape=s.pick([(3, 4), (2, 1, 6), (12,)]))
    shaped("array", s.any("float32", 1).as_typed(), shape=())
    shaped.fails("array", s.any("float32", 5).as_typed(), shape=(2, 3))
    interleaved = s.case.defined_by(lambda data, dtype, shape=-1: data.view(dtype).reshape(shape))
    for part, dtype in zip(("float32", "float64"), COMPLEX):
        interleaved("array", s.reals(part, 6).as_typed(), dtype=dtype, shape=3)
        interleaved("array", s.reals(part, 12).as_typed(), dtype=dtype, shape=(2, 3))
        interleaved.fails("array", s.reals(part, 5).as_typed(), dtype=dtype, shape=3)

    for dtype in ALL[1:]:
        s.case("frombuffer", s.any("uint8", 48).as_typed(), dtype=dtype, **s.maybe(count=2, offset=16))
    s.case("frombuffer", s.ints("uint8", 5, 0, 1).as_typed(), dtype="bool")
    s.case("frombuffer", s.any("uint8", 16).as_typed())
    s.case("frombuffer", s.any("float32", 3).as_typed(), dtype="uint16")
    s.case("frombuffer", s.any("uint8", 11).as_typed(), dtype="int32", offset=3)
    s.case("frombuffer", s.any("uint8", 11).as_typed(), dtype="int32", count=0)
    for options in ({}, {"count": 3}, {"offset": 12}, {"offset": -1}):
        s.fails("frombuffer", s.any("uint8", 10).as_typed(), dtype="int32", **options)


@section
def filled_arrays(s):
    unspecified = s.within("free")
    for name, case in (("zeros", s.case), ("ones", s.case), ("empty", unspecified)):
        for dtype in ALL:
            case(name, s.shape(), dtype=dtype)
            case(f"{name}_like", s.any(dtype), **s.maybe(dtype=s.pick(ALL), shape=s.shape()))
        for shape in (3, (), (0,), (2, 0, 3), (67, 31)):
            case(name, shape)
        case(f"{name}_like", [[1.0, 2.0]])
        case(f"{name}_like", BigInt(4))
        for shape in (-1, (2, -3), 2.5, (2**40, 2**40)):
            s.fails(name, shape)
    for dtype in ALL:
        s.case("full", s.shape(), s.pick([7, 2.75, True]), dtype=dtype)
        s.case("full", (2, 3), s.any(dtype, s.broadcastable((2, 3))))
        s.case("full_like", s.any(dtype), s.pick([7, 2.75, True]), **s.maybe(dtype=s.pick(ALL), shape=s.shape()))
    for scalar in SCALARS:
        s.exact("full", 2, exactly(scalar))
    s.case("full", (61, 67), 3, dtype="int8")
    s.case("full", (0, 2), BigInt(3))
    s.case("full_like", s.any("float32", (2, 3)), [1.0, 2.0, 3.0])
    s.fails("full", (2, 3), [1.0, 2.0])
    s.fails("full", 2, 300, dtype="uint8")
    s.fails("full_like", s.any("uint8"), -1)


@section
def ranges_and_eyes(s):
    for bounds in [(5,), (0,), (-3,), (2, 7), (7, 2), (7, -2, -3), (1, 10, 4), (5000,), (2**53, 2**53 + 3)]:
        s.case("arange", *bounds)
    for bounds in [(2.5,), (0, 1, 0.1), (1, 1.3, 0.1), (0.5, 4), (3, -1, -0.75), (-0.3, 100, 0.07)]:
        s.case("arange", *bounds)
    for dtype in ALL[1:]:
        s.case("arange", s.between(0, 5), s.between(6, 20), s.between(1, 4), dtype=dtype)
        s.case("eye", s.between(1, 4), **s.maybe(M=s.between(0, 5), k=s.between(-3, 3)), dtype=dtype)
    s.case("arange", 2, dtype="bool")
    s.case("arange", 1, 9, step=3)
    s.within("sum")("arange", 0.1, 1, 0.1, dtype="float32")
    s.case("arange", 0, 5, 0.5, dtype="int64")
    s.case("arange", -3, 3, 1.5, dtype="int32")
    for bounds in [(0, 5, 0), (float("nan"),), (0, float("inf"))]:
        s.fails("arange", *bounds)
    for args in [(0,), (3,), (2, 3, 9), (3, 2, -9), (70, 60, -3), (2, None, 1), (3, 3, 2**32)]:
        s.case("eye", *args)
    s.case("eye", 3, dtype="bool")
    s.fails("eye", -1)
    s.fails("eye", 2.5)


@section
def copies_and_casts(s):
    for dtype in ALL:
        for layout in LAYOUTS:
            s.case("copy", s.any(dtype, None, layout))
    for dtype in WIDTHS:
        s.case("copy", s.any(dtype, (67, 45), s.pick("TM")))
        s.case("copy", s.any(dtype, 4099, s.pick("RSO")))
        s.case("copy", s.any(dtype, (), "O"))
        s.case("copy", s.any(dtype, (2, 0, 3)))
    s.case("copy", s.any("int16", (2, 1, 3, 2, 1, 2, 2, 1, 2, 2), "T"))
    s.case(".set", Call("copy", s.any("int32", 4).target()), [0], 9)
    s.case(".set", Call("astype", s.any("int32", 4).target(), "int32"), [0], 9)

    for source in ALL:
        for dtype in ALL:
            if source in INEXACT and dtype in INTEGERS:
                # Only what fits: NumPy leaves the rest undefined.
                stop = min(np.iinfo(dtype).max * 0.99, 60000 if source == "float16" else 1e19)
                operand = s.reals(source, 40, -0.99 if dtype[0] == "u" else -stop, stop)
            else:
                operand = s.any(source, 120)
            s.exact(s.pick(["astype", ".astype"]), operand, dtype)
    for source in FLOATS:
        s.case("astype", lit([-2.5, -0.99, -0.0, 0.5, 1.5, 126.99], source), s.pick(["int8", "int32", "int64"]))
        s.exact("astype", s.reals(source, 500, -1e-4, 1e-4), "float16")
    # Just beside a tie, where rounding twice goes wrong.
    s.exact("astype", lit([1 + 2**-11 + 2**-40, 1 + 3 * 2**-11 - 2**-40, 65519.99999, 2**-25 + 2**-60]), "float16")
    s.exact("astype", lit([2**60 + 2**36 + 1, -(2**60) - 2**36 - 1, 2**24 + 1, 2**24 + 3], "int64"), "float32")
    s.exact("astype", lit([2**63 + 2**10 + 1, 2**64 - 1, 2**53 + 1], "uint64"), "float64")
    s.case("astype", lit([-(2.0**63), 2.0**63 - 1024, 2.0**32, -(2.0**31) - 1]), "int64")
    for dtype in INEXACT:
        s.case("astype", listed("edges", dtype), "bool")
    s.fails("astype", s.any("int8"), "int7")


@section
def dtype_questions(s):
    for i, first in enumerate(ALL):
        for second in ALL[i:]:
            s.case(s.pick(["promote_types", "result_type"]), *s.some([first, second], 2))
        for second in s.some(ALL, 6):
            s.case("can_cast", first, second)
        for scalar in (True, 300, 2.5, 1j):
            s.case("result_type", s.pick([first, s.any(first, s.pick([(), 2]))]), scalar)
        s.case("result_type", first, *s.some(ALL, 2))
        s.case("get_dtype_name", s.any(first))
        s.exact("coerce", [s.ints(first), s.ints(s.pick(ALL)), s.ints(s.pick(DISCRETE))][: s.between(1, 3)])
    for dtypes in [("int8", "uint8", "float16"), ("uint16", "int16", "float32"), ("int8", "uint16", "complex64")]:
        s.case("result_type", *dtypes)
    for pair in [("int64", "float64"), ("uint64", "int64"), ("int32", "float32"), ("uint8", "float16")]:
        s.case("can_cast", *pair)
    s.case("result_type", 1, 2.5)
    s.case("can_cast", s.any("int16"), "float32")
    s.case("coerce", [s.ints("int8", 2).as_typed(), s.ints("float16", (2, 2))])
    s.fails("result_type")
    s.fails("promote_types", "int8", "quaternion")

    for name in ("ndim", "shape", "size", "get_dtype_name"):
        operands = [s.any("int8", (2, 0, 3)), s.any("float16", ()), s.any("uint16", 3).as_typed()]
        for operand in operands + [s.any("float32", (2, 3)).as_record(), [[1.0, 2.0]], [True], [], BigInt(3), 2.5, 1j]:
            s.case(name, operand)
        s.fails(name, [[1.0], [2.0, 3.0]])
    s.case("size", s.any("int8", (2, 3)), axis=-1)
    s.fails("size", s.any("int8", (2, 3)), axis=2)
