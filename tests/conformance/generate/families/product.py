"""Products of arrays, convolution and interpolation.

Whole numbers make a product exact in any order of summation, so a digest checks all of a large one.
"""

from numpy import einsum, inf, nan

from ..calls import Call
from ..dtypes import ALL, COMPLEX, INEXACT, LAPACK
from ..operands import LAYOUTS, counting, lit
from ..suite import section

# Operand shapes for a sweep over dtypes.
TYPICAL = {
    "matmul": [(3, 5), (5, 4)],
    "dot": [(3, 5), (5, 4)],
    "inner": [(3, 5), (4, 5)],
    "tensordot": [(3, 2, 3), (2, 3, 4)],
    "vdot": [(7,), (7,)],
    "vecdot": [(3, 5), (3, 5)],
    "outer": [(3,), (4,)],
    "kron": [(2, 2), (2, 3)],
    "cross": [(4, 3), (4, 3)],
    "convolve": [(9,), (4,)],
    "trace": [(4, 5)],
}

# Each list has shapes that NumPy takes and shapes that it refuses.
SHAPES = {
    "matmul": "4;4 4;4,3 3,4;4 2,3,4;4 4;2,4,3 2,3,4;4,2 3,4;2,4,2 2,1,3,4;3,4,2 3,0;0,2 0,3;3,2 0,2,3;3,2 0;0 1,1;1,1"
    " ;3 3;4 2,3;2,3 2,2,3;3,3,2",
    "dot": "4;4 4;4,3 3,4;4 ;2,3 2,3; ; 2,3,4;4 2,3,4;2,4,3 4;2,4,3 3,0;0,2 0;0 3;4 2,3;2,3",
    "inner": "4;4 2,3,4;4 2,4;3,2,4 ;2,3 2,3; 2,0;3,0 2,3;3,2",
    "vdot": "2,3;3,2 2,3;6 ; 0;0 3;4",
    "vecdot": "4;4 2,1,4;3,4 2,0;0 0,3;3 3;4 2,3;2,1 ;3 2,3;3,3",
    "outer": "2,2;3 ;3 ; 0;3 41;67",
    "kron": "3;2 2,2;3 3;2,2 ;2,2 2,2; ; 2,1,2;3,2 2,2,2,2,2;2,1,2,1,2 2,0;2,2 9,7;8,11",
    "cross": "3;3 2,1,3;4,3 2;2 4,2;3 3;4,2 0,3;3 4;4 2,3;3,3 ;3",
    "convolve": "1;1 ;4 3;9 4099;67 0;3 3;0 2,2;3",
}

# Rows, inner length and columns around the sizes of tiles and blocks.
MATMUL_SIZES = [(1, 1031, 1), (1, 67, 130), (130, 67, 1), (67, 1, 33), (16, 16, 16), (15, 17, 31), (64, 64, 64)]
MATMUL_SIZES += [(65, 63, 129), (5, 1031, 7), (131, 259, 67)]

EINSUMS = {
    "ij,jk->ik": "2,3;3,4",
    "ij,jk": "2,3;3,4",
    "ba": "2,3",
    "aB,BA": "2,3;3,4",
    "ii": "3,3",
    "ii->i": "3,3",
    "iji->j": "3,2,3",
    "iij,jkk->ik": "2,2,3;3,4,4",
    "ij->": "2,3",
    "ijk->kj": "2,3,4",
    "i,i": "5;5",
    "i,j->ji": "2;3",
    ",ij->ij": ";2,3",
    "->": "",
    "ij,ij->ij": "2,3;2,3",
    "ij,kl->ik": "2,3;4,2",
    " b i j , b j k -> b k i ": "2,3,4;2,4,2",
    "...ij,...jk->...ik": "2,1,2,3;3,3,2",
    "i...,i...": "3,2;3,4,1",
    "...ii->...i": "2,3,3",
    "a...b,b->...a": "2,3,2,4;4",
    "ij,jk->ki": "2,1;3,4",
    "ij,jk,kl->il": "2,3;3,4;4,2",
    "i,i,i->i": "4;4;4",
    "ia,ib,ic->abc": "3,2;3,2;3,2",
    "ab,bc,cd,de,ea": "2,3;3,2;2,4;4,3;3,2",
    "abcdefgh,xycf->abxdeygh": "2,2,2,2,2,2,2,2;2,2,2,2",
    "ij,kj->ik": "2,0;3,0",
    "iii,i,ji->ji": "3,3,3;1;2,3",
    "ij,ij,ij->j": "1,3;2,1;2,3",
    "ab,cd,bc,e->eda": "2,3;4,2;3,4;3",
    "ij->...": "1,1",
    "bij,bkj->bik": "3,33,67;3,35,67",
}
BAD_EINSUMS = {
    "ij,jk->ik": "2,3;4,2",
    "ij,jk": "2,3",
    "ij": "2,3;2,3",
    "ijk": "2,3",
    "i": "2,3",
    "ii": "2,3",
    "ij->k": "2,3",
    "ij->ii": "2,2",
    "i1": "2,3",
    "i..j": "2,3",
    "...i...": "2,3",
    "...i->i": "2,3",
    "i->i->i": "2",
    "i- >i": "2",
    "i->i,": "2",
    "jj": "1,3",
}


