"""`get`, `set` and `filter`: NumPy's basic and advanced indexing."""

from ..calls import Call
from ..dtypes import ALL, INTEGERS, WIDTHS
from ..operands import Operand, lit
from ..reference import get
from ..suite import section


def random_slice(s, length):
    start, stop = (s.pick(["", "", s.between(-length - 1, length + 1)]) for _ in range(2))
    return f"{start}:{stop}" + s.pick(["", "", ":", ":2", ":-1", ":-1", ":-2", ":3"])


def random_index(s, length, common_shape, in_c_order):
    shape = s.broadcastable(common_shape) or common_shape
    index = s.ints(s.pick(INTEGERS), shape, -length, length - 1, s.pick(["", "S", "O"]) if in_c_order else None)
    return s.pick([index, index, index.on_host(), index.array().tolist()])


def random_keys(s, shape, kinds, in_c_order=False):
    """Valid keys for an array of this shape, with at least one of the last of `kinds`."""
    has_mask = "mask" in kinds
    common_shape = (1,) if has_mask else s.shape(s.between(1, 2), longest=3)
    chosen = [s.pick(kind for kind in kinds if kind != "mask") for _ in shape]
    required = s.between(0, len(shape) - 1)
    chosen[required] = kinds[-1]

    keys, axis = [], 0
    while axis < len(shape):
        length, covered = shape[axis], 1
        if chosen[axis] == "mask":
            covered = s.between(1, len(shape) - axis)
            mask = s.mask(shape[axis : axis + covered])
            keys.append(s.pick([mask, mask, mask.as_list()]))
        elif chosen[axis] == "index":
            keys.append(random_index(s, length, common_shape, in_c_order))
        else:
            keys.append(s.axis(length) if chosen[axis] == "integer" else random_slice(s, length))
        axis += covered

    start, stop = s.pick([(0, required), (required + 1, len(keys))])
    start = s.between(start, stop)
    keys[start : s.between(start, stop)] = s.pick([["..."], keys[start:stop]]) if start == stop else ["..."]
    if keys[-1] == "..." and s.pick([True, False]):
        keys.pop()
    for _ in range(s.pick([0, 0, 1, 2])):
        keys.insert(s.between(0, len(keys)), None)
    return keys


def selected_shape(a, keys):
    return get(a.array(), *(key.array() if isinstance(key, Operand) else key for key in keys)).shape


BASIC = ["integer", "slice", "slice"]
ADVANCED = ["integer", "slice", "slice", "index", "index"]
MASKED = ["integer", "slice", "slice", "index", "mask"]


@section
def random_reads(s):
    for name, kinds, repeats in ((".get", BASIC, 5), (".get", ADVANCED, 9), (".filter", MASKED, 7)):
        for dtype in ALL * repeats:
            shape = s.shape(s.between(1, 4), longest=5)
            s.case(name, s.any(dtype, shape), *random_keys(s, shape, kinds))


@section
def random_writes(s):
    for kinds, repeats in ((BASIC, 4), (ADVANCED, 6), (MASKED, 6)):
        for dtype in ALL * repeats:
            a = s.any(dtype, s.shape(s.between(1, 4), longest=5)).target()
            # NumPy visits repeated indices in memory order, which is C order only for these layouts.
            keys = random_keys(s, a.shape, kinds, in_c_order=True)
            layout = s.pick(["", "S", "O"]) if kinds is ADVANCED else None
            value = s.any(dtype, s.broadcastable(selected_shape(a, keys)), layout)
            s.case(".set", a, keys, s.pick([value, value, value, s.between(0, 99)]))


@section
def chosen_reads(s):
    a = s.any("int16", (3, 4, 5))
    pair, column = [2, 0], [[1], [-1], [0]]
    for keys in [
        (), ("...",), (None,), (1, 2, 3), (-3, -4, -5), (1, 2, 3, "..."), (1, 2, 3, None), ("...", None, 0),
        ("::-1", "::-2", "4:0:-3"), ("99:", "-99:99"), ("99:-99:-1",), ("2:1",), ("-1:-1",), ("0:0:-1",), ("::99",),
        ("4294967296:",), (":4294967297",), ("::4294967297",), ("::-4294967297",), ("-4294967297:",),
        (pair, ":", pair), (":", pair, pair), (column, ":", pair), (1, ":", pair), (":", 1, pair), (pair, ":", 1),
        (":", pair, None, pair), (":", pair, "...", pair), (None, pair, pair), (pair, "...", pair), (None, 1, ":", pair),
        (column, pair, pair), ([],), (":", [], []), (":", [[]]), (lit(1),), (lit(1), ":", pair), (lit(-1, "int8"), lit(2)),
        (s.ints("uint16", 3, 0, 2).as_typed(),), (Call("subtract", s.ints("int32", 4, 0, 2), 3),),
    ]:  # fmt: skip
        s.case(".get", a, *keys)
    for keys in [(), ("...",), (None, None)]:
        s.case(".get", s.any("float32", (), "O"), *keys)
    for keys in [("::-1",), (":", [1, 1]), ([],)]:
        s.case(".get", s.any("float32", (0, 2)), *keys)
    for dtype in WIDTHS:
        s.case(".get", s.any(dtype, (37, 3, 41)), s.index((47, 1), -37, 36), "::-1", s.index(29, -41, 40))
        s.case(".filter", s.any(dtype, (71, 73)), s.mask((71, 73)))
        s.case(".filter", s.any(dtype, (3, 1031, 2)), ":", s.mask(1031))

    rows, depth = lit([True, False, True]), lit([False, True, False, False, True])
    for keys in [
        (rows, ":", depth), (rows, [3, 0]), (rows, column), (s.mask((3, 4, 5)),), ("...", s.mask((4, 5))), (1, ":", depth),
        (True,), (False,), (lit(True), 1), (":", lit(False)), (lit([False] * 3),), (1, "::2"), (pair,),
    ]:  # fmt: skip
        s.case(".filter", a, *keys)
    s.case(".filter", a, Call("greater", a, 0))
    s.case(".filter", s.any("int16", ()), lit(True))
    s.case(".filter", s.any("int16", (0, 2)), s.mask(0))


