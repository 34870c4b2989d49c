"""Writing by index or mask. Each case compares the whole base of the view that it writes through."""

import math

from ..calls import BigInt, Call
from ..dtypes import ALL, DISCRETE, INEXACT, INTEGERS, SIGNED, TYPED, WIDTHS
from ..operands import WRITABLE_LAYOUTS, lit
from ..suite import section
from .gathering import ABOVE_32_BITS


@section
def put(s):
    for dtype in ALL:
        for mode in ("raise", "wrap", "clip"):
            shape = s.shape()
            reach = math.prod(shape) * (1 if mode == "raise" else 2)
            indices = s.index(s.shape(s.between(0, 2)), -reach, reach - 1, s.pick(SIGNED[1:]))
            values = s.any(dtype, s.shape(s.between(0, 2)))
            s.case("put", s.any(dtype, shape).target(), indices, values, **({} if mode == "raise" else {"mode": mode}))
        s.case("put", s.any(dtype, 5).target(), [0, -1], s.pick([3, 2.75, True, [1.0, 7.5]]))
        s.case("put", s.any(dtype, 5).target(), s.index(3, 0, 4), s.ints(s.pick(ALL), 3, 0, 9))
    for dtype in WIDTHS + ["bool"]:
        for size in (7, 3001):
            s.case("put", s.any(dtype, size).target(), s.index(4099, -size, size - 1), s.any(dtype, s.pick([4099, 13])))
        a = s.any(dtype, 6).target()
        s.case("put", a, [5, 4, 3, 2, 1, 0], a)
    for layout in WRITABLE_LAYOUTS:
        s.case("put", s.any("uint8", (3, 5), layout).target(), s.index(9, -15, 14), s.any("uint8", 4))
    for dtype in DISCRETE + ["float32"]:
        s.case("put", s.any("int8", 4).target(), s.index(3, 0, 3, dtype), 5)
    for dtype in s.some(TYPED, 4):
        s.case("put", s.any(dtype, 5).target().as_typed(), [3, -5], s.ints(dtype, 2).as_typed())
    own_indices = lit([2, 0, 3, 1]).target()
    s.case("put", own_indices, own_indices, lit([1, 1, 0, 0]))
    a = s.any("int16", (2, 3)).target()
    s.case("put", a, [], [])
    s.case("put", a, [1, 2], s.any("int16", 0))
    s.case("put", a, lit([2**32, -(2**32)]), lit([5, 6], "int16"), mode="clip")
    s.case("put", s.any("int8", 4099).target(), lit([2**32, -(2**32)]), lit([5, 6], "int8"), mode="wrap")
    s.case("put", s.any("int16", (), "O").target(), [0, -1], lit([5, 6], "int16"))
    for index in [6, -7, *ABOVE_32_BITS]:
        s.fails("put", a, lit([0, index, 1]), 9)
        s.fails("put", a, lit([0, index]).on_host(), 9)
    s.fails("put", s.any("int16", 2999).target(), Call("arange", 3000), 9)
    s.fails("put", s.any("int16", 4).target().as_typed(), [0, 4], 9)
    s.fails("put", s.any("int16", 0).target(), [0], 9, mode="wrap")
    s.fails("put", a, [0], 9, mode="fold")
    s.fails("put", a, [0], 70000)
    s.fails("put", s.any("int16", (2, 3)).read_only_target(), [0], 9)
    s.fails("put", [1.0, 2.0], [0], 9)


@section
def put_along_axis(s):
    for dtype in ALL + WIDTHS:
        shape = s.shape()
        axis = s.axis(len(shape))
        written = list(shape)
        written[axis] = s.between(1, 5)
        index_shape = [n if i == axis % len(shape) else s.pick([n, n, 1]) for i, n in enumerate(written)]
        # NumPy visits repeated indices in memory order, which is C order only for these layouts.
        indices = s.ints(s.pick(INTEGERS), index_shape, -shape[axis], shape[axis] - 1, s.pick(["", "S", "O"]))
        values = s.any(dtype, s.broadcastable(written), s.pick(["", "S", "O"]))
        s.case("put_along_axis", s.any(dtype, shape).target(), s.pick([indices, indices.on_host()]), values, axis)
    for dtype in WIDTHS:
        indices = s.ints("int32", (61, 50), -7, 6, "")
        s.case("put_along_axis", s.any(dtype, (61, 7)).target(), indices, s.any(dtype, (61, 50), ""), 1)
    a = s.any("int16", (3, 4)).target()
    s.case("put_along_axis", a, s.index((1, 2), -4, 3), 9, 1)
    s.case("put_along_axis", a, lit([[0], [3], [1]]), [[1.5], [2.0], [-3.0]], -1)
    s.case("put_along_axis", a, s.index((3, 0), 0, 0), 9, 1)
    s.case("put_along_axis", s.any("int16", (1, 4)).target(), lit([[0], [3]]), lit([[5], [6]]), 1)
    s.case("put_along_axis", s.any("int16", (3, 4), "").target(), s.index(3, -12, 11), 9, None)
    for index in (4, -5, 2**32):
        s.fails("put_along_axis", a, lit([[0], [index], [1]]), 9, 1)
    for shape, axis in [((3,), 1), ((2, 2), 1), ((3, 2), 2)]:
        s.fails("put_along_axis", a, s.index(shape, 0, 1), 9, axis)
    s.fails("put_along_axis", a, s.index((3, 2), 0, 1), s.any("int16", 3), 1)
    s.fails("put_along_axis", a, s.index((3, 2), 0, 1, "float32"), 9, 1)


