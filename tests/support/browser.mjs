// Opens pages in headless Chromium.
import { chromium } from "playwright-core";
import { WEBGPU_FLAGS, findChromium } from "../../scripts/lib/chromium.mjs";
import { root } from "../../scripts/lib/process.mjs";
import { serve } from "./server.mjs";
import { recordShaders, reportRefusals } from "./shaders.mjs";

const IMPORTS = { ndweb: "/pkg/index.js", "ndweb/polynomial": "/pkg/polynomial/index.js", "ndweb/wasm": "/pkg/raw.js" };
const BLANK_PATH = "/blank.html";
/** Without these, showing a WebGPU canvas loses the software device. */
const CANVAS_FLAGS = ["--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"];

function blankPage(imports) {
  return `<!doctype html>
    <title>ndweb</title>
    <link rel="icon" href="data:,">
    <script type="importmap">${JSON.stringify({ imports })}</script>`;
}

function launch(webgpu) {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("Chromium is not on PATH: install it, or set CHROMIUM");
  // --disable-gpu hides the adapter that a machine with a GPU would otherwise offer.
  return chromium.launch({ executablePath, args: webgpu ? [...WEBGPU_FLAGS, ...CANVAS_FLAGS] : ["--disable-gpu"] });
}

/**
 * Opens a Playwright page on a localhost server for `folder`. Unless `path` names a page there, it
 * is a blank one whose import map is `imports`. With `webgpu` it has a software adapter, and
 * without it none. The page's warnings and errors are printed; `close` rejects if it left an
 * exception uncaught. The server sends `headers` with each file. The page's shaders are kept for
 * naga, unless `keepsShaders` is false because they are another library's.
 */
export async function openPage({
  webgpu = false,
  folder = root,
  path = BLANK_PATH,
  imports = IMPORTS,
  headers,
  keepsShaders = true,
} = {}) {
  const browser = await launch(webgpu);
  const server = await serve(folder, { pages: { [BLANK_PATH]: blankPage(imports) }, headers });
  const uncaught = [];

  async function close() {
    await browser.close();
    await server.close();
    if (uncaught.length > 0) {
      throw new AggregateError(uncaught, `uncaught in the page: ${uncaught[0].message}`);
    }
  }

  try {
    const page = await browser.newPage();
    page.on("pageerror", (error) => {
      console.error(`page: ${error.stack || error.message}`);
      uncaught.push(error);
    });
    page.on("console", (message) => {
      const isExpected = !webgpu && message.text() === "No available adapters.";
      if (["error", "warning"].includes(message.type()) && !isExpected) console.error(`page: ${message.text()}`);
    });
    if (webgpu && keepsShaders) await Promise.all([recordShaders(page), page.addInitScript(reportRefusals)]);
    await page.goto(server.origin + path);
    return { page, origin: server.origin, close };
  } catch (error) {
    await close();
    throw error;
  }
}
