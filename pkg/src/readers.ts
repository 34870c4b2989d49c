// Reads the arrays of scijs, stdlib, ONNX Runtime and Transformers.js, by their public fields.
import { TypeError, ValueError } from "./errors.js";
import type { ArrayRecord } from "./types.js";

interface Store extends ArrayBufferView {
  [position: number]: unknown;
  length: number;
  get?(position: number): unknown;
}

interface Readable {
  data: Store;
  // A tensor, which is in C order.
  dims?: number[];
  type?: unknown;
  // A strided array.
  shape: number[];
  stride?: number[];
  strides?: number[];
  offset?: number;
  dtype?: unknown;
}

/** stdlib keeps these dtypes in classes of its own, over a buffer. */
const STORES = { bool: Uint8Array, complex64: Float32Array, complex128: Float64Array, float16: Uint16Array };

/** A tensor has none, though that of Transformers.js has a method named `stride`. */
function stridesOf({ stride, strides }: Readable): number[] | undefined {
  return [stride, strides].find(Array.isArray);
}

export function isReadable(value: object): boolean {
  const { dims, type } = value as Readable;
  return "data" in value && Array.isArray(stridesOf(value as Readable) ?? (type && dims));
}

/** A record with the elements in C order. */
export function read(value: unknown): ArrayRecord {
  const array = value as Readable;
  const { offset = 0 } = array;
  const shape = [...(array.dims ?? array.shape)];
  const name = String(array.type ?? array.dtype);
  if (/string|int[24]$/.test(name)) throw new TypeError(`ndweb has no dtype ${name}`);
  const dtype = Object.hasOwn(STORES, name) ? (name as keyof typeof STORES) : undefined;
  const width = name.startsWith("complex") ? 2 : 1;
  let { data } = array;
  if (dtype && data.buffer) {
    const Class = STORES[dtype] as Uint8ArrayConstructor;
    data = new Class(data.buffer, data.byteOffset, data.byteLength / Class.BYTES_PER_ELEMENT);
  }
  const strides = stridesOf(array);
  if (strides) {
    const size = shape.reduce((product, length) => product * length, width);
    // The tag of Node's Buffer names the class that it extends.
    const tag = ArrayBuffer.isView(data) ? Reflect.get(data, Symbol.toStringTag) : "Array";
    const copy: Store = new (Reflect.get(globalThis, tag))(size);
    let filled = 0;
    const walk = (axis: number, position: number): void => {
      if (axis < shape.length) {
        for (let step = 0; step < shape[axis]; step++) walk(axis + 1, position + step * strides[axis]);
      } else {
        for (let part = position * width; part < (position + 1) * width; part++) {
          const element = data.get ? data.get(part) : data[part];
          if (element === undefined) throw new ValueError("the strides reach outside the data");
          copy[filled++] = element;
        }
      }
    };
    if (size > 0) walk(0, offset);
    data = copy;
  }
  return { data, shape, dtype } as unknown as ArrayRecord;
}
