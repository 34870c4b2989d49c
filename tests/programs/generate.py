"""Writes expected.json, NumPy's results for programs.test.mjs: python3 tests/programs/generate.py"""

import json
from pathlib import Path

import numpy as np
from scipy.special import entr


def circuit(qubits=12, layers=3):
    angles = np.random.default_rng(11).uniform(0, 2 * np.pi, (layers, qubits, 2))
    cnot = np.eye(4)[[0, 1, 3, 2]].reshape(2, 2, 2, 2)
    state = np.zeros(2**qubits, complex)
    state[0] = 1
    state = state.reshape((2,) * qubits)
    for layer in range(layers):
        for qubit in range(qubits):
            turn, phase = angles[layer, qubit]
            rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
            gate = np.diag(np.exp(1j * phase * np.array([-1, 1]))) @ rotation
            state = np.moveaxis(np.tensordot(gate, state, [[1], [qubit]]), 0, qubit)
        for qubit in range(qubits - 1):
            pair = [qubit, qubit + 1]
            state = np.moveaxis(np.tensordot(cnot, state, [[2, 3], pair]), [0, 1], pair)
    half = state.reshape(2 ** (qubits // 2), -1)
    return entr(np.maximum(np.linalg.eigvalsh(half @ half.conj().T), 0)).sum()


def blur(radius=6, sigma=2.0):
    image = np.random.default_rng(12).integers(0, 256, (61, 83)).astype("uint8")
    padded = np.pad(image.astype("float32"), radius, "reflect")
    rows, columns = (np.fft.fftfreq(length) ** 2 for length in padded.shape)
    response = np.exp(-2 * (np.pi * sigma) ** 2 * (rows[:, None] + columns)).astype("float32")
    blurred = np.fft.ifft2(np.fft.fft2(padded) * response).real[radius:-radius, radius:-radius]
    return blurred[::6, ::9].astype(float).round(5).ravel().tolist()


Path(__file__).with_name("expected.json").write_text(json.dumps({"entropy": circuit(), "blur": blur()}) + "\n")
