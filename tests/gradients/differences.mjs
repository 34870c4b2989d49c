// Makes a loss from a case, and differentiates it by the library's rules and by finite differences.
// It works in Node and in a page.
import * as nd from "ndweb";

const STEP = 1e-5;

/** Numbers between -1 and 1, none of them near 0. */
function seeded(shape, seed, isComplex) {
  let state = seed * 7919 + 1;
  const next = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const number = () => (next() < 0.5 ? -1 : 1) * (0.1 + 0.8 * next());
  const element = () => (isComplex ? { re: number(), im: number() } : number());
  const length = shape.reduce((size, dim) => size * dim, 1);
  return nd.array(Array.from({ length }, element)).reshape(shape);
}

const isComplex = (array) => array.dtype.startsWith("complex");
const parts = (array) => (isComplex(array) ? [nd.real(array), nd.imag(array)] : [array]);
const total = (terms) => terms.map((term) => term.sum()).reduce((sum, term) => sum.add(term));

/** An input is a shape to fill with seeded numbers, or `{ point }` with its values. */
export function inputsOf({ inputs }, dtype) {
  return inputs.map((input, position) => {
    const values = input.point ?? seeded(input, position + 1, dtype.startsWith("complex"));
    return nd.array(values, dtype);
  });
}

/** One real number that depends on each part of each result in its own way, and not linearly. */
export function lossOf({ fn }) {
  return (inputs) => {
    const results = [fn(...inputs.map((input) => input.copy()))].flat().flatMap(parts);
    const terms = results.map((result, position) => {
      const weighted = result.multiply(seeded(result.shape, position + 11).astype(result.dtype));
      return nd.hypot(weighted.add(1), 1);
    });
    return total(terms);
  };
}

/** A seeded change of every input. An error in any element of a gradient shows along it. */
export function directionOf(inputs, seed) {
  return inputs.map((input, position) =>
    seeded(input.shape, seed + position, isComplex(input)).astype(input.dtype),
  );
}

/** The slope that gradients predict along a direction. By the convention, nothing is conjugated. */
export function slope(gradients, direction) {
  return total(gradients.map((gradient, at) => nd.real(gradient.multiply(direction[at]))));
}

/** The real and imaginary parts of some arrays, in one vector. */
export function joined(arrays) {
  return nd.concatenate(arrays.flatMap(parts).map((part) => part.ravel()));
}

/** The central difference of `fn`, which gives an array, along a direction. */
export function difference(fn, inputs, direction) {
  const at = (step) => fn(inputs.map((input, k) => input.add(direction[k].multiply(step))));
  return at(STEP)
    .subtract(at(-STEP))
    .divide(2 * STEP);
}
