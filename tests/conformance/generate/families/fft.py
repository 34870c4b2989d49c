"""Fourier transforms. Every output depends on every input, so a sample checks a long transform."""

from numpy import inf, nan

from ..calls import Call
from ..dtypes import ALL, COMPLEX, LAPACK
from ..operands import LAYOUTS, lit
from ..suite import section

ONE_AXIS = ["fft.fft", "fft.ifft", "fft.rfft", "fft.irfft"]
TWO_AXES = ["fft.fft2", "fft.ifft2", "fft.rfft2", "fft.irfft2"]
ANY_AXES = ["fft.fftn", "fft.ifftn"]
NORMS = ["backward", "ortho", "forward"]

SHORT_LENGTHS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 15, 16, 17, 25, 31, 32]
# Powers of two, smooth numbers, primes, and products with a large prime.
LONG_LENGTHS = [64, 256, 512, 2048, 8192, 65536, 243, 360, 1000, 2310, 97, 257, 1009, 4099, 20011, 2 * 1031, 37 * 41]
LONG_LENGTHS += [31 * 29 * 4, 67, 65537]


def signal(s, name, precision, shape, layout=None):
    """Real for the transforms of reals, and otherwise complex. `precision` is a complex dtype."""
    dtype = LAPACK[COMPLEX.index(precision)] if name.startswith("fft.r") else precision
    return s.reals(dtype, shape, -1, 1, layout)


@section
def transforms_by_dtype(s):
    for name in ONE_AXIS + TWO_AXES + ANY_AXES:
        # NumPy scales float16 by a float16 factor, which is exact at these lengths.
        shape = (2, 3) if "irfft" in name else (2, 4)
        for dtype in ALL:
            s.within("transform")(name, s.reals(dtype, shape, layout=""))