def operands(s, dtype, shapes, layout=None):
    """Small whole numbers, in shapes such as "2,3;3"."""
    return [s.ints(dtype, [int(n) for n in shape.split(",") if n], -4, 4, layout) for shape in shapes.split(";")]


@section
def products_by_dtype(s):
    value = s.within("value")
    for name, shapes in TYPICAL.items():
        for dtype in ALL:
            value(name, *(s.summable(dtype, shape, layout="") for shape in shapes))
        for dtype in INEXACT:
            s.within("sum", 16)(name, *(s.reals(dtype, shape, layout="") for shape in shapes))
        value(name, *(s.drawn("infinite", "float32", shape, "") for shape in shapes))
        if len(shapes) == 2:
            for dtypes in [("int8", "uint8"), ("int32", "float32"), ("float64", "complex64")]:
                value(name, *(s.ints(dtype, shape, layout="") for dtype, shape in zip(dtypes, shapes)))
    for dtype in ALL:
        value("einsum", "ij,kj->ik", s.summable(dtype, (3, 5), layout=""), s.summable(dtype, (4, 5), layout=""))
        value("einsum", "ij->i", s.summable(dtype, (3, 5), layout=""))
    for name in ("matmul", "convolve"):
        value(name, lit([inf, 1.0]), lit([0.0, 1.0]))


@section
def products_by_shape(s):
    value = s.within("value")
    for name, pairs in SHAPES.items():
        dtype = "complex64" if name in ("vdot", "vecdot", "inner") else "float32"
        for shapes in pairs.split():
            value.either(name, *operands(s, dtype, shapes))
        value(name, [1.0, 2.0, 3.0], s.ints("int32", 3).as_typed())
    for name in ("dot", "inner", "kron", "outer"):
        value(name, s.ints("float32", 3), 2.5)
        value(name, 2, s.ints("int8", 3))
    for name in ("vdot", "vecdot", "dot"):
        value(name, *operands(s, "complex64", "70001;70001", ""))
    for axis in (0, -2, 2):
        value.either("vecdot", *operands(s, "complex64", "3,2;3,1"), axis=axis)
        value.either("vecdot", *operands(s, "int32", "3,3,2;3,2"), axis=axis, keepdims=True)
    for options in ({"axis": 0}, {"axisa": 0, "axisb": 0}, {"axisa": 0, "axisc": 0}, {"axisb": -2}, {"axisa": 2}):
        value.either("cross", *operands(s, "int32", "3,3;3,3"), **options)
    for mode in ("full", "same", "valid"):
        for shapes in ("7;3", "7;4", "3;8", "4;7", "4;4", "1031;300"):
            value("convolve", *operands(s, "complex64" if shapes == "3;8" else "float32", shapes), mode=mode)
    s.fails("convolve", *operands(s, "float32", "3;3"), mode="circular")
    s.fault("kron-scalar-operand")("kron", 3, lit([[1.5, -2.0, 0.25]]))


