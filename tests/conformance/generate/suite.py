"""What a family module writes its cases with: random operands, and recorders that ask NumPy."""

import random
from dataclasses import dataclass, replace
from typing import Callable

import numpy as np

from .calls import Call, Evaluation
from .encoding import component_dtype, components, result_text
from .operands import LAYOUTS, Operand
from .reference import PLAIN, error_name, function_named, get

SECTIONS = []

# The rules of runner/rules.mjs that measure error against the largest number involved.
NORMWISE_RULES = ("sum", "transform", "factor")


def section(write_cases):
    """Marks a function that writes cases into the Suite that it is given."""
    SECTIONS.append(write_cases)
    return write_cases


def largest_finite(arrays):
    sizes = [np.abs(components(a).astype(float)) for a in arrays]
    return max((size[np.isfinite(size)].max(initial=0) for size in sizes), default=0)


@dataclass(frozen=True)
class Recorder:
    """Runs a call in NumPy and records the outcome. `rule` is one name, or one for each result."""

    suite: "Suite"
    rule: str | tuple = "bits"
    scale: float | None = None
    function: Callable | None = None
    fault: str | None = None
    keys: tuple = ()

    def __call__(self, name, /, *args, **kwargs):
        """A call that works, unless NumPy does not define the function for the dtype."""
        self._record(Call(name, *args, **kwargs), lambda error: error in (None, "TypeError"))

    def fails(self, name, /, *args, **kwargs):
        self._record(Call(name, *args, **kwargs), lambda error: error is not None)

    def either(self, name, /, *args, **kwargs):
        """A call drawn at random, which may or may not be valid."""
        self._record(Call(name, *args, **kwargs), lambda error: True)

    def defined_by(self, function):
        """For a calling form that NumPy spells differently."""
        return replace(self, function=function)

    def for_fault(self, fault):
        return replace(self, fault=fault)

    def sampled(self, *keys):
        """Records only `result[keys]`, for a result that is too long to spell out."""
        return replace(self, keys=keys)

    def with_methods(self, call, methods, fails=False):
        """Calls methods in turn on the call's result; the outcome is the list of their results."""
        evaluation = Evaluation()
        owner = evaluation.value(call)
        bound = [evaluation.bind(method, getattr(owner, method.name)) for method in methods]
        extras = {"then": [[method.name, method.encoded_arguments()] for method in methods]}
        error = self._append(call, evaluation, lambda: [run() for run in bound], extras)
        assert bool(error) == fails, f"unintended outcome: {self.suite.cases[-1]}"

    def _record(self, call, is_intended):
        if not self.function and not self.fault:
            call.restyle(self.suite.random)
        evaluation = Evaluation()
        run = evaluation.bind(call, self.function or function_named(call.name))
        if self.keys:
            extras = {"then": [["get", list(self.keys)]]}
            error = self._append(call, evaluation, lambda: [get(run(), *self.keys)], extras)
        else:
            error = self._append(call, evaluation, run, {"id": self.fault} if self.fault else {})
        assert is_intended(error), f"unintended outcome: {self.suite.cases[-1]}"

    def _append(self, call, evaluation, run, extras):
        try:
            result, error = run(), None
        except Exception as exception:
            error = error_name(exception)
            if error is None:
                raise
        if error:
            expected = error
        elif call.name in PLAIN:
            expected = {"plain": result.name if isinstance(result, np.dtype) else np.asarray(result).tolist()}
        else:
            expected = self._encode(result, self.rule, evaluation)
        if evaluation.target is not None and not error:
            extras["after"] = self._encode(evaluation.target, self.rule, evaluation)
        self.suite.cases.append([call.name, call.encoded_arguments(), expected] + ([extras] if extras else []))
        return error

    def _encode(self, result, rule, evaluation):
        if result is None:
            return None
        if isinstance(result, (list, tuple)):
            rules = rule if isinstance(rule, tuple) else [rule] * len(result)
            return [self._encode(item, item_rule, evaluation) for item, item_rule in zip(result, rules, strict=True)]
        array = np.asarray(result)
        assert array.dtype.kind in "biufc", f"a result of dtype {array.dtype} is out of scope"
        scale = self.scale
        if scale is None and rule in NORMWISE_RULES:
            # Where terms cancel, the rounding error is that of the inputs.
            largest_input = largest_finite(evaluation.bases.values())
            scale = largest_input if largest_input > 2 * largest_finite([array]) else None
        return result_text(array, rule, scale, self.suite.full)


