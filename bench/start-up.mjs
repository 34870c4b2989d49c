// The time from `init` to a first result, with nothing compiled or cached beforehand.
import { execFileSync } from "node:child_process";
import { root } from "../scripts/lib/process.mjs";
import { openPage } from "../tests/support/browser.mjs";
import { median, rounded } from "./format.mjs";

const STARTS = 7;

async function firstResult() {
  const nd = await import("ndweb");
  const start = performance.now();
  await nd.init();
  await nd.pad(nd.take([1, 2, 3], [2, 0]), 1).data();
  return performance.now() - start;
}

function inNode() {
  const options = ["--input-type=module", "--eval", `console.log(await (${firstResult})())`];
  return Number(execFileSync(process.execPath, options, { cwd: root }));
}

async function inChromium() {
  const { page, close } = await openPage();
  return page.evaluate(firstResult).finally(close);
}

export async function startUp() {
  const medians = [];
  for (const start of [inNode, inChromium]) {
    const samples = [];
    while (samples.length < STARTS) samples.push(await start());
    medians.push(rounded(median(samples), 2));
  }
  return `From \`init\` to a first result takes ${medians[0]} ms in Node and ${medians[1]} ms in Chromium.`;
}
