"""`random.default_rng`: each method must give NumPy's own stream, and leave the generator where NumPy does."""

import numpy as np
from numpy import inf, nan

from ..calls import Call
from ..dtypes import ALL, INTEGERS
from ..operands import lit
from ..suite import section

# The half of a 64-bit word that a 32-bit draw leaves over is part of the state.
STATE_PROBES = [Call("integers", 1000), Call("random")]
SIZES = [None, 0, 5, (), (2, 3), (2, 0)]


def generator(s):
    return Call("random.default_rng", s.between(0, 9999))


def draw(s, method, /, *args, **options):
    s.case.with_methods(generator(s), [Call(method, *args, **options), *STATE_PROBES])


def refuse(s, method, /, *args, **options):
    s.case.with_methods(generator(s), [Call(method, *args, **options)], fails=True)


@section
def seeds(s):
    for seed in (
        0,
        1,
        42,
        2**32 - 1,
        2**32,
        2**53 - 1,
        2**64,
        2**127 + 5,
        2**200 + 1,
        [1, 2, 3],
        [2**40, 0, 7, 8, 9, 10],
        [],
    ):
        s.case.with_methods(Call("random.default_rng", seed), [Call("random", 3)])
    s.case.with_methods(Call("random.default_rng", seed=lit([5, 6], "uint32").on_host()), [Call("random", 3)])
    s.within("free").with_methods(Call("random.default_rng"), [Call("random", 3)])
    for seed in (-1, 0.5, [1, -2]):
        s.fails("random.default_rng", seed)
    calls = [Call("random", 3, dtype="float32"), Call("normal", size=3), Call("integers", 9, size=3, dtype="uint8")]
    calls += [Call("permutation", 5), Call("uniform", -1, 1), Call("choice", 9, 2), Call("integers", 2**40, size=2)]
    for _ in range(4):
        s.case.with_methods(generator(s), s.some(calls * 2, 12))


@section
def continuous_draws(s):
    for method in ("random", "standard_normal"):
        for size in SIZES:
            draw(s, method, size)
        for dtype in ("float32", "float64"):
            # Long enough to reach the wedges and the tail of the normal's ziggurat.
            for size in (7, 20011):
                draw(s, method, size=size, dtype=dtype)
            draw(s, method, dtype=dtype, out=s.any(dtype, (2, 3), "").target())
        for options in ({"size": -1}, {"size": 2.5}, {"dtype": "float16"}, {"dtype": "int32"}):
            refuse(s, method, **options)
        refuse(s, method, size=2, out=s.any("float64", 3, "").target())
    for method, first, second in (("uniform", "low", "high"), ("normal", "loc", "scale")):
        draw(s, method)
        for size in SIZES + [4099]:
            draw(s, method, -1.3, 2.7, size)
        draw(s, method, **{first: 0.25, "size": 3})
        draw(s, method, **{second: 0, "size": 3})
        draw(s, method, s.reals("float32", 3, -2, -1), s.reals("float64", (2, 1), 1, 2))
        refuse(s, method, 0, s.reals("float32", 3, -2, -1))
        draw(s, method, [0.0, -10.0, 0.5], [[1.0], [2.5]])
        draw(s, method, s.ints("int8", 3, -9, 0).on_host(), s.reals("float32", (), 1, 2).on_host(), (2, 3))
        refuse(s, method, [0.0, 0.5], [1.0, 2.0, 3.0])
        refuse(s, method, [0.0, 0.5], 1, 3)
        refuse(s, method, 0, -1)
    for high in (inf, nan):
        refuse(s, "uniform", 0, high)


