// What one would write by hand for typed arrays of one known type: each result is newly allocated,
// rows are copied whole, masks are read without branching, and no index is checked.
import { PAD_WIDTH } from "../rows.mjs";

const TILE = 32;

/** The same bytes as integers, which can be blended by a mask. */
const bitsOf = (floats) => new Int32Array(floats.buffer);

function add({ x: { data: x }, y: { data: y } }) {
  const out = new x.constructor(x.length);
  for (let i = 0; i < out.length; i++) out[i] = x[i] + y[i];
  return out;
}

function putInto(out, indices, values) {
  for (let i = 0; i < indices.length; i++) out[indices[i]] = values[i];
  return out;
}

function blendInto(out, mask, chosen, other) {
  for (let i = 0; i < out.length; i++) out[i] = other[i] ^ ((other[i] ^ chosen[i]) & -mask[i]);
}

function padConstant({ x: { data, shape } }) {
  const [height, width] = shape;
  const stride = width + 2 * PAD_WIDTH;
  const out = new data.constructor((height + 2 * PAD_WIDTH) * stride);
  for (let row = 0; row < height; row++) {
    out.set(data.subarray(row * width, (row + 1) * width), (row + PAD_WIDTH) * stride + PAD_WIDTH);
  }
  return out;
}

function padReflect({ x }) {
  const [height, width] = x.shape;
  const stride = width + 2 * PAD_WIDTH;
  const out = padConstant({ x });
  const [top, bottom] = [PAD_WIDTH, PAD_WIDTH + height - 1];
  for (let row = top; row <= bottom; row++) {
    const left = row * stride + PAD_WIDTH;
    const right = left + width - 1;
    for (let k = 1; k <= PAD_WIDTH; k++) {
      out[left - k] = out[left + k];
      out[right + k] = out[right - k];
    }
  }
  const copyRow = (to, from) => out.copyWithin(to * stride, from * stride, (from + 1) * stride);
  for (let k = 1; k <= PAD_WIDTH; k++) {
    copyRow(top - k, top + k);
    copyRow(bottom + k, bottom - k);
  }
  return out;
}

function transposeInto(out, start, stride, { data: x, shape: [height, width] }) {
  for (let top = 0; top < height; top += TILE) {
    const bottom = Math.min(top + TILE, height);
    for (let j = 0; j < width; j++) {
      for (let i = top; i < bottom; i++) out[start + j * stride + i] = x[i * width + j];
    }
  }
  return out;
}

function matmul({ x: { data: x, shape }, y: { data: y } }) {
  const [n] = shape;
  const out = new x.constructor(n * n);
  const columns = new x.constructor(n * n);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) columns[j * n + i] = y[i * n + j];
  }
  for (let row = 0; row < n * n; row += n) {
    for (let j = 0, column = 0; j < n; j++, column += n) {
      let total = 0;
      for (let k = 0; k < n; k++) total += x[row + k] * columns[column + k];
      out[row + j] = total;
    }
  }
  return out;
}

function stencil({ x: { data: x, shape } }) {
  const [height, width] = shape;
  const out = new Float32Array(x.length);
  for (let row = 0, i = 0; row < height; row++) {
    for (let column = 0; column < width; column++, i++) {
      const vertical = (row > 0 ? x[i - width] : 0) + (row < height - 1 ? x[i + width] : 0);
      const horizontal = (column > 0 ? x[i - 1] : 0) + (column < width - 1 ? x[i + 1] : 0);
      out[i] = vertical + horizontal - 4 * x[i];
    }
  }
  return out;
}

