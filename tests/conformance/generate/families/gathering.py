"""Reading by index: take, choose, diagonals and index arithmetic."""

import numpy as np

from ..calls import Call
from ..dtypes import ALL, DISCRETE, INTEGERS, SIGNED, WIDTHS
from ..operands import LAYOUTS, lit
from ..suite import section

# Each is in range if only its low 32 bits are read.
ABOVE_32_BITS = [2**32, 2**32 + 1, -(2**32), -(2**32) + 1, 2**62, -(2**63)]


@section
def take(s):
    for dtype in ALL:
        for mode in ("raise", "wrap", "clip"):
            shape = s.shape()
            axis = s.axis(len(shape))
            reach = shape[axis] if mode == "raise" else 11
            indices = s.index(s.shape(s.between(0, 2)), -reach, reach - 1, s.pick(SIGNED))
            s.case("take", s.any(dtype, shape), indices, axis=axis, **({} if mode == "raise" else {"mode": mode}))
        s.case("take", s.any(dtype, (3, 4)), s.index(s.shape(), -12, 11))
        s.case("gather", s.any(dtype, (5, *s.shape(s.between(0, 2)))), s.index(s.shape(s.between(0, 2)), -5, 4))
    for dtype in WIDTHS:
        s.case("take", s.any(dtype, 3001), s.index(4099, -3001, 3000, "int32"))
        for axis in (0, 1):
            s.case("take", s.any(dtype, (53, 53)), s.index(67, -53, 52), axis=axis)
        s.case("take", s.any(dtype, (2, 3)), s.index(4, 0, 2), axis=1, out=s.any(dtype, (2, 4)).target())
    for layout in LAYOUTS:
        s.case("take", s.any("int16", (3, 4, 2), layout), s.ints("int64", (2, 3), -4, 3, layout), axis=1)
    a = s.any("float32", (3, 4))
    for dtype in DISCRETE + ["float32"]:
        s.case("take", a, s.index(3, 0, 3, dtype), axis=1)
    for indices in (2, -1, [2, 0, 2], [[0, 1], [-3, 1]], [], s.ints("int32", 4, 0, 2).as_typed()):
        s.case("take", a, indices, axis=0)
        s.case("gather", a, indices)
    s.case("take", s.any("uint8", 5).as_typed(), [4, 0])
    s.case("take", s.any("int32", (2, 3)).as_record(), [2], axis=-1)
    s.case("take", [[1.5, 2.0], [3.0, 4.0]], [3, 0])
    s.case("take", s.any("int8", ()), [0, -1])
    s.case("take", s.any("int8", (0, 3)), [2, 1], axis=1)
    s.case("take", s.any("int8", (0, 3)), s.index(0, 0, 0), axis=0)
    s.case("take", a, lit([2**32, -(2**32), 2**63 - 1, -(2**63)]), mode="clip")
    s.case("take", s.any("int8", 4099), lit([2**32, -(2**32) - 1, 2**33 + 7]), mode="wrap")
    s.case("take", s.any("int8", 300), lit([-128, 127, -1], "int8"))
    s.case("take", a, lit([2**32 - 1, 2**31], "uint32"), mode="clip")
    s.case("take", a, Call("add", s.ints("int32", 5, 0, 2), 1), axis=1)
    permuted = s.any("int32", 5).target()
    s.case("take", permuted, [4, 3, 0, 1, 2], out=permuted)


@section
def take_refusals(s):
    a = s.any("float32", (3, 4))
    for index in [3, -4, *ABOVE_32_BITS]:
        s.fails("take", a, lit([0, index]), axis=0)
        s.fails("take", a, lit([index]).on_host(), axis=0)
        s.fails("gather", a, s.pick([lit([1, index]), index]))
        s.fails("take_along_axis", a, lit([[0, index, 1, 2]]), axis=0)
    s.fails("take", a, lit([2**32 - 1], "uint32"))
    s.fails("take", a, Call("add", s.ints("int32", 5, 0, 2), 4), axis=1)
    s.fails("take", a, Call("arange", 3000))
    s.fails("take", a, [0, 12], out=s.any("float32", 2).target())
    s.fails("take", a, lit([0, 12]), out=s.any("float32", 2).target())
    s.fails("take", a, [0, 1], out=s.any("float32", 3).target())
    for mode in ("raise", "wrap", "clip"):
        s.fails("take", s.any("int8", (0, 3)), [0], axis=0, mode=mode)
    for options in ({"axis": 2}, {"axis": -3}, {"axis": 0.5}, {"mode": "bounce"}, {"fill": 0}):
        s.fails("take", a, [0], **options)
    s.fails("take", a, [[0, 1], [2]])
    s.fails("gather", a, s.ints("float32", 2, 0, 1))
    s.fails("gather", s.any("int8", ()), [0])


