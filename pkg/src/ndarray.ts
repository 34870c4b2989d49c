import { contentsOf } from "./contents.js";
import { beforeRelease } from "./deferral.js";
import { TypeError } from "./errors.js";
import { abandon } from "./eviction.js";
import { IDS, NDArrayMethods } from "./generated/methods.js";
import { invoke } from "./module.js";
import { DTYPES, NO_HANDLE, OPAQUE, type View, shapeOf, sizeOf } from "./storage.js";
import type { AnyDType, DType, Device, Nested } from "./types.js";
import type { Names } from "./typing.js";
import { State } from "./wasm/ndweb.js";

declare global {
  interface SymbolConstructor {
    readonly dispose: unique symbol;
  }
}

const PERMIT = Symbol();

/** Otherwise only the module knows the array, or can say that it is disposed. */
const isStored = (view: View | undefined): view is View => view !== undefined && view.dtype !== OPAQUE;

/** What the rest of the wrapper knows of the class, which is not part of the interface. */
export let internals: {
  isArray(value: object): boolean;
  /** Undefined for a disposed array, and for anything but an array. */
  viewOf(value: unknown): View | undefined;
  wrap(view: View): NDArray;
};

/** An n-dimensional array, on the CPU or the GPU. Make one with `array`, `zeros` and the like. `D` is its dtype, if that is known. */
export class NDArray<out D extends DType = AnyDType> extends NDArrayMethods {
  #view: View | undefined;
  #shape: readonly number[] | undefined;
  private readonly "<contents>" = contentsOf(this);

  /** A row as a view, or an element as a copy. A negative index counts from the end. */
  [index: number]: NDArray<D>;
  /** A view of a slice, such as `a["1:-1"]`. */
  [slice: `${string}:${string}`]: NDArray<D>;

  static {
    internals = {
      isArray: (value: object): boolean => #view in value,
      viewOf: (value: unknown): View | undefined => (typeof value === "object" && value !== null && #view in value ? value.#view : undefined),
      wrap: (view: View): NDArray => new NDArray(PERMIT, view),
    };
  }

  private constructor(permit: symbol, view: View) {
    super();
    if (permit !== PERMIT) throw new TypeError("NDArray has no constructor; use array()");
    this.#view = view;
    view.storage.views++;
    view.owner.base ??= this;
    // Otherwise `Object.assign(a, b)` would replace the one own property, and seem to succeed.
    Object.freeze(this);
  }

  /** The length of each axis. In a lazy array, a symbolic length is a `Size`. */
  get shape(): readonly number[] {
    const view = this.#view;
    return (this.#shape ??= Object.freeze(isStored(view) ? shapeOf(view) : invoke<number[]>(IDS.shape, [this])));
  }

  /** The number of axes. */
  get ndim(): number {
    return this.shape.length;
  }

  /** The length of the first axis, as Python's `len` gives it. A 0-d array has none. */
  declare readonly length: number;

  /** The number of elements. */
  get size(): number {
    return isStored(this.#view) ? sizeOf(this.#view) : invoke(IDS.size, [this]);
  }

  /** The name of the elements' type. */
  get dtype(): Names[D] {
    return isStored(this.#view) ? (DTYPES[this.#view.dtype] as Names[D]) : invoke(IDS.get_dtype_name, [this]);
  }

  /** Where the newest values are. */
  get device(): Device {
    const storage = isStored(this.#view) ? this.#view.storage : undefined;
    // Asking the module would bring an evicted array back.
    if (storage?.handle === NO_HANDLE) return storage.parcel?.state === State.PinnedToGpu ? "webgpu" : "cpu";
    return invoke(IDS.device, [this]);
  }

  /** A view with the axes reversed. */
  get T(): NDArray<D> {
    return (this as NDArray).transpose();
  }

  /** A view with the last two axes exchanged. */
  declare readonly mT: NDArray<D>;

  /** The elements in C order: a view if strides allow one, and otherwise a read-only copy. */
  declare readonly flat: NDArray<D>;

  /** The bytes of one element. */
  declare readonly itemsize: number;

  /** The bytes of all elements. */
  declare readonly nbytes: number;

  /** The bytes from one element to the next along each axis. A lazy array has none. */
  declare readonly strides: readonly number[];

  /** The array that this is a view of, or null if there is none or it has been disposed. */
  declare readonly base: NDArray | null;

  /** Frees the array now. Using it afterwards is an error, but its views stay valid. */
  dispose(): void {
    const storage = this.#view?.storage;
    if (storage?.views === 1) {
      beforeRelease(storage);
      abandon(storage);
    } else if (storage) {
      storage.views--;
    }
    this.#view = this.#shape = undefined;
  }

  declare [Symbol.dispose]: () => void;

  /** Gives `a[0]`, `a[1]` and so on. */
  get [Symbol.iterator](): () => Generator<NDArray<D>, void> {
    // Jest and Vitest compare whatever has an iterator by iterating, so a 0-d array must have none.
    const isScalar = #view in this && this.#view !== undefined && this.ndim === 0;
    return (isScalar ? undefined : iterate) as typeof iterate;
  }

  /** The values as nested lists, for `JSON.stringify`. They must be on the host. */
  toJSON(): Nested {
    return (this as NDArray).tolistSync();
  }

  /** Refuses, so that `a + 1` cannot pass unnoticed. */
  override valueOf(): never {
    throw new TypeError(
      "an NDArray is not a number: use add() and its kin, or `await item()` for a scalar",
    );
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.#view ? this.toString() : "NDArray(disposed)";
  }
}

function* iterate(this: NDArray): Generator<NDArray, void> {
  for (let position = 0, { length } = this; position < length; position++) yield this.__getitem__(position);
}

// Safari has no such symbol; transpilers' `using` looks for the registered one there.
Object.defineProperty(NDArray.prototype, Symbol.dispose ?? Symbol.for("Symbol.dispose"), {
  value: NDArray.prototype.dispose,
});