@section
def matrix_products(s):
    value = s.within("value")
    for rows, inner, columns in MATMUL_SIZES:
        for dtype in LAPACK + ["int32"]:
            value("matmul", *operands(s, dtype, f"{rows},{inner};{inner},{columns}", ""))
    for dtype in ("bool", "uint8", "int64"):
        value(
            "matmul",
            s.any(dtype, (33, 5 if dtype == "bool" else 67), ""),
            s.any(dtype, (5 if dtype == "bool" else 67, 35), ""),
        )
    # float16 accumulates in float32: a running sum of its own would stall at 2048.
    value("matmul", s.ints("float16", (2, 3001), 1, 2, ""), s.ints("float16", (3001, 2), 1, 2, ""))
    for left in LAYOUTS:
        value(".matmul", s.ints("float32", (19, 35), layout=left), s.ints("float32", (35, 21)))
        value("matmul", s.ints("float64", (3, 9, 5)), s.ints("float64", (3, 5, 7), layout=left))
    value("matmul", *operands(s, "float32", "1031,2,2;1031,2,2"))
    for dtype in LAPACK:
        left, right = s.reals(dtype, (33, 130), -1, 1, ""), s.reals(dtype, (130, 35), -1, 1, "")
        s.within("sum").sampled("::8", "::7")("matmul", left, right)
    square = s.ints("float32", (5, 5), layout="").target()
    value("matmul", square, square, out=square)
    value("matmul", *operands(s, "int8", "2,3;3,2"), dtype="float32")
    for name, shapes, result in [
        ("matmul", "2,3;3,4", (2, 4)),
        ("dot", "2,3;3,4", (2, 4)),
        ("outer", "2;4", (2, 4)),
        ("vecdot", "2,3;3", (2,)),
    ]:
        value(name, *operands(s, "float32", shapes), out=s.ints("float32", result, layout="").target())
        s.fails(name, *operands(s, "float32", shapes), out=s.ints("float32", (3,)).target())


@section
def matrix_product_paths(s):
    value = s.within("value")
    shapes = ["2,2;2,300", "300,2;2,2", "3,70;70,301", "70;70,301", "301,70;70", "2,130;130,2", "3,9,530;3,530,17"]
    shapes += ["2,1,9,3;3,3,33", "5,4,4;5,4,4", "9,5;5,1100"]
    for pair in shapes:
        for dtype in ("float32", "complex64", s.pick(["float64", "complex128", "int32", "int64"])):
            value("matmul", *operands(s, dtype, pair, s.pick(["", "T", None])))
    # A GPU's own arithmetic cannot be trusted with these, so its tiles must notice them.
    for dtype in ("float32", "complex64"):
        for powers in [(-70, -70), (-140, 40), (-45, 0), (61, 59)]:
            factors = zip(operands(s, dtype, "9,3;3,17"), powers)
            scales = [(x, lit(2.0**power, "float32")) for x, power in factors]
            value("matmul", *(Call("multiply", *scale) for scale in scales))
    value("matmul", s.drawn("infinite", "float32", (9, 2), ""), s.ints("float32", (2, 17), -1, 1))
    s.exact("matmul", s.ints("float32", (9, 1), -2, -1), s.ints("float32", (1, 17), 0, 0))
    value("convolve", lit([1.0, 2.0, inf, 3.0, 4.0, 5.0]), lit([inf, 1.0, 2.0]))
    value("convolve", *operands(s, "complex128", "700;600"), mode="same")


@section
def contractions(s):
    value = s.within("value")
    for shapes, axes in [
        ("2,3;4", 0),
        (";2", 0),
        ("2,3;3,4", 1),
        ("2,3;2,3", 2),
        ("2,3,4;4,3,2", ([1, 0], [1, 2])),
        ("2,3,4;4,2", (-1, 0)),
        ("2,3;4", ([], [])),
        ("2,0;0,3", 1),
    ]:
        value("tensordot", *operands(s, "complex128", shapes), axes=axes)
    # At these ranks the base of a stepped view would be huge.
    value("tensordot", *operands(s, "complex128", "2,2,2,2;" + ",".join("2" * 12), "T"), axes=([2, 3], [9, 4]))
    value("kron", *operands(s, "int32", "2," + "1," * 30 + "3;2,2", ""))
    value("tensordot", *operands(s, "int32", "2;3"), axes=-1)
    for axes in (1, 3, ([0], [1]), ([0, 1], [0]), ([2], [0]), ([0, 0], [0, 0])):
        s.fails("tensordot", *operands(s, "int32", "2,3;2,3"), axes=axes)
    s.fault("tensordot-negative-axes")("tensordot", counting((2, 3, 4)), counting((5, 3)), axes=([-2], [-1]))

    for offset in (-4, -1, 0, 2, 5):
        value(".trace", s.ints("int32", (3, 4)), offset=offset)
        first, second = s.axes(3, 2)
        value("trace", s.ints("int32", (3, 4, 5)), offset=offset, axis1=first, axis2=second)
    value("trace", s.any("int8", (5, 5)), dtype="int8")
    value("trace", s.ints("int32", (300, 300), layout=""))
    value("trace", s.ints("int32", (0, 0)))
    value("trace", s.ints("float32", (2, 2, 3)), out=s.ints("float32", 3).target())
    s.fails("trace", s.any("int8", 3))
    s.fails("trace", s.any("int8", (2, 2)), axis1=1)
    s.fails("trace", s.any("int8", (2, 2)), axis2=2)


