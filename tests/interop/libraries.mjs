// The libraries that have an adapter, ready to use in Node.
import { createRequire } from "node:module";
import * as jax from "@jax-js/jax";
import * as nd from "ndweb";
import { register as registerJax } from "ndweb/jax";
import { register as registerTfjs } from "ndweb/tfjs";
import { jaxOn, tfjsOn } from "./backends.mjs";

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

export const LIBRARIES = [tfjsOn(tf, "cpu"), tfjsOn(tf, "wasm"), jaxOn(jax, "cpu"), jaxOn(jax, "wasm")];
