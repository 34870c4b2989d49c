"""Arrays as short text. runner/codec.mjs reads it back."""

import zlib

import numpy as np

# Results under these rules are compared for equality, so a digest can stand for their values.
EQUALITY_RULES = ("bits", "exact", "value")
LONGEST_SPELLED_OUT = 20


def code_of(dtype):
    return np.dtype(dtype).str[1:]


def header(dtype, shape):
    return f"{code_of(dtype)}[{','.join(map(str, shape))}]"


def component_dtype(dtype):
    return np.empty(0, dtype).real.dtype


def components(array):
    """The real numbers of an array in C order, two for each complex element."""
    flat = np.array(array, order="C").reshape(-1)
    return flat.view(component_dtype(flat.dtype))


def float_text(value):
    if np.isnan(value):
        is_default = value.tobytes() == value.dtype.type(np.nan).tobytes()
        return "nan" if is_default else "0x" + value.tobytes()[::-1].hex()
    shortest = min(
        np.format_float_positional(value, trim="-"),
        np.format_float_scientific(value, trim="-", exp_digits=1).replace("+", ""),
        key=len,
    )
    # JavaScript parses to float64 and then narrows, which could round twice.
    return shortest if value.dtype.type(float(shortest)) == value else repr(float(value))


def values_text(array):
    values = components(array)
    return " ".join(float_text(v) if values.dtype.kind == "f" else str(int(v)) for v in values)


def canonical(array, rule):
    """The components, without the differences that the rule ignores."""
    values = components(array)
    if values.dtype.kind == "f" and rule != "bits":
        values[np.isnan(values)] = np.nan
        if rule == "value":
            values[values == 0] = 0
    return values


def result_text(array, rule, scale, full):
    """`f4[2,3] RULE@SCALE=VALUES` or `f4[2,3] RULE#DIGEST`. The rule `bits` is left unsaid."""
    if array.dtype.kind not in "fc" and rule != "free":
        rule = "bits"
    if rule == "rounded" and component_dtype(array.dtype) == np.float64:
        rule = "exact"
    text = header(array.dtype, array.shape) + ("" if rule == "bits" else f" {rule}")
    if rule == "free":
        return text
    values = canonical(array, rule)
    if rule not in EQUALITY_RULES:
        return text + (f"@{scale:.2g}" if scale else "") + "=" + values_text(values)
    if full or (values.size <= LONGEST_SPELLED_OUT and len(values_text(values)) <= LONGEST_SPELLED_OUT):
        return f"{text}={values_text(values)}"
    return f"{text}#{zlib.crc32(values.tobytes()):08x}"
