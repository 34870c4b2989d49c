// What the tests need to know of each back end of the two libraries. It works in Node and in a page.

/** WGSL's bound for a sine or a cosine. SwiftShader uses a third of it. */
const GPU_SINE_ERROR = 2 ** -11;

const isGpu = (name) => name.startsWith("web");

export function tfjsOn(tf, backend) {
  // The sines of its wasm backend are good to about 5e-7, however small they are.
  const approximation = { cpu: 0, wasm: 5e-7 }[backend] ?? 1e-5;
  return {
    name: `tfjs on ${backend}`,
    dtypes: ["bool", "int32", "float32", ...(backend === "wasm" ? [] : ["complex64"])],
    approximation,
    sineError: isGpu(backend) ? GPU_SINE_ERROR : approximation,
    flushesSubnormals: isGpu(backend),
    async select() {
      if (!(await tf.setBackend(backend))) throw new Error(`tfjs cannot start ${backend}`);
    },
    is: (value) => value instanceof tf.Tensor,
    from(array) {
      if (array.dtype !== "complex64") return tf.tensor(array.dataSync(), [...array.shape], array.dtype);
      return tf.tidy(() => tf.complex(this.from(array.real()), this.from(array.imag())));
    },
    grad: (fn) => tf.grad(fn),
    tf,
  };
}

export function jaxOn(jax, device) {
  // Its wasm device has short polynomials for log, sin and the like, good to about 1e-5.
  const approximation = { cpu: 0, wasm: 2e-5 }[device] ?? 1e-5;
  return {
    name: `jax-js on ${device}`,
    dtypes: ["bool", "int32", "uint32", "float32"],
    approximation,
    sineError: isGpu(device) ? GPU_SINE_ERROR : approximation,
    flushesSubnormals: isGpu(device),
    select: () => jax.defaultDevice(device),
    is: (value) => value instanceof jax.Array,
    from(array) {
      const { shape, dtype } = array;
      if (array.size === 0) return jax.numpy.zeros([...shape], { dtype });
      return jax.numpy.array(array.astype(dtype === "bool" ? "int32" : dtype).dataSync(), { shape: [...shape], dtype });
    },
    grad: (fn) => (x) => jax.grad(fn)(x.ref),
    jax,
  };
}

/** The same device of jax-js, where hazards are tried under its `jit`. */
export const underJit = (library) => ({ ...library, name: `${library.name}, under jit`, transform: library.jax.jit });
