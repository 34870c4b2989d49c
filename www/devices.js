// The device switch, and the sentence beside it.
import * as nd from "ndweb";
import { adapterInfo } from "./lib/adapter.js";

const form = document.getElementById("devices");
const choice = form.elements.device;
/** What ndweb was last started with. */
let mode;
/** What the browser offers: "none", "software" or "hardware", once it has said. */
let offer;
/** Why the switch is not where the visitor put it. */
let mishap = "";

function sentence() {
  const { threads } = nd.stats();
  const cpu = threads > 1 ? `${threads} threads of the CPU` : "the CPU";
  if (nd.stats().device === "webgpu") {
    if (mode === "auto") return `Running on ${cpu}, and on your GPU where that is faster.`;
    return offer === "software" ? "Running on WebGPU, which this browser emulates slowly." : "Running on your GPU.";
  }
  if (mishap) return `Running on ${cpu}. ${mishap}`;
  if (offer === "none") return `Running on ${cpu}. WebGPU is not available in this browser.`;
  if (offer === "software" && mode === "auto") return `Running on ${cpu}. This browser only emulates a GPU.`;
  return `Running on ${cpu}.`;
}

function describe() {
  form.querySelector("[value=webgpu]").disabled = offer === "none";
  if (mode) document.getElementById("device").textContent = sentence();
}

/** Gives the mode in use. It rejects only if ndweb does not load: a device that fails moves the switch back. */
export async function followSwitch() {
  if (!mode) await nd.init({ device: "cpu" });
  mode ??= "cpu";
  const chosen = choice.value;
  if (chosen !== mode) {
    try {
      await nd.init({ device: chosen });
      [mode, mishap] = [chosen, ""];
    } catch {
      [choice.value, mishap] = [mode, "WebGPU would not start."];
    }
  }
  describe();
  return mode;
}

/** ndweb moves to the CPU by itself. Choosing another device opens a new one. */
export function onDeviceLost(listener) {
  nd.on_device_lost(() => {
    mode = choice.value = "cpu";
    mishap = "The browser took the GPU away.";
    listener();
  });
}

// A browser may never answer, so nothing waits for this.
adapterInfo().then((info) => {
  if (!info) offer = "none";
  else offer = info.isSoftware ? "software" : "hardware";
  describe();
});
