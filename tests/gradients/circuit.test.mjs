// A variational circuit finds the ground state of three spins.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";

await nd.init({ device: "cpu" });

const [QUBITS, LAYERS] = [3, 4];
const i = (im) => ({ re: 0, im });
const complex = (values) => nd.array(values, "complex128");
const [I, X, Y, Z] = [
  [
    [1, 0],
    [0, 1],
  ],
  [
    [0, 1],
    [1, 0],
  ],
  [
    [0, i(-1)],
    [i(1), 0],
  ],
  [
    [1, 0],
    [0, -1],
  ],
].map(complex);
const CNOT = complex([
  [1, 0, 0, 0],
  [0, 1, 0, 0],
  [0, 0, 0, 1],
  [0, 0, 1, 0],
]);
const kron = (...factors) => factors.reduce((product, factor) => nd.kron(product, factor));

const hamiltonian = [
  [1, Z, Z, I],
  [0.8, I, Z, Z],
  [0.7, X, I, I],
  [0.9, I, Y, I],
  [0.6, I, I, X],
  [0.4, X, Y, Z],
]
  .map(([weight, ...paulis]) => kron(...paulis).multiply(weight))
  .reduce((sum, term) => sum.add(term));

function rotation(pauli, angle) {
  return I.multiply(nd.cos(angle)).add(pauli.multiply(nd.sin(angle).multiply(i(-1))));
}

function energy(angles) {
  const entangler = kron(I, CNOT).matmul(kron(CNOT, I));
  let state = complex([1, 0, 0, 0, 0, 0, 0, 0]);
  for (const layer of nd.unstack(angles)) {
    state = entangler.matmul(state).reshape([2, 2, 2]);
    nd.unstack(layer).forEach((own, qubit) => {
      const gate = rotation(Z, own.get(1)).matmul(rotation(Y, own.get(0)));
      state = nd.moveaxis(nd.tensordot(gate, state, [[1], [qubit]]), 0, qubit);
    });
    state = state.ravel();
  }
  return nd.real(nd.vdot(state, hamiltonian.matmul(state)));
}

test("descent along jit(grad(energy)) reaches the lowest eigenvalue", () => {
  const lowest = nd.linalg.eigvalsh(hamiltonian).get(0).itemSync();
  const gradient = nd.jit(nd.grad(energy));
  let angles = nd.random.default_rng(1).uniform(-1, 1, [LAYERS, QUBITS, 2]);
  let velocity = nd.zeros_like(angles);
  assert.ok(energy(angles).itemSync() > lowest + 1);
  for (let step = 0; step < 300; step++) {
    velocity = velocity.multiply(0.85).subtract(gradient(angles).multiply(0.05));
    angles = angles.add(velocity);
  }
  const excess = energy(angles).itemSync() - lowest;
  assert.ok(Math.abs(excess) < 1e-6, `the energy is ${excess} above the lowest`);
});
