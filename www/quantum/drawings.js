// The circuit's diagram and the plot of its entropy, as SVG shapes.
import { shape } from "../lib/dom.js";
import { COLUMNS, QUBITS } from "./circuit.js";

export const angleName = (angle) => `θ${"₁₂₃₄₅₆₇₈"[angle]}`;

const line = (x1, y1, x2, y2, kind = "wire") => shape("line", { x1, y1, x2, y2, class: kind });
const label = (x, y, text) => shape("text", { x, y }, text);

export function diagram(chosen) {
  const row = (qubit) => 24 + 44 * qubit;
  function gate({ axis, qubit, angle, control, target }, x) {
    if (axis) {
      const box = { x: x - 36, y: row(qubit) - 16, width: 72, height: 32, rx: 7 };
      const kind = angle === chosen ? "gate chosen" : "gate";
      return [shape("rect", { ...box, class: kind }), label(x, row(qubit), `R${axis.toLowerCase()} ${angleName(angle)}`)];
    }
    return [
      line(x, row(control), x, row(target) + 10 * Math.sign(target - control)),
      shape("circle", { cx: x, cy: row(control), r: 5, class: "control" }),
      shape("circle", { cx: x, cy: row(target), r: 10, class: "wire" }),
    ];
  }
  const wire = (_, qubit) => [label(18, row(qubit), "|0⟩"), line(40, row(qubit), 630, row(qubit))];
  return [
    line(0, row(1.5), 640, row(1.5), "cut"),
    ...Array.from({ length: QUBITS }, wire).flat(),
    ...COLUMNS.flatMap((column, at) => column.flatMap((each) => gate(each, 104 + 96 * at))),
  ];
}

/** `curve` holds the entropy at even steps of the chosen angle over a whole turn. */
export function plot(curve, chosen, angle, entropy) {
  const x = (turns) => 40 + 584 * turns;
  const y = (bits) => 226 - 96 * bits;
  const points = curve.map((bits, at) => `${x(at / (curve.length - 1))},${y(bits)}`).join(" ");
  return [
    label(x(0.5), 12, `Entanglement entropy in bits, as ${angleName(chosen)} turns`),
    ...[0, 1, 2].flatMap((bits) => [line(x(0), y(bits), x(1), y(bits), "rule"), label(18, y(bits), bits)]),
    ...["0", "π", "2π"].map((text, at) => label(x(at / 2), 246, text)),
    shape("polygon", { points: `${x(0)},${y(0)} ${points} ${x(1)},${y(0)}`, class: "area" }),
    shape("polyline", { points, class: "curve" }),
    shape("circle", { cx: x(angle / (2 * Math.PI)), cy: y(entropy), r: 7, class: "mark" }),
  ];
}