@section
def take_along_axis(s):
    for dtype in ALL + WIDTHS:
        shape = s.shape()
        axis = s.axis(len(shape))
        index_shape = [s.pick([n, n, 1]) if n > 1 else s.between(1, 3) for n in shape]
        index_shape[axis] = s.between(1, 5)
        indices = s.index(index_shape, -shape[axis], shape[axis] - 1, s.pick(INTEGERS))
        s.case("take_along_axis", s.any(dtype, shape), indices, axis=axis)
    a = s.any("uint8", (3, 4))
    s.case("take_along_axis", s.any("float32", (61, 47)), s.index((61, 70), -47, 46), axis=1)
    s.case("take_along_axis", a, s.index((3, 2), 0, 3))
    s.case("take_along_axis", a, s.index(5, -12, 11), axis=None)
    s.case("take_along_axis", a, s.index((3, 0), 0, 0), axis=1)
    s.case.defined_by(lambda a, i, axis: np.take_along_axis(a, np.array(i), axis))("take_along_axis", a, [[3], [0], [1]], 1)
    for shape, axis in [((3,), 1), ((2, 2), 1), ((3, 2), 2), ((3, 2), None)]:
        s.fails("take_along_axis", a, s.index(shape, 0, 1), axis=axis)
    for dtype in ("bool", "float64"):
        s.fails("take_along_axis", a, s.index((3, 4), 0, 1, dtype), axis=1)


@section
def choose(s):
    for dtype in ALL:
        for mode in ("raise", s.pick(["wrap", "clip"])):
            shape, count = s.shape(), s.between(1, 3)
            indices = s.index(s.broadcastable(shape), *((0, count - 1) if mode == "raise" else (-7, 7)), s.pick(SIGNED))
            s.case("choose", indices, [s.any(dtype, s.broadcastable(shape)) for _ in range(count)], mode=mode)
        s.case("choose", s.index(4, 0, 1), [s.ints(dtype, 4), s.ints(s.pick(ALL), (2, 1))])
    for dtype in WIDTHS:
        s.case("choose", s.index(2051, 0, 2), [s.any(dtype, 2051) for _ in range(3)])
        s.case("choose", s.index((2, 4), 0, 4), s.any(dtype, (5, 4)))
    for dtype in DISCRETE + ["float32"]:
        s.case("choose", s.index(3, 0, 1, dtype), s.any("int8", (2, 3)))
    for count, dtype, mode in [(9, "uint8", "raise"), (33, "float32", "wrap"), (40, "complex128", "clip")]:
        indices = s.index((30, 2), *((0, count - 1) if mode == "raise" else (-50, 50)))
        s.case("choose", indices, [s.any(dtype, s.pick([2, (30, 1)])) for _ in range(count)], mode=mode)
    # NumPy stops at 63 choices; ndweb takes any number.
    unlimited = s.case.defined_by(lambda a, choices: np.take_along_axis(np.array(choices), a, axis=0))
    unlimited("choose", s.index((50, 2), 0, 69), [s.any("int16", 2, "") for _ in range(70)])
    unlimited("choose", s.index((50, 2), 0, 299), s.any("int16", (300, 2)))

    choices = [s.any("int16", 2), s.any("int16", 2), s.any("int16", 2)]
    s.case("choose", [2, 0], [10.0, 20.0, 30.5])
    s.case("choose", 1, choices)
    s.case("choose", s.index(2, 0, 1), [s.ints("float32", 2), 0.5])
    s.case("choose", s.index((0, 2), 0, 1), choices)
    s.case("choose", [[2], [0]], choices, out=s.any("int16", (2, 2)).target())
    s.case("choose", lit([2**32, -(2**32)]), choices, mode="clip")
    s.case("choose", lit([2**32, -(2**32) - 1]), s.any("int16", (61, 2)), mode="wrap")
    for index in (3, -1, 2**32, -(2**32)):
        s.fails("choose", lit([0, index]), choices)
        s.fails("choose", [index, 0], choices, out=s.any("int16", 2).target())
    s.fails("choose", [0, 1, 0], choices)
    s.fails("choose", [0, 1], [])
    s.fails("choose", [0, 1], choices, mode="nearest")