export default {
  "stencil eager": stencil,
  "stencil fused": stencil,

  "take random"({ x: { data: x }, indices: { data: indices } }) {
    const out = new x.constructor(indices.length);
    for (let i = 0; i < out.length; i++) out[i] = x[indices[i]];
    return out;
  },

  "take rows"({ x: { data: x, shape }, indices: { data: indices } }) {
    const width = shape[1];
    const out = new Float32Array(indices.length * width);
    for (let i = 0; i < indices.length; i++) {
      out.set(x.subarray(indices[i] * width, (indices[i] + 1) * width), i * width);
    }
    return out;
  },

  take_along_axis({ x: { data: x, shape }, indices: { data: indices } }) {
    const width = shape[1];
    const out = new Float32Array(indices.length);
    for (let row = 0; row < out.length; row += width) {
      for (let i = row; i < row + width; i++) out[i] = x[row + indices[i]];
    }
    return out;
  },

  put({ x, indices, values }) {
    putInto(x.data, indices.data, values.data);
    return x;
  },

  put_along_axis({ x, indices: { data: indices }, values: { data: values } }) {
    const out = x.data;
    const width = x.shape[1];
    for (let row = 0; row < out.length; row += width) {
      for (let i = row; i < row + width; i++) out[row + indices[i]] = values[i];
    }
    return x;
  },

  place({ x, mask: { data: mask }, values }) {
    const out = bitsOf(x.data);
    const source = bitsOf(values.data);
    for (let i = 0, next = 0; i < out.length; i++) {
      out[i] ^= (out[i] ^ source[next]) & -mask[i];
      next += mask[i];
    }
    return x;
  },

  putmask({ x, mask, values }) {
    const out = bitsOf(x.data);
    blendInto(out, mask.data, bitsOf(values.data), out);
    return x;
  },

  nonzero({ mask: { data: mask } }) {
    let count = 0;
    for (let i = 0; i < mask.length; i++) count += mask[i];
    const out = new Int32Array(count);
    for (let i = 0, next = 0; next < count; i++) {
      out[next] = i;
      next += mask[i];
    }
    return out;
  },

  choose({ indices: { data: indices }, a, b, c, d }) {
    const choices = [a.data, b.data, c.data, d.data];
    const out = new Float32Array(indices.length);
    for (let i = 0; i < out.length; i++) out[i] = choices[indices[i]][i];
    return out;
  },

  where({ mask, x, values: y }) {
    const out = new Float32Array(x.data.length);
    blendInto(bitsOf(out), mask.data, bitsOf(x.data), bitsOf(y.data));
    return out;
  },

  fill_diagonal({ x }) {
    const out = x.data;
    for (let i = 0, step = x.shape[1] + 1; i < out.length; i += step) out[i] = 7;
    return x;
  },

  "diagonal copy"({ x: { data: x, shape } }) {
    const out = new Float32Array(shape[0]);
    for (let i = 0, step = shape[1] + 1; i < out.length; i++) out[i] = x[i * step];
    return out;
  },

  gather({ x: { data: x, shape }, indices: { data: indices } }) {
    const width = shape[1];
    const out = new Float32Array(indices.length * width);
    for (let i = 0, next = 0; i < indices.length; i++) {
      const start = indices[i] * width;
      for (let k = 0; k < width; k++) out[next++] = x[start + k];
    }
    return out;
  },

  scatter: ({ indices, values }) =>
    putInto(new Float32Array(values.data.length), indices.data, values.data),

  "scatter-add"({ indices: { data: indices }, values: { data: values } }) {
    const out = new Float32Array(values.length);
    for (let i = 0; i < indices.length; i++) out[indices[i]] += values[i];
    return out;
  },

  pad: padConstant,
  "pad reflect": padReflect,
  add,
  "add 8 elements": add,

  "broadcast add"({ x: { data: x }, y: { data: y } }) {
    const out = new Float32Array(x.length);
    for (let row = 0; row < out.length; row += y.length) {
      for (let j = 0; j < y.length; j++) out[row + j] = x[row + j] + y[j];
    }
    return out;
  },

  "transposed copy": ({ x }) => transposeInto(new Float32Array(x.data.length), 0, x.shape[0], x),

  "pad x.T"({ x }) {
    const [stride, height] = x.shape.map((length) => length + 2 * PAD_WIDTH);
    return transposeInto(new Float32Array(height * stride), PAD_WIDTH * (stride + 1), stride, x);
  },

  "take rows of x.T"({ x: { data: x, shape }, indices: { data: indices } }) {
    const [height, width] = shape;
    const out = new Float32Array(indices.length * height);
    for (let top = 0; top < height; top += TILE) {
      const bottom = Math.min(top + TILE, height);
      for (let j = 0; j < indices.length; j++) {
        const column = indices[j];
        for (let i = top; i < bottom; i++) out[j * height + i] = x[i * width + column];
      }
    }
    return out;
  },

  "add x.T + y"({ x: { data: x, shape }, y: { data: y } }) {
    const [height, width] = shape;
    const out = new Float32Array(x.length);
    for (let top = 0; top < height; top += TILE) {
      const bottom = Math.min(top + TILE, height);
      for (let j = 0; j < width; j++) {
        for (let i = top; i < bottom; i++) out[j * height + i] = x[i * width + j] + y[j * height + i];
      }
    }
    return out;
  },

  fused({ x: { data: x }, y: { data: y }, z: { data: z } }) {
    const out = new Float32Array(x.length);
    for (let i = 0; i < out.length; i++) out[i] = Math.sqrt(x[i] * y[i] + 2 * z[i]);
    return out;
  },

  sum({ x: { data: x } }) {
    let total = 0;
    for (let i = 0; i < x.length; i++) total += x[i];
    return Float32Array.of(total);
  },

  "sum axis 0"({ x: { data: x, shape } }) {
    const out = new Float32Array(shape[1]);
    for (let row = 0; row < x.length; row += out.length) {
      for (let j = 0; j < out.length; j++) out[j] += x[row + j];
    }
    return out;
  },

  exp({ x: { data: x } }) {
    const out = new Float64Array(x.length);
    for (let i = 0; i < out.length; i++) out[i] = Math.exp(x[i]);
    return out;
  },

  sort: ({ x }) => x.data.toSorted(),
  matmul,

  kron({ x: { data: x, shape }, y: { data: y } }) {
    const [n] = shape;
    const out = new Float32Array(x.length * y.length);
    let next = 0;
    for (let xRow = 0; xRow < x.length; xRow += n) {
      for (let yRow = 0; yRow < y.length; yRow += n) {
        for (let i = xRow; i < xRow + n; i++) {
          const factor = x[i];
          for (let j = yRow; j < yRow + n; j++) out[next++] = factor * y[j];
        }
      }
    }
    return out;
  },
};
