// The Gray-Scott model: `u` is fed in, `v` eats it and dies off, and both diffuse on a torus.
import * as nd from "ndweb";
import { coloured } from "../lib/heat.js";

// A row of RGBA pixels must be a multiple of 256 bytes to be copied to a texture.
export const [HEIGHT, WIDTH] = [224, 384];
export const STEPS_PER_FRAME = 12;

/** The rates of feeding and dying. */
export const PATTERNS = {
  coral: [0.0545, 0.062],
  mitosis: [0.0367, 0.0649],
  maze: [0.029, 0.057],
  waves: [0.014, 0.045],
};

function laplacian(x) {
  const padded = nd.pad(x, 1, { mode: "wrap" });
  const vertical = padded.get(":-2", "1:-1").add(padded.get("2:", "1:-1"));
  return vertical.add(padded.get("1:-1", ":-2")).add(padded.get("1:-1", "2:")).subtract(x.multiply(4));
}

function react({ u, v }, feed, kill) {
  const eaten = u.multiply(v).multiply(v);
  return {
    u: u.add(laplacian(u).multiply(0.2)).subtract(eaten).add(nd.subtract(1, u).multiply(feed)),
    v: v.add(laplacian(v).multiply(0.1)).add(eaten).subtract(v.multiply(feed + kill)),
  };
}

export const step = nd.jit(react);

export function stepShader() {
  return nd.scope(() => {
    const input = (name) => nd.placeholder(name, { shape: [HEIGHT, WIDTH], dtype: "float32" });
    return nd.compile(react({ u: input("u"), v: input("v") }, ...PATTERNS.coral)).wgsl;
  });
}

const seed = ({ u, v }, mask) => ({ u: nd.where(mask, 0.5, u), v: nd.where(mask, 0.25, v) });

/** Adds a drop at `place`, which is an array `[y, x]`. */
export const stir = nd.jit((dish, place) => {
  const offsets = (length, axis) => nd.arange(length, { dtype: "float32" }).subtract(place.get(axis)).square();
  return seed(dish, offsets(HEIGHT, 0).get(":", null).add(offsets(WIDTH, 1)).less(36));
});

export const pixels = nd.jit(({ v }) => coloured(v.multiply(600)));

/** A dish on the device in use, with `v` where `text` would be written. */
export function newDish(text) {
  const context = new OffscreenCanvas(WIDTH, HEIGHT).getContext("2d", { willReadFrequently: true });
  Object.assign(context, { font: "bold 104px sans-serif", textAlign: "center", textBaseline: "middle", lineWidth: 5 });
  context.strokeText(text, WIDTH / 2, HEIGHT / 2, WIDTH - 32);
  return nd.scope(() => {
    const ink = nd.from_image_data(context.getImageData(0, 0, WIDTH, HEIGHT)).get("...", 3);
    const u = nd.ones([HEIGHT, WIDTH], "float32").to_device(nd.stats().device);
    return seed({ u, v: u.multiply(0) }, ink.greater(127));
  });
}