@section
def chosen_writes(s):
    for dtype in WIDTHS:
        a = s.any(dtype, 2051).target()
        s.case(".set", a, ["1:"], Call(".get", a, ":-1"))
        s.case(".set", a, [":-3"], Call(".get", a, "3:"))
        s.case(".set", a, ["::-1"], a)
        s.case(".set", a, [s.ints("int32", 2051, 0, 2050, "")], Call("copy", a))
        s.case(".set", a, [s.ints("int64", 4099, -5, 4, "")], s.any(dtype, 4099, ""))
        s.case(".set", a, [s.mask(2051)], s.any(dtype, ()))
        square = s.any(dtype, (4, 4)).target()
        s.case(".set", square, ["..."], Call("transpose", square))
        s.case(".set", square, [[3, 2, 1, 0]], square)
        s.case(".set", Call(".get", square, "1:", "::-2"), [[0, -1], 1], 7)
        s.case(".set", Call(".get", square, [1, 2]), [0], 7)
        s.case(".set", s.any(dtype, (), "O").target(), [], 7)
    for dtype in ALL:
        s.case(".set", s.any(dtype, 4).target(), [s.pick(["1:3", [3, 0]])], s.reals(s.pick(ALL), 2, 0, 99))
        s.case(".set", s.any(dtype, 4).target(), [s.pick([1, "::2", [0]])], s.pick([2.75, True, 100]))
    a = s.ints("int16", (3, 4)).target()
    s.case(".set", a, [Call("less", a, 0)], 0)
    s.case(".set", a, [0], [1.0, 2.5, -3.5, 4.0])
    s.case(".set", a, [0], s.any("int16", (1, 1, 4)))
    s.case(".set", a, [[0, 2]], s.any("int16", (1, 2, 4)))
    s.case(".set", a, [":", 1], s.any("int16", 3).as_typed())
    s.case(".set", a, [[]], 5)
    s.case(".set", a, [True], 5)
    s.case(".set", a, [False], 5)


@section
def key_refusals(s):
    a = s.any("int16", (3, 4)).target()
    for keys in [
        (3,), (-4,), (0, 4), (2**32,), (-(2**32),), (0, 0, 0), (":", ":", ":"), ("...", "..."), ("::0",), (1.5,), ([0.5],),
        ([0, 3],), (lit([0, -4]),), (":", lit([[0], [4]], "uint8")), (lit([2**32]),), (lit([1 - 2**32]).on_host(),),
        ([0, 1], [0, 1, 2]), (s.ints("float32", 2, 0, 1),), ([[0, 1], [2]],), (Call("arange", 4),), (lit(3),),
    ]:  # fmt: skip
        s.fails(".get", a, *keys)
        s.fails(".set", a, keys, 7)
    two = lit([True, False, True])
    for keys in [(s.mask(4),), (s.mask((3, 3)),), (s.mask((3, 4)), 0), (":", s.mask(3)), (two, [0, 1, 2]), (two, lit([4]))]:
        s.fails(".filter", a, *keys)
        s.fails(".set", a, keys, 7)
    for keys, shape in [([0], 3), ([":", 0], (3, 1)), ([[0, 1]], (3, 4)), ([two], (3, 4)), ([two, 0], 3), ([0, 0], 2)]:
        s.fails(".set", a, keys, s.any("int16", shape))
    s.fails(".set", a, [lit([[True] * 4, [False] * 4, [True] * 4])], s.any("int16", 7))
    for value in (70000, float("nan"), float("inf"), 1j):
        s.fails(".set", a, [0, 0], value)
    s.fails(".set", s.any("uint8", 3).target(), [":"], -1)
    s.fails(".set", s.any("int16", (3, 4)).read_only_target(), [0], 7)
    s.fails(".get", s.any("int16", ()), 0)
    s.fails(".get", s.any("int16", 0), 0)
    s.fails(".get", s.any("int16", 0), [0])
