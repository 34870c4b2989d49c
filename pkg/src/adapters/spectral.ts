// Eigenvalues and Fourier transforms.
import { linalg, nan_to_num } from "./core.js";
import { type Arguments, type Context, type Definition, type Parts, inexact, real } from "./context.js";
import { axesOf, numbers, onHost, upload } from "./host.js";
import { Unsupported, range } from "./library.js";
import { Real } from "./real.js";

/** The elements `[rows[i], columns[i]]` of each matrix in a stack, as one row. */
function elements(stack: Real, rows: number[], columns: number[]): Real {
  const [count, n] = stack.shape;
  return stack.reshape([count, 1, n * n]).take(rows.map((row, at) => row * n + columns[at]), 2);
}

/** Jacobi's method. Round r rotates all the pairs of indices whose sum is r, at once. */
function jacobi(stack: Real): Real {
  const n = stack.shape[1];
  const all = range(n);
  const identity = stack.constant(all).reshape([n, 1]).equal(stack.constant(all)).cast(stack.dtype);
  const round = (number: number, a: Real, vectors: Real): Real[] => {
    const partners = all.map((at) => (number + n - at) % n);
    const [low, high] = [Math.min, Math.max].map((pick) => all.map((at) => pick(at, partners[at])));
    const coupling = elements(a, low, high);
    const tangent = coupling.mul(2).div(elements(a, high, high).sub(elements(a, low, low))).unless(coupling.equal(0), 0);
    const angle = tangent.apply("arctan").mul(a.constant(all.map((at) => Math.sign(partners[at] - at) / 2)));
    const sine = angle.apply("sin");
    // A GPU's own cosine is too rough to keep the rotation orthogonal.
    const cosine = a.constant(1).sub(sine.mul(sine)).apply("sqrt");
    const rotate = (x: Real): Real => x.mul(cosine).sub(x.take(partners, 2).mul(sine));
    return [rotate(rotate(a).swap(1, 2)), rotate(vectors)];
  };
  const sweep = (first: number, last: number, state: Real[]): Real[] => {
    if (last - first === 1) return round(first, state[0], state[1]);
    // Halving keeps few rounds' arrays alive at a time.
    const middle = (first + last) >> 1;
    const tensors = stack.library.scope(() => sweep(middle, last, sweep(first, middle, state)).map(({ tensor }) => tensor));
    return tensors.map((tensor) => stack.wrap(tensor));
  };
  const sweeps = 3 + 2 * Math.ceil(Math.log2(n) / 1.5);
  return sweep(0, sweeps * n, [stack, identity.broadcast(stack.shape)])[1];
}

/** The columns, in any order. ndweb finds them where it can see the values; a NaN shows in the eigenvalues. */
function eigenvectors(stack: Real): Real {
  const { library, tensor } = stack;
  if (library.isAbstract(tensor)) return jacobi(stack.detach()).detach();
  const [, vectors] = linalg.eigh(nan_to_num(onHost(library.read(tensor)), { posinf: 0, neginf: 0 }));
  return stack.wrap(upload(library, vectors));
}

/**
 * The eigenvectors are found with no gradient. In their basis the matrix is diagonal but for
 * rounding, and perturbation to second order gives the first two derivatives.
 */
function eigenvalues(stack: Real): Real {
  const [count, n] = stack.shape;
  const found = eigenvectors(stack);
  const vectors = found.div(found.mul(found).sum([1]).apply("sqrt"));
  const rotated = vectors.swap(1, 2).matmul(stack.matmul(vectors));
  const values = elements(rotated, range(n), range(n));
  const known = values.detach();
  const gaps = known.sub(known.swap(1, 2));
  const change = rotated.sub(rotated.detach());
  const isRepeated = gaps.apply("abs").greater(known.apply("abs").sum([2]).mul(stack.dtype === "float64" ? 1e-14 : 1e-6)).not();
  const weights = gaps.unless(isRepeated, Infinity).under(1);
  return values.add(change.mul(weights).mul(change).sum([1])).reshape([count, n]).sort(1);
}

function eigvalsh(context: Context, { a, UPLO }: Arguments): Real {
  const parts = context.parts(a, inexact(context.commonDtype(a)));
  const n = parts[0].shape.at(-1) as number;
  const indices = parts[0].constant(range(n), "int32");
  const [rows, columns] = [indices.reshape([n, 1]), indices];
  const isIgnored = /u/i.test(String(UPLO ?? "L")) ? rows.greater(columns) : rows.less(columns);
  const [re, im] = parts.map((part, isImaginary) => {
    const stack = part.reshape([part.size / n / n, n, n]);
    const full = stack.unless(isIgnored, stack.swap(1, 2).mul(isImaginary ? -1 : 1));
    return isImaginary ? full.unless(rows.equal(columns), 0) : full;
  });
  if (!im) return eigenvalues(re);
  // This real matrix has each eigenvalue of the Hermitian one twice.
  const doubled = Real.concatenate([Real.concatenate([re, im.mul(-1)], 2), Real.concatenate([im, re], 2)], 1);
  return eigenvalues(doubled).reshape([re.shape[0], n, 2]).sum([2]).div(2);
}

/** Along one axis, which is first cut or filled with zeros to length `n`. */
function transform(parts: Parts, axis: number, n: number, isInverse: boolean, norm: unknown): Parts {
  const { library, rank, shape } = parts[0];
  if (!library.complex) throw new Unsupported();
  const kept = Math.min(n, shape[axis]);
  const moved = parts.map((part) => {
    const start = kept < shape[axis] ? part.take(range(kept), axis) : part;
    return Real.concatenate([start, part.zeros(shape.with(axis, n - kept))], axis).swap(axis, rank - 1);
  });
  // Exchanging the parts, before and after, turns the direction.
  const turned = <Part>(pair: Part[]): Part[] => (isInverse ? pair.toReversed() : pair);
  const [re, im] = turned(moved).map((part) => part.reshape([part.size / n, n]).tensor);
  const divisor = norm === "ortho" ? Math.sqrt(n) : (norm === "forward") === isInverse ? 1 : n;
  return turned(library.complex.fft(re, im)).map((tensor) =>
    parts[0].wrap(tensor).div(divisor).reshape(moved[0].shape).swap(axis, rank - 1),
  );
}

function fourier(isInverse: boolean, defaultAxes: number[]): Definition {
  return {
    operands: ["a"],
    compute(context, args) {
      const parts = context.parts(args.a);
      const { shape, rank } = parts[0];
      const given = args.n ?? args.s;
      const lengths = given == null ? [] : numbers(given);
      const named = args.axis ?? (args.axes === undefined ? defaultAxes : args.axes);
      const axes = axesOf(named, rank).slice(named === null ? -lengths.length : 0);
      return axes.reduceRight(
        (z, axis, at) => transform(z, axis, lengths[at] > 0 ? lengths[at] : shape[axis], isInverse, args.norm),
        parts,
      );
    },
  };
}

export const SPECTRAL: Record<string, Definition> = {
  "linalg.eigvalsh": real(["a"], eigvalsh),
  "fft.fft": fourier(false, [-1]),
  "fft.ifft": fourier(true, [-1]),
  "fft.fft2": fourier(false, [-2, -1]),
  "fft.ifft2": fourier(true, [-2, -1]),
};
