import { invoke } from "./call.js";
import { TypeError } from "./errors.js";
import { IDS, NDArrayMethods } from "./generated/methods.js";
import { sizes } from "./size.js";
import type { DType, Device } from "./types.js";
import { release } from "./wasm/ndweb.js";

declare global {
  interface SymbolConstructor {
    readonly dispose: unique symbol;
  }
}

const NOT_AN_ARRAY = -1;
const DISPOSED = -2;
const PERMIT = Symbol();

const collector = new FinalizationRegistry<number>(release);

/** The crate's view of the class, which is not part of the interface. */
export let handles: {
  handleOf(value: unknown): number;
  wrap(handle: number): NDArray;
};

/** An n-dimensional array, on the CPU or the GPU. Make one with `array`, `zeros` and the like. */
export class NDArray extends NDArrayMethods {
  #handle: number;
  #shape: readonly number[] | undefined;

  static {
    handles = {
      handleOf: (value: unknown): number =>
        typeof value !== "object" || value === null
          ? NOT_AN_ARRAY
          : #handle in value
            ? value.#handle
            : (sizes.codeOf(value) ?? NOT_AN_ARRAY),
      wrap: (handle: number): NDArray => new NDArray(PERMIT, handle),
    };
  }

  private constructor(permit: symbol, handle: number) {
    super();
    if (permit !== PERMIT) throw new TypeError("NDArray has no constructor; use array()");
    this.#handle = handle;
    collector.register(this, handle, this);
  }

  /** The length of each axis. In a lazy array, a symbolic length is a `Size`. */
  get shape(): readonly number[] {
    return (this.#shape ??= Object.freeze(invoke<number[]>(IDS.shape, [this])));
  }

  get ndim(): number {
    return this.shape.length;
  }

  /** The number of elements. */
  get size(): number {
    return invoke(IDS.size, [this]);
  }

  get dtype(): DType {
    return invoke(IDS.get_dtype_name, [this]);
  }

  /** Where the newest values are. */
  get device(): Device {
    return invoke(IDS.device, [this]);
  }

  /** A view with the axes reversed. */
  get T(): NDArray {
    return this.transpose();
  }

  /** Frees the array now. Using it afterwards is an error, but its views stay valid. */
  dispose(): void {
    if (this.#handle === DISPOSED) return;
    collector.unregister(this);
    release(this.#handle);
    this.#handle = DISPOSED;
    this.#shape = undefined;
  }

  declare [Symbol.dispose]: () => void;

  /** Views of each position along the first axis. */
  *[Symbol.iterator](): Generator<NDArray, void> {
    if (this.ndim === 0) throw new TypeError("a 0-d array cannot be iterated; use item()");
    for (let position = 0; position < this.shape[0]; position++) yield this.get(position);
  }

  /** Refuses, so that `a + 1` cannot pass unnoticed. */
  override valueOf(): never {
    throw new TypeError(
      "an NDArray is not a number: use add() and its kin, or `await item()` for a scalar",
    );
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.#handle === DISPOSED ? "NDArray(disposed)" : this.toString();
  }
}

// Safari has no such symbol; transpilers' `using` looks for the registered one there.
Object.defineProperty(NDArray.prototype, Symbol.dispose ?? Symbol.for("Symbol.dispose"), {
  value: NDArray.prototype.dispose,
});
