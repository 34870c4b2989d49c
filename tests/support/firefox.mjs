// Calls modules in headless Firefox. Playwright drives only its own build of it, so the page asks
// the server for each call, and posts the outcome with its next request.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { findFirefox } from "../../scripts/lib/firefox.mjs";
import { root } from "../../scripts/lib/process.mjs";
import { findLavapipe } from "../../scripts/lib/vulkan.mjs";
import { temporaryFolder } from "./folders.mjs";
import { serve } from "./server.mjs";

/** Only a browser that is stuck takes this long to answer. */
const PATIENCE_MS = 180_000;

const PAGE = `<!doctype html>
  <title>ndweb</title>
  <link rel="icon" href="data:,">
  <script type="importmap">{ "imports": { "ndweb": "/pkg/index.js", "ndweb/polynomial": "/pkg/polynomial/index.js", "ndweb/wasm": "/pkg/raw.js" } }</script>
  <script type="module">
    for (let outcome = {}; ; ) {
      const response = await fetch("/", { method: "POST", body: JSON.stringify(outcome) });
      const { module, args } = await response.json();
      try {
        outcome = { value: await (await import(module)).default(...args) };
      } catch (error) {
        outcome = { error: error + "\\n" + error.stack };
      }
    }
  </script>`;

/** These keep Firefox off the network, and from work of its own. The page's host is an address. */
const PREFERENCES = {
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "app.normandy.enabled": false,
  "browser.aboutwelcome.enabled": false,
  "browser.newtabpage.enabled": false,
  "browser.newtab.preload": false,
  "browser.preonboarding.enabled": false,
  "browser.region.network.url": "",
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "browser.shell.checkDefaultBrowser": false,
  "browser.startup.homepage_override.mstone": "ignore",
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "dom.ipc.processPrelaunch.enabled": false,
  "dom.push.connection.enabled": false,
  "extensions.getAddons.cache.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
};

/** On Linux, WebGPU is off unless it is asked for. */
const WEBGPU_PREFERENCES = { "dom.webgpu.enabled": true, "gfx.webgpu.ignore-blocklist": true };

function launch(url, webgpu) {
  const [program, profile] = [findFirefox(), temporaryFolder()];
  if (!program) throw new Error("Firefox is not on PATH: install it, or set FIREFOX");
  const preferences = { ...PREFERENCES, ...(webgpu && WEBGPU_PREFERENCES) };
  const line = (entry) => `user_pref(${entry.map((part) => JSON.stringify(part))});\n`;
  writeFileSync(path.join(profile, "user.js"), Object.entries(preferences).map(line).join(""));
  // It writes to the home folder whatever the profile, and refuses one that another user owns.
  const env = { ...process.env, HOME: profile, MOZ_CRASHREPORTER_DISABLE: "1" };
  if (webgpu && findLavapipe()) env.VK_ICD_FILENAMES = findLavapipe();
  const args = ["--headless", "--no-remote", "--profile", profile, url];
  return spawn(program, args, { env, stdio: ["ignore", "ignore", "pipe"] });
}

/**
 * Gives `{ call(module, ...args), close() }`. A call resolves to what the default export of the module
 * at that path gives. Calls go one at a time, and their arguments and results travel as JSON. With
 * `webgpu`, the page has an adapter, which on Linux is Mesa's software one. The server sends `headers` with each file.
 */
export async function openFirefox({ webgpu = false, headers } = {}) {
  const line = new EventEmitter();
  async function answer(outcome) {
    const next = once(line, "call");
    line.emit("outcome", outcome);
    return (await next)[0];
  }
  const server = await serve(root, { pages: { "/": PAGE }, headers, answer });
  let [browser, log, fault] = [undefined, "", undefined];
  const fail = (problem) => line.emit("outcome", { error: (fault ??= `Firefox ${problem}\n${log}`) });

  async function nextOutcome() {
    if (fault) throw new Error(fault);
    const timer = setTimeout(fail, PATIENCE_MS, "did not answer");
    const [{ value, error }] = await once(line, "outcome");
    clearTimeout(timer);
    if (error) throw new Error(error);
    return value;
  }

  async function close() {
    // Its pipe closes once the processes that it started have ended too, and left the profile alone.
    if (browser?.kill("SIGKILL")) await once(browser, "close");
    await server.close();
  }

  try {
    browser = launch(`${server.origin}/`, webgpu);
    browser.stderr.on("data", (text) => (log += text));
    browser.on("error", fail).on("exit", (status, signal) => fail(`ended with ${signal ?? status}`));
    await nextOutcome();
  } catch (error) {
    await close();
    throw error;
  }
  return {
    call(module, ...args) {
      line.emit("call", { module, args });
      return nextOutcome();
    },
    close,
  };
}
