// Plain loops over complex numbers, which are pairs in a Float64Array.
import { PAD_WIDTH } from "../rows.mjs";

export default {
  "take random"({ x: { data: x }, indices: { data: indices } }) {
    const out = new Float64Array(2 * indices.length);
    for (let i = 0; i < indices.length; i++) {
      out[2 * i] = x[2 * indices[i]];
      out[2 * i + 1] = x[2 * indices[i] + 1];
    }
    return out;
  },

  put({ x, indices: { data: indices }, values: { data: values } }) {
    const out = x.data;
    for (let i = 0; i < indices.length; i++) {
      out[2 * indices[i]] = values[2 * i];
      out[2 * indices[i] + 1] = values[2 * i + 1];
    }
    return x;
  },

  pad({ x: { data, shape } }) {
    const [height, width] = [shape[0], 2 * shape[1]];
    const stride = width + 4 * PAD_WIDTH;
    const out = new Float64Array((height + 2 * PAD_WIDTH) * stride);
    for (let row = 0; row < height; row++) {
      const start = (row + PAD_WIDTH) * stride + 2 * PAD_WIDTH;
      out.set(data.subarray(row * width, (row + 1) * width), start);
    }
    return out;
  },

  add({ x: { data: x }, y: { data: y } }) {
    const out = new Float64Array(x.length);
    for (let i = 0; i < out.length; i++) out[i] = x[i] + y[i];
    return out;
  },

  matmul({ x: { data: x, shape }, y: { data: y } }) {
    const width = 2 * shape[0];
    const out = new Float64Array(x.length);
    for (let row = 0; row < x.length; row += width) {
      for (let k = 0, from = 0; k < width; k += 2, from += width) {
        const [re, im] = [x[row + k], x[row + k + 1]];
        for (let j = 0; j < width; j += 2) {
          out[row + j] += re * y[from + j] - im * y[from + j + 1];
          out[row + j + 1] += re * y[from + j + 1] + im * y[from + j];
        }
      }
    }
    return out;
  },
};
