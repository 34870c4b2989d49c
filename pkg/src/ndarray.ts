import { type Cell, createCell, disposeCell, handleOf, isDisposed } from "./cells.js";
import { contentsOf } from "./contents.js";
import { TypeError } from "./errors.js";
import { IDS, NDArrayMethods } from "./generated/methods.js";
import { invoke } from "./module.js";
import type { DType, Device, Nested } from "./types.js";
import { NoHandle } from "./wasm/ndweb.js";

declare global {
  interface SymbolConstructor {
    readonly dispose: unique symbol;
  }
}

const { NotAnArray } = NoHandle;
const PERMIT = Symbol();

/** Keeps untouched buffers alive for as long as their arrays, for the collector to weigh. */
const pressureBuffers = new WeakMap<NDArray, ArrayBuffer>();

/** The crate's view of the class, which is not part of the interface. */
export let handles: {
  handleOf(value: unknown): number;
  wrap(handle: number, memoryPressure: number): NDArray;
};

/** An n-dimensional array, on the CPU or the GPU. Make one with `array`, `zeros` and the like. */
export class NDArray extends NDArrayMethods {
  #cell: Cell;
  #shape: readonly number[] | undefined;
  private readonly "<contents>" = contentsOf(this);

  /** A row as a view, or an element as a copy. A negative index counts from the end. */
  [index: number]: NDArray;
  /** A view of a slice, such as `a["1:-1"]`. */
  [slice: `${string}:${string}`]: NDArray;

  static {
    handles = {
      handleOf: (value: unknown): number =>
        typeof value === "object" && value !== null && #cell in value ? handleOf(value, value.#cell) : NotAnArray,
      wrap(handle: number, memoryPressure: number): NDArray {
        const array = new NDArray(PERMIT, handle);
        try {
          if (memoryPressure > 0) pressureBuffers.set(array, new ArrayBuffer(memoryPressure));
        } catch {
          // Failing to allocate has made the collector run, which is all that the buffer is for.
        }
        return array;
      },
    };
  }

  private constructor(permit: symbol, handle: number) {
    super();
    if (permit !== PERMIT) throw new TypeError("NDArray has no constructor; use array()");
    this.#cell = createCell(this, handle);
    // Otherwise `Object.assign(a, b)` would replace the one own property, and seem to succeed.
    Object.freeze(this);
  }

  /** The length of each axis. In a lazy array, a symbolic length is a `Size`. */
  get shape(): readonly number[] {
    return (this.#shape ??= Object.freeze(invoke<number[]>(IDS.shape, [this])));
  }

  /** The number of axes. */
  get ndim(): number {
    return this.shape.length;
  }

  /** The length of the first axis, as Python's `len` gives it. A 0-d array has none. */
  declare readonly length: number;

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

  /** Gives `a[0]`, `a[1]` and so on. */
  get [Symbol.iterator](): () => Generator<NDArray, void> {
    // Jest and Vitest compare whatever has an iterator by iterating, so a 0-d array must have none.
    const isScalar = #cell in this && !isDisposed(this.#cell) && this.ndim === 0;
    return (isScalar ? undefined : iterate) as typeof iterate;
  }

  /** The values as nested lists, for `JSON.stringify`. They must be on the host. */
  toJSON(): Nested {
    return this.tolistSync();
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

function* iterate(this: NDArray): Generator<NDArray, void> {
  for (let position = 0, { length } = this; position < length; position++) yield this.__getitem__(position);
}

// Safari has no such symbol; transpilers' `using` looks for the registered one there.
Object.defineProperty(NDArray.prototype, Symbol.dispose ?? Symbol.for("Symbol.dispose"), {
  value: NDArray.prototype.dispose,
});
