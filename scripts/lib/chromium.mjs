// Finds or installs Chromium and its driver, and says how to start them.
import { readFileSync } from "node:fs";
import path from "node:path";
import { tryToInstall } from "./apt.mjs";
import { Failure, fromSetting, isExecutable, isRoot, root, which } from "./process.mjs";

const BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_BROWSERS = [
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];
const CHROME_OPTIONS = "goog:chromeOptions";

const webdriver = JSON.parse(readFileSync(path.join(root, "webdriver.json"), "utf8"));

/** Software WebGPU, so that results do not depend on the machine having a GPU. */
export const WEBGPU_FLAGS = webdriver[CHROME_OPTIONS].args;

export function findChromium() {
  return (
    fromSetting("CHROMIUM") ?? BROWSERS.map(which).find(Boolean) ?? MAC_BROWSERS.find(isExecutable)
  );
}

export function findChromedriver() {
  return fromSetting("CHROMEDRIVER") ?? which("chromedriver");
}

/** webdriver.json, completed with the browser that was found. */
export function webdriverCapabilities() {
  const args = [...WEBGPU_FLAGS, "--disable-background-networking", "--disable-component-update"];
  if (isRoot) args.push("--no-sandbox");
  return { ...webdriver, [CHROME_OPTIONS]: { binary: findChromium(), args } };
}

function missingPackages() {
  return [!findChromium() && "chromium", !findChromedriver() && "chromium-driver"].filter(Boolean);
}

export async function ensureChromium() {
  await tryToInstall(missingPackages());
  if (missingPackages().length === 0) return;
  throw new Failure(
    `could not install ${missingPackages().join(" or ")}. Put Chromium (or Chrome) and ` +
      "chromedriver on PATH, or set CHROMIUM and CHROMEDRIVER to where they are.",
  );
}
