import assert from "node:assert/strict";

export default {
  async "it charts each device that there is, and its results can be copied"(visitor, webgpu) {
    await visitor.select("side", "64");
    await visitor.press("Measure");
    await visitor.press("Copy the results");
    assert.equal(await visitor.part.locator("progress").evaluate((bar) => bar.position), 1);
    assert.equal(await visitor.part.locator(".bar.cpu").count(), 8);
    assert.equal(await visitor.part.locator(".bar.webgpu").count(), webgpu ? 8 : 0);
    const copied = await visitor.clipboard();
    assert.match(copied, webgpu ? /software adapter/ : /Only the CPU/);
    assert.match(copied, webgpu ? /\| matmul \| [\d.]+ ms \| [\d.]+ ms \|/ : /\| matmul \| [\d.]+ ms \| - \|/);
  },
};
