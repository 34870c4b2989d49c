"""Memory order, dtype queries, and functions that assemble or cut arrays."""

import numpy as np

from ..calls import BigInt, Call
from ..dtypes import ALL, DISCRETE, WIDTHS
from ..operands import LAYOUTS, lit
from ..suite import section

NAN, INF = float("nan"), float("inf")


def odd_shapes(s):
    return [(), (0,), (3,), (2, 0), (3, 3), s.shape(2), s.shape(3)]


def method(s, name):
    return s.case.defined_by(lambda a, *rest, **named: getattr(a, name)(*rest, **named))


@section
def any_shape(s):
    names = """matrix_transpose linalg.matrix_transpose fliplr flipud ascontiguousarray asfortranarray isfortran
        diag_indices_from diagflat iscomplexobj isrealobj"""
    for shape in odd_shapes(s):
        for name in names.split():
            s.either(name, s.any(s.pick(ALL), shape))
        for name in ("hsplit", "vsplit", "dsplit"):
            s.either(name, s.any(s.pick(WIDTHS), shape), s.pick([1, 3, [1, -1]]))
        for to in [(), (0, 2), 5, (2, 7)]:
            s.case("resize", s.any(s.pick(WIDTHS), shape), to)
        if len(shape) >= 2:
            for name in ("tril_indices_from", "triu_indices_from"):
                s.either(name, s.any("int8", shape), k=s.between(-1, 1))
    for axis in (-3, 0, 1, 2, 3):
        for start in s.some(range(-4, 5), 4):
            s.either("rollaxis", s.any("int16", (2, 3, 4)), axis, start)
    s.case("diagflat", s.any("float32", (2, 1)), k=-2)
    s.case("dsplit", s.any("float32", (2, 1, 4)), 2)
    s.fails("resize", s.any("int8", 2), (-1, 2))
    for values in ([1.5, 2], [1, NAN], [-INF], [1j, complex(0, INF)], []):
        s.either("asarray_chkfinite", lit(values))
    for shapes in ([], [3], [(2, 1), (3,), ()], [(0, 1), (1, 5)], [(2,), (3,)], [(-1,)]):
        s.either("broadcast_shapes", *shapes)


@section
def orders(s):
    for order in "CFAK":
        for layout in LAYOUTS:
            a = s.any(s.pick(WIDTHS), (2, 3, 2), layout)
            s.case("ravel", a, order=order)
            s.either("reshape", a, (3, -1), order=order)
            s.case("isfortran", Call("copy", a, order=order))
            s.case("copy", a, order=order)
            # NumPy's `flatten` sorts a broadcast axis otherwise than its `ravel` does.
            if layout != "B":
                method(s, "flatten")(".flatten", a, order)
        s.case("ravel", Call("transpose", s.any("int16", (2, 3, 4), ""), (1, 2, 0)), order=order)
        s.case("ravel", s.any("int16", ()), order=order)
        s.case("ravel", s.any("int16", (2, 0)), order=order)
    method(s, "reshape")(".reshape", s.any("int16", (2, 3)), 3, 2, order="F")
    s.fails("reshape", s.any("int16", (2, 3), ""), 6, order="F", copy=False)
    s.fails("ravel", s.any("int16", 2), order="Z")


@section
def methods(s):
    for dtype in ALL:
        method(s, "byteswap")(".byteswap", s.any(dtype))
        method(s, "fill")(".fill", s.any(dtype).target(), s.pick([1, True, lit(3, "uint8")]))
        for to in s.some(ALL[1:], 3):
            method(s, "view").either(".view", s.any(dtype, (2, s.pick([3, 16])), s.pick(["", "", "R"])), to)
    for shape, to in [((), "float32"), ((), "int8"), ((0, 2), "int64"), ((2, 0), "uint8"), ((3, 1), "int16")]:
        method(s, "view").either(".view", s.any("int32", shape), to)
    method(s, "byteswap")(".byteswap", s.any("int32", (2, 3)).target(), True)
    method(s, "byteswap")(".byteswap", s.any("int32", 0))
    method(s, "fill").fails(".fill", s.any("int32", 2).target(), [1, 2])
    method(s, "fill").fails(".fill", s.any("uint8", 2).target(), 300)


@section
def dtype_queries(s):
    for value in (0, 255, 256, -1, -129, 2**32, BigInt(2**63), 0.5, 64999.5, 65000.5, 1e39, NAN, INF, 1j, 1e39j, True):
        s.case("min_scalar_type", lit(value).on_host() if isinstance(value, float) and value.is_integer() else value)
    for dtype in ALL:
        s.case("min_scalar_type", s.any(dtype, s.pick([(), (), (2,)])).on_host())
        record = s.case.defined_by(lambda *arrays: np.dtype(np.common_type(*arrays)))
        record("common_type", s.any(dtype, 1), s.any(s.pick(ALL), 1))


