// The libraries, in the order of the table's columns. Importing one initialises it.
import jax from "./jax.mjs";
import loop from "./loop.mjs";
import ndweb from "./ndweb.mjs";
import numpyTs from "./numpy-ts.mjs";
import tfjs from "./tfjs.mjs";

export default [ndweb, numpyTs, jax, tfjs, loop];
