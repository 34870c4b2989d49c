// Queued work gives what running it one step at a time gives.
import { testOnOwnDevice, testUnderAuto } from "../support/own-device.mjs";

testOnOwnDevice("random programs agree with the CPU, step by step", async (nd, expect) => {
  const { generate, runOneByOne, runQueued } = await import("/tests/robustness/programs.mjs");
  for (const mode of ["webgpu", "auto"]) {
    const [moves, all] = [{ cpu: 0, webgpu: 0 }, []];
    for (let seed = 1; seed <= 8; seed++) {
      const [program, dtype] = [generate(seed, 100), seed % 2 ? "int32" : "uint8"];
      const model = await runOneByOne(nd, program, dtype);
      const outcomes = await runQueued(nd, program, dtype, mode, model, moves);
      program.forEach(({ kind }, step) => {
        expect(outcomes[step], model[step], `${mode}, seed ${seed}, step ${step}: ${kind}`);
      });
      all.push(...model);
    }
    const failures = all.filter((outcome) => outcome === "IndexError");
    const counts = [moves.cpu, moves.webgpu, failures.length, all.filter(Array.isArray).length / 10];
    expect(Math.min(...counts) >= 10, true, `${mode} exercises each path: ${counts}`);
  }
});

testUnderAuto("random programs agree with the CPU, with reads at once and losses", async (nd, expect, adapter) => {
  const { generate, runInChaos, runOneByOne } = await import("/tests/robustness/programs.mjs");
  const events = { losses: 0, dispatches: 0 };
  for (let seed = 1; seed <= 12; seed++) {
    const program = generate(seed, 100);
    const model = await runOneByOne(nd, program, "int32");
    const outcomes = await runInChaos(nd, program, "int32", model, adapter, events);
    program.forEach(({ kind }, step) => expect(outcomes[step], model[step], `seed ${seed}, step ${step}: ${kind}`));
  }
  expect(events.losses >= 6 && events.dispatches >= 1000, true, JSON.stringify(events));
});

testOnOwnDevice("auto moves work that repays the transfer, and no other", async (nd, expect, { startAuto, rates }) => {
  await startAuto({ ...rates(), compilation: 0 });
  const edges = nd.arange(0, 2 ** 17, 2, { dtype: "int32" });
  const values = nd.arange(300_000, { dtype: "int32" });
  const places = nd.searchsorted(edges, values);
  values.set(":", 0);
  expect([edges.device, values.device, places.device], ["cpu", "cpu", "webgpu"]);
  expect((await places.data()).every((place, k) => Number(place) === Math.min((k + 1) >> 1, 2 ** 16)), true);
});

testOnOwnDevice("each failed write is reported, in the order of the calls", async (nd, expect) => {
  const onGpu = (...values) => nd.add(Int32Array.from(values), 0);
  const outcome = (array) => array.tolist().then(String, (error) => error.message.slice(0, 12));
  const [a, b] = [onGpu(1, 0), onGpu(3, 4)];

  const failed = nd.take(a, onGpu(9, 9)).to_device("cpu");
  a.set(":", failed);
  b.set(":", failed);
  expect(await outcome(a), "take: index ", "one cause, the first target");
  expect(await outcome(b), "take: index ", "one cause, the second target");

  nd.put(a, onGpu(7), 5);
  const reads = [outcome(a), outcome(a)];
  nd.put(a, onGpu(8), 5);
  reads.push(outcome(a), outcome(a));
  expect(await Promise.all(reads), ["put: index 7", "1,0", "put: index 8", "1,0"]);

  nd.put(a, onGpu(7), 5);
  nd.take(b, a);
  await nd.erf(onGpu(1)).data();
  expect(await outcome(a), "put: index 7", "checking indices reports nothing");
});

testOnOwnDevice("indices that a failed write spoiled are never used unchecked", async (nd, expect) => {
  const failed = nd.take([1], nd.add(Int32Array.of(7), 0)).astype("int32").to_device("cpu");
  await expect.rejects(() => failed.data(), "IndexError", /^take: index 7/);
  const indices = nd.array(Int32Array.of(1_000_000, 0));
  indices.set(":", failed);
  const waiting = nd.add(Int32Array.of(1, 2), 0).to_device("cpu");
  const taken = nd.take(waiting, indices);
  await expect.rejects(() => indices.data(), "IndexError", /^take: index 7/);
  await expect.rejects(() => taken.data(), "IndexError", /^take: index/);
});

testOnOwnDevice("thousands of reads can be pending at once", async (nd, expect) => {
  const a = nd.negative(Int32Array.of(1, 2));
  const reads = await Promise.all(Array.from({ length: 5000 }, () => a.tolist()));
  expect([...new Set(reads.map(String))], ["-1,-2"]);
});
