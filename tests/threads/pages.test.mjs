// Threads in browsers: with and without cross-origin isolation, and under a Content-Security-Policy.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { openPage } from "../support/browser.mjs";
import { openFirefox } from "../support/firefox.mjs";
import { ISOLATION } from "../support/server.mjs";

const CASES = "/tests/threads/cases.mjs";
const SOME = "float32|transposes|stencil|total";
const POLICY = "Content-Security-Policy";

const headers = { ...ISOLATION };
const { page, origin, close } = await openPage({ headers });
after(close);

async function reloadWith(wanted) {
  for (const name of Object.keys(headers)) delete headers[name];
  Object.assign(headers, wanted);
  await page.reload();
}

/** Multiplies, until workers have helped if there are any. With `moved`, the module is not beside the scripts. */
async function report({ cases, threads, moved }) {
  const [nd, { CASES, digest, digestsOnceShared }] = await Promise.all([import("/pkg/index.js"), import(cases)]);
  const violations = [];
  addEventListener("securitypolicyviolation", ({ blockedURI }) => violations.push(blockedURI));
  await nd.init({ device: "cpu", threads, wasm: moved ? await fetch("/pkg/wasm/ndweb_bg.wasm") : undefined });
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const work = CASES["matmul, float32"](nd);
  const digests = nd.stats().threads > 1 ? digestsOnceShared(nd, work) : [digest(work())];
  return { threads: nd.stats().threads, digests, violations: [...new Set(violations)] };
}

const reported = (options) => page.evaluate(report, { cases: CASES, ...options });

test("Chromium: an isolated page gives the same bits on one, two and three threads", async () => {
  assert.deepEqual(await page.evaluate(async (cases) => (await import(cases)).default([2, 3]), CASES), []);
});

test("Firefox: so does an isolated page there", async () => {
  const firefox = await openFirefox({ headers: ISOLATION });
  assert.deepEqual(await firefox.call(CASES, [3], SOME).finally(firefox.close), []);
});

test("a page that is not isolated has one thread, and an isolated one has all cores", async () => {
  await reloadWith({});
  const plain = await reported({ threads: 4 });
  assert.deepEqual([plain.threads, page.workers()], [1, []]);
  await reloadWith(ISOLATION);
  const cores = await page.evaluate(() => navigator.hardwareConcurrency);
  assert.deepEqual(await reported(), { ...plain, threads: Math.min(cores, 16) });
});

test("a worker of an isolated page has threads too", async () => {
  await reloadWith(ISOLATION);
  const script = `(${String(report).replaceAll('"/pkg', `"${origin}/pkg`)})({ cases: "${origin}${CASES}", threads: 2 }).then(postMessage, (error) => postMessage(String(error)))`;
  const { threads, digests } = await page.evaluate((script) => {
    const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })), { type: "module" });
    return new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
  }, script);
  assert.deepEqual([threads, digests.length], [2, 1]);
});

test("under a policy, the package's own files need only 'self', and a bundle needs blob:", async () => {
  const strict = "default-src 'self' 'wasm-unsafe-eval' 'unsafe-inline' data:";
  async function under(policy, moved) {
    await reloadWith({ ...ISOLATION, [POLICY]: policy });
    return reported({ threads: 2, moved });
  }
  const served = await under(strict, false);
  assert.deepEqual([served.threads, served.violations], [2, []]);
  assert.deepEqual(await under(`${strict}; worker-src blob:`, true), served);
  assert.deepEqual(await under(strict, true), { ...served, threads: 1, violations: ["blob"] });
});

test("a blob stands in for a script that is missing", async () => {
  await reloadWith(ISOLATION);
  await page.evaluate(() => {
    const construct = (Worker, [url, options]) => new Worker(url.replace("worker.js", "missing.js"), options);
    globalThis.Worker = new Proxy(Worker, { construct });
  });
  const { threads, digests } = await reported({ threads: 3 });
  assert.deepEqual([threads, digests.length], [3, 1]);
  assert.deepEqual(page.workers().map((worker) => new URL(worker.url()).protocol), ["blob:", "blob:"]);
});

test("workers help a page that never yields after init", async () => {
  await reloadWith(ISOLATION);
  const counts = await page.evaluate(async (cases) => {
    const [nd, { CASES, digestsOnceShared }] = await Promise.all([import("/pkg/index.js"), import(cases)]);
    // However slow the machine is, init then waits for its workers.
    const { setTimeout } = globalThis;
    globalThis.setTimeout = (action, delay) => setTimeout(action, 100 * delay);
    const found = [];
    for (let round = 0; round < 4; round++) {
      await nd.init({ device: "cpu", threads: 1 });
      await nd.init({ threads: 2 });
      found.push(digestsOnceShared(nd, CASES["matmul, float32"](nd)).length);
    }
    return found;
  }, CASES);
  assert.deepEqual(counts, [1, 1, 1, 1]);
});