def limits(info, fields):
    def as_object(dtype):
        own = info(dtype)
        return {"dtype": own.dtype.name, **{name: float(getattr(own, name)) for name in fields.split()}}

    return as_object


@section
def dtype_facts(s):
    fields = """bits eps epsneg max min tiny smallest_normal smallest_subnormal resolution precision nmant nexp iexp
        maxexp minexp machep negep"""
    supertypes = "generic number integer signedinteger unsignedinteger inexact floating complexfloating".split()
    kinds = ["bool", "signed integer", "unsigned integer", "integral", "real floating", "complex floating", "numeric"]
    for dtype in ALL:
        s.case.defined_by(limits(np.finfo, fields)).either("finfo", dtype)
        if "int64" not in dtype:
            s.case.defined_by(limits(np.iinfo, "bits min max")).either("iinfo", dtype)
        for kind in s.some(kinds, 3):
            s.case.defined_by(lambda own, kind: np.isdtype(np.dtype(own), kind))("isdtype", dtype, kind)
    for name in ALL + supertypes:
        for other in [name, *s.some(supertypes, 2), s.pick(ALL)]:
            s.case.defined_by(lambda *names: np.issubdtype(*(getattr(np, n) for n in names)))("issubdtype", name, other)


@section
def assembling(s):
    def part(*shape):
        return s.ints(s.pick(ALL), shape)

    for _ in range(3):
        s.exact("block", [[part(2, 2), part(2, 1)], [part(3)]])
        s.exact("block", [part(2), part(), part(0)])
        s.exact("block", [[[part(2, 1)]], [[part(1, 2, 1)]]])
        s.exact("block", [part(2, 1), part(2, 3)])
        s.exact("select", [s.mask((2, 3)), s.mask(3)], [part(3), part(2, 1)], **s.maybe(default=part()))
    s.exact("block", part(2, 2))
    s.exact("block", [[lit([1], "int8"), 2], [3, 4]])
    s.exact("select", [s.mask(4), s.mask(4)], [s.ints("int8", 4), 3])
    s.exact("select", [s.mask(0)], [s.ints("float32", 0)], NAN)
    for blocks in ([], [[part(1)], part(1)], [[part(2)], [part(3)]], [[part(1)], []]):
        s.fails("block", blocks)
    s.fails("select", [s.mask(2)], [])
    s.fails("select", [s.ints("int8", 2)], [part(2)])
    s.case("ix_", s.ints("int32", 2), s.mask(5).on_host(), s.ints("int64", 0))
    s.fails("ix_", s.ints("int32", (2, 2)))
    for trim in ("fb", "f", "b"):
        for values in ([0, 0, NAN, 0, 2, -0.0], [0, 0], [], [[0, 0, 0], [0, 1, 0]], 0):
            s.case("trim_zeros", lit(values), trim)
        s.case("trim_zeros", lit([[0, 0, 0], [0, 1, 0]], "uint8"), trim, axis=-1)


@section
def bits(s):
    for dtype in DISCRETE + ["float32"]:
        a = s.ints(dtype, (s.pick([0, 2, 8]), s.between(1, 20)), -1, 1)
        s.case("packbits", a, **s.maybe(axis=s.axis(2), bitorder="little"))
    for count in (None, 0, 3, 50, -3, -100):
        for shape in ((), (2, 3)):
            s.either("unpackbits", s.any("uint8", shape), count=count, **s.maybe(axis=-1, bitorder="little"))
    s.case("unpackbits", s.any("uint8", (2, 3)), axis=0)
    s.case("packbits", lit(True))
    s.fails("unpackbits", s.any("int8", 2))


@section
def ranges(s):
    close = s.within("sum")
    for start, stop in [(1.5, 1000), (-1000, -0.5), (1j, 8j), (-1, 1 + 0j), (lit([1, 2], "float32"), lit([[8], [27]]))]:
        for num in s.some([0, 1, 5, 6], 1 if isinstance(stop, complex) else 2):
            close("geomspace", start, stop, num, **s.maybe(endpoint=False, axis=-1))
    close("geomspace", 1, 256, 9, dtype="float32")
    s.fails("geomspace", 0, 1.5)
    for slices in (["0:4"], ["-1:1:5j"], ["0:1:0.3"], ["2:3:1j"], [":3", "5:0:-2"], ["0:2", "0:1:3j"], ["0.5:2", "3:1"]):
        for name in ("mgrid", "ogrid"):
            s.exact.either(name, *slices)
    for items in (
        ["0:3", 7, lit([1, 2], "int8")],
        ["-1:1:5j", 0.5],
        [s.ints("float32", 2), 1.5],
        ["0,2", s.ints("int16", 3), "1:4"],
        ["1,2,0", s.ints("int16", 3), "1:4"],
        ["0,3,1", s.ints("int16", (2, 3)), s.ints("uint8", (2, 3))],
        ["-1", s.ints("int16", (2, 1)), s.ints("bool", (2, 3))],
        [s.ints("int16", 3), s.ints("int16", (3, 2))],
    ):
        for name in ("r_", "c_"):
            s.exact.either(name, *items)


