// Where the programs run. A runtime is { name, ndweb(request), pyodide, close() }, and a request is what
// `measure` of programs/index.mjs takes. Each program gets a fresh process or page, so that it pays for its
// own garbage and for no other's.
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { Failure, root } from "../scripts/lib/process.mjs";
import { ensurePyodide } from "../scripts/lib/pyodide.mjs";
import { PYTHON, runPython } from "./native-numpy.mjs";
import { start } from "./pyodide.mjs";

const PROGRAMS_FOLDER = path.join(root, "bench/programs");

export function measureTwin(request) {
  const { status, stdout, stderr } = runPython([path.join(PROGRAMS_FOLDER, "twins.py"), JSON.stringify(request)]);
  if (status !== 0) throw new Failure(`NumPy failed on ${request.name}:\n${stderr}`);
  return JSON.parse(stdout);
}

async function pyodideFiles() {
  const names = readdirSync(PROGRAMS_FOLDER).filter((name) => name.endsWith(".py"));
  const sources = names.map((name) => [name, readFileSync(path.join(PROGRAMS_FOLDER, name), "utf8")]);
  return { ...(await ensurePyodide(PYTHON)), sources: Object.fromEntries(sources) };
}

/** This is sent to the process or page as text. */
async function measureNdweb([packageUrl, programsUrl, request]) {
  const nd = await import(packageUrl);
  await nd.init({ device: "cpu", threads: 1 });
  return (await import(programsUrl)).measure(nd, request);
}

async function startNode({ packageFolder, withPyodide }) {
  const urls = [path.join(packageFolder, "index.js"), path.join(PROGRAMS_FOLDER, "index.mjs")].map((file) => pathToFileURL(file));
  return {
    name: `Node ${process.versions.node}`,
    ndweb(request) {
      const source = `console.log(JSON.stringify(await (${measureNdweb})(${JSON.stringify([...urls, request])})))`;
      return JSON.parse(execFileSync(process.execPath, ["--input-type=module", "--eval", source]));
    },
    pyodide: withPyodide ? await start(await pyodideFiles()) : undefined,
    close() {},
  };
}

async function startPyodideIn(page) {
  const files = await pyodideFiles();
  const folder = `/${path.relative(root, files.folder).replaceAll(path.sep, "/")}`;
  const version = await page.evaluate(async (files) => {
    globalThis.pyodide = await (await import("/bench/pyodide.mjs")).start(files);
    return globalThis.pyodide.version;
  }, { ...files, folder });
  return { version, measure: (request) => page.evaluate((request) => globalThis.pyodide.measure(request), request) };
}

async function startChromium({ packageFolder, withPyodide }) {
  // These need npm packages, which a run in Node does without.
  const { openPage } = await import("../tests/support/browser.mjs");
  const { serve } = await import("../tests/support/server.mjs");
  const { page, origin, close } = await openPage();
  const server = await serve(packageFolder, { headers: { "Access-Control-Allow-Origin": "*" } });
  const browser = page.context().browser();
  const closeAll = () => server.close().finally(close);
  const runtime = {
    name: `Chromium ${browser.version()}`,
    async ndweb(request) {
      const fresh = await browser.newPage();
      await fresh.goto(page.url());
      const urls = [`${server.origin}/index.js`, `${origin}/bench/programs/index.mjs`];
      return fresh.evaluate(measureNdweb, [...urls, request]).finally(() => fresh.close());
    },
    close: closeAll,
  };
  try {
    return withPyodide ? { ...runtime, pyodide: await startPyodideIn(page) } : runtime;
  } catch (error) {
    await closeAll();
    throw error;
  }
}

export const PROGRAM_RUNTIMES = { node: startNode, chromium: startChromium };
