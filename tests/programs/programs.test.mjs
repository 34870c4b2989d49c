// Whole programs, ported from generate.py, which gives NumPy's results.
import { readFileSync } from "node:fs";
import { testOnBoth } from "../support/devices.mjs";

const numpy = JSON.parse(readFileSync(new URL("expected.json", import.meta.url), "utf8"));

/** A scenario that takes NumPy's result with it into the page. */
function against(result, program) {
  const toString = () => `(nd, expect) => (${program})(nd, expect, ${JSON.stringify(result)})`;
  return Object.assign((nd, expect) => program(nd, expect, result), { toString });
}

async function circuit(nd, expect, wanted) {
  const [qubits, layers] = [12, 3];
  const angles = nd.random.default_rng(11).uniform(0, 2 * Math.PI, [layers, qubits, 2]);
  const cnot = nd.eye(4).get([0, 1, 3, 2]).reshape(2, 2, 2, 2);
  let state = nd.zeros(2 ** qubits, "complex128");
  state.set([0], 1);
  state = state.reshape(Array(qubits).fill(2));
  for (let layer = 0; layer < layers; layer++) {
    for (let qubit = 0; qubit < qubits; qubit++) {
      const [turn, phase] = angles.get(layer, qubit);
      const [cos, sin] = [turn.cos(), turn.sin()];
      const rotation = nd.array([[cos, sin.negative()], [sin, cos]]);
      const phases = phase.multiply({ re: 0, im: 1 }).multiply([-1, 1]).exp();
      const gate = nd.matmul(nd.diag(phases), rotation);
      state = nd.moveaxis(nd.tensordot(gate, state, [[1], [qubit]]), 0, qubit);
    }
    for (let qubit = 0; qubit < qubits - 1; qubit++) {
      const pair = [qubit, qubit + 1];
      state = nd.moveaxis(nd.tensordot(cnot, state, [[2, 3], pair]), [0, 1], pair);
    }
  }
  const half = state.reshape(2 ** (qubits / 2), -1);
  const density = nd.matmul(half, half.conj().T);
  const entropy = await nd.entr(nd.maximum(nd.linalg.eigvalsh(density), 0)).item();
  expect(density.device, nd.stats().device);
  expect(Math.abs(entropy - wanted) < 1e-10, true, `${entropy} against ${wanted}`);
}

async function blur(nd, expect, wanted) {
  const [radius, sigma] = [6, 2];
  const image = nd.random.default_rng(12).integers(0, 256, [61, 83]).astype("uint8");
  const padded = nd.pad(image.astype("float32"), radius, "reflect");
  const [rows, columns] = padded.shape.map((length) => nd.fft.fftfreq(length).square());
  const exponent = rows.get(":", null).add(columns).multiply(-2 * (Math.PI * sigma) ** 2);
  const spectrum = nd.fft.fft2(padded).multiply(exponent.exp().astype("float32"));
  const inner = `${radius}:${-radius}`;
  const blurred = nd.fft.ifft2(spectrum).real().get(inner, inner);
  expect([blurred.dtype, blurred.shape, blurred.device], ["float32", [61, 83], nd.stats().device]);
  const sample = await blurred.get("::6", "::9").data();
  const worst = Math.max(...wanted.map((value, at) => Math.abs(sample[at] - value)));
  // 16 ULP at the top of the range of a byte.
  expect(worst < 16 * 2 ** -16, true, `off by ${worst}`);
}

testOnBoth("a 12-qubit circuit has NumPy's entanglement entropy", against(numpy.entropy, circuit));
testOnBoth("an image is blurred by reflect-pad and FFT", against(numpy.blur, blur));
