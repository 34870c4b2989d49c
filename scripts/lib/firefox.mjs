// Finds or installs Firefox.
import { tryToInstall } from "./apt.mjs";
import { Failure, fromSetting, isExecutable, which } from "./process.mjs";

const MAC_BROWSER = "/Applications/Firefox.app/Contents/MacOS/firefox";

export function findFirefox() {
  const places = [which("firefox-esr"), which("firefox"), MAC_BROWSER];
  return fromSetting("FIREFOX") ?? places.find((file) => file && isExecutable(file));
}

export async function ensureFirefox() {
  if (!findFirefox()) await tryToInstall(["firefox-esr"]);
  if (findFirefox()) return;
  throw new Failure("could not install firefox-esr. Put Firefox on PATH, or set FIREFOX to where it is.");
}
