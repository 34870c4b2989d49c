// Runs a scenario against the library and notes what it expects. It works in Node and in a page.

async function outcomeOf(action) {
  let result;
  try {
    result = action();
  } catch (error) {
    return { how: "throws", error };
  }
  try {
    await result;
    return { how: "succeeds" };
  } catch (error) {
    return { how: "rejects", error };
  }
}

/**
 * Calls `scenario(nd, expect, device)`. Resolves to the number of kernels that it dispatched and to
 * its `claims`, each `{ actual, expected, source }`, where `expected` may be a pattern.
 */
export async function play(scenario, device) {
  const nd = await import("ndweb/polynomial");
  await nd.init({ device });
  const claims = [];

  function expect(actual, expected, source = `claim ${claims.length + 1}`) {
    claims.push({ actual, expected, source });
  }

  const failure = (ways) => async (action, name, message) => {
    const { how, error } = await outcomeOf(action);
    const source = `${action} ${how} ${error ?? ""}`;
    expect(how, new RegExp(ways), source);
    expect([error?.name, error instanceof nd[name]], [name, true], source);
    expect(error?.message, message, source);
  };
  expect.throws = failure("throws");
  expect.rejects = failure("rejects");
  // An error in values is thrown where they are on the host, and otherwise rejects a read.
  expect.fails = failure("throws|rejects");

  const before = nd.stats().dispatches;
  await scenario(nd, expect, device);
  return { claims, dispatches: nd.stats().dispatches - before };
}
