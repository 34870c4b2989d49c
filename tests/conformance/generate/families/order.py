"""Sorting, searching and sets."""

from functools import partial

import numpy as np
from numpy import inf, nan

from ..calls import Call
from ..dtypes import ALL, COMPLEX, FLOATS, INEXACT, REAL
from ..operands import LAYOUTS, listed, lit
from ..suite import section

LENGTHS = [1, 2, 17, 255, 256, 257, 1025, 5003]


def ascending(operand):
    return Call("sort", operand, kind="stable")


def sorted_in_place(a, axis):
    a.sort(axis)
    return a


@section
def sorting(s):
    # Every kind of sort is stable here, which is one of the orders that NumPy allows for each.
    stable = {name: s.case.defined_by(partial(getattr(np, name), stable=True)) for name in ("sort", "argsort")}
    for name, case in stable.items():
        for dtype in ALL:
            s.case(name, listed("patterns", dtype), kind="stable")
            s.case(name, s.any(dtype, 2053, layout=""), stable=True)
            case(name, s.ints(dtype, 300, -3, 3, layout=""))
        for dtype in INEXACT:
            case(name, s.drawn("zeros", dtype, 70, ""))
        for length in LENGTHS:
            case(name, s.any("float32", length, layout=""))
        for dtype in ("float32", "int64"):
            case(name, s.ints(dtype, 70001, -9999, 9999, layout=""))
        for layout in LAYOUTS:
            case(name, s.ints("int16", (3, 4, 5), layout=layout), axis=s.axis(3))
        for shape, axis in [
            ((3, 1031), -1),
            ((1031, 3), 0),
            ((1031, 3), 1),
            ((4, 5), None),
            ((0,), 0),
            ((2, 0), 0),
            ((), None),
        ]:
            case(name, s.any("float32", shape), axis=axis)
        for step in ("::1", "::-1"):
            case(name, Call(".get", Call("arange", 3001), step))
        for kind in ("quicksort", "mergesort", "heapsort"):
            s.case(name, s.reals("float64", 20), kind=kind)
        case(name, [3.0, 1.0, 2.0])
        case(name, s.any("int32", 5).target().as_typed())
        s.either(name, s.any("int8", ()))
        for options in ({"axis": 2}, {"axis": (0, 1)}, {"kind": "bubble"}, {"kind": "stable", "stable": True}):
            s.fails(name, s.any("int8", (2, 3)), **options)
    in_place = s.case.defined_by(sorted_in_place)
    in_place(".sort", s.ints("int16", (3, 4), layout="S").target(), axis=0)
    in_place.fails(".sort", s.ints("int16", 3).read_only_target(), axis=0)
    in_place.fails(".sort", s.ints("int16", 3).target(), axis=None)
    s.fault("sort-negative-nan")("sort", lit([2.5, -nan, inf, -8.0, nan, -inf], "float32"))
    s.fault("argsort-stable-ties-inf-nan")("argsort", lit([inf, 4.0, nan, 4.0, inf, -inf, 4.0]), kind="stable")


@section
def searching(s):
    for side in ("left", "right"):
        for dtype in ALL:
            s.case("searchsorted", ascending(s.drawn("patterns", dtype, 40, "")), listed("patterns", dtype), side=side)
        s.case(
            "searchsorted", ascending(s.ints("int32", 5003, -999, 999)), s.ints("int32", (41, 37), -1100, 1100), side=side
        )
        unsorted = s.ints("float32", 30)
        s.case("searchsorted", unsorted, s.ints("float32", 9), side=side, sorter=Call("argsort", unsorted, stable=True))
        for needle in (2, 2.5, 300, -1, nan, [2.0, 0.5], s.ints("float32", 5), s.any("uint8", (0, 2))):
            s.case("searchsorted", lit([0, 2, 2, 3, 255], "uint8", "R"), needle, side=side)
    s.case("searchsorted", lit([0.1, 0.2], "float32"), lit([0.1, 0.2]), side="right")
    s.case("searchsorted", s.any("int8", 0), s.any("int8", 3))
    a = lit([1, 2, 3])
    for options in ({"side": "middle"}, {"sorter": [0, 1]}, {"sorter": [0, 3, 2]}, {"sorter": lit([0.0, 1.0, 2.0])}):
        s.fails("searchsorted", a, 2, **options)
    s.fails("searchsorted", s.any("int8", (2, 2)), 1)
    s.fails("searchsorted", s.any("int8", ()), 1)


@section
def digitizing(s):
    for dtype in ALL:
        s.case("digitize", s.ints(dtype, 30, -2, 9, layout=""), lit([0, 1, 1, 4, 7], dtype))
    for bins in ([-2.0, 0.0, 0.0, 2.5], [3.0, 1.0, 1.0, -2.0], [1.0], [1.0, 1.0], []):
        for right in (False, True):
            s.case("digitize", listed("edges", "float64"), bins, right=right)
    s.case("digitize", s.ints("int16", (41, 37), -99, 99), lit([50, 7, -20], "float32"), right=True)
    s.case("digitize", 2.5, [1.0, 3.0])
    s.case("digitize", s.any("float32", (0, 2)), [1.0, 3.0])
    for bins in ([1.0, 3.0, 2.0], lit([1.0, 3.0, 2.0]), [[1.0, 2.0]]):
        s.fails("digitize", s.ints("float64", 3), bins)


