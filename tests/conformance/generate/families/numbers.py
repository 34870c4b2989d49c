"""JavaScript's whole numbers, which are floats on their own and checked integers beside integers.

A result that must not wrap is compared with the same call on Python's unbounded integers.
"""

import itertools

import numpy as np

from ..calls import BigInt, WholeFloat, WholeInt
from ..dtypes import INTEGERS
from ..operands import lit
from ..reference import function_named
from ..suite import section

OVERFLOWING = ["add", "subtract", "multiply", "power", "floor_divide"]


def unbounded(value):
    if isinstance(value, (list, tuple)):
        return type(value)(map(unbounded, value))
    return value.astype(object) if isinstance(value, np.ndarray) else value


def refusing_to_wrap(name, exact=None):
    """NumPy's function, which raises where its result is not that of exact arithmetic."""
    function = function_named(name)

    def checked(*args, **kwargs):
        options = {key: object if key == "dtype" else value for key, value in kwargs.items() if key != "out"}
        wanted = (exact or function)(*unbounded(args), **options)
        result = function(*args, **kwargs)
        if np.asarray(result).tolist() != np.asarray(wanted).tolist():
            raise OverflowError
        return result

    return checked


def accumulating(name):
    """A ufunc's `at`, which raises where an element would wrap."""
    function = function_named(name)

    def checked(a, indices, b):
        wanted = a.astype(object)
        function(wanted, indices, b)
        # `at` takes a Python int for an int64, which would send uint64 through floats.
        function(a, indices, a.dtype.type(b))
        if a.tolist() != wanted.tolist():
            raise OverflowError

    return checked


def turning_points(is_safe, least, most):
    """The safe integers at which safety ends, and their unsafe neighbours, found by bisection."""
    starts = sorted({least, most, *range(max(least, -2), 3)})
    points = set(starts)
    for low, high in itertools.pairwise(starts):
        while is_safe(low) != is_safe(high) and high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if is_safe(middle) == is_safe(low) else (low, middle)
        points |= {low, high}
    return sorted(filter(is_safe, points)), sorted(itertools.filterfalse(is_safe, points))


