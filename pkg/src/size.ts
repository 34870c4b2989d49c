import { TypeError } from "./errors.js";
import { SizeMethods } from "./generated/methods.js";

/** The crate tells sizes from arrays by codes that count down from here. */
const FIRST_CODE = -3;
const PERMIT = Symbol();
/** Equal sizes are one object. */
const known: Size[] = [];

/** The crate's view of the class, which is not part of the interface. */
export let sizes: {
  codeOf(value: object): number | undefined;
  wrap(number: number): Size;
};

/** A length that is known only when a program runs, such as `n + 4`. Start from `size_param`. */
export class Size extends SizeMethods {
  #code: number;

  static {
    sizes = {
      codeOf: (value: object): number | undefined => (#code in value ? value.#code : undefined),
      wrap: (number: number): Size => (known[number] ??= new Size(PERMIT, FIRST_CODE - number)),
    };
  }

  private constructor(permit: symbol, code: number) {
    super();
    if (permit !== PERMIT) throw new TypeError("Size has no constructor; use size_param()");
    this.#code = code;
  }

  /** Refuses, so that `n + 1` or a loop up to `n` cannot pass unnoticed. */
  override valueOf(): never {
    throw new TypeError(`the size ${this} is symbolic, not a number: use add() and its kin`);
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }
}
