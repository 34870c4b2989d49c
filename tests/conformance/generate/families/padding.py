"""`pad` in each mode but the statistical ones, which are among the reductions."""

from ..dtypes import ALL, INEXACT, INTEGERS, WIDTHS
from ..operands import lit
from ..suite import section

COPYING_MODES = ["constant", "edge", "reflect", "symmetric", "wrap"]


def per_side(s, rank, first, last):
    """A value for each side of each axis, in one of the forms that `pad` takes."""

    def pair():
        return (s.between(first, last), s.between(first, last))

    each_axis = [pair() for _ in range(rank)]
    return s.pick([pair()[0], pair()[:1], pair(), [pair()], each_axis, each_axis, each_axis])


@section
def pad_by_copying(s):
    for mode in COPYING_MODES:
        for dtype in ALL:
            shape = s.shape()
            s.case("pad", s.any(dtype, shape), per_side(s, len(shape), 0, s.pick([2, 9])), mode=mode)
        for dtype in WIDTHS:
            s.case("pad", s.any(dtype, (47, 53)), per_side(s, 2, 1, 70), mode=mode)
        for length in (1, 2, 3, 5):
            s.case("pad", s.any("int16", length), (s.between(5, 17), s.between(0, 17)), mode=mode)
        s.case("pad", s.any("uint8", (2, 1, 3, 2, 2)), 1, mode=mode)
        s.case("pad", s.any("uint8", (2, 3)), 0, mode=mode)
        s.case("pad", s.any("uint8", (2, 3)), [[1], [2]], mode=mode)
        s.case("pad", s.any("uint8", ()), 2, mode=mode)
        s.case("pad", s.any("uint8", (0, 2)), [(0, 0), (1, 2)], mode=mode)
        s.either("pad", s.any("uint8", (0, 2)), 1, mode=mode)
        s.case("pad", s.any("float32", (2, 3)).as_record(), lit([[1, 0], [2, 3]]).on_host(), mode=mode)
    s.case("pad", s.any("float32", 3).as_typed(), 2)
    s.case("pad", [[1.0, 2.0]], 1)
    s.within("free")("pad", s.any("int16", (2, 3)), [(1, 2), (0, 3)], mode="empty")
    s.within("free")("pad", s.any("complex64", (0, 3)), 1, mode="empty")
    s.case("pad", s.any("int16", (2, 3)), 0, mode="empty")


@section
def pad_with_constants(s):
    for dtype in ALL + WIDTHS:
        rank = s.between(1, 3)
        s.case("pad", s.any(dtype, s.shape(rank)), per_side(s, rank, 1, 3), constant_values=per_side(s, rank, 0, 99))
    for dtype in ALL:
        s.case("pad", s.any(dtype, 2), 1, constant_values=s.any(dtype, s.pick([(), 2])).on_host())
    for dtype, value in [("int8", -2.75), ("bool", 0.5), ("float16", 0.1), ("complex64", 1 - 2j), ("int64", 2**62 + 1)]:
        s.case("pad", s.any(dtype, 2), 1, constant_values=value)
    for value in (float("nan"), float("-inf"), lit(-0.0), lit([[1, 2], [3, 4]], "int8")):
        s.exact("pad", s.ints("float32", (1, 2)), 1, mode="constant", constant_values=value)


@section
def pad_by_arithmetic(s):
    for dtype in ALL:
        case = s.within("sum") if dtype in INEXACT else s.case
        rank = s.between(1, 2)
        ends = per_side(s, rank, 0, 20)
        case("pad", s.ints(dtype, s.shape(rank, 2), -30, 30), per_side(s, rank, 0, 3), mode="linear_ramp", end_values=ends)
        case("pad", s.reals(dtype, 2, -30, 30), (3, 5), mode="linear_ramp")
        for mode in ("reflect", "symmetric"):
            rank = s.between(1, 2)
            operand = s.any(dtype, s.shape(rank)) if dtype in INTEGERS else s.ints(dtype, s.shape(rank))
            s.within("value")("pad", operand, per_side(s, rank, 0, 9), mode=mode, reflect_type="odd")
    s.case("pad", s.ints("int32", (3, 2, 2), -99, 99), [(7, 2), (3, 6), (5, 1)], mode="linear_ramp", end_values=(-11, 40))
    s.case("pad", s.ints("int32", (31, 29), -999, 999), 13, mode="linear_ramp", end_values=-5)
    s.case("pad", s.ints("int16", 2), 4, mode="linear_ramp", end_values=7.5)
    s.case("pad", s.any("int16", 4), 6, mode="reflect", reflect_type="even")


@section
def pad_refusals(s):
    a = s.any("int16", (2, 3))
    for width in (-1, (1, -1), [(1, 1), (0, -2)], (1, 2, 3), [(1, 1)] * 3, [(1, 2, 3)] * 2, [(1, 1), (1,)], 1.5, (1, 0.5)):
        s.fails("pad", a, width)
    for options in (
        {"mode": "mirror"},
        {"constant_values": (1, 2, 3)},
        {"constant_values": [(1, 2)] * 3},
        {"constant_values": float("nan")},
        {"end_values": 1},
        {"colour": 1},
        {"mode": "edge", "constant_values": 1},
        {"mode": "wrap", "reflect_type": "odd"},
        {"mode": "reflect", "stat_length": 1},
        {"mode": "empty", "constant_values": 1},
        {"mode": "linear_ramp", "end_values": (1, 2, 3)},
    ):
        s.fails("pad", a, 1, **options)
    s.fails("pad", s.any("int16", 0), 1, mode="linear_ramp")
    s.fails("pad", a)
