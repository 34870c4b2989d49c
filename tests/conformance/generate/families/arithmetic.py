"""The arithmetic and comparisons of the core, and through them promotion, `out` and operand forms."""

from ..calls import BigInt, Call, exactly
from ..dtypes import ALL, COMPLEX, DISCRETE, INEXACT, INTEGERS, TYPED, WIDTHS
from ..operands import LAYOUTS, listed, lit
from ..suite import section

ARITHMETIC = ["add", "subtract", "multiply", "divide"]
COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]


def recorder(s, name, *dtypes):
    """Complex products and quotients are formulas; the rest round once."""
    is_formula = name in ("multiply", "divide") and any(dtype in COMPLEX for dtype in dtypes)
    return s.within("close" if is_formula else "rounded")


@section
def arithmetic_by_dtype(s):
    for name in ARITHMETIC:
        for dtype in ALL:
            shape = s.shape(2, longest=3)
            values = s.any if dtype in DISCRETE else s.reals
            recorder(s, name, dtype)(name, values(dtype, shape), values(dtype, s.broadcastable(shape)))
        for dtype in DISCRETE + ["float64"]:
            s.exact(name, listed("edges", dtype, column=True), listed("edges", dtype))
        s.exact(name, s.any("float64", 3000), s.any("float64", 3000))
        s.exact(name, s.reals("float64", 3000), s.reals("float64", 3000))
        for dtype in ("float16", "float32"):
            s.within("rounded")(name, listed("corners", dtype, column=True), listed("corners", dtype))
            s.within("rounded")(name, s.drawn("edges", dtype, 60), s.drawn("edges", dtype, 60))
        for dtype in COMPLEX:
            recorder(s, name, dtype)(name, s.drawn("corners", dtype, 60), s.drawn("corners", dtype, 60))
    for dtype, big in zip(COMPLEX, (1e30, 1e300)):
        extremes = lit([big + big * 1j, (1 + 2j) / big, big + 1j], dtype)
        s.within("close")("divide", extremes, lit([2 * big - big * 1j, (3 - 1j) / big, 1 + big * 1j], dtype))
    for dtype in ALL:
        s.exact("negative", listed("edges", dtype))
        s.exact(s.pick(["negative", ".negative"]), s.any(dtype))
        for name in ("add", "multiply"):
            s.exact(name, s.ints(dtype, (53, 41), 1, 9), s.ints(dtype, s.pick([(53, 41), (41,), (53, 1)]), 1, 9))


@section
def comparisons(s):
    for name in COMPARISONS:
        for dtype in ALL:
            pool = "corners" if dtype in COMPLEX else "patterns"
            s.case(name, listed(pool, dtype, column=True), listed(pool, dtype))
        for first, second in [("int64", "uint64"), ("uint64", "int8"), ("int64", "float64"), ("int32", "float32")]:
            s.case(name, listed("edges", first, column=True), listed("edges", second))
        for _ in range(4):
            shape = s.shape()
            s.case(name, s.ints(s.pick(ALL), shape, -2, 2), s.ints(s.pick(ALL), s.broadcastable(shape), -2, 2))
        s.case(f".{name}", s.ints(s.pick(WIDTHS), 4099), 1)
        for scalar in (300, -1, 2**63, 2**70, -(2**70), 0.5, float("nan")):
            s.case(name, listed("edges", s.pick(INTEGERS)), scalar)
        s.case(name, 0.1, lit([0.1, 0.2], "float32"))
        s.case(name, s.ints("int8", 5), s.ints("int8", 5), out=s.any(s.pick(ALL), 5).target())
        s.fails(name, s.any("int8", 2), s.any("int8", 3))


@section
def promotion(s):
    for i, first in enumerate(ALL):
        for second in ALL[i + 1 :]:
            name, (left, right) = s.pick(ARITHMETIC), s.some([first, second], 2)
            recorder(s, name, left, right)(name, s.ints(left, 2, 1, 99), s.ints(right, s.pick([2, ()]), 1, 99))
        for scalar in (True, 3, 2.5, 1.5 + 2j):
            name = s.pick(ARITHMETIC)
            case = recorder(s, name, first, "complex128" if isinstance(scalar, complex) else first)
            case(name, *s.some([s.ints(first, 2, 1, 9), scalar], 2))
    for dtype, scalar in [("uint8", 300), ("uint8", -1), ("int8", 128), ("int64", 2**63), ("uint64", -1), ("int32", 2**31)]:
        s.fails(s.pick(ARITHMETIC[:3]), s.ints(dtype, 2), scalar)
        s.exact("divide", s.ints(dtype, 2, 1, 9), scalar)
    s.case("add", s.ints("uint64", 2), 2**63 + 1)
    s.case("add", s.ints("int64", 2), 2**53 + 1)
    s.case("add", lit([100, 200], "uint8"), BigInt(200))
    s.case("add", s.ints("float16", 2), 70000)
    s.case("multiply", s.ints("float32", 2, 1, 9), 1e-60)
    for left, right in [(1, 2), (1, 2.5), (True, True), (True, 2), (1j, 2), (2**62, 2**62)]:
        s.case("add", exactly(left), exactly(right))
    s.case("divide", 1, 0)
    s.case("negative", BigInt(3))
    s.fails("subtract", True, False)