@section
def einsums(s):
    value = s.within("value")
    for subscripts, shapes in EINSUMS.items():
        value("einsum", subscripts, *operands(s, s.pick(["float32", "float32", "complex128"]), shapes))
    for subscripts, shapes in BAD_EINSUMS.items():
        s.fails("einsum", subscripts, *operands(s, "float32", shapes))
    # Summed all at once, these eight labels would take 40^8 steps.
    value("einsum", "ab,bc,cd,de,ef,fg,gh->ah", *operands(s, "int64", ";".join(["40,40"] * 7), ""), optimize=True)
    a, b = operands(s, "float32", "2,3;3,4")
    for optimize in (False, "greedy", "optimal"):
        value("einsum", "ij,jk", a, b, optimize=optimize)
    value("einsum", a, [0, 1], b, [1, 2], [2, 0])
    value("einsum", a, [1, 0])
    value("einsum", a, [26, 25])
    value.defined_by(lambda x, *_: einsum(x, [..., 0], [0, ...]))("einsum", a, ["...", 0], [0, "..."])
    s.fails("einsum", a, [0, 52])
    s.fails("einsum", "ij,jk", a, b, dtype="float16")
    s.fails("einsum", "ij,jk", a, b, out=s.ints("float16", (2, 4)).target())
    value("einsum", "i,i->i", lit([100, 7], "int8"), lit([100, 9], "int8"), out=s.ints("float32", 2).target())
    s.fails("dot", a, b, out=s.ints("float64", (2, 4), layout="").target())
    value("einsum", "ij,jk", a, b, dtype="float64")
    value("einsum", "ij,jk", a, s.ints("int32", (3, 2)))
    value("einsum", "ij,jk", a, b, out=s.ints("float32", (2, 4)).target())
    s.within("sum", 64)("einsum", "ij,jk,kl", *(s.reals("complex128", (3, 3)) for _ in range(3)))


@section
def interpolation(s):
    summed = s.within("sum")
    knots = [-3.0, -1.0, 0.5, 2.0, 4.0]
    for dtype in ALL:
        summed("interp", s.reals(dtype, 6, -5, 5, layout=""), knots, s.reals("float64", 5, layout=""))
        summed("interp", s.reals("float64", 6, -1, 2, layout=""), lit([0, 1], dtype), s.reals(dtype, 2, layout=""))
    for dtype in ("float64", COMPLEX[1]):
        heights = s.reals(dtype, 5)
        s.exact("interp", knots + [-9.0, 9.0, inf, -inf], knots, heights)
        summed("interp", s.reals("float64", (3, 4), -6, 6), knots, heights, left=-7, right=8.5)
        summed("interp", s.reals("float64", 12, -20, 20), [5.0, -1.0, 9.5, 2.0, 0.0], heights, period=s.pick([8, -8]))
    summed("interp", [nan, 0.0, 0.5, 1.0, 1.5, 2.5, 3.0, 3.5], [0.0, 1.0, 2.0, 3.0, 4.0], [1.0, inf, inf, 2.0, nan])
    summed("interp", [0.5, 1.0, 1.5], [0.0, 1.0, 1.0, 2.0], [0.0, 1.0, 5.0, 6.0])
    summed("interp", [0.0, 1.0, 2.0], [1.0], [4.0], right=5)
    summed("interp", 0.25, knots, knots[::-1])
    summed("interp", s.any("float64", (0, 2)), knots, knots)
    summed.sampled("::131")("interp", s.reals("float64", 4099, 0, 1030), Call("arange", 1031), s.reals("float64", 1031))
    for xp, fp in [([], []), (knots, [1.0]), ([knots], [knots])]:
        s.fails("interp", [0.5], xp, fp)
    s.fails("interp", [0.5], knots, knots, period=0)


@section
def matrices_and_vectors(s):
    value = s.within("value")
    for name, typical, shapes in [
        ("matvec", "3,5;5", "2,1,3,4;5,4 3,0;0 0,2;2 3;3 2,3; 2,3;2 2,2,3;3,3"),
        ("vecmat", "5;5,3", "5,4;2,1,4,3 0;0,3 2;2,0 3;3 ;2,3 3;2,3 3,2;2,2,3"),
    ]:
        for dtype in ALL:
            value(name, *operands(s, dtype, typical))
        for pair in shapes.split():
            value.either(name, *operands(s, "complex64", pair))
        value(name, *operands(s, "float32", typical), dtype="float64")
        value(name, *operands(s, "float32", typical), out=s.ints("float32", 3).target())


