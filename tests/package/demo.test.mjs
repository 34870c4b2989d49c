// The demo page, built as a static site and driven as a visitor would.
import assert from "node:assert/strict";
import { after, before, beforeEach, describe, test } from "node:test";
import * as nd from "ndweb";
import { bundle } from "../../scripts/lib/bundle.mjs";
import config from "../../webpack.config.js";
import { openPage } from "../support/browser.mjs";
import { temporaryFolder } from "../support/folders.mjs";

const [HEIGHT, WIDTH] = [11, 29];
const level = (y, x, channel) => (y * 37 + x * 11 + channel * 83 + x * y) % 256;

/** An image is its size and a function giving each level, which keeps expectations plain. */
const SAMPLE = { height: HEIGHT, width: WIDTH, at: level };

const REINDEXED = {
  none: SAMPLE,
  take: { ...SAMPLE, at: (y, x, c) => level(y - (y % 8), x - (x % 8), c) },
  flip: { ...SAMPLE, at: (y, x, c) => level(y, WIDTH - 1 - x, c) },
  transpose: { height: WIDTH, width: HEIGHT, at: (y, x, c) => level(x, y, c) },
  lookup: { ...SAMPLE, at: (y, x, c) => 85 * Math.floor(level(y, x, c) / 64) },
  diagonal: { ...SAMPLE, at: (y, x, c) => (x >= y && (x - y) % 24 === 0 ? 255 : level(y, x, c)) },
};

const modulo = (i, n) => ((i % n) + n) % n;
const clamp = (i, n) => Math.max(0, Math.min(i, n - 1));

/** For each mode, the value at position `i` of a padded line that has `n` values `at(0)`, ... */
const PADDED_LINE = {
  constant: (at, n, i) => (i === clamp(i, n) ? at(i) : 0),
  edge: (at, n, i) => at(clamp(i, n)),
  reflect: (at, n, i) => at(Math.min(modulo(i, 2 * n - 2), modulo(-i, 2 * n - 2))),
  symmetric: (at, n, i) => at(Math.min(modulo(i, 2 * n), modulo(-1 - i, 2 * n))),
  wrap: (at, n, i) => at(modulo(i, n)),
  linear_ramp: (at, n, i, by) => Math.floor(at(clamp(i, n)) * (1 - Math.abs(i - clamp(i, n)) / by)),
};

// Wider than the sample is high, and a power of two so that the ramp's steps are exact.
const PAD_WIDTH = 16;

function padded({ height, width, at }, mode) {
  const line = (values, n, i) => PADDED_LINE[mode](values, n, i - PAD_WIDTH, PAD_WIDTH);
  return {
    height: height + 2 * PAD_WIDTH,
    width: width + 2 * PAD_WIDTH,
    at: (y, x, c) => line((column) => line((row) => at(row, column, c), height, y), width, x),
  };
}

function rasterise({ height, width, at }) {
  const rgba = Array.from({ length: height * width * 4 }, (_, i) =>
    i % 4 === 3 ? 255 : at(Math.floor(i / 4 / width), Math.floor(i / 4) % width, i % 4),
  );
  return { height, width, rgba };
}

const site = temporaryFolder();
await bundle({ ...config, output: { ...config.output, path: site } });
await nd.init();

/** What a visitor can do and see. Each action ends when the page has caught up with it. */
function visit(page) {
  const settled = () => page.waitForSelector('main[aria-busy="false"]');
  return {
    settled,
    text: (selector) => page.textContent(selector),
    options: (label) =>
      page.getByLabel(label).evaluate((select) => Array.from(select.options, (o) => o.value)),
    select: (label, value) => page.getByLabel(label).selectOption(value).then(settled),
    setWidth: (width) => page.getByLabel("Pad width").fill(String(width)).then(settled),
    chooseDevice: (name) => page.getByRole("radio", { name }).click().then(settled),
    pick: (name, buffer) =>
      page.setInputFiles("#file", { name, mimeType: "image/png", buffer }).then(settled),

    async drop(name, buffer) {
      const dataTransfer = await page.evaluateHandle(
        ([name, bytes]) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([new Uint8Array(bytes)], name, { type: "image/png" }));
          return transfer;
        },
        [name, [...buffer]],
      );
      await page.dispatchEvent("#result", "drop", { dataTransfer });
      await settled();
    },

    async encodePng(image) {
      const url = await page.evaluate(({ height, width, rgba }) => {
        const canvas = Object.assign(document.createElement("canvas"), { width, height });
        canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(rgba), width), 0, 0);
        return canvas.toDataURL("image/png");
      }, rasterise(image));
      return Buffer.from(url.split(",")[1], "base64");
    },

    pixels: () =>
      page.$eval("#result", (canvas) => {
        const { height, width } = canvas;
        const copy = new OffscreenCanvas(width, height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        return { height, width, rgba: [...copy.getImageData(0, 0, width, height).data] };
      }),
  };
}

