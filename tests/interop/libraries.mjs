// The libraries that have an adapter, ready to use.
import { createRequire } from "node:module";
import * as jax from "@jax-js/jax";
import * as nd from "ndweb";
import { register as registerJax } from "ndweb/jax";
import { register as registerTfjs } from "ndweb/tfjs";

const require = createRequire(import.meta.url);
export const tf = require("@tensorflow/tfjs-core");
require("@tensorflow/tfjs-backend-cpu");
require("@tensorflow/tfjs-backend-wasm");
// The core has no gradients; this package registers them.
require("@tensorflow/tfjs-layers");
export { jax };

// Keeps tfjs from advertising its native backend.
tf.enableProdMode();
await Promise.all([nd.init({ device: "cpu" }), jax.init("cpu", "wasm")]);
registerTfjs(tf);
registerJax(jax);

function tfjsOn(backend, dtypes) {
  return {
    name: `tfjs on ${backend}`,
    dtypes,
    // The sines of its wasm backend are good to about this, however small they are.
    approximation: backend === "wasm" ? 5e-7 : 0,
    select: () => tf.setBackend(backend),
    is: (value) => value instanceof tf.Tensor,
    from(array) {
      if (array.dtype !== "complex64") return tf.tensor(array.dataSync(), [...array.shape], array.dtype);
      return tf.tidy(() => tf.complex(this.from(array.real()), this.from(array.imag())));
    },
    grad: (fn) => tf.grad(fn),
  };
}

function jaxOn(device) {
  return {
    name: `jax-js on ${device}`,
    dtypes: ["bool", "int32", "float32"],
    // Its wasm device has short polynomials for log, sin and the like, good to about 1e-5.
    approximation: device === "wasm" ? 2e-5 : 0,
    select: () => jax.defaultDevice(device),
    is: (value) => value instanceof jax.Array,
    from(array) {
      const { shape, dtype } = array;
      if (array.size === 0) return jax.numpy.zeros([...shape], { dtype });
      return jax.numpy.array(array.astype(dtype === "bool" ? "int32" : dtype).dataSync(), { shape: [...shape], dtype });
    },
    grad: (fn) => (x) => jax.grad(fn)(x.ref),
  };
}

export const LIBRARIES = [
  tfjsOn("cpu", ["bool", "int32", "float32", "complex64"]),
  tfjsOn("wasm", ["bool", "int32", "float32"]),
  jaxOn("cpu"),
  jaxOn("wasm"),
];
