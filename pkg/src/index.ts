// `ndweb`. Where NumPy and SciPy have a namespace of the same name, the joined one takes its place.
export * from "./numpy.js";
export * from "./scipy/index.js";
export { fft, linalg, sparse } from "./scipy/index.js";
