// The array work of the image lab: pad, filter, and look up.
import * as nd from "ndweb";
import { HEAT, coloured } from "../lib/heat.js";

/** Each is a line of NumPy. */
export const FILTERS = {
  none: undefined,
  blur: "blurred",
  sharpen: "3 * image - 2 * blurred",
  edges: "4 * abs(image - blurred)",
};

function filtered(levels, formula, sigma) {
  const image = levels.astype("float32");
  const blurred = nd.ndimage.gaussian_filter(image, [sigma, sigma, 0]);
  return nd.evaluate(formula, { image, blurred }).clip(0, 255).round().astype("uint8");
}

function lookUp(image, level) {
  return nd.take(Uint8Array.from({ length: 256 }, (_, i) => level(i)), image);
}

export const TABLES = {
  none: (image) => image,
  invert: (image) => lookUp(image, (level) => 255 - level),
  posterise: (image) => lookUp(image, (level) => 85 * Math.floor(level / 64)),
  brighten: (image) => lookUp(image, (level) => Math.round(Math.sqrt(255 * level))),
  heat: (image) => nd.take(HEAT, image.max({ axis: 2 }), { axis: 0 }).get("...", ":3"),
};

const spectrumOf = (image) => nd.evaluate(`
  planes = np.moveaxis(image, 2, 0).astype(np.float32)
  strength = np.log1p(abs(np.fft.fft2(planes)).mean(axis=0))
  # The mean level would outshine all else, so it does not set the scale.
  np.fft.fftshift(strength) * (255 / math.log(1 + 8 * strength.size))`, { image });

/** Gives the uint8 `result` and a picture of its `spectrum`, which is taken before the lookup. */
export function develop(picture, { mode, width, filter, sigma, table }) {
  const padded = nd.pad(nd.from_image_data(picture, { channels: 3 }), [[width, width], [width, width], [0, 0]], { mode });
  const image = FILTERS[filter] ? filtered(padded, FILTERS[filter], sigma) : padded;
  return { result: TABLES[table](image), spectrum: coloured(spectrumOf(image)) };
}