@section
def masked_writes(s):
    for name in ("place", "putmask"):
        for dtype in ALL + WIDTHS:
            shape = s.shape()
            s.case(name, s.any(dtype, shape).target(), s.mask(shape), s.any(dtype, s.shape(s.between(0, 2))))
        for dtype in ALL:
            s.case(name, s.any(dtype, 6).target(), s.mask(6), s.pick([3, [1.0, 7.0], s.ints(s.pick(ALL), 2, 0, 9)]))
        for dtype in WIDTHS:
            s.case(name, s.any(dtype, (71, 73)).target(), s.mask((71, 73)), s.any(dtype, s.pick([11, 6000])))
            a = s.any(dtype, 9).target()
            s.case(name, a, s.mask(9), Call("flip", a))
        s.case(name, s.any("uint8", 70001).target(), s.mask(70001), s.any("uint8", 251))
        a = s.ints("int16", (2, 3)).target()
        s.case(name, a, Call("greater", a, 0), 0)
        s.case(name, a, s.mask(6), s.any("int16", 2))
        s.case(name, a, s.mask((3, 2)), s.any("int16", 2))
        s.case(name, a, s.drawn("zeros", "float32", (2, 3)), 7)
        s.case(name, a, [[True, False, True], [False, False, True]], [4.0, 5.0])
        s.case(name, a, lit([False] * 6), s.any("int16", 0))
        s.either(name, a, lit([True] * 6), s.any("int16", 0))
        s.case(name, s.any("int16", (0, 2)).target(), s.mask((0, 2)), 7)
        s.case(name, s.any("int16", (), "O").target(), True, 7)
        s.case(name, s.any("float32", 5).target().as_typed(), s.mask(5).as_list(), 2.5)
        s.fails(name, a, s.mask(3), 7)
        s.fails(name, a, s.mask((2, 3)), 70000)
        s.fails(name, s.any("int16", (2, 3)).read_only_target(), s.mask((2, 3)), 7)
        s.fails(name, [1.0, 2.0], [True, False], 7)


@section
def fill_diagonal(s):
    for dtype in ALL:
        s.case("fill_diagonal", s.any(dtype, s.shape(2, longest=6)).target(), s.pick([3, 2.75, True]))
        tall = s.any(dtype, (s.between(4, 11), s.between(1, 3))).target()
        s.case("fill_diagonal", tall, s.any(dtype, s.shape(s.between(0, 2))), wrap=s.pick([True, True, False]))
    for layout in WRITABLE_LAYOUTS:
        s.case("fill_diagonal", s.any("uint8", (3,) * s.between(3, 4), layout).target(), s.any("uint8", s.between(1, 4)))
    for shape in [(3, 5), (4, 3), (5, 3), (0, 3), (3, 0), (1, 1), (2, 2, 2), (1500, 2)]:
        s.case("fill_diagonal", s.any("int16", shape).target(), [1.0, 2.5], wrap=True)
    square = s.any("float32", (4, 4)).target()
    s.case("fill_diagonal", square, s.ints("int64", 4))
    s.case("fill_diagonal", square, s.any("float32", 0))
    s.case("fill_diagonal", Call(".get", square, "1:", "::-1"), 0)
    for shape in [(), (3,), (2, 2, 3)]:
        s.fails("fill_diagonal", s.any("int16", shape).target(), 1)
    s.fails("fill_diagonal", s.any("uint8", (2, 2)).target(), 256)
    s.fails("fill_diagonal", s.any("uint8", (2, 2)).read_only_target(), 1)


