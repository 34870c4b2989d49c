"""Views and joins: the shape functions of the core."""

import math

from ..calls import Call
from ..dtypes import ALL, WIDTHS
from ..operands import LAYOUTS
from ..suite import section


@section
def reshaping(s):
    for dtype in ALL:
        s.case("reshape", s.any(dtype, (2, 3, 4)), s.pick([(4, 6), (-1,), 24, (3, -1, 2), (2, 12), (1, 6, 1, 4)]))
        s.case("ravel", s.any(dtype))
        s.case("flatten", s.any(dtype))
    for layout in LAYOUTS:
        for shape in [(6, 4), (2, 3, 2, 2)]:
            s.case(".reshape", s.any("int16", (2, 3, 4), layout), shape)
    for old, new in [((), (1, 1)), ((1, 1), ()), ((0, 3), (3, 0, 5)), ((0, 3), (-1, 3)), ((), -1)]:
        s.case("reshape", s.any("float32", old), new)
    for old, new in [((2, 3), (4,)), ((2, 3), (-1, -1)), ((2, 3), (4, -1)), ((0, 3), (0, -1)), ((2, 3), (2.5, 2))]:
        s.fails("reshape", s.any("float32", old), new)
    s.fails("reshape", s.any("float32", 2), (2**32 + 2,))
    for name in ("ravel", "flatten", ".ravel", ".flatten"):
        s.case(name, s.any("uint8", ()))
        s.case(name, s.any("uint8", (2, 0)))
    s.case("flatten", [[1.0, 2.0], [3.0, 4.0]])
    s.case("flatten", s.any("int32", (2, 3)).as_record())


@section
def moving_axes(s):
    for dtype in ALL:
        rank = s.between(2, 4)
        shape, count = s.shape(rank), s.between(1, rank)
        s.case(s.pick(["transpose", ".transpose"]), s.any(dtype, shape), **s.maybe(axes=s.axes(rank, rank)))
        s.case("moveaxis", s.any(dtype, shape), s.axes(rank, count), s.axes(rank, count))
        s.case(s.pick(["swapaxes", ".swapaxes"]), s.any(dtype, shape), s.axis(rank), s.axis(rank))
        s.case("expand_dims", s.any(dtype, shape), s.pick([s.axis(rank + 1), s.axes(rank + 2, 2)]))
        s.case("squeeze", s.any(dtype, (1, 3, 1, 2)), **s.maybe(axis=s.pick([0, -2, (0, 2), (), None])))
        s.case("flip", s.any(dtype, shape), **s.maybe(axis=s.pick([s.axis(rank), s.axes(rank)])))
        s.case("unstack", s.any(dtype, shape), **s.maybe(axis=s.axis(rank)))
    for name in ("transpose", "squeeze", "flip"):
        for shape in [(), (1, 0, 2), (1, 1)]:
            s.case(name, s.any("int32", shape))
    a = s.any("int32", (2, 3, 4))
    s.case("moveaxis", a, 0, -1)
    s.case("moveaxis", a, (), ())
    s.case("flip", a, ())
    s.case("expand_dims", 2.5, 0)
    s.case("unstack", s.any("int8", (0, 2)))
    s.case("unstack", s.any("int8", 2))
    for axes in [(0, 1), (0, 1, 1), (0, 1, 3), (0, 1, -4)]:
        s.fails("transpose", a, axes)
    for source, destination in [(3, 0), (0, -4), ((0, 0), (1, 2)), ((0, 1), (2, 2)), ((0, 1), (1,))]:
        s.fails("moveaxis", a, source, destination)
    for name, axis in [("expand_dims", 4), ("expand_dims", (0, 0)), ("squeeze", 0), ("squeeze", 3), ("flip", -4)]:
        s.fails(name, a, axis)
    s.fails("flip", a, (1, -2))
    s.fails("flip", a, 1.5)
    s.fails("swapaxes", a, 0, 3)
    s.fails("unstack", a, axis=3)
    s.fails("unstack", s.any("int8", ()))