@section
def correlations(s):
    value = s.within("value")
    for dtype in ALL:
        value("correlate", *operands(s, dtype, "7;3"))
    for mode in ("valid", "same", "full"):
        for pair in "5;2 2;5 6;4 4;6 3;6 4;4 1;1 0;3 3;0 ;3 2,2;3".split():
            value.either("correlate", *operands(s, "complex64", pair), mode=mode)
    value("correlate", [1.0, nan, 2.0, 3.0, inf], [1.0, 2.0])
    s.fails("correlate", [1.0], [1.0], mode="wrap")


@section
def core_axes(s):
    value = s.within("value")
    for name, shapes, choices in [
        ("matmul", "3,2,4;4,2,3", [[(0, 2), (0, -1), (1, 0)], [(2, 0), (2, 0), (-1, 0)], [(0, 1), (0, 1), (0, 1)], [(0, 2), (0, 2)]]),
        ("matmul", "3,3;3,3", [[(1, 0), (0, 1), (1, 0)], [(0, 0), (0, 1), (0, 1)], [(0, 2), (0, 1), (0, 1)], [(0, 1), (0,), (0, 1)]]),
        ("matmul", "3;3,2,4", [[0, (0, 2), 0], [(0,), (0, 1), (2,)]]),
        ("matvec", "3,2,4;3,2", [[(2, 0), 0, 0], [(2, 0), 0, -1], [(2, 0), 0]]),
        ("vecmat", "3,2;4,2,3", [[0, (2, 0), 0], [0, (2, 0), ()]]),
        ("vecdot", "3,2;2,3", [[0, 1], [1, 0, ()], [0, 0], [0], [0, 1, 0]]),
    ]:
        for axes in choices:
            value.either(name, *operands(s, "complex64", shapes), axes=axes)
    for axes in ([0, 1], [0, 1, 0], [0, 1, ()]):
        value.either("vecdot", *operands(s, "int32", "3,2;2,3"), axes=axes, keepdims=True)
    s.fails("vecdot", *operands(s, "int32", "3,3;3,3"), axes=[0, 0], axis=0)
    value("matmul", *operands(s, "float32", "2,3;3,4"), axes=[(0, 1), (0, 1), (1, 0)], out=s.ints("float32", (4, 2)).target())
    # Only the axes outside the core of a result may be broadcast to `out`.
    for name, shapes, outs in [("matmul", "1,3;3,2", "2,1,2 3,2 2"), ("matmul", "1,1,3;3,2", "1,2"), ("matvec", "1,3;3", "2,1 2"), ("vecdot", "3;3", "2")]:
        for out in outs.split():
            value.either(name, *operands(s, "float32", shapes), out=operands(s, "float32", out, "")[0].target())


@section
def casting_rules(s):
    value = s.within("value")
    for casting in ("no", "safe", "same_kind", "unsafe"):
        for name, before, shapes in [("matmul", [], "2,3;3"), ("vecdot", [], "2,3;3"), ("einsum", ["ij,j"], "2,3;3")]:
            for dtype in ("float64", "float16", "int16"):
                value.either(name, *before, *operands(s, "float32", shapes), dtype=dtype, casting=casting)
                value.either(name, *before, *operands(s, "float32", shapes), out=s.ints(dtype, 2, layout="").target(), casting=casting)
            value.either(name, *before, s.ints("int8", (2, 3)), s.ints("float32", 3), casting=casting)
    for name in ("convolve", "correlate"):
        for mode in (0, 1, 2, 3, -1):
            value.either(name, *operands(s, "float32", "5;2"), mode=mode)


@section
def interpolation_beside_nan(s):
    nan = float("nan")
    for xp, fp in [([nan, 1], [0, 10]), ([0, nan], [0, 10]), ([nan, 1], [5, 5])]:
        s.exact("interp", lit([0.5]), lit(xp, "float64"), lit(fp, "float64"))


@section
def interpolation_in_order(s):
    """Values stay in a segment, step to one nearby, skip many, or go backwards."""
    for start, stop, count in [(-2, 52, 900), (-2, 52, 70), (0, 49, 8), (52, -2, 300)]:
        x = Call("linspace", start, stop, count)
        s.within("sum").sampled("::7")("interp", x, Call("arange", 50), s.reals("float64", 50), left=-3)