@section
def transforms_by_length(s):
    case = s.within("transform", 0)
    for name in ONE_AXIS:
        for precision in COMPLEX:
            lengths = SHORT_LENGTHS + LONG_LENGTHS
            is_thorough = name == "fft.fft" or precision == "complex64"
            for n in lengths if is_thorough else s.some(lengths, 12):
                size, options = (n // 2 + 1, {"n": n}) if name == "fft.irfft" else (n, {})
                recorder = case if n in SHORT_LENGTHS else case.sampled(f"::-{n // 14 | 1}")
                recorder(name, signal(s, name, precision, size, ""), **options)
    for name in TWO_AXES + ANY_AXES:
        for precision, shape in [("complex64", (64, 128)), ("complex64", (67, 45)), ("complex128", (31, 48))]:
            case.sampled("::-13", "::-11")(name, signal(s, name, precision, shape, ""))
    for shape, axis in [((1031, 6), 1), ((3, 1031), 1), ((300, 70), 0)]:
        keys = [f"::-{n // 5 | 1}" for n in shape]
        case.sampled(*keys)("fft.fft", s.reals("complex64", shape, layout=""), axis=axis)
    s.within("value")("fft.fft", Call(".get", Call("eye", 1, 4096, dtype="complex64"), 0))
    s.fault("fft-prime-length", "transform")("fft.fft", lit([3, -1, 4, 1, -5, 9, 2, -6, 5, 3, 8], "float32"))


@section
def extreme_values(s):
    """A GPU's own floats overflow to anything and flush what is subnormal."""
    for name in ("fft.fft", "fft.ifft"):
        for n in (8, 45, 67):
            for size in (1e-37, 1e36):
                s.within("transform", 0)(name, s.reals("complex64", n, -size, size, ""))
        for dtype in ("float32", "float64"):
            s.within("value")(name, lit([inf, 1, 2, 3], dtype))
            s.within("value")(name, lit([2.0**-140, 0, 2.0**-141, 0], dtype))
    s.within("transform", 0)("fft.irfft", lit([complex(1, nan), 2j, complex(3, inf)], "complex64"))


@section
def transform_parameters(s):
    case = s.within("transform", 0)

    def record(name, shape, layout=None, **options):
        case(name, signal(s, name, s.pick(["complex64", "complex64", "complex128"]), shape, layout), **options)

    for name in ONE_AXIS:
        for n in (1, 3, 4, 9, 12):
            record(name, 5, n=n, norm=s.pick(NORMS))
        for norm in NORMS + [None]:
            record(name, 6, norm=norm)
        for layout in LAYOUTS:
            record(name, (2, 3, 2), layout, axis=s.axis(3))
        record(name, (0, 3))
        case(name, [1.0, 2.0, 4.0])
        a = signal(s, name, "complex64", (2, 3))
        for options in ({"n": 0}, {"n": -2}, {"n": 2.5}, {"axis": 2}, {"norm": "unit"}):
            s.fails(name, a, **options)
        for shape in ((), (0,)):
            s.fails(name, signal(s, name, "complex64", shape))
    record("fft.fft", 0, n=3)
    s.fails("fft.irfft", s.reals("complex64", 1))
    s.within("value")("fft.fft", lit([complex(nan, nan)] * 4, "complex64"))
    for name, dtype, length in [("fft.fft", "complex64", 4), ("fft.rfft", "complex64", 3), ("fft.irfft", "float32", 6)]:
        a = signal(s, name, "complex64", 4)
        case(name, a, out=s.ints(dtype, length, layout="").target())
        s.fails(name, a, out=s.ints(dtype, 5).target())

    for name in TWO_AXES + ANY_AXES:
        for norm in NORMS:
            record(name, (3, 4), norm=norm)
        record(name, (2, 3, 3))
        for axes in ((0, 2), (-1, 0), (1,)):
            record(name, (3, 2, 3), axes=axes)
        for sizes in ((2, 5), (4, 2), (-1, 3)):
            record(name, (3, 4), s=sizes, axes=(0, 1), norm=s.pick(NORMS))
        record(name, (2, 2, 3), s=(3, 2))
        record(name, (0, 2, 3), axes=(1, 2))
        a = signal(s, name, "complex64", (2, 3))
        for options in ({"s": (2,), "axes": (0, 1)}, {"s": (0, 2), "axes": (0, 1)}, {"axes": (0, 2)}, {"norm": "unit"}):
            s.fails(name, a, **options)
        case.either(name, signal(s, name, "complex64", 4))
    for name in ANY_AXES:
        record(name, (2, 3), axes=(1, 1))
        record(name, (2, 3), axes=())
        record(name, (2, 2, 2, 3))


@section
def frequencies(s):
    for name in ("fft.fftfreq", "fft.rfftfreq"):
        for n in (1, 2, 7, 8, 1031):
            s.exact(name, n)
            s.exact(name, n, d=s.pick([0.1, 3, -0.25, 1 / 44100]))
        for n in (0, 2.5):
            s.fails(name, n)
        s.fails(name, 4, d=0)
    for name in ("fft.fftshift", "fft.ifftshift"):
        for dtype in ALL:
            s.case(name, s.any(dtype, (3, 4), ""))
        for axes in (None, 0, -1, (0, 2), (1,)):
            s.case(name, s.any("int16", (3, 4, 5)), axes=axes)
        for shape in ((1,), (0, 3), (41, 38)):
            s.case(name, s.any("int16", shape))
        s.fails(name, s.any("int16", 3), axes=1)


@section
def half_spectra(s):
    case = s.within("transform", 0)
    for name, takes_reals in [("fft.rfftn", True), ("fft.irfftn", False), ("fft.hfft", False), ("fft.ihfft", True)]:
        dtype = "float32" if takes_reals else "complex64"
        for each in ALL:
            s.within("transform")(name, s.reals(each, (2, 4 if takes_reals else 3), layout=""))
        if name.endswith("n"):
            choices = [{}, {"s": [3, 5], "axes": [0, -1]}, {"axes": [2, 0]}, {"s": [-1, 2], "axes": [1, 0]}]
            refused = [{"axes": []}, {"axes": [3]}, {"s": [0], "axes": [0]}]
        else:
            choices, refused = [{}, {"n": 7}, {"n": 2, "axis": -2}, {"axis": 0}], [{"n": 0}, {"axis": 3}]
        for options in choices:
            for norm in NORMS + [None]:
                case(name, s.reals(dtype, (2, 3, 4)), norm=norm, **options)
        for options in refused + [{"norm": "unit"}]:
            s.fails(name, s.reals(dtype, (2, 3, 4)), **options)
        for shape in ((), (0,)):
            s.fails(name, s.reals(dtype, shape))


@section
def spacings_that_are_arrays(s):
    for name in ("fft.fftfreq", "fft.rfftfreq"):
        for dtype, shape in [("float64", ()), ("int8", ()), ("float64", (2, 1))]:
            s.within("sum")(name, 6, s.reals(dtype, shape, 1, 4))


@section
def batches_of_real_rows(s):
    """Half of these lengths is 1, odd, even, or needs a convolution. The last batch is not full."""
    for n in (2, 6, 64, 2 * 37):
        case = s.within("transform", 0).sampled("::-23", f"::{n // 8 | 1}")
        case("fft.rfft", s.reals("float64", (70, n), -1, 1))
        case("fft.irfft", s.reals("complex128", (70, n // 2 + 1), -1, 1))
