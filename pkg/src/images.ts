// Between `ImageData`, whose fields the crate cannot see, and its records of RGBA bytes.
import { dispatched } from "./dispatch.js";
import { TypeError } from "./errors.js";
import * as crate from "./generated/functions.js";
import type { NDArray } from "./ndarray.js";
import type { Operand, Pixels } from "./types.js";

/** An `ImageData`, or any object with these of its fields. */
export interface Pixmap {
  data: Uint8ClampedArray | Uint8Array;
  width: number;
  height: number;
}

type Channels = 1 | 3 | 4;

/**
 * A uint8 copy of the pixels: RGBA as `[height, width, 4]`, RGB as `[height, width, 3]` or, for 1
 * channel, the luma as `[height, width]`.
 */
export const from_image_data = dispatched(
  "from_image_data",
  (image: Pixmap, ...options: [channels?: Channels | { channels?: Channels }]): NDArray => {
    const { data, width, height } = image ?? {};
    if (!ArrayBuffer.isView(data) || ![width, height].every((length) => typeof length === "number" && length >= 0)) {
      throw new TypeError("from_image_data: expected an ImageData, or { data, width, height }");
    }
    return crate.from_image_data({ data, shape: [height, width, 4] }, ...(options as []));
  },
);

function imageOf({ data: { buffer }, shape: [height, width] }: Pixels): ImageData {
  const data = new Uint8ClampedArray(buffer);
  const hasClass = typeof ImageData === "function";
  return hasClass ? new ImageData(data, width, height) : { data, width, height, colorSpace: "srgb" };
}

/**
 * The image of a grey `[height, width]` array, or of one with 1, 3 or 4 channels last. Values of any
 * dtype are rounded and clamped to 0..255; true is 255. Node gets an object with the same fields.
 */
export const to_image_data = dispatched("to_image_data", async (...values: [image: Operand]) =>
  imageOf(await crate.to_image_data(...values)),
);

/** As `to_image_data`, at once. The values must be on the host. */
export const to_image_dataSync = dispatched("to_image_dataSync", (...values: [image: Operand]) =>
  imageOf(crate.to_image_dataSync(...values)),
);
