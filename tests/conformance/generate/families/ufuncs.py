"""The methods of binary ufuncs, and `where` and `casting`."""

from ..calls import BigInt
from ..dtypes import ALL, COMPLEX, DISCRETE
from ..operands import lit
from ..suite import section

ASSOCIATIVE = """add multiply maximum minimum fmax fmin logaddexp hypot logical_and logical_or logical_xor
    bitwise_and bitwise_or bitwise_xor""".split()
ORDERED = """subtract divide floor_divide remainder fmod power copysign nextafter arctan2 left_shift right_shift
    equal not_equal less greater_equal""".split()
ROUNDED = ("divide", "power", "arctan2", "hypot", "logaddexp")
CASTINGS = ["no", "equiv", "safe", "same_kind", "unsafe"]


def recorder(s, name):
    return s.within("sum") if name in ROUNDED else s.exact


def dtypes_for(s, name):
    """NumPy keeps float16 in float32 between steps, or not, depending on the layout."""
    left_out = ["float16", "bool", "int8", "uint8", *COMPLEX] if name in ROUNDED else []
    return [s.pick(["float32", "int32"]), s.pick(dtype for dtype in ALL if dtype not in left_out)]


def values(s, name, dtype, shape):
    if name in ("power", "multiply", "left_shift"):
        return s.ints(dtype, shape, 1, 2)
    return s.ints(dtype, shape, 1, 9) if name in ROUNDED else s.ints(dtype, shape)


@section
def folds(s):
    for name in ASSOCIATIVE + ORDERED:
        record = recorder(s, name).either
        for dtype in dtypes_for(s, name):
            rank = s.between(1, 2)
            a = values(s, name, dtype, s.shape(rank, longest=3))
            record(f"{name}.reduce", a, **s.maybe(axis=s.axis(rank), keepdims=True, initial=1))
            record(f"{name}.accumulate", a, **s.maybe(axis=s.axis(rank)))
        for dtype in s.some(["int32", "float32"] if name in ROUNDED else ["bool", "int32", "int64"], 1):
            a = values(s, name, dtype, (3, 2))
            record(f"{name}.reduce", a, axis=None)
            record(f"{name}.reduce", a, where=s.mask((3, 2)), **s.maybe(initial=1))
            record(f"{name}.reduce", values(s, name, dtype, (0, 2)))
            record(f"{name}.reduceat", values(s, name, dtype, (2, 5)), [0, 3, 1, 1, 4, 2], axis=-1)
            record(f"{name}.outer", values(s, name, dtype, (2, 1)), values(s, name, dtype, 3))
            record(f"{name}.at", values(s, name, dtype, 3).target(), [2, 0, 2, -1], values(s, name, dtype, 4))


@section
def fold_edges(s):
    for name in ("add", "maximum", "subtract"):
        s.exact(f"{name}.reduce", s.ints("int16", ()))
        s.exact(f"{name}.reduce", s.ints("int16", (2, 3)), axis=())
        s.exact(f"{name}.reduce", s.ints("int16", (2, 0)))
        s.exact(f"{name}.reduce", s.ints("int16", (3, 2)), dtype="float32", out=s.ints("float64", 2).target())
        s.exact(f"{name}.reduce", s.ints("int16", (4, 3)), axis=1, initial=7, where=s.mask(3))
        s.exact(f"{name}.accumulate", s.ints("int16", (0, 3)))
        s.exact(f"{name}.accumulate", s.ints("float32", (300, 2)))
        s.exact(f"{name}.accumulate", lit([1, float("nan"), 3.5]))
        s.exact(f"{name}.reduceat", s.ints("float32", 700), [5, 600])
        s.exact(f"{name}.reduceat", s.ints("uint8", (4, 2)), s.ints("int32", 0).on_host())
        s.exact(f"{name}.at", s.ints("float32", 3).target(), s.index(200, -3, 2), s.ints("float32", 200))
        s.fails(f"{name}.accumulate", s.ints("int16", ()))
        s.fails(f"{name}.reduce", s.ints("int16", 2), axis=1)
        for indices in ([3], [-1], [[0]]):
            s.fails(f"{name}.reduceat", s.ints("int16", 3), indices)
    s.exact("floor_divide.accumulate", lit([2**30, *[1, 1, 1, 1, 2] * 28], "int32"))
    s.exact("remainder.at", lit([2**30, 1000], "int32").target(), [0] * 90, lit(range(100, 10, -1), "int32"))
    s.exact("hypot.reduce", lit([-3.0]))
    s.exact("subtract.at", lit([5, 9], "uint8").target(), [1, 1, 0], 4)
    s.exact("subtract.at", lit([5, 9], "uint8").target(), [1, 1, 1], BigInt(4))
    s.exact("add.at", lit([True, True]).target(), [1, 1, 1], -1)
    s.exact("power.at", lit([5, 2], "int16").target(), [1, 1], 3)
    s.exact("bitwise_and.reduce", s.ints("uint64", 0))
    s.fails("power.reduce", lit([2, -1]))
    s.fails("power.at", lit([2, 3]).target(), [0], lit([-1]))
    s.exact("bitwise_and.accumulate", lit([15, 6, 12], "int32"))
    s.exact("logaddexp.outer", lit([1, 2], "float32"), lit([float("-inf")], "float32"))


