// Ways to re-index an image of shape [height, width, 3]. `code` is what the page shows of `apply`;
// a test runs it and compares the pixels.
import * as nd from "ndweb";

export const REINDEXINGS = {
  none: {
    label: "As it is",
    code: ["const indexed = image;"],
    apply: (image) => image,
  },

  take: {
    label: "Mosaic (take)",
    code: [
      "const snap = (length) => Int32Array.from({ length }, (_, i) => i - (i % 8));",
      "const rows = nd.take(image, snap(image.shape[0]), { axis: 0 });",
      "const indexed = nd.take(rows, snap(image.shape[1]), { axis: 1 });",
    ],
    apply(image) {
      const snap = (length) => Int32Array.from({ length }, (_, i) => i - (i % 8));
      const rows = nd.take(image, snap(image.shape[0]), { axis: 0 });
      return nd.take(rows, snap(image.shape[1]), { axis: 1 });
    },
  },

  flip: {
    label: "Mirror (flip)",
    code: ["const indexed = nd.flip(image, { axis: 1 }); // a view"],
    apply: (image) => nd.flip(image, { axis: 1 }),
  },

  transpose: {
    label: "Swap the axes (transpose)",
    code: ["const indexed = nd.transpose(image, [1, 0, 2]); // a view"],
    apply: (image) => nd.transpose(image, [1, 0, 2]),
  },

  lookup: {
    label: "Posterise (lookup table)",
    code: [
      "const table = Uint8Array.from({ length: 256 }, (_, level) => 85 * (level >> 6));",
      "const indexed = nd.take(table, image);",
    ],
    apply(image) {
      const table = Uint8Array.from({ length: 256 }, (_, level) => 85 * (level >> 6));
      return nd.take(table, image);
    },
  },

  diagonal: {
    label: "Hatch (fill_diagonal)",
    code: [
      "const indexed = nd.copy(image);",
      "for (let x = 0; x < image.shape[1]; x += 24) {",
      "  for (const channel of [0, 1, 2]) {",
      '    nd.fill_diagonal(indexed.get(":", `${x}:`, channel), 255); // writes through the view',
      "  }",
      "}",
    ],
    apply(image) {
      const indexed = nd.copy(image);
      for (let x = 0; x < image.shape[1]; x += 24) {
        for (const channel of [0, 1, 2]) {
          nd.fill_diagonal(indexed.get(":", `${x}:`, channel), 255);
        }
      }
      return indexed;
    },
  },
};
