"""Times one row in native NumPy. Reads the request as JSON and writes the answer as JSON."""

import base64
import json
import statistics
import sys
import timeit

import numpy as np

request = json.load(sys.stdin)
PAD_WIDTH = request["padWidth"]
BATCH_SECONDS = 0.02


def in_place(function, *extra):
    def operation(x, *operands):
        function(x, *operands, *extra)
        return x

    return operation


def into_zeros(function):
    return lambda indices, values: in_place(function)(np.zeros_like(values), indices, values)


def stencil(x):
    padded = np.pad(x, 1)
    return padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:] - 4 * x


# Each takes the row's inputs in the order that rows.mjs gives them.
OPERATIONS = {
    "take random": np.take,
    "take rows": lambda x, indices: np.take(x, indices, 0),
    "take_along_axis": lambda x, indices: np.take_along_axis(x, indices, 1),
    "put": in_place(np.put),
    "put_along_axis": in_place(np.put_along_axis, 1),
    "place": in_place(np.place),
    "putmask": in_place(np.putmask),
    "nonzero": lambda mask: np.nonzero(mask)[0],
    "choose": lambda indices, *choices: np.choose(indices, choices),
    "where": lambda x, mask, values: np.where(mask, x, values),
    "fill_diagonal": in_place(np.fill_diagonal, 7),
    "diagonal copy": lambda x: np.diagonal(x).copy(),
    "gather": lambda x, indices: np.take(x, indices, 0),
    "scatter": into_zeros(np.ndarray.__setitem__),
    "scatter-add": into_zeros(np.add.at),
    "pad": lambda x: np.pad(x, PAD_WIDTH),
    "pad reflect": lambda x: np.pad(x, PAD_WIDTH, "reflect"),
    "add": np.add,
    "broadcast add": np.add,
    "transposed copy": lambda x: x.T.copy(),
    "add 8 elements": np.add,
    "sum": np.sum,
    "sum axis 0": lambda x: np.sum(x, 0),
    "exp": np.exp,
    "sort": np.sort,
    "matmul": np.matmul,
    "stencil eager": stencil,
    "stencil fused": stencil,
    "kron": np.kron,
    "fft2": np.fft.fft2,
    "eigvalsh": np.linalg.eigvalsh,
    "fused": lambda x, y, z: np.sqrt(x * y + 2 * z),
    "take rows of x.T": lambda x, indices: np.take(x.T, indices, 0),
    "pad x.T": lambda x: np.pad(x.T, PAD_WIDTH),
    "add x.T + y": lambda x, y: x.T + y,
}


def decode(record):
    array = np.frombuffer(base64.b64decode(record["bytes"]), record["dtype"])
    # NumPy would convert other indices to intp on every call.
    dtype = np.intp if record["name"] == "indices" else array.dtype
    return array.astype(dtype).reshape(record["shape"])


def encode(result):
    wide = np.complex128 if np.iscomplexobj(result) else np.float64
    return base64.b64encode(np.ascontiguousarray(result, wide).tobytes()).decode()


operation = OPERATIONS[request["operation"]]
inputs = [decode(record) for record in request["inputs"]]
values = encode(operation(*inputs))
timer = timeit.Timer(lambda: operation(*inputs))
calls, seconds = timer.autorange()
count = max(1, round(calls * BATCH_SECONDS / seconds))
batch = statistics.median(timer.repeat(request["rounds"], count))
json.dump({"ms": 1000 * batch / count, "values": values}, sys.stdout)
