// Shows the part that the address names, on the device that the switch names.
//
// A part's module exports `mount(section, refresh)`, which gives `{ update(mode), leave?() }`. `update`
// brings the section up to date with its controls. It runs after each input, and after `refresh()`.
import * as nd from "ndweb";
import "./style.css";
import "./parts.css";
import { showError } from "./lib/dom.js";

const PARTS = {
  simulation: () => import("./simulation/index.js"),
  explorer: () => import("./explorer/index.js"),
  lab: () => import("./lab/index.js"),
  quantum: () => import("./quantum/index.js"),
  playground: () => import("./playground/index.js"),
  benchmark: () => import("./benchmark/index.js"),
};

const main = document.querySelector("main");
const deviceSwitch = document.getElementById("devices").elements.device;
const mounted = {};
let [mode, shown, isOutdated, isUpdating] = [undefined, undefined, false, false];

/** If the chosen device cannot be had, the switch goes back to the one still in use. */
async function followSwitch() {
  const chosen = deviceSwitch.value;
  if (chosen !== mode) {
    try {
      await nd.init({ device: chosen });
      mode = chosen;
    } catch (error) {
      deviceSwitch.value = mode ?? "auto";
      throw error;
    }
  }
  const { device, reason } = nd.stats();
  const name = device === "cpu" ? "the CPU, in SIMD wasm" : "WebGPU";
  document.getElementById("device").textContent = `On ${name}: ${reason}`;
}

async function followAddress() {
  const name = Object.keys(PARTS).find((name) => location.hash === `#${name}`) ?? "simulation";
  if (name !== shown) mounted[shown]?.leave?.();
  shown = name;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  }
  for (const section of main.querySelectorAll("section")) section.hidden = section.dataset.part !== name;
  if (!mode) return;
  mounted[name] ??= (await PARTS[name]()).mount(main.querySelector(`[data-part=${name}]`), refresh);
  await mounted[name].update(mode);
}

/** Changes that come during a pass are folded into one further pass. */
async function refresh() {
  isOutdated = true;
  if (isUpdating) return;
  main.ariaBusy = isUpdating = true;
  while (isOutdated) {
    isOutdated = false;
    await followSwitch().catch(showError);
    await followAddress().catch(showError);
  }
  main.ariaBusy = isUpdating = false;
}

for (const form of document.forms) {
  form.addEventListener("input", refresh);
  form.addEventListener("submit", (event) => event.preventDefault());
}
// An error stays until the visitor does something else.
for (const type of ["input", "click", "drop", "hashchange"]) addEventListener(type, () => showError(""), true);
addEventListener("hashchange", refresh);
nd.on_device_lost(() => {
  // ndweb has moved to the CPU by itself, and its reason names the loss.
  mode = deviceSwitch.value = "cpu";
  refresh();
});
refresh();
