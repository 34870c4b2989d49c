"""Selection by condition."""

from ..calls import BigInt
from ..dtypes import ALL, INEXACT, WIDTHS
from ..operands import listed, lit
from ..suite import section


@section
def where(s):
    for dtype in ALL:
        shape = s.shape()
        s.case("where", s.mask(s.broadcastable(shape)), s.any(dtype, shape), s.any(dtype, s.broadcastable(shape)))
        s.case("where", s.mask(4), s.ints(dtype, 4), s.ints(s.pick(ALL), (2, 1)))
        s.case("where", s.mask(4), *s.some([s.ints(dtype, 4), s.pick([0, 2.5, True, 1j])], 2))
        s.case("where", listed("edges", dtype), BigInt(1), BigInt(0))
    for dtype in WIDTHS:
        s.case("where", s.mask(4099), s.any(dtype, 4099), s.any(dtype, 4099))
    s.case("where", True, 1, 2.5)
    s.case("where", [True, False], [1.0, 2.0], s.ints("int8", 2).as_typed())
    s.case("where", s.mask((0, 1)), s.any("int8", 3), 0)
    s.fails("where", s.mask(2), s.any("int8", 3), 0)
    s.fails("where", s.mask(2), 1)


@section
def nonzero(s):
    for name in ("nonzero", "flatnonzero", "argwhere", "where", "count_nonzero"):
        for dtype in ALL:
            s.case(name, s.ints(dtype, s.shape(s.between(1, 4), longest=3), -1, 1))
        for dtype in INEXACT + ["int64"]:
            s.case(name, listed("edges", dtype))
        for shape in [(0,), (2, 0, 3), (4099,), (17, 19, 23), (70001,)]:
            s.case(name, s.mask(shape))
        s.case(name, s.ints("int8", (3, 700), 0, 0))
        s.case(name, s.ints("int8", (3, 700), 1, 9))
        s.case(name, [[0.0, 2.5], [3.0, 0.0]])
        s.case(name, s.ints("uint16", 7, 0, 1).as_typed())
        for value in (0, 3):
            s.either(name, lit(value))
    for dtype in ALL:
        axis = s.pick([s.axis(3), s.axes(3), (), None])
        s.case("count_nonzero", s.ints(dtype, s.shape(3), -1, 1), axis=axis, **s.maybe(keepdims=True))
    s.fails("count_nonzero", s.mask((2, 3)), axis=2)
    s.fails("count_nonzero", s.mask((2, 3)), axis=(0, 0))


@section
def compress_and_extract(s):
    for dtype in ALL:
        shape = s.shape(longest=5)
        axis = s.axis(len(shape))
        s.case("compress", s.mask(s.pick([shape[axis], s.between(0, shape[axis])])), s.any(dtype, shape), axis=axis)
        s.case("compress", s.ints(dtype, 9, -1, 1), s.any(dtype, (3, 4)))
        s.case("extract", s.mask(shape), s.any(dtype, shape))
    for dtype in WIDTHS:
        s.case("compress", s.mask(1031), s.any(dtype, (3, 1031)), axis=1)
        s.case("extract", s.mask((71, 73)), s.any(dtype, (71, 73)))
    a = s.any("int16", (2, 3))
    s.case("compress", [False, True, False, False], a, axis=0)
    s.case("compress", [0, 1, 1], a, axis=1, out=s.any("int16", (2, 2)).target())
    s.case("compress", [], a, axis=1)
    s.case("compress", [True], s.any("int16", ()))
    s.fails("compress", lit([False, True, True]), a, axis=0)
    s.fails("compress", s.mask((2, 3)), a)
    s.fails("compress", True, a)
    s.fails("compress", [True], a, axis=2)
    s.case("extract", s.drawn("zeros", "float32", (3, 2)), a)
    s.case("extract", s.mask(4), a)
    s.case("extract", s.mask(0), s.any("int16", 0))
    s.case("extract", True, 2.5)
    s.fails("extract", lit([False] * 6 + [True]), a)
