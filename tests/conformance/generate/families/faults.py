"""Calls that other array libraries have got wrong, each under a name for the fault.

Those of a group that has a family of its own are in that family.
"""

import numpy as np
from numpy import inf, nan

from ..calls import Call
from ..operands import counting, lit
from ..suite import section


@section
def known_faults(s):
    s.fault("take-negative-index")("take", counting((4, 3), 10), [-2, 0, -4], axis=0)
    s.fault("take-past-end-raises").fails("take", counting((2, 4)), [1, 4], axis=1)
    s.fault("gather-per-row")("take_along_axis", counting((3, 5), 100), lit([[4, 0], [1, 1], [2, 3]]), axis=1)
    s.fault("put-duplicates-last-wins")(
        "put", lit([0, 0, 0], "int32").target(), lit(np.arange(700) % 3), Call("arange", 700, dtype="int32")
    )
    s.fault("put-before-start-raises").fails("put", lit(np.ones(6), "float32").target(), [-7], [2.5])
    s.fault("add-at-negative-duplicates")(
        "add.at", lit([0.5, 1.5, 2.5, 3.5]).target(), lit([-2, 2, -4, -2]), lit([1.0, 10.0, 100.0, 1000.0])
    )
    choices = lit([[10, 11, 12], [20, 21, 22], [30, 31, 32]]).as_list()
    s.fault("choose-index-above-32-bits")("choose", lit([4294967296, -4294967295, 1]), choices, mode="clip")
    s.fault("place-no-values-raises").fails(
        "place", counting(4, dtype="float64").target(), lit([False, False, True, False]), lit([])
    )
    s.fault("nonzero-imaginary-only")("nonzero", lit([[0, 3j, 0], [-2, 0, -1j]], "complex64"))
    s.fault("diagonal-reversed-negative-axes")("diagonal", counting((3, 2, 4)), offset=1, axis1=-1, axis2=-3)
    s.fault("fill-diagonal-tall-no-wrap")("fill_diagonal", lit(np.zeros((6, 2)), "int32").target(), 8)
    s.fault("pad-constant-single-column")("pad", lit([[3], [5], [7]], "float32"), ((1, 2), (2, 1)))
    s.fault("pad-wrap-wider-than-array")("pad", lit([4, 8, 15]), (7, 1), mode="wrap")
    s.fault("sum-int32-above-2-24")("sum", lit([16777217, 33554435, 1, 2], "int32"))
    s.fault("sum-bool-counts")("sum", lit([[True, True, False], [True, True, True]]), axis=1)
    s.fault("where-unselected-nan")("where", lit([True, False, True]), lit([2.0, nan, -3.0]), lit([inf, 5.0, nan]))
    s.fault("promote-int-scalar-with-bool")("subtract", 5, lit([False, True, True]))
    s.fault("complex-broadcast")("multiply", lit(np.full((2, 2), 1 + 2j), layout="T"), lit([1.0, 3.0]))
    s.fault("ragged-raises").fails("array", [[1.0, 2.0], [3.0], [4.0, 5.0, 6.0]])