@section
def on_either_side_of_overflow(s):
    for name, dtype, number_is_first in itertools.product(OVERFLOWING, INTEGERS, (False, True)):
        least, most = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
        numbers = [2, 3] if name == "power" else [1, 3, 100, (most + 1) // 2]
        extreme = least if number_is_first else -1
        for number in [s.pick(numbers), *([s.pick([-2, -3]) if name == "power" else extreme] if least else [])]:

            def arrange(x, number):
                return (number, x) if number_is_first else (x, number)

            def is_safe(x):
                a, b = arrange(x, number)
                if name == "power" and (b < 0 or b > 64) or name == "floor_divide" and b == 0:
                    return False
                return least <= getattr(np, name)(np.array(a, object), np.array(b, object)) <= most

            safe, unsafe = turning_points(is_safe, least, most)
            if safe:
                s.case.defined_by(refusing_to_wrap(name))(name, *arrange(lit(safe, dtype), WholeInt(number)))
            # Python would take too long over a huge exponent.
            unsafe = [x for x in unsafe if not (name == "power" and number_is_first and x > 99)]
            for x in [x for x in unsafe if x - 1 in safe or x + 1 in safe] or unsafe[:1]:
                s.case.defined_by(refusing_to_wrap(name)).fails(name, *arrange(lit([*safe, x], dtype), WholeInt(number)))


@section
def checked_in_other_forms(s):
    def checked(name):
        return s.case.defined_by(refusing_to_wrap(name))

    pixels, large = lit([200, 100], "uint8"), lit([3, -(2**62)])
    checked("subtract").fails("subtract", pixels, 128)
    checked("subtract").fails("subtract", pixels.target(), 128, out=pixels.target())
    checked("subtract")("subtract", pixels, 128, dtype="int16")
    checked("add").fails("add", lit([100, 127]), 1, out=lit([0, 0], "int8").target())
    checked("add")("add", lit([100, 126]), 1, out=lit([0, 0], "int8").target())
    checked("add")("add", lit([True, False]), 1)
    checked("subtract").fails("subtract", WholeInt(-(2**63)), lit([True, False]))
    checked("multiply")("multiply", 3_000_000_000, 3_000_000_000, dtype="int64")
    checked("multiply").fails("multiply", 3_000_000_000, 4_000_000_000, dtype="int64")
    checked("square").fails("square", 4_000_000_000, dtype="int64")
    for name in ("floor_divide", "remainder", "fmod"):
        exact = refusing_to_wrap(name, exact=np.remainder if name == "fmod" else None)
        s.case.defined_by(exact)(name, 7, lit([1, 2, 5], "int32"))
        s.case.defined_by(exact).fails(name, 7, lit([1, 0], "int32"))
        s.case.defined_by(exact).fails(name, lit([1, 2], "int32"), 0)
        s.case(name, lit([1, 2], "int32"), BigInt(0))
    for name in ("dot", "inner", "outer", "kron", "convolve"):
        for operands in (lambda x, n: (x, n), lambda x, n: (n, x)):
            checked(name)(name, *operands(pixels, 3))
            checked(name)(name, *operands(large, 2))
            checked(name).fails(name, *operands(large, 3))
        s.case(name, large, BigInt(3))
    checked("vdot")("vdot", lit([5], "int8"), 100)
    checked("vdot").fails("vdot", lit([2**62]), 2)
    checked("tensordot")("tensordot", large, 2, 0)
    checked("tensordot").fails("tensordot", large, 3, 0)
    checked("einsum")("einsum", "i,->", lit([2**61, 2**60]), 2)
    checked("einsum").fails("einsum", "i,->", lit([2**61, 2**61]), 2)
    for end in ("prepend", "append"):
        checked("diff")("diff", pixels, **{end: 255})
        checked("diff").fails("diff", lit([2**63 - 1]), **{end: -2})


@section
def accumulated(s):
    for dtype in INTEGERS:
        least, most = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
        quarter = (most + 1) // 4
        trials = [("add.at", most - 6, 2), ("multiply.at", most // 8, 2), ("add.at", quarter - 1, quarter)]
        for name, start, number in trials + ([("add.at", least + 3, -1), ("multiply.at", least // -8, -2)] if least else []):
            case = s.case.defined_by(accumulating(name))
            a = lit([most, start, least], dtype).target()
            case(name, a, lit([1, -2, 1]), WholeInt(number))
            case.fails(name, a, lit([1, -2, 1, 1]), WholeInt(number))
            if dtype != "uint64":
                s.case(name, a, lit([1, -2, 1, 1]), BigInt(number))
    # These go round the whole range, and end where they began.
    s.case.defined_by(accumulating("add.at")).fails("add.at", lit([7], "uint8").target(), s.ints("int32", 256, 0, 0), 1)


@section
def floats_on_their_own(s):
    exact, close, f = s.exact, s.within("close"), WholeFloat
    exact("multiply", f(3e9), f(4e9))
    close("power", f(10), f(20))
    close("power", f(10), f(-3))
    exact("reciprocal", f(4))
    exact("square", f(2**62))
    exact("abs", f(-(2**63)))
    exact("add", True, f(2))
    exact("add", f(1), BigInt(2))
    exact("floor_divide", f(7), f(0))
    exact("remainder", f(7), f(0))
    exact("clip", f(7), f(0), f(5))
    exact("where", s.mask(5), f(1), f(0))
    exact("dot", f(3e9), f(4e9))
    exact("kron", f(3e9), f(4e9))
    exact("einsum", ",", f(3e9), f(4e9))
    exact("stack", [f(1), f(2)])
    exact("append", f(1), f(2))
    exact("scatter", [[0, 1], [2, 0]], f(7), (2, 3))
    close("hypot", lit([3], "int8"), 65504)
    close("hypot", lit([3], "int8"), f(100000))
    s.within("sum")("var", lit([200, 100], "uint8"), mean=f(150))
    for name in ("array", "negative", "zeros_like", "prod", "get_dtype_name", "result_type"):
        exact(name, f(3))
    exact("full", 2, f(1))
    exact("array", [None, 1.5], dtype="float32")
    exact("array", [[1j], [None]], dtype="complex64")
    exact("array", [lit(2.5, "float32"), None], dtype="float32")
    s.fails("array", [None, 1.0], dtype="int32")


@section
def integers_where_they_are_needed(s):
    wide = lit([2**53, 2**53 + 1, 2**53 + 2])
    s.case("left_shift", 1, 3)
    s.case("left_shift", lit([200, 3], "uint8"), 4)
    s.case("invert", 5)
    s.case("arange", 2, 9, 3)
    s.case("result_type", "int8", 2)
    s.case("clip", 7, lit([0, 9], "int8"), 10)
    s.case("append", wide, 5)
    s.case("block_diag", wide, 5)
    s.case("hstack", [wide, 5])
    number = WholeInt(2**53)
    s.case("searchsorted", wide, number, side="right")
    s.case("digitize", number, wide)
    s.case("isin", wide, number)
    s.case("array_equal", lit(2**53 + 1), number)
    s.case("histogram", wide, bins=[0, number, WholeInt(2**53 + 2), WholeInt(2**54)])
    for q in (50, 12.5, lit([25, 50], "float32"), [25.0, 50.0]):
        s.within("close")("percentile", s.reals("float32", 9), q)
