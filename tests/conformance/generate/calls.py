"""A call as data: written as JSON for the runner, and evaluated with NumPy."""

import inspect
import math
from dataclasses import dataclass

from .operands import Operand
from .reference import function_named

Parameter = inspect.Parameter


@dataclass(frozen=True)
class BigInt:
    """Python's int where a JavaScript number would be a float, or would refuse to wrap."""

    value: int


@dataclass(frozen=True)
class WholeInt:
    """A JavaScript number that is read as an int, even beyond 2**53."""

    value: int


@dataclass(frozen=True)
class WholeFloat:
    """A whole JavaScript number that is read as a float."""

    value: float


class Call:
    """A function with its arguments. It may itself be an argument, to alias or to compute an operand."""

    def __init__(self, name, /, *args, **kwargs):
        self.name, self.args, self.kwargs = name, list(args), kwargs

    def encoded_arguments(self):
        options = [{name: encode(value) for name, value in self.kwargs.items()}] if self.kwargs else []
        return [encode(value) for value in self.args] + options

    def restyle(self, random):
        """Sometimes passes a named parameter by position, or a positional one by name."""
        roll = random.random()
        try:
            parameters = list(inspect.signature(function_named(self.name)).parameters.values())
        except ValueError:
            return
        if any(p.kind == Parameter.VAR_POSITIONAL for p in parameters) or self.name in (".set", ".get", ".filter"):
            return
        if roll < 0.25:
            for parameter in parameters[len(self.args) :]:
                if parameter.kind != Parameter.POSITIONAL_OR_KEYWORD or parameter.name not in self.kwargs:
                    break
                self.args.append(self.kwargs.pop(parameter.name))
        elif roll < 0.33 and 1 < len(self.args) <= len(parameters):
            parameter = parameters[len(self.args) - 1]
            if parameter.kind == Parameter.POSITIONAL_OR_KEYWORD and parameter.name not in self.kwargs:
                self.kwargs = {parameter.name: self.args.pop(), **self.kwargs}


def encode_float(value):
    if math.isfinite(value):
        return value
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


def encode(value, in_list=False):
    if isinstance(value, Operand):
        return value.text()
    if isinstance(value, BigInt):
        return f"{value.value}n"
    if isinstance(value, (WholeInt, WholeFloat)):
        assert float(value.value) == value.value, f"JavaScript would round {value}"
        return int(value.value)
    if isinstance(value, Call):
        return {"call": [value.name, value.encoded_arguments()]}
    if isinstance(value, (list, tuple)):
        return [encode(item, in_list=True) for item in value]
    if isinstance(value, complex):
        return {"re": encode_float(value.real), "im": encode_float(value.imag)}
    if isinstance(value, float):
        assert in_list or not value.is_integer(), f"JavaScript cannot tell {value} from an int"
        return encode_float(value)
    if isinstance(value, int) and abs(value) >= 2**53:
        return f"{value}n"
    return value


def exactly(scalar):
    """A Python scalar as JavaScript must spell it to keep its type with no array beside it."""
    return BigInt(scalar) if type(scalar) is int else scalar


class Evaluation:
    """Evaluates calls with NumPy. Operands of the same text are the same array, as in the runner."""

    def __init__(self):
        self.bases = {}
        self.target = None

    def value(self, argument):
        if isinstance(argument, Operand):
            base = self.bases.setdefault(argument.text(), argument.make_base())
            if "!" in argument.flags:
                self.target = base
            return argument.view(base)
        if isinstance(argument, (BigInt, WholeInt)):
            return argument.value
        if isinstance(argument, WholeFloat):
            return float(argument.value)
        if isinstance(argument, Call):
            return self.bind(argument, function_named(argument.name))()
        if isinstance(argument, (list, tuple)):
            return type(argument)(map(self.value, argument))
        return argument

    def bind(self, call, function):
        args = self.value(call.args)
        kwargs = {name: self.value(value) for name, value in call.kwargs.items()}
        return lambda: function(*args, **kwargs)
