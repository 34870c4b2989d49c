"""Calls that other array libraries have got wrong, each under a name for the fault."""

import numpy as np
from numpy import inf, nan

from ..calls import Call
from ..operands import lit
from ..suite import section


def counting(shape, start=0, dtype="int64"):
    return lit(start + np.arange(np.prod(shape)).reshape(shape), dtype)


@section
def known_faults(s):
    def fault(name, rule="exact"):
        return s.within(rule).for_fault(name)

    fault("take-negative-index")("take", counting((4, 3), 10), [-2, 0, -4], axis=0)
    fault("take-past-end-raises").fails("take", counting((2, 4)), [1, 4], axis=1)
    fault("gather-per-row")("take_along_axis", counting((3, 5), 100), lit([[4, 0], [1, 1], [2, 3]]), axis=1)
    fault("put-duplicates-last-wins")(
        "put", lit([0, 0, 0], "int32").target(), lit(np.arange(700) % 3), Call("arange", 700, dtype="int32")
    )
    fault("put-before-start-raises").fails("put", lit(np.ones(6), "float32").target(), [-7], [2.5])
    fault("add-at-negative-duplicates")(
        "add.at", lit([0.5, 1.5, 2.5, 3.5]).target(), lit([-2, 2, -4, -2]), lit([1.0, 10.0, 100.0, 1000.0])
    )
    choices = lit([[10, 11, 12], [20, 21, 22], [30, 31, 32]]).as_list()
    fault("choose-index-above-32-bits")("choose", lit([4294967296, -4294967295, 1]), choices, mode="clip")
    fault("place-no-values-raises").fails(
        "place", counting(4, dtype="float64").target(), lit([False, False, True, False]), lit([])
    )
    fault("nonzero-imaginary-only")("nonzero", lit([[0, 3j, 0], [-2, 0, -1j]], "complex64"))
    fault("diagonal-reversed-negative-axes")("diagonal", counting((3, 2, 4)), offset=1, axis1=-1, axis2=-3)
    fault("fill-diagonal-tall-no-wrap")("fill_diagonal", lit(np.zeros((6, 2)), "int32").target(), 8)
    fault("pad-constant-single-column")("pad", lit([[3], [5], [7]], "float32"), ((1, 2), (2, 1)))
    fault("pad-wrap-wider-than-array")("pad", lit([4, 8, 15]), (7, 1), mode="wrap")
    fault("block-diag-empty-blocks")("block_diag", lit(np.zeros((0, 2))), lit([[4.0, 6.0]]), lit(np.zeros((3, 0))))
    fault("kron-scalar-operand")("kron", 3, lit([[1.5, -2.0, 0.25]]))
    fault("tensordot-negative-axes")("tensordot", counting((2, 3, 4)), counting((5, 3)), axes=([-2], [-1]))
    fault("eigvalsh-upper-only", "factor")(
        "linalg.eigvalsh", lit([[2, 1 - 1j, 0.5j], [40, -3, 2], [-60j, 80, 5]]), UPLO="U"
    )
    near_singular = [[4, 0, 0.002, 0, -6], [0] * 5, [0.002, 0, 0.000001, 0, -0.003], [0] * 5, [-6, 0, -0.003, 0, 9]]
    fault("eigvalsh-zero-rows-float32", "factor")("linalg.eigvalsh", lit(near_singular, "float32"))
    fault("gamma-negative-sign", "special")("gamma", lit([-0.25, -1.75, -2.25, -7.5]))
    fault("entr-zero-and-nan", "sum")("entr", lit([nan, 0.0, -0.125, 0.375, inf]), axis=())
    fault("fft-prime-length", "transform")("fft.fft", lit([3, -1, 4, 1, -5, 9, 2, -6, 5, 3, 8], "float32"))
    fault("sort-negative-nan")("sort", lit([2.5, -nan, inf, -8.0, nan, -inf], "float32"))
    fault("argsort-stable-ties-inf-nan")("argsort", lit([inf, 4.0, nan, 4.0, inf, -inf, 4.0]), kind="stable")
    fault("sum-int32-above-2-24")("sum", lit([16777217, 33554435, 1, 2], "int32"))
    fault("sum-bool-counts")("sum", lit([[True, True, False], [True, True, True]]), axis=1)
    fault("round-half-to-even")("round", lit([-6.5, -0.5, 0.5, 4.5, 7.5], "float32"))
    fault("where-unselected-nan")("where", lit([True, False, True]), lit([2.0, nan, -3.0]), lit([inf, 5.0, nan]))
    fault("promote-int-scalar-with-bool")("subtract", 5, lit([False, True, True]))
    fault("complex-broadcast")("multiply", lit(np.full((2, 2), 1 + 2j), layout="T"), lit([1.0, 3.0]))
    fault("eigvalsh-complex", "factor")("linalg.eigvalsh", lit([[2, 1j], [-1j, 2]]))
    fault("max-nan")("max", lit([1.0, nan, 2.0]))
    fault("arctan2-origin", "close")("arctan2", lit([0.0, inf]), lit([0.0, inf]))
    fault("exp-float64", "close")("exp", lit([1.0]))
    fault("isclose-inf")("isclose", lit([inf]), lit([inf]))
    fault("ragged-raises").fails("array", [[1.0, 2.0], [3.0], [4.0, 5.0, 6.0]])
