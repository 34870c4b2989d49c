"""The 14 dtypes, by kind."""

SIGNED = ["int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
INTEGERS = SIGNED + UNSIGNED
FLOATS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
INEXACT = FLOATS + COMPLEX
DISCRETE = ["bool"] + INTEGERS
REAL = DISCRETE + FLOATS
ALL = REAL + COMPLEX

# Those that JavaScript has a typed array for, in every engine.
TYPED = INTEGERS + ["float32", "float64"]
# One of each element size: what code that only moves data can tell apart.
WIDTHS = ["uint8", "float16", "float32", "int64", "complex128"]
# Those that LAPACK computes in.
LAPACK = ["float32", "float64"] + COMPLEX
