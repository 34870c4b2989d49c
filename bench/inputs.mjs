// Seeded inputs. Each is a record { data, shape, dtype }, and the same in every run and every runtime.

export const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);

const STORAGE = {
  bool: Uint8Array,
  uint8: Uint8Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
  complex128: Float64Array,
};

/** Makers of random inputs, which draw from one xorshift sequence. `values` have this dtype. */
export function inputMakers(valueType) {
  let state = 0x2545f491;
  function random() {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  }
  const below = (limit) => Math.floor(random() * limit);

  function filled(dtype, shape, value) {
    const data = new STORAGE[dtype](sizeOf(shape) * (dtype === "complex128" ? 2 : 1));
    for (let i = 0; i < data.length; i++) data[i] = value();
    return { data, shape, dtype };
  }

  return {
    values: (...shape) => filled(valueType, shape, /int/.test(valueType) ? () => below(100) : random),
    indices: (limit, ...shape) => filled("int32", shape, () => below(limit)),

    /** Half true, in no pattern that a branch predictor could learn. */
    mask: (...shape) => filled("bool", shape, () => below(2)),

    /** A permutation in each row: libraries differ on what a repeated index writes. */
    permutations(...shape) {
      const data = new Int32Array(sizeOf(shape));
      const length = shape.at(-1);
      for (let start = 0; start < data.length; start += length) {
        for (let i = 0; i < length; i++) {
          const other = start + below(i + 1);
          data[start + i] = data[other];
          data[other] = i;
        }
      }
      return { data, shape, dtype: "int32" };
    },

    symmetric(n) {
      const { data, shape, dtype } = filled("float64", [n, n], random);
      for (let i = 0; i < n; i++) {
        for (let j = 0; j < i; j++) data[i * n + j] = data[j * n + i];
      }
      return { data, shape, dtype };
    },
  };
}
