// Simulates the circuit for a whole batch of angles at once.
import * as nd from "ndweb";

export const QUBITS = 4;
const STATES = 2 ** QUBITS;

const rotations = (axis, first) =>
  Array.from({ length: QUBITS }, (_, qubit) => ({ axis, qubit, angle: first + qubit }));

/** A column holds rotations, each with the number of its angle, or controlled NOTs. */
export const COLUMNS = [
  rotations("Y", 0),
  [{ control: 1, target: 2 }],
  [{ control: 0, target: 1 }, { control: 2, target: 3 }],
  rotations("X", QUBITS),
  [{ control: 0, target: 3 }],
  [{ control: 2, target: 1 }],
];

/** -i times each Pauli matrix. */
const GENERATORS = {
  X: [[0, { re: 0, im: -1 }], [{ re: 0, im: -1 }, 0]],
  Y: [[0, -1], [1, 0]],
};

function rotate(state, angles, { axis, qubit, angle }) {
  const half = angles.get(":", angle, null, null, null).divide(2);
  const gate = half.cos().multiply(nd.eye(2)).add(half.sin().multiply(GENERATORS[axis]));
  return gate.matmul(state.reshape(-1, 2 ** qubit, 2, STATES >> (qubit + 1))).reshape(-1, STATES);
}

function controlledNot(state, { control, target }) {
  const bit = (qubit) => STATES >> (qubit + 1);
  const flipped = Int32Array.from({ length: STATES }, (_, i) => (i & bit(control) ? i ^ bit(target) : i));
  return state.take(flipped, { axis: 1 });
}

/** For each row of angles, the entropy in bits of the upper two qubits. */
function entropy(angles) {
  let state = nd.eye(1, STATES, { dtype: "complex128" });
  for (const gate of COLUMNS.flat()) state = gate.axis ? rotate(state, angles, gate) : controlledNot(state, gate);
  const halves = state.reshape(-1, 4, 4);
  const density = halves.matmul(halves.conj().swapaxes(1, 2));
  // Rounding can leave an eigenvalue just below zero.
  return nd.entr(nd.linalg.eigvalsh(density).maximum(1e-300)).divide(Math.LN2);
}

const entropies = nd.jit(entropy);
const slopes = nd.jit(nd.grad((angles) => entropy(angles).sum()));
const batch = (rows) => ({ data: Float64Array.from(rows.flat()), shape: [rows.length, rows[0].length] });

export const entropiesAt = (rows) => nd.scope(() => entropies(batch(rows)).tolist());
export const slopesAt = (angles) => nd.scope(() => slopes(batch([angles])).get(0).tolist());
