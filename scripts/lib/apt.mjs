// Installs Debian's packages, where this user can.
import { isRoot, output, run, which } from "./process.mjs";

/** Settles after the last installation, since apt-get cannot run twice at once. */
let lastInstallation;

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

/** A failure is only shown: the caller looks for its programs, and says what to do without them. */
export async function tryToInstall(packages) {
  if (packages.length === 0 || !canUseApt()) return;
  console.log(`Installing ${packages.join(" and ")} with apt-get`);
  lastInstallation = (lastInstallation ?? aptGet("update"))
    .then(() => aptGet("install", "-y", "--no-install-recommends", ...packages))
    .catch((error) => console.warn(error.message));
  await lastInstallation;
}