@section
def unique(s):
    value = s.within("value")
    flags = ["return_index", "return_inverse", "return_counts"]
    everything = dict.fromkeys(flags, True)
    for dtype in ALL:
        value("unique", s.ints(dtype, 40, -3, 3, layout=""))
        if dtype in REAL:
            value("unique", s.drawn("patterns", dtype, 60, ""), **everything)
    for dtype in COMPLEX:
        value("unique", s.ints(dtype, 40, -1, 1, layout=""), **everything)
        value("unique", lit([complex(nan, 1), 2, complex(nan, 1), 1j, 2], dtype), **everything)
    for dtype in FLOATS:
        value("unique", s.drawn("gaps", dtype, 30, ""))
        value("unique", s.drawn("gaps", dtype, 30, ""), equal_nan=False, **everything)
    for chosen in [[flag] for flag in flags] + [flags[:2], flags[1:], flags[::2]]:
        value("unique", s.ints("int32", (3, 4)), **dict.fromkeys(chosen, True))
    for dtype in ("bool", "int8", "float32", "complex128"):
        value("unique", s.ints(dtype, (20, 2), -1, 1), axis=0, **everything)
    value("unique", s.ints("int32", (2, 12, 2), 0, 1), axis=-2, **everything)
    value("unique", s.ints("uint8", (60, 7), 0, 1), axis=0, **everything)
    value("unique", lit([[nan, 1], [0, 2], [nan, 1], [nan, 0], [-0.0, 2]]), axis=0, **everything)
    value("unique", s.ints("int32", (3, 0)), axis=0, **everything)
    value("unique", s.ints("int32", 9), axis=0)
    value("unique", s.ints("int32", 20011, -3000, 3000), **everything)
    value("unique", s.ints("int32", 9), sorted=True)
    for shape in ((), (0,), (2, 0)):
        value("unique", s.ints("int32", shape), **everything)
    value("unique", s.ints("int32", (0, 2)), axis=0)
    s.fails("unique", s.any("int8", (2, 3)), axis=2)


@section
def membership(s):
    for dtype in ALL:
        s.case("isin", listed("edges", dtype), s.drawn("edges", dtype, 200 if dtype in COMPLEX else 9, ""))
    a = s.ints("int32", (3, 4))
    for tested in (3, [1.0, 2.5, -4.0], s.ints("uint8", (2, 3)), s.ints("float32", 6), s.any("int32", 0)):
        s.case("isin", a, tested)
        s.case("isin", a, tested, invert=True)
    for kind in ("sort", "table"):
        s.case("isin", a, s.ints("int32", 6), kind=kind)
    s.case("isin", lit([4, 1, 7, 2]), lit([2, 9, 4]), assume_unique=True)
    s.case("isin", lit([nan, 0.0, -0.0, 1.0]), lit([nan, -0.0]))
    s.case("isin", s.ints("int32", 5003, 0, 9999), s.ints("int32", 3001, 0, 9999))
    signed, unsigned = lit([-1, 2**62 + 1, 5, 2**62 + 2]), lit([2**64 - 1, 2**62 + 1, 5, 2**62], "uint64")
    s.case("isin", signed, unsigned)
    s.case("isin", unsigned, signed, invert=True)
    s.case("isin", 2, [1.0, 2.0])
    s.case("isin", s.any("int8", (0, 2)), [1.0])
    s.fails("isin", a, a, kind="hash")
    s.fails("isin", s.ints("float32", 3), [0.5], kind="table")


