"""Array operands: a recipe for a base array, and the view of it that a function is given.

runner/operands.mjs builds the same bytes from the same text.
"""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

from .encoding import component_dtype, header, values_text
from .pools import POOLS

# Contiguous, transposed, reversed, stepped, offset, and a mix of the four. "B" is broadcast.
WRITABLE_LAYOUTS = ["", "T", "R", "S", "O", "M"]
LAYOUTS = WRITABLE_LAYOUTS + ["B"]


def base_shape(shape, layout):
    if layout == "B":
        return (1, *shape[1:])
    if layout == "O":
        return tuple(n + 2 for n in shape) or (3,)
    grown = tuple(2 * n + 1 for n in shape) if layout in ("S", "M") else shape
    return grown[::-1] if layout in ("T", "M") else grown


def view_of(base, shape, layout):
    if layout == "B":
        return np.broadcast_to(base, shape)
    if layout == "O" and not shape:
        return base[1, ...]
    keys = {"R": np.s_[::-1], "S": np.s_[1::2], "O": np.s_[1:-1], "M": np.s_[-2::-2]}
    view = base[(keys[layout],) * len(shape)] if layout in keys else base
    return view.T if layout in ("T", "M") else view


def random_words(seed, count):
    """Three rows of `count` 32-bit words: a hash of the seed and the position."""
    x = np.arange(3 * count, dtype=np.uint32) + np.uint32(seed * 0x9E3779B9 % 2**32)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
        x = (x ^ (x >> shift)) * np.uint32(factor)
    return (x ^ (x >> 16)).astype(np.uint64).reshape(count, 3).T


def random_components(fill, seed, dtype, count):
    choice, high, low = random_words(seed, count)
    if bounds := re.fullmatch(r"(.+)\.\.(.+)", fill):
        first, last = map(int, bounds.groups())
        return (first + (choice % (last - first + 1)).astype(np.int64)).astype(dtype)
    if bounds := re.fullmatch(r"(.+)~(.+)", fill):
        start, stop = map(float, bounds.groups())
        return (start + (stop - start) * ((high * 2**21 + (low >> 11)) / 2**53)).astype(dtype)
    pool = POOLS["patterns" if fill == "any" else fill][dtype.name]
    values = pool[choice % len(pool)]
    if fill == "any" and dtype != bool:
        noise = (high << 32 | low).astype(f"u{dtype.itemsize}").view(dtype)
        values[choice >> 30 != 0] = noise[choice >> 30 != 0]
    return values


def listed_components(pool_name, dtype, size):
    """A pool in order, repeated to fill the size. A complex dtype gets every pair."""
    pool = POOLS[pool_name][component_dtype(dtype).name]
    if dtype.kind == "c":
        return np.resize(np.stack([np.repeat(pool, len(pool)), np.tile(pool, len(pool))], axis=1), 2 * size)
    return np.resize(pool, size)


@dataclass(frozen=True, eq=False)
class Operand:
    dtype: np.dtype
    shape: tuple
    layout: str = ""
    fill: str = ""
    seed: int | None = None
    values: np.ndarray | None = None
    flags: str = ""

    def target(self):
        """Written by the call, or shown not to be: its whole base is compared afterwards."""
        return replace(self, flags=self.flags + "!", layout=self.layout.replace("B", "M"))

    def read_only_target(self):
        return replace(self, flags=self.flags + "!", layout="B")

    def on_host(self):
        """Left in host memory when the other operands are moved to the GPU."""
        return replace(self, flags=self.flags + "h")

    def as_list(self):
        assert self.dtype.name in ("bool", "int64", "float64", "complex128")
        return self._in_form("l")

    def as_typed(self):
        assert len(self.shape) == 1
        return self._in_form("t")

    def as_record(self):
        return self._in_form("r")

    def _in_form(self, flag):
        assert self.values is None or self.layout == ""
        return replace(self, layout="", flags=self.flags.replace("h", "") + flag)

    def text(self):
        start = header(self.dtype, self.shape) + self.layout + self.flags
        if self.values is not None:
            return f"{start}={values_text(self.values)}"
        return f"{start}:{self.fill}" + ("" if self.seed is None else f"#{self.seed}")

    def make_base(self):
        if self.values is not None:
            return self.values.copy()
        shape = base_shape(self.shape, self.layout)
        size = math.prod(shape)
        if self.seed is None:
            flat = listed_components(self.fill, self.dtype, size)
        else:
            count = size * (2 if self.dtype.kind == "c" else 1)
            flat = random_components(self.fill, self.seed, component_dtype(self.dtype), count)
        return flat.view(self.dtype).reshape(shape)

    def view(self, base):
        return base.tolist() if "l" in self.flags else view_of(base, self.shape, self.layout)

    def array(self):
        return np.asarray(self.view(self.make_base()))


def lit(values, dtype=None, layout=""):
    """An operand whose values are spelled out."""
    array = np.array(values, dtype)
    base = np.zeros(base_shape(array.shape, layout), array.dtype)
    view_of(base, array.shape, layout)[...] = array
    return Operand(array.dtype, array.shape, layout, values=base)


def counting(shape, start=0, dtype="int64"):
    return lit(start + np.arange(np.prod(shape)).reshape(shape), dtype)


def listed(pool_name, dtype, column=False):
    """A whole pool in order. A column against a row gives every pair."""
    dtype = np.dtype(dtype)
    size = len(POOLS[pool_name][component_dtype(dtype).name]) ** (2 if dtype.kind == "c" else 1)
    return Operand(dtype, (size, 1) if column else (size,), fill=pool_name)
