// The image lab: files in and out, and the two canvases.
import * as nd from "ndweb";
import { download, paint, showError, withOptions } from "../lib/dom.js";
import { defaultImage, readPicture } from "./pictures.js";
import { FILTERS, TABLES, develop } from "./pipeline.js";

function acceptDrops(section, take) {
  const onFiles = (action) => (event) => {
    if (section.hidden || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    section.classList.toggle("dropping", event.type === "dragover");
    action?.(event.dataTransfer.files[0]);
  };
  addEventListener("dragover", onFiles());
  addEventListener("dragleave", onFiles());
  addEventListener("drop", onFiles(take));
}

export function mount(section, refresh) {
  const controls = section.querySelector("form").elements;
  const [canvas, spectrumCanvas] = section.querySelectorAll("canvas");
  let source = { name: "A generated picture", picture: defaultImage() };
  let [file, image] = [];

  withOptions(controls.filter, Object.keys(FILTERS));
  withOptions(controls.table, Object.keys(TABLES));
  controls.file.addEventListener("input", () => ([file] = controls.file.files));
  acceptDrops(section, (dropped) => {
    [file, controls.file.value] = [dropped, ""];
    refresh();
  });
  controls.png.addEventListener("click", () => canvas.toBlob((blob) => download(blob, "ndweb.png")));
  controls.npy.addEventListener("click", () => {
    const saved = nd.scope(() => nd.save(nd.from_image_data(image, { channels: 3 })));
    saved.then((bytes) => download(new Blob([bytes]), "ndweb.npy"), showError);
  });

  async function open(given) {
    file = undefined;
    source = { name: given.name, picture: await readPicture(given) };
  }

  return {
    async update() {
      if (file) await open(file).catch(showError);
      const { mode, filter, table, width, cutoff } = controls;
      const chosen = { mode: mode.value, filter: filter.value, table: table.value };
      const settings = { ...chosen, width: width.valueAsNumber, cutoff: cutoff.valueAsNumber };
      cutoff.disabled = !FILTERS[filter.value];

      const [start, before] = [performance.now(), nd.stats().dispatches];
      const reads = nd.scope(() => Object.values(develop(source.picture, settings)).map((a) => nd.to_image_data(a)));
      const images = await Promise.all(reads);
      const time = `${Math.round(performance.now() - start)} ms`;
      paint(canvas, (image = images[0]));
      paint(spectrumCanvas, images[1]);
      // "auto" may keep work on the CPU even with a GPU at hand, so go by what was dispatched.
      const device = nd.stats().dispatches > before ? "WebGPU" : "the CPU";
      section.querySelector("figcaption").textContent =
        `${source.name}, padded to ${image.width} x ${image.height}, on ${device} in ${time}`;
    },
  };
}