def unbuffered_cases(s, name, case):
    """Cases for a `ufunc.at`. Its values keep sums and products exact in any order."""

    def values(dtype, shape):
        return s.any(dtype, shape) if dtype in DISCRETE else s.ints(dtype, shape, -2, 2)

    for dtype in ALL:
        rest = s.shape(s.between(0, 2))
        count = s.shape(s.between(0, 2), longest=3)
        operand = values(dtype, s.broadcastable(count + rest))
        case(name, values(dtype, (3, *rest)).target(), s.index(count, -3, 2, s.pick(INTEGERS)), operand)
        case(name, values(dtype, (2, 3)).target(), [s.index((2, 1), -2, 1), s.index(4, -3, 2)], values(dtype, 4))
    for dtype in WIDTHS:
        case(name, values(dtype, 1500).target(), s.index(4099, -1500, 1499), values(dtype, 4099))
        a = values(dtype, 4).target()
        case(name, a, [1, 2, 3, 0], a)
    a = s.ints("int32", (3, 4)).target()
    for indices in (1, [0, 0, -1], [[0, 0, 2], [1, 1, 3]], [[0, 0]], [1, [2, 2]], []):
        case(name, a, indices, 3)
    case(name, a, [0, 0], s.ints("int8", 4))
    case(name, s.ints("float32", 3).target(), [0, 0, 2], [0.5, 2.0, 4.0])
    case(name, s.ints("float64", 4).target().as_typed(), [3, 3, 0], 2.5)
    case(name, s.drawn("infinite", "float32", 12).target(), s.index(12, 0, 11), s.drawn("infinite", "float32", 12))
    for index in (3, -4, 2**32):
        s.fails(name, a, lit([0, index]), 3)
        s.fails(name, a, [index, 0], 3)
    s.fails(name, a, [[0], [0], [0]], 3)
    s.fails(name, a, [[0, 1], [0, 1, 2]], 3)
    s.fails(name, a, [0, 1], s.ints("int32", 3))
    s.fails(name, a, s.ints("float32", 2, 0, 1), 3)


@section
def scatter_add(s):
    value = s.within("value")
    unbuffered_cases(s, "add.at", value)
    for dtype in ALL:
        value("add.at", s.ints(dtype, 3).target(), s.index(3000, 0, 2), s.ints(dtype, 3000, -1, 1))
        value("scatter_element_add", s.ints(dtype, (3, 4)), [s.axis(3), s.axis(4)], s.ints(dtype, ()))
        value("scatter_element_add", s.ints(dtype, (2, 3)), [s.index(7, -2, 1), s.index(7, -3, 2)], s.ints(dtype, 7))
    for dtype in INEXACT[1:]:
        s.within("sum")("add.at", s.reals(dtype, 3, layout="").target(), s.index(20, 0, 2), s.reals(dtype, 20))
    a = s.ints("float32", (3, 4)).target()
    value("scatter_element_add", a, [1, [0, 0, 3]], 2.5)
    value("scatter_element_add", [1.0, 2.0], [1], 3)
    value("scatter_element_add", s.ints("int32", (2, 2, 2)).as_record(), [1, 0, -1], 3)
    for index in ([3, 0], [0, -5], [0, lit([2**32])], [0, 0, 0]):
        s.fails("scatter_element_add", a, index, 1)


@section
def scatter(s):
    for dtype in ALL:
        rest = s.shape(s.between(0, 2))
        indices = s.ints(s.pick(INTEGERS), 6, -4, 3, "")
        s.case("scatter", s.pick([indices, indices.on_host()]), s.any(dtype, (6, *rest), s.pick(["", "S"])), (4, *rest))
        s.case("scatter", [s.ints("int64", 5, -2, 1, ""), s.ints("int32", 5, -3, 2, "O")], s.any(dtype, 5, ""), (2, 3))
    for dtype in WIDTHS:
        s.case("scatter", s.ints("int32", 4099, 0, 999, ""), s.any(dtype, 4099, ""), (1000,))
    s.case("scatter", [2, 0, 2], [1.5, 2.0, 3.0], (4,))
    s.case("scatter", [[0, 1], [2, 0]], BigInt(7), (2, 3))
    s.case("scatter", lit([[0, 1], [3, 2]]), s.any("int8", (2, 2)), (5,))
    s.case("scatter", [], s.any("int8", 0), (2,))
    for indices in ([4], lit([-5]), lit([2**32]), [[0], [0]]):
        s.fails("scatter", indices, 1, (4,))
    s.fails("scatter", [0, 1], s.any("int8", 3), (4,))
