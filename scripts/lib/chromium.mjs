// Finds Chromium and its driver, and says how to start them.
import { Failure, isExecutable, which } from "./process.mjs";

const BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_BROWSERS = [
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/** Software WebGPU, so that results do not depend on the machine having a GPU. */
export const WEBGPU_FLAGS = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];

function fromSetting(name) {
  const file = process.env[name];
  if (file && !isExecutable(file)) throw new Failure(`${name} is ${file}, which is not a program`);
  return file || undefined;
}

export function findChromium() {
  return (
    fromSetting("CHROMIUM") ?? BROWSERS.map(which).find(Boolean) ?? MAC_BROWSERS.find(isExecutable)
  );
}