@section
def dtype_spellings(s):
    codes = [np.dtype(dtype).str for dtype in ALL]
    names = "bool_ byte ubyte short ushort intc uintc int int_ intp long longlong uint uintp ulong ulonglong"
    names += " half single float double csingle complex cdouble"
    for name in [*codes, *(code[1:] for code in codes), *"?bBhHiIlLqQnNpPefdFD", "=f4", "<d", *names.split()]:
        s.case("result_type", name)
    s.case("ones", 2, dtype="i2")
    s.case("sum", s.ints("int8", 3), dtype="F")
    s.case("can_cast", "i4", "d")
    for name in ("", "<", "f3", "i8 l", "<float", "Float64", "c4"):
        s.fails("zeros", 1, dtype=name)


@section
def orders_of_results(s):
    def laid_out(name, *args, **kwargs):
        """`ravel` in order K shows how the elements lie."""
        s.exact("ravel", Call(name, *args, **kwargs), order="K")

    def is_fortran(name, *args, **kwargs):
        s.case("isfortran", Call(name, *args, **kwargs))

    for order in "CF":
        for name in ("zeros", "ones", "empty"):
            is_fortran(name, (2, 3), "int8", order)
        laid_out("full", (2, 3), s.any("int16", 3), order=order)
        laid_out("eye", 2, 3, 1, order=order)
        s.case("unravel_index", s.index((2, 3), 0, 23), (2, 3, 4), order=order)
        s.case("ravel_multi_index", (s.index(4, -3, 3), s.index(4, 0, 9)), (2, 5), ("wrap", "clip"), order=order)
    for order in "CFAK":
        for axes in [(0, 1, 2), (2, 1, 0), (1, 2, 0)]:
            stored = s.ints("int16", (2, 3, 4), layout="")
            a = Call("transpose", stored, axes)
            for name in ("array", "asarray", "asarray_chkfinite"):
                laid_out(name, a, **s.maybe(dtype="int32"), order=order)
            laid_out("full_like", a, Call("negative", a), order=order)
            is_fortran(s.pick(["zeros_like", "ones_like", "empty_like"]), a, order=order, **s.maybe(shape=(2, 3)))
            s.case("frombuffer", Call(".tobytesSync", Call("transpose", stored.on_host(), axes), order), "int16")
    for order in "CFA":
        for layout in ("", "T"):
            a, b = s.ints("int32", (2, 3), layout=layout), s.ints("int32", (3, 4), layout=layout)
            laid_out("matmul", a, b, order=order)
            laid_out("einsum", "ij,jk->ki", a, b, order=order)
    s.fails("zeros", (2, 3), order="K")
    s.fails("unravel_index", 1, (2, 3), order="A")
    s.fails("asarray", s.any("int16", (2, 3), ""), order="F", copy=False)
    s.case("asarray", s.any("int16", (2, 3), "T"), order="F", copy=False)


@section
def devices_of_results(s):
    for name, *args in [("zeros", 2), ("ones", 2), ("full", 2, 0.5), ("eye", 2), ("arange", 3), ("linspace", 0, 1, 3), ("fft.fftfreq", 4)]:
        s.case(name, *args, device="cpu")
    s.case("fft.rfftfreq", 4, 0.5, "cpu")
    s.case("ones_like", s.any("int8", 2).on_host(), device="cpu")
    s.case("asarray", [0.5], device=None)
    s.case("ones_like", s.any("float32", (2, 3)), order="F", device=None)
    s.fails("zeros", 2, device="tpu")


@section
def loose_spellings(s):
    for kind in ("quick", "heap", "m", "Stable"):
        s.case(s.pick(["sort", "argsort"]), lit([3, 1, 2], "int16"), kind=kind)
    for kind in ("", "radix"):
        s.fails("sort", s.any("int16", 3), kind=kind)
    for trim in ("F", "B", "FB"):
        s.case("trim_zeros", lit([0, 0, 1, 0, 2, 0], "int8"), trim)