@section
def partitions(s):
    """Only the places in `kth` are specified. tests/package/partition.test.mjs checks the rest."""
    value = s.within("value")
    for dtype in ALL:
        # Taking every place leaves one result.
        value("partition", s.ints(dtype, (2, 5), layout=""), list(range(5)))
        value.sampled(":", 77)("partition", s.any(dtype, (2, 300), layout="") if dtype in REAL else s.ints(dtype, (2, 300)), 77)
        s.case("argpartition", lit([[1, 0], [0, 1]], dtype), 0)
    for name in ("partition", "argpartition"):
        for layout in "TRSOM":
            value(name, s.reals("float32", (3, 3, 3), layout=layout), [0, -1], axis=s.axis(3))
        for kth in (0, -1, 613, [900, 5, -300]):
            value.sampled(kth)(name, s.reals("float64", 1031, layout=""), kth)
        value.sampled(100)(name, s.reals("float32", (200, 3), layout="M"), 100, axis=0)
        value(name, lit([[2, nan], [-inf, 0]]), lit([1, 2], "uint8"), axis=None, kind="introselect")
        value(name, lit([2.5, 1.5]), lit(1))
        for shape, axis in [((0,), 0), ((2, 0), 0), ((2, 0), 1), ((), None), ((), -1)]:
            value.either(name, s.ints("int8", shape), 0, axis=axis)
        for length in (3, 300):
            for kth in (length, -length - 1, lit([0, length]), 0.5, True, [[0]]):
                s.fails(name, s.ints("float32", length), kth)
        s.fails(name, s.ints("int8", 3), 0, axis=1)
        s.fails(name, s.ints("int8", 3), 0, kind="quicksort")
    in_place = s.case.defined_by(lambda a, *rest, **named: a.partition(*rest, **named) or a)
    in_place(".partition", s.ints("int16", (3, 4), layout="S").target(), 1, axis=0)
    in_place.fails(".partition", s.ints("int16", 3).read_only_target(), 1)
    in_place.fails(".partition", s.ints("int16", 3).target(), 3)
    s.case(".argpartition", lit([3, 1, 2], "int8"), 1)


@section
def sorting_by_keys(s):
    for dtype in ALL:
        s.case("lexsort", s.ints(dtype, (3, 40), 0, 2, layout=""))
        s.within("value")("sort_complex", s.ints(dtype, (2, 5), layout=""))
    s.case("lexsort", [s.drawn("gaps", "float32", 60), s.any("bool", 60), s.drawn("zeros", "float64", 60)])
    for axis in (0, -1, -2):
        s.case("lexsort", [s.ints("int16", (4, 3, 5)), s.ints("uint8", (4, 3, 5), 0, 1)], axis=axis)
    for shape in ((3,), (2, 0), (1, 4), (0, 3), ()):
        s.either("lexsort", s.ints("int8", shape))
    s.fails("lexsort", [s.ints("int8", 3), s.ints("int8", 2)])
    s.fails("lexsort", s.ints("int8", (2, 3)), axis=1)
    s.exact("sort_complex", lit([complex(1, nan), 2, complex(nan, 1), 1 - 1j, -inf], layout="R"))
    for shape in ((0,), ()):
        s.either("sort_complex", s.ints("float32", shape))


@section
def distinct_values(s):
    # NumPy leaves the order of these values open.
    in_order = s.within("value").defined_by(lambda x: np.sort(np.unique_values(x)))
    for name in ("unique_values", "unique_counts", "unique_inverse", "unique_all"):
        case = in_order if name == "unique_values" else s.within("value")
        for dtype in ALL:
            case(name, s.ints(dtype, 30, -2, 2, layout=""))
        case(name, lit([[2, nan], [inf, 2], [-0.0, 0.0]], "float32", "M"))
        for shape in ((), (0,), (2, 0)):
            case(name, s.ints("int16", shape))
    in_order("unique_values", lit([nan, 1, nan]))
    s.within("value")("unique_counts", lit([nan, 1, nan]))


@section
def set_operations(s):
    value = s.within("value")
    for name in ("intersect1d", "union1d", "setdiff1d", "setxor1d"):
        for dtype in ALL:
            value(name, s.ints(dtype, 12, -2, 4, layout=""), s.ints(dtype, 5, -2, 4, layout=""))
        value(name, s.ints("int8", (3, 4), layout="M"), s.ints("float32", (2, 3)))
        value(name, s.ints("int64", 9), s.ints("uint64", 9))
        value(name, lit([nan, 1, -0.0, nan, inf]), lit([0.0, nan, 2, inf]))
        value(name, s.ints("int16", 9, 0, 4), 3)
        for first, second in ((0, 3), (3, 0), (0, 0), ((), ())):
            value(name, s.ints("int16", first), s.ints("int16", second))
        if name != "union1d":
            value(name, lit([[5, 1], [3, 9]], "int32"), lit([9, 2, 1], "int32"), assume_unique=True)
    value("intersect1d", s.ints("float32", (4, 5)), s.ints("int8", 30), return_indices=True)
    value("intersect1d", lit([5, 1, 3]), lit([3, 4, 5]), True, True)
    value("intersect1d", s.ints("int8", 0), s.ints("int8", 3), return_indices=True)


@section
def membership_of_many_integers(s):
    """A narrow range of test elements becomes a table of bits, and a wide one is searched."""
    for dtype, low, high in [("int8", -128, 127), ("uint16", 0, 400), ("int64", -200, 200)]:
        for tested in [s.ints(dtype, 40, low // 2, high // 2), lit([low, high], dtype), lit([7], dtype)]:
            s.case("isin", s.ints(dtype, (20, 15), low, high), tested, invert=s.pick([False, True]))
    s.case("isin", s.ints("int32", 300, -9, 9), lit([-(2**31), -3, 4, 2**31 - 1], "int32"))
    s.case("isin", s.any("bool", 300), lit([True], "bool"))
