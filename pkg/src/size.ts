import { TypeError } from "./errors.js";
import { SizeMethods } from "./generated/methods.js";
import { makeOpaque } from "./properties.js";

const PERMIT = Symbol();
/** Equal sizes are one object. */
const known: Size[] = [];
/** The texts that sizes have been converted to. */
const texts = new Set<string>();

/** The crate's view of the class, which is not part of the interface. */
export let sizes: {
  numberOf(value: object): number | undefined;
  /** Whether some size prints as this text, which is all that is left of it in `a[size]`. */
  isText(text: string): boolean;
  wrap(number: number): Size;
};

/** A length that is known only when a program runs, such as `n + 4`. Start from `size_param`. */
export class Size extends SizeMethods {
  #number: number;

  static {
    sizes = {
      numberOf: (value: object): number | undefined => (#number in value ? value.#number : undefined),
      isText: (text: string): boolean => texts.has(text),
      wrap: (number: number): Size => (known[number] ??= new Size(PERMIT, number)),
    };
  }

  private constructor(permit: symbol, number: number) {
    super();
    if (permit !== PERMIT) throw new TypeError("Size has no constructor; use size_param()");
    this.#number = number;
    makeOpaque("a Size", this);
  }

  /** Refuses, so that `n + 1` or a loop up to `n` cannot pass unnoticed. */
  override valueOf(): never {
    throw new TypeError(`the size ${this} is symbolic, not a number: use add() and its kin`);
  }

  [Symbol.toPrimitive](hint: string): string {
    if (hint !== "string") return this.valueOf();
    const text = this.toString();
    texts.add(text);
    return text;
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }
}
