// The playground: an editor, a worker for each run, and what the run shows.
import { element, paint, withOptions } from "../lib/dom.js";
import { newEditor } from "./editor.js";
import { EXAMPLES } from "./examples.js";

export function mount(section) {
  const controls = section.querySelector("form").elements;
  const outputs = section.querySelector(".outputs");
  const failure = section.querySelector(".failure");
  const editor = newEditor(section.querySelector(".editor"), run);
  let [worker, device, example] = [];

  function setWorker(next, state) {
    worker?.terminate();
    worker = next;
    controls.state.value = state;
  }

  function finish({ error, dispatches }) {
    failure.textContent = error ?? "";
    const where = dispatches > 0 ? `with ${dispatches} dispatches on WebGPU` : "on the CPU";
    // The worker stays, for timers that the program has left running.
    controls.state.value = error ? "Failed." : `Finished ${where}.`;
  }

  function display({ slot, text, image }) {
    const map = image ? [paint(element("canvas", { role: "img", ariaLabel: "Heat map" }), image)] : [];
    const output = element("div", { className: "output" }, ...map, element("pre", { tabIndex: 0 }, text));
    if (outputs.children[slot]) outputs.children[slot].replaceWith(output);
    else outputs.append(output);
  }

  function run() {
    setWorker(new Worker(new URL("./worker.js", import.meta.url)), "Running…");
    outputs.replaceChildren();
    failure.textContent = "";
    worker.onmessage = ({ data }) => (data.isDone ? finish(data) : display(data));
    worker.onerror = (event) => {
      event.preventDefault();
      finish({ error: event.message ?? "The worker did not load." });
    };
    worker.postMessage({ code: editor.text(), device });
  }

  const stop = () => worker && setWorker(undefined, "Stopped.");
  withOptions(controls.example, Object.keys(EXAMPLES));
  controls.run.addEventListener("click", run);
  controls.stop.addEventListener("click", stop);

  return {
    update(mode) {
      device = mode;
      if (example === controls.example.value) return;
      example = controls.example.value;
      editor.replace(EXAMPLES[example]);
      run();
    },
    leave: stop,
  };
}
