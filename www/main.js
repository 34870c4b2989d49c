// Connects the page's controls to the array work.
import * as nd from "ndweb";
import { defaultImage, readImage } from "./images.js";
import { REINDEXINGS } from "./reindexings.js";
import { describe, transform } from "./transform.js";

const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
const controls = byId("controls").elements;

let source = defaultImage();
let pickedFile;
let device;
let outdated = false;
let updating = false;

function report(error) {
  byId("error").textContent = error.message;
}

async function loadPickedFile() {
  const file = pickedFile;
  if (!file) return;
  pickedFile = undefined;
  source = await readImage(file);
  byId("source").textContent = `Showing ${file.name}. Drop another on the page to replace it.`;
}

/** Moves to the chosen device. If that fails, the switch goes back to the one still in use. */
async function followDeviceSwitch() {
  const chosen = controls.device.value;
  if (chosen === device) return;
  try {
    await nd.init({ device: chosen });
    device = chosen;
  } catch (error) {
    controls.device.value = device ?? "auto";
    throw error;
  }
}

async function render() {
  const settings = {
    reindexing: controls.reindexing.value,
    mode: controls.mode.value,
    width: controls.width.valueAsNumber,
  };
  const start = performance.now();
  const { image, dispatches } = await transform(source, settings);
  const time = `${(performance.now() - start).toFixed(1)} ms`;

  const canvas = Object.assign(byId("result"), { width: image.width, height: image.height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  const shape = ({ height, width }) => `(${height}, ${width}, 3)`;
  byId("shapes").textContent = `uint8 ${shape(source)} → ${shape(image)}`;
  byId("code").textContent = describe(source, settings);

  // "auto" may keep small work on the CPU even with a GPU at hand, so go by what was dispatched.
  const ranOn = dispatches > 0 ? "WebGPU" : "the CPU (SIMD wasm)";
  byId("device").textContent = `Ran on ${ranOn} in ${time}`;
  byId("reason").textContent = nd.stats().reason;
}

/** Brings the page up to date. Changes made meanwhile are folded into one further pass. */
async function update() {
  byId("width-text").textContent = `${controls.width.value} px`;
  byId("error").textContent = "";
  outdated = true;
  if (updating) return;
  updating = true;
  main.setAttribute("aria-busy", "true");
  while (outdated) {
    outdated = false;
    await loadPickedFile().catch(report);
    await followDeviceSwitch().catch(report);
    if (device) await render().catch(report);
  }
  updating = false;
  main.setAttribute("aria-busy", "false");
}

function acceptDrops() {
  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    main.classList.add("dropping");
  });
  addEventListener("dragleave", () => main.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    main.classList.remove("dropping");
    controls.file.value = "";
    pickedFile = event.dataTransfer.files[0];
    update();
  });
}

for (const [name, { label }] of Object.entries(REINDEXINGS)) {
  controls.reindexing.add(new Option(label, name));
}
byId("controls").addEventListener("input", ({ target }) => {
  if (target === controls.file) pickedFile = target.files[0];
  update();
});
acceptDrops();
update();
