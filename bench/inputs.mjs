// Seeded inputs. Each is a record { data, shape }, and the same in every run and every runtime.

export const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);

/** Makers of random inputs, which draw from one xorshift sequence. */
export function inputMakers() {
  let state = 0x2545f491;
  function random() {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  }
  const below = (limit) => Math.floor(random() * limit);

  function filled(Type, shape, value) {
    const data = new Type(sizeOf(shape));
    for (let i = 0; i < data.length; i++) data[i] = value();
    return { data, shape };
  }

  return {
    float32: (...shape) => filled(Float32Array, shape, random),
    float64: (...shape) => filled(Float64Array, shape, random),
    indices: (limit, ...shape) => filled(Int32Array, shape, () => below(limit)),

    /** Half true, in no pattern that a branch predictor could learn. A Uint8Array means bool. */
    mask: (...shape) => filled(Uint8Array, shape, () => below(2)),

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
      return { data, shape };
    },

    symmetric(n) {
      const { data, shape } = filled(Float64Array, [n, n], random);
      for (let i = 0; i < n; i++) {
        for (let j = 0; j < i; j++) data[i * n + j] = data[j * n + i];
      }
      return { data, shape };
    },
  };
}