@section
def broadcasting(s):
    for dtype in ALL:
        shape = s.shape(3)
        s.case("broadcast_to", s.any(dtype, s.broadcastable(shape)), shape)
        s.case("broadcast_arrays", s.any(dtype, s.broadcastable(shape)), s.any(s.pick(ALL), s.broadcastable(shape)))
        for name in ("atleast_1d", "atleast_2d", "atleast_3d"):
            s.case(name, s.any(dtype, s.shape(s.between(0, 4))))
    for old, new in [((1,), 0), ((), ()), ((1, 3), (0, 3)), ((), 4)]:
        s.case("broadcast_to", s.any("int8", old), new)
    for old, new in [((3,), (2,)), ((2, 3), (3,)), ((3,), (1,)), ((1,), (-1,)), ((1,), ()), ((0,), (2,))]:
        s.fails("broadcast_to", s.any("int8", old), new)
    s.case("broadcast_arrays", s.any("int8", (2, 1)), [1.0, 2.0, 3.0], 4)
    s.case("broadcast_arrays", s.any("int8", (2, 1)), s.any("int8", 0))
    s.case("broadcast_arrays", s.any("int8", 2))
    s.fails("broadcast_arrays", s.any("int8", 2), s.any("int8", 3))
    for name in ("atleast_1d", "atleast_2d", "atleast_3d"):
        s.case(name, 5, [1.0, 2.0], s.any("uint16", (2, 3)))
        s.case(name, s.any("uint16", 0))


@section
def views_write_through(s):
    views = [
        ("transpose",), ("swapaxes", 0, 1), ("moveaxis", 0, -1), ("expand_dims", 1), ("squeeze",), ("flip",),
        ("atleast_3d",), ("reshape", (2, 2, 3)), ("reshape", (3, 4)), ("ravel",), ("flatten",),
    ]  # fmt: skip
    for name, *args in views:
        for layout in ("", "O"):
            s.case(".set", Call(name, s.any("int16", (4, 3), layout).target(), *args), [1], 7)
    s.fails(".set", Call("broadcast_to", s.any("int16", 3).target(), (2, 3)), [0], 7)
    s.fails(".set", Call("diagonal", s.any("int16", (3, 3)).target()), [0], 7)


@section
def joining(s):
    def resized(shape, axis):
        lengths = list(shape)
        lengths[axis] = s.between(0, 3)
        return lengths

    for dtype in ALL:
        shape = s.shape()
        axis = s.axis(len(shape))
        s.case("concatenate", [s.any(dtype, resized(shape, axis)) for _ in range(3)], axis=axis)
        s.case("concatenate", [s.ints(dtype, 3), s.ints(s.pick(ALL), 2)])
        s.case("stack", [s.any(dtype, shape), s.any(dtype, shape)], **s.maybe(axis=s.axis(len(shape) + 1)))
        s.case("hstack", [s.any(dtype, resized(shape, min(1, len(shape) - 1))), s.any(dtype, shape)])
        s.case("vstack", [s.any(dtype, shape), s.any(dtype, shape)])
    for dtype in WIDTHS:
        s.case("concatenate", [s.any(dtype, (67, n)) for n in (31, 1, 18)], axis=1)
    for name in ("concatenate", "stack", "hstack", "vstack"):
        s.case(name, [s.any("int8", (1, 3)) for _ in range(20)])
        s.case(name, s.any("float32", (3, 2, 2)))
        s.case(name, [[1.0, 2.0], s.ints("int8", 2).as_typed()])
        s.case(name, [s.ints("int8", 2), s.ints("uint8", 2)], dtype="float32")
        s.case(name, [s.any("int8", 0), s.any("float16", 0)])
        s.fails(name, [s.ints("float32", 2), s.ints("float32", 2)], dtype="int32")
        s.fails(name, [s.any("int8", (2, 3)), s.any("int8", (3, 2))])
        s.fails(name, [])
        s.either(name, [s.any("int8", ()), s.any("int8", ())])
        s.either(name, [s.any("int8", 3), s.any("int8", (2, 3))])
    shapes = [s.shape(), (), s.shape()]
    s.case("concatenate", [s.any("uint16", shape) for shape in shapes], axis=None)
    out = s.any("int32", sum(map(math.prod, shapes))).target()
    s.case("concatenate", [s.any("int16", shape) for shape in shapes], axis=None, out=out)
    s.case("stack", [s.any("int16", 3), s.any("int16", 3)], axis=1, out=s.any("int16", (3, 2)).target())
    s.fails("concatenate", [s.any("int8", 2)], axis=1)
    s.fails("stack", [s.any("int8", 2)], axis=-3)
