"""Writes factors.json: JAX's first and second derivatives of losses on the factors of matrices.

factors.test.mjs has the same losses. None depends on the signs or phases of the vectors.
"""

import json
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)
linalg = jnp.linalg


def gram(x):
    return x.conj().mT @ x


def weighted(x):
    return (abs(x) ** 2 * jnp.arange(1, x.size + 1).reshape(x.shape)).sum() / x.size


def eigh(x):
    w, v = linalg.eigh(gram(x))
    return (v * jnp.sin(w)[..., None, :]) @ v.conj().mT


def svd(x):
    u, s, vh = linalg.svd(x, full_matrices=False)
    return (u * jnp.cos(s)[..., None, :]) @ vh


RESULTS = {
    "eigh": eigh,
    "eigvalsh": lambda x: linalg.eigvalsh(gram(x)),
    "cholesky": lambda x: linalg.cholesky(gram(x)),
    "qr": lambda x: jnp.concatenate(linalg.qr(x), -2),
    "svd": svd,
    "svdvals": linalg.svdvals,
    "pinv": linalg.pinv,
    "lstsq": lambda x: linalg.lstsq(x[0], x[1])[0],
    "det": lambda x: linalg.det(x[:, :2]),
}


def listed(x):
    """The real parts and the imaginary ones, to 12 digits."""
    return [[float(f"{value:.12g}") for value in part.ravel()] for part in (x.real, x.imag)]


rng = np.random.default_rng(16)
tables = {}
for kind, unit in [("real", 0), ("complex", 1j)]:
    x, direction = (rng.normal(size=(2, 3, 2)).round(2) + unit * rng.normal(size=(2, 3, 2)).round(2) for _ in "xd")
    expected = {}
    for name, result in RESULTS.items():
        gradient = jax.grad(lambda x: weighted(result(x)))
        expected[name] = [listed(np.asarray(own)) for own in jax.jvp(gradient, (x,), (direction,))]
    tables[kind] = {"point": listed(x), "direction": listed(direction), "expected": expected}
# The gradient of a sum over the exponential of a symmetric matrix, which JAX finds without factors.
matrix, weights = rng.normal(size=(2, 3, 3)).round(2)
gradient = jax.grad(lambda x: (jax.scipy.linalg.expm((x + x.T) / 2) * weights).sum())
by_scale = [[scale, listed(np.asarray(gradient(matrix * scale)))[0]] for scale in 10.0 ** np.arange(0, -21, -1)]
tables["exponential"] = {"matrix": matrix.tolist(), "weights": weights.tolist(), "gradients": by_scale}
Path(__file__).with_suffix(".json").write_text(json.dumps(tables) + "\n")
