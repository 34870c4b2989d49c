// What deep equality and cloning see of an array.
//
// Both look only at an object's own properties. So each array has one, a proxy that reads the
// dtype, the shape and the values when it is asked. No proxy can be cloned. An accessor would be
// simpler, but defining one for each array costs as much as a small call.
import { DeviceError } from "./errors.js";
import type { NDArray } from "./ndarray.js";

const KEYS = ["dtype", "shape", "values"];

/** The proxy's target. It keeps what was read, since Node's messages show a target as it is. */
class Contents {
  #array: NDArray;

  constructor(array: NDArray) {
    this.#array = array;
  }

  static read(contents: Contents, key: string): unknown {
    const array = contents.#array;
    const value = key === "values" ? valuesOf(array) : array[key as "dtype" | "shape"];
    return Object.assign(contents, { [key]: value })[key];
  }
}

function valuesOf(array: NDArray): unknown {
  try {
    return array.tolistSync();
  } catch (cause) {
    if (!(cause instanceof DeviceError)) throw cause;
    throw new DeviceError(`${cause.message}. To compare arrays, use \`await testing.assert_array_equal(...)\``, { cause });
  }
}

const isKey = (key: string | symbol): key is string => KEYS.includes(key as string);

const HANDLER: ProxyHandler<Contents> = {
  ownKeys: () => KEYS,
  has: (contents, key) => isKey(key) || key in contents,
  get: (contents, key) => (isKey(key) ? Contents.read(contents, key) : Reflect.get(contents, key)),
  getOwnPropertyDescriptor: (contents, key) =>
    isKey(key) ? { get: () => Contents.read(contents, key), enumerable: true, configurable: true } : undefined,
  // Freezing the target would leave it with stale values.
  preventExtensions: () => false,
  defineProperty: () => false,
};

export function contentsOf(array: NDArray): object {
  return new Proxy(new Contents(array), HANDLER);
}