@section
def masked_ufuncs(s):
    for name in ("add", "subtract", "multiply", "maximum", "less", "floor_divide"):
        for dtype in s.some(ALL, 2):
            shape = s.shape(2)
            operands = [s.ints(dtype, shape), s.ints(dtype, s.broadcastable(shape))]
            s.exact(name, *operands, out=s.ints(dtype, shape).target(), where=s.mask(s.broadcastable(shape)))
    for where in (False, True, [True, False, True]):
        s.exact("negative", s.ints("float32", 3), out=s.ints("float64", 3).target(), where=where)
    data = lit([3, 200, 0], "uint8")
    s.exact("subtract", data, 128, out=s.ints("uint8", 3).target(), where=lit([False, True, False]))
    s.exact("floor_divide", 255, data, out=s.ints("uint8", 3).target(), where=lit([True, True, False]))
    s.exact("power", lit([2, 2]), lit([-1, 3]), out=lit([7, 7]).target(), where=lit([False, True]))
    s.fails("negative", s.ints("int8", 3), out=s.ints("int8", 3).target(), where=s.ints("int8", 3))
    s.fails("negative", s.ints("int8", 3), out=s.ints("int8", 3).target(), where=s.mask((2, 3)))


@section
def masked_reductions(s):
    for name in "sum prod nansum min max nanmin nanmax all any mean nanmean var std nanstd".split():
        record = s.within("sum") if name.endswith(("mean", "var", "std")) else s.exact
        for dtype in s.some(["float64", "float32", s.pick(DISCRETE), s.pick(COMPLEX)], 2):
            shape, options = s.shape(2, longest=3), {"initial": 1} if name[-3:] in ("min", "max") else {}
            mask = s.mask(s.broadcastable(shape))
            record(name, s.ints(dtype, shape, -2, 2), where=mask, **options, **s.maybe(axis=s.axis(2), keepdims=True))
        a = lit([[1, float("nan"), 4, 8], [2, 5, float("inf"), float("nan")]], "float32")
        record.either(name, a, axis=1, where=lit([[True, False, True, True], [True, True, False, True]]))
        s.fails(name, s.ints("float64", 3), where=s.mask((2, 3)), **options)


@section
def castings(s):
    for casting in CASTINGS:
        for _ in range(3):
            first, second, to = (s.pick(ALL) for _ in range(3))
            a, b = s.ints(first, 3, 0, 9), s.ints(s.pick([first, second]), 3, 0, 9)
            s.exact("add", a, b, casting=casting, **s.maybe(dtype=to))
            s.exact("multiply", a, b, casting=casting, out=s.ints(s.pick([first, to]), 3).target())
            s.exact(s.pick(["concatenate", "stack", "hstack", "vstack"]), [a, b], casting=casting, **s.maybe(dtype=to))
            s.exact("concatenate", [a, b], casting=casting, out=s.ints(to, 6).target())
            s.exact.defined_by(lambda a, *rest, **named: a.astype(*rest, **named))(".astype", a, to, casting=casting)
            s.case("can_cast", first, to, casting=casting)
            s.exact("copyto", s.ints(to, (2, 3)).target(), a, casting=casting, **s.maybe(where=s.mask((2, 1))))
    for value in (3, 2.5, True, 1j, -1):
        for dtype in ("bool", "uint8", "float32"):
            s.exact.either("copyto", s.ints(dtype, 2).target(), value)
    s.exact("copyto", s.ints("int8", 2).target(), s.ints("int8", (1, 1, 2)))
    s.fails("copyto", s.ints("int8", 2).target(), s.ints("int8", 3))
    s.fails("add", s.ints("int8", 2), s.ints("int8", 2), casting="some")


