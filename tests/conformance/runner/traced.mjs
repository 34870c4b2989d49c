// Makes a case's call under `jit`, with its arrays as the arguments.

export function mapArrays(nd, value, change) {
  if (value instanceof nd.NDArray) return change(value);
  if (Array.isArray(value)) return value.map((item) => mapArrays(nd, item, change));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapArrays(nd, item, change)]));
}

/** Whether a case's call gives arrays or numbers at once, and any target is an array that it is passed. */
export function isTraceable(nd, [name, args]) {
  const path = name.replace(/^\./, "").split(".");
  const owner = name.startsWith(".") ? nd.NDArray.prototype : path.slice(0, -1).reduce((outer, key) => outer[key], nd);
  const isAsync = name === "where" ? args.length === 1 : `${path.at(-1)}Sync` in owner;
  const writesElsewhere = /![htr]*[tr]|"call".*!/.test(JSON.stringify(args));
  // A lazy array has no layout in memory.
  const needsLayout = ["isfortran", ".view"].includes(name) || /"[AK]"/.test(JSON.stringify(args)) || (name === "asarray" && /"F".*"copy":false/.test(JSON.stringify(args)));
  return !isAsync && !writesElsewhere && !needsLayout && ![".toString", "random.default_rng", "finfo", "iinfo"].includes(name);
}

/** Operands that must stay on the host may decide a shape, so the function captures those. */
export async function invokeUnderJit(workspace, name, args) {
  const { nd } = workspace;
  const captured = [...workspace.operands.values()].filter((operand) => operand.staysOnHost && !operand.isTarget);
  const found = new Set();
  mapArrays(nd, args, (array) => captured.some(({ value }) => value === array) || found.add(array));
  const arrays = [...found];

  return nd.jit((...traced) => {
    const tracedFor = (array) => traced[arrays.indexOf(array)] ?? array;
    return workspace.invoke(name, mapArrays(nd, args, tracedFor));
  })(...arrays);
}
