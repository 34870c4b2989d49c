// Sources of pixels: a generated picture, and the visitor's own. Each gives an `ImageData`.
import * as nd from "ndweb";
import { LONGEST_SIDE, stretched, thinned } from "../lib/heat.js";

function blankCanvas(width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  return canvas.getContext("2d", { willReadFrequently: true });
}

function pixelsOf(context) {
  return context.getImageData(0, 0, context.canvas.width, context.canvas.height);
}

/** A lopsided landscape with lettering, in which every flip and kind of padding looks different. */
export function defaultImage() {
  const [width, height] = [480, 320];
  const context = blankCanvas(width, height);

  const sky = context.createLinearGradient(0, 0, 60, height);
  ["#23307a", "#b2508f", "#ffb067", "#ffe2a1"].forEach((colour, stop) => {
    sky.addColorStop(stop / 3, colour);
  });
  context.fillStyle = sky;
  context.fillRect(0, 0, width, height);

  context.fillStyle = "#fff3c4";
  context.arc(390, 130, 52, 0, 2 * Math.PI);
  context.fill();

  ["#8a4a8f", "#4b3579", "#1c2150"].forEach((colour, ridge) => {
    context.beginPath();
    context.moveTo(0, height);
    for (let x = 0; x <= width; x++) {
      const swell = 22 * Math.sin(x / 70 + 2.2 * ridge) + 8 * Math.sin(x / 23 + ridge);
      context.lineTo(x, 190 + 42 * ridge + swell);
    }
    context.lineTo(width, height);
    context.fillStyle = colour;
    context.fill();
  });

  context.fillStyle = "white";
  context.font = "bold 56px system-ui, sans-serif";
  context.fillText("ndweb", 22, 70);
  return pixelsOf(context);
}

/** The pixels of an image file, on white, scaled down if it is very large. */
async function readImage(file) {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  try {
    await image.decode();
  } catch (cause) {
    throw new Error(`${file.name} is not an image that this browser can read.`, { cause });
  } finally {
    URL.revokeObjectURL(image.src);
  }
  const scale = Math.min(1, LONGEST_SIDE / Math.max(image.width, image.height));
  const [width, height] = [image.width, image.height].map((side) =>
    Math.max(1, Math.round(side * scale)),
  );
  const context = blankCanvas(width, height);
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0, width, height);
  return pixelsOf(context);
}

/** Booleans and floats within 0 to 1 are shares, and other values within 0 to 255 levels. The rest is stretched. */
function asLevels(array) {
  if (array.dtype.startsWith("complex")) return stretched(array);
  const values = array.astype("float32");
  const isWithin = (most) => values.greater_equal(0).logical_and(values.less_equal(most)).all();
  const levels = nd.where(isWithin(255), values, stretched(array));
  return array.dtype.includes("int") ? levels : nd.where(isWithin(1), values.multiply(255), levels);
}

/** An array of any dtype as a picture, on white. */
async function readArray(file) {
  const loaded = await nd.load(file);
  // Going by descriptors passes over the members that raise when they are read.
  const members = Object.values(Object.getOwnPropertyDescriptors(loaded)).map(({ value }) => value);
  const array = loaded instanceof nd.NDArray ? loaded : members.find((member) => member instanceof nd.NDArray);
  if (!array) throw new Error(`${file.name} holds no array.`);
  const [height, width, channels = 1, ...others] = array.shape;
  if (!(height > 0 && width > 0 && [1, 3, 4].includes(channels)) || others.length > 0) {
    const shapes = "[height, width], or that with 1, 3 or 4 channels";
    throw new Error(`${file.name} has shape [${array.shape.join(", ")}], and a picture has ${shapes}.`);
  }
  return nd.scope(() => {
    const levels = asLevels(thinned(array.reshape(height, width, channels))).astype("float32");
    const opacity = channels === 4 ? levels.get("...", "3:").divide(255) : 1;
    return nd.to_image_data(levels.get("...", ":3").subtract(255).multiply(opacity).add(255));
  });
}

export const readPicture = (file) => (/\.np[yz]$/i.test(file.name) ? readArray(file) : readImage(file));
