// Runs the program where the page's query says. What a test evaluates is exempt from the policy.
import { report } from "./program.mjs";

const { host, ...options } = Object.fromEntries(new URLSearchParams(location.search));

function inWorker(Class) {
  return new Promise((resolve) => {
    const worker = new Class("worker.mjs", { type: "module", name: JSON.stringify(options) });
    worker.onerror = ({ message }) => resolve({ refusal: message ?? "the worker did not load" });
    (worker.port ?? worker).onmessage = ({ data }) => resolve(data);
  });
}

globalThis.outcome = host === "page" ? report(options) : inWorker(globalThis[host]);
