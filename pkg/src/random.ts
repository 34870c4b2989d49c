import { type Batch, type Stream, drawFrom, openBatches } from "./batches.js";
import { type BitGenerator, bitGeneratorOf } from "./bit-generator.js";
import { TypeError } from "./errors.js";
import { random as crate } from "./generated/functions.js";
import { GeneratorMethods } from "./generated/methods.js";
import { isOptions } from "./options.js";
import { makeOpaque } from "./properties.js";
import type { NDArray } from "./ndarray.js";
import { untracked } from "./scope.js";
import type { Seed, TypedArray } from "./types.js";
import { generatorState } from "./wasm/ndweb.js";

type Method = (...values: unknown[]) => unknown;

const PERMIT = Symbol();
let create: (state: TypedArray, sharedBy: readonly Batch[]) => Generator;

/** For a `jit` or a loop that is being traced: what stands for the state of each generator that it has used. */
type StandIns = Map<TypedArray, NDArray>;

/** The outermost comes first. The list is replaced, and never changed. */
let lenders: readonly StandIns[] = [];

/**
 * The result of `trace`, and the states of the generators from outside that it drew from. Those that
 * a trace further out stands in for do not count. `advance` gets each state and its stand-in at the end.
 */
export function lendingStates<Result>(trace: () => Result, advance?: (pair: [TypedArray, NDArray]) => void): [Result, TypedArray[]] {
  const [outer, own] = [lenders, new Map<TypedArray, NDArray>()];
  lenders = [...outer, own];
  try {
    const result = trace();
    for (const pair of own) advance?.(pair);
    return [result, [...own.keys()]];
  } finally {
    lenders = outer;
    for (const standIn of own.values()) standIn.dispose();
  }
}

/** A stream of random numbers. Make one with `random.default_rng`; it needs no disposing. */
export class Generator extends GeneratorMethods {
  #state: TypedArray;
  /** A generator that a traced function makes draws at once, like any other of its constants. */
  #madeIn = lenders;
  #stream: Stream;

  static {
    create = (state, sharedBy): Generator => new Generator(PERMIT, state, sharedBy);
    // The crate's methods take the state where the others take `this`.
    const methods = Object.getOwnPropertyDescriptors(GeneratorMethods.prototype as object);
    for (const [name, descriptor] of Object.entries(methods)) {
      if (name === "constructor") continue;
      const value = function (this: Generator, ...values: unknown[]): unknown {
        const result = drawFrom(this.#stream, (state) => (descriptor.value as Method).apply(state, values));
        return name === "spawn" ? this.#children(result as TypedArray) : result;
      };
      Object.defineProperty(this.prototype, name, { ...descriptor, value });
    }
  }

  private constructor(permit: symbol, state: TypedArray, sharedBy: readonly Batch[]) {
    super();
    if (permit !== PERMIT) throw new TypeError("Generator has no constructor; use default_rng()");
    this.#state = state;
    this.#stream = { sharedBy, state: () => this.#operand() };
    makeOpaque("a Generator", this);
  }

  /** Its `state` can be read, and assigned later to repeat the draws from there. */
  get bit_generator(): BitGenerator {
    return bitGeneratorOf(() => {
      if (this.#lender() >= 0) throw new TypeError("a traced function cannot read or assign the state of a generator from outside it");
      return this.#state as Uint32Array;
    });
  }

  #children(states: TypedArray): Generator[] {
    const { length } = this.#state;
    const child = (_: unknown, at: number): Generator => create((states as Uint32Array).slice(at * length, (at + 1) * length), this.#stream.sharedBy);
    return Array.from({ length: states.length / length }, child);
  }

  /** The position of the outermost trace that the generator comes from outside of, or -1. */
  #lender(): number {
    return lenders.findIndex((standIns) => !this.#madeIn.includes(standIns));
  }

  #operand(): TypedArray | NDArray {
    const lender = this.#lender();
    if (lender < 0) return this.#state;
    const standIns = lenders[lender];
    if (!standIns.has(this.#state)) standIns.set(this.#state, untracked(() => generatorState([this.#state], lender)));
    return standIns.get(this.#state) as NDArray;
  }
}

/** A seed may be wider than any integer that the crate takes. Its 32-bit words mean the same. */
function asWords(seed: unknown): unknown {
  const isWhole = typeof seed === "bigint" || Number.isInteger(seed);
  if (!isWhole || (seed as bigint) <= 0) return seed;
  const words = [];
  for (let rest = BigInt(seed as bigint); rest > 0; rest >>= 32n) words.push(rest & 0xffffffffn);
  return words;
}

type SeedSource = Seed | Generator | null;

function default_rng(seed?: SeedSource | { seed?: SeedSource }): Generator;
function default_rng(given?: unknown, ...others: unknown[]): Generator {
  const chosen = isOptions(given) && Object.keys(given).every((key) => key === "seed") ? given.seed : given;
  const seed = chosen ?? crypto.getRandomValues(new Uint32Array(4));
  if (seed instanceof Generator) return seed;
  const words = Array.isArray(seed) && !seed.includes(undefined) ? seed.map(asWords) : asWords(seed);
  return create((crate.default_rng as Method)(words, ...others) as TypedArray, seed === chosen ? openBatches : []);
}

function replaced(name: string, replacement: string): (...values: never[]) => never {
  // An arrow function would answer `new` with an error of its own.
  return function () {
    throw new TypeError(`random.${name}: the only generator is that of default_rng; use ${replacement}`);
  };
}

/** NumPy's random numbers. */
export const random = {
  /**
   * A `Generator` that gives NumPy's stream for the seed, or an unpredictable one without. Given a
   * generator, it returns that.
   */
  default_rng,
  /** The class of what `default_rng` gives. */
  Generator,
  /** Raises. Use `default_rng(seed)`. */
  seed: replaced("seed", "rng = random.default_rng(seed), and its methods"),
  /** Raises. Use a generator's `random`. */
  rand: replaced("rand", "random.default_rng().random(shape)"),
  /** Raises. Use a generator's `standard_normal`. */
  randn: replaced("randn", "random.default_rng().standard_normal(shape)"),
  /** Raises. Use a generator's `integers`. */
  randint: replaced("randint", "random.default_rng().integers(low, high, shape)"),
};

// The rest of the old interface, and the other bit generators. The types leave them out, so that a compiler refuses them.
const methods = Object.getOwnPropertyNames(GeneratorMethods.prototype).filter((name) => name !== "constructor");
const others = "RandomState SeedSequence MT19937 PCG64 PCG64DXSM Philox SFC64 get_state set_state random_integers random_sample ranf sample";
for (const name of [...methods, ...others.split(" ")]) {
  const value = replaced(name, methods.includes(name) ? `random.default_rng().${name}(...)` : "rng = random.default_rng(seed), and its methods");
  Object.assign(random, { [name]: value });
}
