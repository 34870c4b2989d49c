// What threads gain, and jax-js's threaded `matmul`. threaded-rows.mjs has the work.
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { packageVersion } from "../scripts/lib/packages.mjs";
import { Failure } from "../scripts/lib/process.mjs";
import { rounded, table, times } from "./format.mjs";
import { ROWS, measureRow } from "./threaded-rows.mjs";

const RUNTIMES = {
  node: (folder) => ({
    name: `Node ${process.versions.node}`,
    // An earlier part may have set this process to one thread.
    measure: (request) => measureRow({ urls: { ndweb: pathToFileURL(path.join(folder, "index.js")) }, cores: os.availableParallelism(), ...request }),
    close() {},
  }),
  async chromium(folder) {
    // These need npm packages, which a run in Node does without.
    const { openPage } = await import("../tests/support/browser.mjs");
    const { ISOLATION, serve } = await import("../tests/support/server.mjs");
    const { page, close } = await openPage({ headers: ISOLATION });
    const server = await serve(folder, { headers: { "Access-Control-Allow-Origin": "*" } });
    const urls = { ndweb: `${server.origin}/index.js`, jax: "/node_modules/@jax-js/jax/dist/index.js" };
    return {
      name: `Chromium ${page.context().browser().version()}, cross-origin isolated`,
      measure: (request) => page.evaluate(async (request) => (await import("/bench/threaded-rows.mjs")).measureRow(request), { urls, ...request }),
      close: () => server.close().finally(close),
    };
  },
};

export async function threads({ packageFolder, pattern, runtimes, rounds = 5 }, show) {
  const names = Object.keys(ROWS).filter((name) => pattern.test(name));
  if (names.length === 0) throw new Failure(`nothing matches ${pattern}: ${Object.keys(ROWS).join("; ")}`);
  show(`${os.cpus()[0]?.model ?? os.arch()}, ${os.availableParallelism()} cores; @jax-js/jax ${packageVersion("@jax-js/jax")}.`);
  for (const host of runtimes) {
    const [runtime, results] = [await RUNTIMES[host](packageFolder), []];
    try {
      for (const name of names) results.push({ name, ...(await runtime.measure({ name, rounds })) });
    } finally {
      await runtime.close();
    }
    const hasPeer = results.some(({ jax }) => jax);
    const header = ["milliseconds", "1 thread", `${results[0].threads} threads`, "gain", "shared", ...(hasPeer ? ["jax-js", "against it"] : [])];
    const line = ({ name, one, all, jax, isShared }) => [name, rounded(one, 3), rounded(all, 3), times(one / all), isShared ? "yes" : "no", ...(jax ? [rounded(jax, 3), times(jax / all)] : ["", ""])];
    show(`### ${runtime.name}`, table(header, results.map((result) => line(result).slice(0, header.length))));
  }
}
