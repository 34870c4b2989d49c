import assert from "node:assert/strict";
import { assertPixels, inHeat } from "../visitor.mjs";

const outputs = (visitor) => visitor.part.locator(".outputs pre").allTextContents();
const ended = (visitor) => visitor.part.locator("[name=state]", { hasText: /Finished|Failed/ }).textContent();

async function run(visitor, code) {
  await visitor.part.getByRole("textbox", { name: "Code" }).focus();
  await visitor.page.keyboard.press("ControlOrMeta+a");
  await visitor.page.keyboard.insertText(code);
  await visitor.page.keyboard.press("ControlOrMeta+Enter");
}

export default {
  async "every example runs"(visitor, webgpu) {
    for (const example of await visitor.options("example")) {
      await visitor.select("example", example);
      assert.match(await ended(visitor), webgpu ? /Finished with \d+ dispatches/ : /Finished on the CPU/, example);
      if (example.includes("grad")) assert.deepEqual(await outputs(visitor), ["slope", "array(3.)", "offset", "array(2.)"]);
    }
  },

  async "arrays are shown as text and heat maps"(visitor) {
    await run(visitor, "console.log(nd.arange(4).reshape(2, 2).square(), { n: 1n })");
    await ended(visitor);
    assert.deepEqual(await outputs(visitor), ["array([[0, 1],\n       [4, 9]])", "{ n: 1 }"]);
    assertPixels(await visitor.pixels("canvas"), inHeat({ shape: [2, 2], data: [0, 28, 113, 255] }));
  },

  async "special values, promises, traced arrays and late output are shown"(visitor) {
    await run(visitor, "show(nd.divide([-1, 0], 0).tolist()); nd.jit((x) => (console.warn(x), x))(nd.ones(2)); setTimeout(show, 300, 'late')");
    await visitor.part.locator(".outputs pre", { hasText: "late" }).waitFor();
    assert.match(await ended(visitor), /^Finished/);
    const [values, traced] = await outputs(visitor);
    assert.deepEqual([values, traced.includes("float64")], ["[-Infinity, NaN]", true]);
  },

  async "errors and output stay text"(visitor) {
    await run(visitor, "show('<b id=injected>'); nd.zeros(2, '<b id=injected>')");
    assert.equal(await ended(visitor), "Failed.");
    assert.deepEqual(await outputs(visitor), ["<b id=injected>"]);
    assert.match(await visitor.text(".failure"), /^TypeError: zeros: .*<b id=injected>/);
    assert.equal(await visitor.page.locator("#injected").count(), 0);
  },

  async "an endless loop can be stopped"(visitor) {
    await run(visitor, "for (;;) show(1)");
    await visitor.part.getByText("Further output is left out.").waitFor();
    await visitor.press("Stop");
    assert.equal(await visitor.text("[name=state]"), "Stopped.");
    await run(visitor, "show(2)");
    await ended(visitor);
    assert.deepEqual(await outputs(visitor), ["2"]);
  },
};