class Suite:
    """The cases of one section, and its random stream. A layout of None is drawn at random."""

    def __init__(self, seed, full):
        self.random = random.Random(seed)
        self.full = full
        self.cases = []
        self.case = self.within("bits")
        self.exact = self.within("exact")
        self.fails = self.case.fails
        self.either = self.case.either

    def within(self, rule, scale=None):
        return Recorder(self, rule, scale)

    def fault(self, name, rule="exact"):
        """For a call that another array library has got wrong."""
        return self.within(rule).for_fault(name)

    def pick(self, options):
        return self.random.choice(list(options))

    def some(self, options, count):
        return self.random.sample(list(options), count)

    def between(self, first, last):
        return self.random.randint(first, last)

    def maybe(self, **options):
        """Each option with even odds."""
        return {name: value for name, value in options.items() if self.random.random() < 0.5}

    def shape(self, rank=None, longest=4):
        rank = self.between(1, 3) if rank is None else rank
        return tuple(self.pick([1, *range(2, longest + 1), *range(2, longest + 1)]) for _ in range(rank))

    def axis(self, rank):
        return self.between(-rank, rank - 1)

    def axes(self, rank, count=None):
        count = self.between(1, rank) if count is None else count
        return tuple(axis - self.pick([0, rank]) for axis in self.some(range(rank), count))

    def broadcastable(self, shape):
        """A shape that broadcasts to the given one."""
        return tuple(self.pick([n, n, 1]) for n in shape[self.pick([0, 0, self.between(0, len(shape))]) :])

    def drawn(self, fill, dtype, shape=None, layout=None):
        shape = self.shape() if shape is None else (shape,) if isinstance(shape, int) else tuple(shape)
        if layout is None:
            layout = self.pick(["", ""] + LAYOUTS)
            if layout == "B" and len(shape) == 1:
                layout = self.pick(["B", "R", "S"])
        if not shape and layout != "O":
            layout = ""
        return Operand(np.dtype(dtype), shape, layout, fill, self.between(1, 999))

    def any(self, dtype, shape=None, layout=None):
        """Any bit patterns, a quarter of them edge values."""
        return self.drawn("any", dtype, shape, layout)

    def ints(self, dtype, shape=None, first=-9, last=9, layout=None):
        """Whole numbers, as far as the dtype has them: arithmetic on these is exact in any order."""
        kind = np.dtype(dtype).kind
        first, last = (0, 1) if kind == "b" else (max(first, 0), last) if kind == "u" else (first, last)
        return self.drawn(f"{first}..{last}", dtype, shape, layout)

    def reals(self, dtype, shape=None, start=-4, stop=4, layout=None):
        """Uniform numbers that use the dtype's full precision."""
        if component_dtype(dtype).kind != "f":
            return self.ints(dtype, shape, int(np.ceil(start)), int(stop), layout)
        return self.drawn(f"{start}~{stop}", dtype, shape, layout)

    def summable(self, dtype, shape=None, largest=9, layout=None):
        """Values whose sums and short products are the same in any order. Integers may wrap."""
        if np.dtype(dtype).kind in "biu":
            return self.any(dtype, shape, layout)
        return self.ints(dtype, shape, -largest, largest, layout)

    def index(self, shape, first, last, dtype="int64"):
        return self._placed(self.ints(dtype, shape, first, last))

    def mask(self, shape):
        return self._placed(self.ints("bool", shape))

    def _placed(self, operand):
        # Indices on the host are checked at the call and those on the GPU by a kernel: cover both.
        return operand.on_host() if self.random.random() < 0.35 else operand