@section
def diagonals(s):
    for dtype in ALL:
        rank = s.between(2, 4)
        first, second = s.axes(rank, 2)
        s.case("diagonal", s.any(dtype, s.shape(rank)), offset=s.between(-2, 2), axis1=first, axis2=second)
        s.case("diag", s.any(dtype, s.between(1, 4)), **s.maybe(k=s.between(-3, 3)))
        s.case("diag", s.any(dtype, s.shape(2)), **s.maybe(k=s.between(-2, 2)))
    for offset in (0, 1, -2, 4, -3, 99, -99):
        s.case("diagonal", s.any("int32", (3, 4, 2)), offset)
    s.case("diagonal", s.any("int32", (0, 3)))
    s.case("diagonal", [[1.0, 2.0], [3.0, 4.0]])
    s.case("diag", s.any("uint8", 61), -3)
    s.case("diag", s.any("uint8", 0), 2)
    s.fails("diagonal", s.any("int32", 3))
    for first, second in [(0, 0), (1, -1), (0, 2), (-3, 1)]:
        s.fails("diagonal", s.any("int32", (3, 3)), axis1=first, axis2=second)
    s.fails("diag", s.any("int32", ()))
    s.fails("diag", s.any("int32", (2, 2, 2)))
    for args in [(0,), (3,), (2, 1), (2, 3), (2, 0), (2000,)]:
        s.case("diag_indices", *args)


@section
def flat_and_multi_indices(s):
    for dtype in INTEGERS:
        dims = s.shape(longest=6)
        shape = s.shape(2)
        s.case("ravel_multi_index", [s.index(s.broadcastable(shape), 0, n - 1, dtype) for n in dims], dims)
        s.case("unravel_index", s.index(s.shape(s.between(0, 2)), 0, int(np.prod(dims)) - 1, dtype), dims)
    for mode in ("wrap", "clip", ("wrap", "clip"), ("clip", "wrap")):
        s.case("ravel_multi_index", s.index((2, 6), -9, 9), (3, 4), mode=mode)
    s.case("ravel_multi_index", [2, 1], (3, 4))
    s.case("ravel_multi_index", [[2, 0], [1, 3]], (3, 4))
    s.case("ravel_multi_index", [s.index(0, 0, 0), s.index(0, 0, 0)], (3, 4))
    s.case("ravel_multi_index", s.index((3, 2051), 0, 99999), (100000, 100001, 100002))
    s.case("ravel_multi_index", [lit([2**32 + 1, -(2**33)]), [1, 2]], (3, 4), mode="clip")
    for indices, dims in [([3, 0], (3, 4)), ([0, -1], (3, 4)), ([2**32, 0], (3, 4)), ([0], (3, 4)), ([0, 0], (0, 4))]:
        s.fails("ravel_multi_index", lit(indices), dims)
    s.fails("ravel_multi_index", [0, 0], (2**40, 2**40))
    s.fails("ravel_multi_index", [[0, 1], [0, 1, 2]], (3, 4))
    s.fails("ravel_multi_index", [0, 0], (3, 4), mode=("wrap",))
    s.fails("ravel_multi_index", s.ints("float32", (2, 2), 0, 1), (3, 4))
    s.case("unravel_index", 7, (3, 4))
    s.case("unravel_index", [7, 0], 9)
    s.case("unravel_index", 0, ())
    s.case("unravel_index", s.index(0, 0, 0), (3, 4))
    s.case("unravel_index", s.index(2051, 0, 7999), (20, 20, 20))
    s.case("unravel_index", lit([2**32 + 5, 10**15 - 1]), (100000, 100001, 100002))
    for index in (12, -1, 2**32):
        s.fails("unravel_index", lit([0, index]), (3, 4))
    s.fails("unravel_index", s.ints("float32", 2, 0, 1), (3, 4))
    s.fails("unravel_index", [0], (0, 4))