@section
def operand_forms(s):
    for dtype in TYPED:
        s.case("add", s.ints(dtype, 3).as_typed(), s.ints(dtype, (2, 3)).as_record())
        s.case("add", s.ints(dtype, 3).on_host(), 1, out=s.any(dtype, 3).target().as_typed())
    for dtype in ("bool", "int64", "float64", "complex128"):
        s.case("add", s.ints("float32", (2, 3)), s.ints(dtype, 3).as_list())
    for left in LAYOUTS:
        for right in s.some(LAYOUTS, 3):
            dtype = s.pick(WIDTHS)
            s.case(".subtract", s.ints(dtype, (3, 2, 5), layout=left), s.ints(dtype, (3, 2, 5), layout=right).on_host())
    for name in ARITHMETIC:
        for left, right in [((0,), ()), ((2, 0), (1, 1)), ((), ()), ((0, 1), (3,))]:
            s.case(name, s.ints("int16", left, 1, 9), s.ints("int16", right, 1, 9))
        s.fails(name, s.any("int8", (2, 3)), s.any("int8", 2))
        s.fails(name, s.any("int8", 0), s.any("int8", 2))
        s.fails(name, s.any("int8", 2))
        s.fails(name, s.any("int8", 2), 1, axis=0)
        s.within("rounded")(name, s.ints("int8", 3, 90, 120), s.ints("int8", 3, 60, 80), dtype="float32")
    s.case("add", s.any("int8", 9), s.any("int8", 9), dtype="int16")
    s.fails("add", s.ints("float32", 2), 1, dtype="int32")


@section
def out_parameter(s):
    for dtype in ALL:
        shape = s.shape()
        s.case("add", s.ints(dtype, s.broadcastable(shape)), s.ints(dtype, shape[-1]), out=s.any(dtype, shape).target())
        for out_dtype in s.some(ALL, 3):
            s.case("multiply", s.ints(dtype, 3, 1, 99 if dtype in DISCRETE else 9), BigInt(3), out=s.any(out_dtype, 3).target())
    for dtype in WIDTHS:
        a = s.ints(dtype, 2051, 1, 9).target()
        s.case("add", Call(".get", a, ":-1"), Call(".get", a, "1:"), out=Call(".get", a, "1:"))
        s.case("subtract", Call("flip", a), a, out=a)
        s.case("multiply", a, a, out=a)
        s.case("add", a, Call(".get", a, "3:4"), out=a)
        square = s.ints(dtype, (5, 5), 1, 9).target()
        s.case("add", square, Call("transpose", square), out=square)
        s.case("negative", s.ints(dtype, (), 1, 9), out=s.any(dtype, (), "O").target())
    s.fails("add", s.any("int8", (2, 3)), 1, out=s.any("int8", 3).target())
    s.fails("add", s.any("int8", 3), 1, out=s.any("int8", 4).target())
    s.fails("add", s.any("int8", 3), 1, out=s.any("int8", (2, 3)).read_only_target())
    s.fails("add", s.any("int8", 3), 1, out=[0.0, 0.0, 0.0])
    s.fails("divide", s.any("int8", 3), 2, out=s.any("int8", 3).target())


@section
def sums(s):
    value, close = s.within("value"), s.within("sum")
    for dtype in ALL:
        for _ in range(3):
            shape = s.shape()
            axis = s.pick([None, s.axis(len(shape)), s.axes(len(shape)), ()])
            operand = s.any(dtype, shape) if dtype in DISCRETE else s.ints(dtype, shape)
            value(s.pick(["sum", ".sum"]), operand, axis=axis, **s.maybe(keepdims=True))
        value("sum", s.ints(dtype, s.pick([(4099,), (3, 1031), (1031, 3)]), -1, 1), **s.maybe(axis=s.pick([0, -1])))
        value("sum", s.ints(dtype, (3, 4), 0, 9), axis=0, dtype=s.pick(ALL))
        s.case("sum", s.any(dtype, (0, 2)), **s.maybe(axis=s.pick([0, 1])))
    for dtype in INEXACT:
        close("sum", s.reals(dtype, (3, 9)), axis=1)
        value("sum", s.drawn("infinite", dtype, (12, 3)), axis=1)
        # Summing these in order would be off by far more than the tolerance.
        close("sum", s.reals(dtype, 30000, 0.1, 0.1001, layout=""))
    s.case("sum", s.any("int8", ()))
    s.case("sum", s.any("int8", ()), axis=0)
    s.case("sum", s.any("int8", 40), dtype="int8")
    s.case("sum", s.ints("int16", (2, 3)), axis=1, initial=5)
    s.case("sum", s.ints("int16", (2, 3)), axis=0, out=s.any("int64", 3).target())
    s.case("sum", [[0.5, 1.0], [2.0, 3.0]], axis=1)
    for axis in (2, -3, (0, 0), (1, -1), 0.5):
        s.fails("sum", s.any("int8", (2, 3)), axis=axis)
    s.fails("sum", s.any("int8", (2, 3)), axes=0)
