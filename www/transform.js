// The array work behind the page: pixels in, re-indexed and padded pixels out.
import * as nd from "ndweb";
import { REINDEXINGS } from "./reindexings.js";

/** The program that `transform` runs, as text. */
export function describe(source, { reindexing, mode, width }) {
  const pair = `[${width}, ${width}]`;
  return [
    `const rgba = nd.array(pixels, { shape: [${source.height}, ${source.width}, 4] });`,
    'const image = rgba.get("...", ":3");',
    ...REINDEXINGS[reindexing].code,
    `const padded = nd.pad(indexed, [${pair}, ${pair}, [0, 0]], { mode: "${mode}" });`,
  ].join("\n");
}

/** Gives the new `ImageData`, and the number of GPU kernels that ran to make it. */
export async function transform(source, { reindexing, mode, width }) {
  const before = nd.stats().dispatches;
  const result = nd.scope(() => {
    const rgba = nd.array(source.data, { shape: [source.height, source.width, 4] });
    const indexed = REINDEXINGS[reindexing].apply(rgba.get("...", ":3"));
    const padded = nd.pad(indexed, [[width, width], [width, width], [0, 0]], { mode });
    // A canvas wants a fourth channel, for opacity.
    return nd.pad(padded, [[0, 0], [0, 0], [0, 1]], { constant_values: 255 });
  });
  try {
    const pixels = new Uint8ClampedArray(await result.data());
    const image = new ImageData(pixels, result.shape[1]);
    return { image, dispatches: nd.stats().dispatches - before };
  } finally {
    result.dispose();
  }
}
