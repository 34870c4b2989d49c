// Runs one program. It posts messages of three kinds: an "output" for each value shown, a "failure" for each
// error that the program does not catch, and an "end" when its body has ended.
import * as nd from "ndweb/polynomial";
import { imshow, pending, plot, show } from "./outputs.js";
import { lineOf, runProgram } from "./program.js";
import { joined, pieces } from "./text.js";

// The library's own frames must not crowd out the program's.
Error.stackTraceLimit = 100;

const logs = Object.fromEntries(["log", "info", "debug", "warn", "error", "table"].map((name) => [name, show]));
const fail = (error) => postMessage({ kind: "failure", error: joined(pieces(error).map(String)), line: lineOf(error) });

// These come from timers, and from promises that the program does not await.
for (const type of ["error", "unhandledrejection"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    fail(type === "error" ? event.error : event.reason);
  });
}

async function start(device) {
  try {
    await nd.init({ device });
  } catch (cause) {
    throw new Error("ndweb did not start. Check your connection, and press Run to try again.", { cause });
  }
}

onmessage = async ({ data: { code, device } }) => {
  try {
    await start(device);
    const began = performance.now();
    await runProgram(code, { nd, show, plot, imshow, console: { ...console, ...logs } });
    while (pending.size > 0) await Promise.all(pending);
    const end = { kind: "end", ms: performance.now() - began, dispatches: nd.stats().dispatches };
    // An unhandled rejection is reported in a task of its own, which comes first.
    setTimeout(() => postMessage(end), 10);
  } catch (error) {
    await Promise.allSettled(pending);
    fail(error);
  }
};
