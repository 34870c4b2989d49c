import { invoke } from "./call.js";
import { type Cell, createCell, disposeCell, handleOf, isDisposed } from "./cells.js";
import { TypeError } from "./errors.js";
import { IDS, NDArrayMethods } from "./generated/methods.js";
import { sizes } from "./size.js";
import type { DType, Device } from "./types.js";

declare global {
  interface SymbolConstructor {
    readonly dispose: unique symbol;
  }
}

const NOT_AN_ARRAY = -1;
const PERMIT = Symbol();

/** Keeps untouched buffers alive for as long as their arrays, for the collector to weigh. */
const ballasts = new WeakMap<NDArray, ArrayBuffer>();

/** The crate's view of the class, which is not part of the interface. */
export let handles: {
  handleOf(value: unknown): number;
  wrap(handle: number, ballast: number): NDArray;
};

/** An n-dimensional array, on the CPU or the GPU. Make one with `array`, `zeros` and the like. */
export class NDArray extends NDArrayMethods {
  #cell: Cell;
  #shape: readonly number[] | undefined;

  static {
    handles = {
      handleOf: (value: unknown): number =>
        typeof value !== "object" || value === null
          ? NOT_AN_ARRAY
          : #cell in value
            ? handleOf(value, value.#cell)
            : (sizes.codeOf(value) ?? NOT_AN_ARRAY),
      wrap(handle: number, ballast: number): NDArray {
        const array = new NDArray(PERMIT, handle);
        try {
          if (ballast > 0) ballasts.set(array, new ArrayBuffer(ballast));
        } catch {
          // Failing to allocate has made the collector run, which is all that ballast is for.
        }
        return array;
      },
    };
  }

  private constructor(permit: symbol, handle: number) {
    super();
    if (permit !== PERMIT) throw new TypeError("NDArray has no constructor; use array()");
    this.#cell = createCell(this, handle);
  }

  /** The length of each axis. In a lazy array, a symbolic length is a `Size`. */
  get shape(): readonly number[] {
    return (this.#shape ??= Object.freeze(invoke<number[]>(IDS.shape, [this])));
  }

  /** The number of axes. */
  get ndim(): number {
    return this.shape.length;
  }

  /** The number of elements. */
  get size(): number {
    return invoke(IDS.size, [this]);
  }

  /** The name of the elements' type. */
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
    disposeCell(this.#cell);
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
    return isDisposed(this.#cell) ? "NDArray(disposed)" : this.toString();
  }
}

// Safari has no such symbol; transpilers' `using` looks for the registered one there.
Object.defineProperty(NDArray.prototype, Symbol.dispose ?? Symbol.for("Symbol.dispose"), {
  value: NDArray.prototype.dispose,
});