@section
def further_folds(s):
    for name in ("gcd", "lcm", "logaddexp2", "heaviside", "float_power"):
        record = s.exact.either if name in ("gcd", "lcm") else s.within("sum").either
        dtype, (low, high) = ("int32", (-30, 30)) if name in ("gcd", "lcm") else ("float32", (0, 2))
        record(f"{name}.reduce", s.ints(dtype, (3, 2), low, high), **s.maybe(axis=-1, initial=2))
        record(f"{name}.reduce", s.ints(dtype, (3, 2), low, high), axis=None)
        record(f"{name}.reduce", s.ints(dtype, (0, 2)))
        record(f"{name}.reduce", lit([-4], dtype))
        record(f"{name}.accumulate", s.ints(dtype, (4, 2), low, high))
        record(f"{name}.reduceat", s.ints(dtype, 5, low, high), [0, 3, 1, 4])
        record(f"{name}.outer", s.ints(dtype, 2, low, high), s.ints(dtype, 3, low, high))
        record(f"{name}.at", s.ints(dtype, 3, low, high).target(), [2, 0, 2], s.ints(dtype, 3, low, high))
    s.exact("gcd.reduce", [12, 18, -30])
    s.exact("lcm.reduce", [4, 6, 10])
    s.exact("lcm.at", lit([4, 9], "int8").target(), [0, 0], 6)
    s.exact("bitwise_or.reduce", [1, 4])
    s.exact("divmod.outer", s.ints("int32", (2, 2), -99, 99), s.ints("int32", 3, 1, 9))
    s.exact("ldexp.outer", s.reals("float32", (2, 2)), s.ints("int32", 3))
    s.exact("ldexp.at", s.reals("float32", 3).target(), [0, 2, 0], s.ints("int32", 3))


@section
def unary_updates(s):
    for name in ("negative", "square", "abs", "invert", "logical_not", "sign", "isnan", "conj", "bitwise_count"):
        for dtype in s.some(ALL, 3):
            record = s.within("close") if dtype in COMPLEX else s.exact
            record(f"{name}.at", s.ints(dtype, 4, -2, 2).target(), s.index(5, -4, 3))
    s.within("close")("sqrt.at", s.ints("float64", (3, 2), 1, 99).target(), [2, 0, 2])
    s.exact("sqrt.at", lit([17, 90], "int16").target(), [1, 1, 0])
    s.exact("negative.at", s.ints("float32", (3, 2)).target(), (lit([0, 0, 2]), lit([1, 0, 1])))
    s.exact("negative.at", s.ints("float32", 5).target(), s.mask(5))
    s.exact("negative.at", s.ints("float32", 3).target(), s.index(0, 0, 0))
    s.fails("negative.at", s.ints("float32", 3).target(), [3])
    s.fails("negative.at", s.ints("float32", 3).target(), [0], 1.5)
    s.fails("subtract.at", s.ints("float32", 3).target(), [0])


@section
def spacing_in_place(s):
    for dtype in ("float16", "float32", "float64", "int16"):
        s.exact("spacing.at", s.ints(dtype, 4).target(), [2, 0, 2])
    s.exact("spacing.at", lit([1e308, -1e308, 3.0]).target(), [0] * 19 + [1] * 60)
    s.exact("spacing.at", s.ints("float32", 5).target(), s.mask(5))
    s.fails("spacing.at", s.ints("float32", 3).target(), [3])