/** Runs the program that the page displays, on the sample, and gives its levels. */
function runDisplayedCode(code) {
  const pixels = new Uint8ClampedArray(rasterise(SAMPLE).rgba);
  return new Function("nd", "pixels", `${code}\nreturn padded;`)(nd, pixels).data();
}

for (const webgpu of [false, true]) {
  describe(`the demo page ${webgpu ? "with" : "without"} WebGPU`, () => {
    const ranOnDevice = webgpu ? /^Ran on WebGPU/ : /^Ran on the CPU/;
    let session, page, visitor, png;

    before(async () => {
      session = await openPage({ webgpu, folder: site, path: "/" });
      page = session.page;
      visitor = visit(page);
      png = await visitor.encodePng(SAMPLE);
    });
    after(() => session.close());
    beforeEach(async () => {
      await page.goto(session.origin);
      await visitor.settled();
    });

    async function startFromSample() {
      await visitor.pick("sample.png", png);
      await visitor.setWidth(PAD_WIDTH);
      if (webgpu) await visitor.chooseDevice("WebGPU");
    }

    async function assertShows(image) {
      const expected = rasterise(image);
      assert.equal(await visitor.text("#error"), "");
      assert.match(await visitor.text("#device"), ranOnDevice);
      assert.deepEqual(await visitor.pixels(), expected);
      const levels = await runDisplayedCode(await visitor.text("#code"));
      assert.deepEqual([...levels], expected.rgba.filter((_, i) => i % 4 !== 3));
    }

    test("opens on a reflected picture, and says which device ran it and why", async () => {
      const row = await page.$eval("#result", (canvas) => [
        ...new Uint32Array(canvas.getContext("2d").getImageData(0, 150, 193, 1).data.buffer),
      ]);
      assert.ok(new Set(row).size > 10, "the picture is not blank");
      assert.deepEqual(row, row.toReversed());
      assert.match(await visitor.text("#device"), /^Ran on the CPU/);
      assert.match(await visitor.text("#reason"), webgpu ? /software/i : /adapter/i);
    });

    test("pads a picked image in every mode", async () => {
      await startFromSample();
      for (const mode of await visitor.options("Pad mode")) {
        await visitor.select("Pad mode", mode);
        await assertShows(padded(SAMPLE, mode));
      }
    });

    test("re-indexes it in every way", async () => {
      await startFromSample();
      for (const name of await visitor.options("Re-index")) {
        await visitor.select("Re-index", name);
        await assertShows(padded(REINDEXED[name], "reflect"));
      }
    });

    test("takes a dropped image", async () => {
      await startFromSample();
      await visitor.drop("other.png", await visitor.encodePng(REINDEXED.transpose));
      assert.deepEqual(await visitor.pixels(), rasterise(padded(REINDEXED.transpose, "reflect")));
    });

    test("keeps its picture when given another kind of file, and shows names as text", async () => {
      const name = "<b id=injected>name.png";
      await startFromSample();
      await visitor.pick(name, png);
      assert.ok((await visitor.text("#source")).includes(name));
      await visitor.pick(name, Buffer.from("not an image"));
      assert.ok((await visitor.text("#error")).startsWith(`${name} is not an image`));
      assert.equal(await page.locator("#injected").count(), 0);
      assert.deepEqual(await visitor.pixels(), rasterise(padded(SAMPLE, "reflect")));
    });

    test(webgpu ? "switches device both ways" : "refuses WebGPU and carries on", async () => {
      await startFromSample();
      await visitor.chooseDevice("CPU");
      assert.match(await visitor.text("#device"), /^Ran on the CPU/);
      await visitor.chooseDevice("WebGPU");
      if (!webgpu) {
        assert.match(await visitor.text("#error"), /adapter/i);
        assert.ok(await page.getByRole("radio", { name: "CPU" }).isChecked());
      }
      await visitor.select("Pad mode", "wrap");
      await assertShows(padded(SAMPLE, "wrap"));
    });

    test("works from the keyboard", async () => {
      await startFromSample();
      await page.focus("#file");
      for (const key of ["Tab", "ArrowDown", "Tab", "ArrowUp"]) await page.keyboard.press(key);
      await visitor.settled();
      await assertShows(padded(REINDEXED.take, "edge"));
    });

    test("fits a phone", async () => {
      await page.setViewportSize({ width: 320, height: 640 });
      await visitor.select("Re-index", "diagonal");
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    });
  });
}