@section
def integer_draws(s):
    for dtype in INTEGERS:
        info = np.iinfo(dtype)
        # Just over half of the range has the most draws rejected.
        for low, high in [(3, 10), (info.min, info.max + 1), (info.min, info.min + 2 ** (info.bits - 1) + 1), (5, 6)]:
            draw(s, "integers", low, high, 37, dtype=dtype)
        draw(s, "integers", info.min, info.max, size=5, dtype=dtype, endpoint=True)
        draw(s, "integers", 100, dtype=dtype)
        draw(s, "integers", [0, 10, 50], 100, size=(3, 3), dtype=dtype)
        refuse(s, "integers", 0, info.max + 2, dtype=dtype)
        refuse(s, "integers", info.min - 1, 5, dtype=dtype)
    draw(s, "integers", 2, size=70, dtype="bool")
    draw(s, "integers", 1, size=3, dtype="bool")
    for high in (2**31 + 1, 2**32 - 1, 2**32, 2**32 + 1, 2**62 + 1):
        draw(s, "integers", high, size=37)
    for size in SIZES + [20011]:
        draw(s, "integers", -5, 1000, size)
    draw(s, "integers", low=1, high=6, size=30, endpoint=True)
    draw(s, "integers", 4, 4, endpoint=True)
    draw(s, "integers", [[0], [-9]], lit([1, 10, 2**40]).on_host())
    draw(s, "integers", 0, 0, size=0)
    for args in [(0,), (3, 3), (5, 2), ([0, 9], 5), (0, 5, -1), ([0, 1], [5, 6, 7])]:
        refuse(s, "integers", *args)
    refuse(s, "integers", 5, dtype="float64")


@section
def choices(s):
    weights = [0.125, 0.0, 0.5, 0.0625, 0.3125]
    for options in ({}, {"replace": False}, {"p": weights}, {"replace": False, "p": weights}):
        for size in (None, 0, 4, (2, 2)):
            draw(s, "choice", 5, size, **options)
        draw(s, "choice", s.any("int16", (2, 5, 3)), size=3, axis=1, **options)
    for dtype in ALL:
        draw(s, "choice", s.any(dtype, 9, ""), 6)
    # Without replacement NumPy turns from Floyd's method to a partial shuffle, by both sizes.
    for population, size in [(9, 9), (10000, 5000), (10001, 200), (10001, 201), (10001, 500), (10001, 501), (2**40, 5)]:
        for shuffle in (True, False):
            draw(s, "choice", population, size, replace=False, shuffle=shuffle)
    draw(s, "choice", 5, 4099, p=lit(weights, "float32").on_host())
    draw(s, "choice", [1.5, 2.5, 3.5])
    draw(s, "choice", s.any("int16", (4, 2)))
    draw(s, "choice", 0, 0)
    for args in [(0,), (-1,), (2.5,), ([],), (3, 4, False), (3, -1), (5, 5, False, weights)]:
        refuse(s, "choice", *args)
    for p in ([0.5, 0.5], [0.5, 0.25, 0.125], [1.5, -0.5, 0.0], [nan, 0.5, 0.5], [[0.5, 0.25, 0.25]]):
        refuse(s, "choice", 3, p=p)


@section
def permutations(s):
    for n in (0, 1, 2, 10, 4099):
        draw(s, "permutation", n)
        draw(s, "shuffle", s.any("float32", n).target())
    for dtype in ALL:
        draw(s, "permutation", s.any(dtype, 9, "").target())
        draw(s, "shuffle", s.any(dtype, 9, "").target())
    for axis in (0, 1, -1):
        draw(s, "permutation", s.any("int16", (4, 5, 3)), axis=axis)
        draw(s, "shuffle", s.any("int16", (4, 5, 3)).target(), axis=axis)
    for shape in ((3, 0), (0, 3)):
        draw(s, "permutation", s.any("int16", shape))
        draw(s, "shuffle", s.any("int16", shape).target())
    draw(s, "permutation", [1.5, 2.5, 3.5, 4.5])
    draw(s, "shuffle", s.any("int32", 9).target().as_typed())
    for method in ("permutation", "shuffle"):
        refuse(s, method, s.any("int16", (2, 3)), axis=2)
    refuse(s, "shuffle", s.any("int16", (2, 3)).read_only_target())
    refuse(s, "shuffle", s.any("int16", ()))
