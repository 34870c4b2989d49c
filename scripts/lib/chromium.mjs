// Finds or installs Chromium and its driver, and says how to start them.
import { readFileSync } from "node:fs";
import path from "node:path";
import { Failure, isExecutable, isRoot, output, root, run, which } from "./process.mjs";

const BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_BROWSERS = [
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];
const CHROME_OPTIONS = "goog:chromeOptions";

const webdriver = JSON.parse(readFileSync(path.join(root, "webdriver.json"), "utf8"));

/** Software WebGPU, so that results do not depend on the machine having a GPU. */
export const WEBGPU_FLAGS = webdriver[CHROME_OPTIONS].args;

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

export function findChromedriver() {
  return fromSetting("CHROMEDRIVER") ?? which("chromedriver");
}

/** webdriver.json, completed with the browser that was found. */
export function webdriverCapabilities() {
  const args = [...WEBGPU_FLAGS, "--disable-background-networking", "--disable-component-update"];
  if (isRoot) args.push("--no-sandbox");
  return { ...webdriver, [CHROME_OPTIONS]: { binary: findChromium(), args } };
}

/** Runs apt-get as root, which may ask for a password if there is someone to type it. */
function aptGet(...args) {
  const command = ["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", ...args];
  return isRoot ? run("env", command) : run("sudo", ["env", ...command]);
}

function canUseApt() {
  if (!which("apt-get")) return false;
  if (isRoot) return true;
  return which("sudo") && (process.stdin.isTTY || output("sudo", ["-n", "true"]) !== undefined);
}

function missingPackages() {
  return [!findChromium() && "chromium", !findChromedriver() && "chromium-driver"].filter(Boolean);
}

export async function ensureChromium() {
  const packages = missingPackages();
  if (packages.length > 0 && canUseApt()) {
    console.log(`Installing ${packages.join(" and ")} with apt-get`);
    await aptGet("update")
      .then(() => aptGet("install", "-y", "--no-install-recommends", ...packages))
      .catch((error) => console.warn(error.message));
  }
  if (missingPackages().length === 0) return;
  throw new Failure(
    `could not install ${missingPackages().join(" or ")}. Put Chromium (or Chrome) and ` +
      "chromedriver on PATH, or set CHROMIUM and CHROMEDRIVER to where they are.",
  );
}
