// Random expression graphs agree eager, under jit, and compiled with symbolic sizes.
import { testOnCpu, testOnGpu } from "../support/devices.mjs";

testOnCpu("random graphs", async (nd, expect) => {
  const { disagreements } = await import("./graphs.mjs");
  for (let seed = 0; seed < 200; seed++) expect(await disagreements(nd, seed, { length: 1 + (seed % 13) }), []);
});

testOnGpu("random graphs", async (nd, expect) => {
  const { disagreements } = await import("/tests/lazy/graphs.mjs");
  for (let seed = 0; seed < 8; seed++) expect(await disagreements(nd, seed, { length: 5, jitShapes: 1 }), []);
});
