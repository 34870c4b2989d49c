// The benchmark: progress, a chart that fills in, and its figures as a Markdown table.
import { copyOnClick, element, showError } from "../lib/dom.js";

const DEVICES = { cpu: "CPU", webgpu: "WebGPU" };
const milliseconds = (ms) => (ms === undefined ? "-" : `${Number(ms.toPrecision(3))} ms`);

function chartRow([work, times]) {
  const longest = Math.max(...Object.values(times));
  const bars = Object.entries(times).map(([device, ms]) => {
    const bar = element("span", { className: `bar ${device}` });
    bar.style.setProperty("--share", ms / longest);
    return element("div", {}, bar, `${DEVICES[device]} ${milliseconds(ms)}`);
  });
  return element("tr", {}, element("th", { scope: "row" }, work), element("td", {}, ...bars));
}

function asText({ size, adapter, results }) {
  const line = (...cells) => `| ${cells.join(" | ")} |`;
  const rows = Object.entries(results).map(([work, { cpu, webgpu }]) => line(work, milliseconds(cpu), milliseconds(webgpu)));
  const heading = [`ndweb, float32, ${size}. ${adapter}`, navigator.userAgent, ""];
  return [...heading, line("work", "CPU", "WebGPU"), line("---", "--:", "--:"), ...rows].join("\n");
}

export function mount(section) {
  const controls = section.querySelector("form").elements;
  const [progress, chart] = [section.querySelector("progress"), section.querySelector("tbody")];
  let [worker, run] = [];

  function setWorker(next) {
    worker?.terminate();
    worker = next;
    controls.copy.disabled = Boolean(next) || !run?.adapter;
  }

  function receive({ adapter, total, work, device, ms, isDone, error }) {
    if (error) showError(error);
    if (isDone) return setWorker(undefined);
    if (adapter) {
      controls.adapter.value = run.adapter = adapter;
      progress.max = total;
      return;
    }
    (run.results[work] ??= {})[device] = ms;
    progress.value++;
    chart.replaceChildren(...Object.entries(run.results).map(chartRow));
  }

  controls.run.addEventListener("click", () => {
    run = { size: controls.side.selectedOptions[0].text, results: {} };
    progress.value = 0;
    chart.replaceChildren();
    setWorker(new Worker(new URL("./worker.js", import.meta.url)));
    worker.onmessage = ({ data }) => receive(data);
    worker.onerror = ({ message }) => receive({ isDone: true, error: message ?? "The worker did not load." });
    worker.postMessage(Number(controls.side.value));
  });
  const stop = () => setWorker(undefined);
  controls.stop.addEventListener("click", stop);
  copyOnClick(controls.copy, () => asText(run));

  return { update() {}, leave: stop };
}
