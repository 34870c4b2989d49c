// Random programs over a few arrays of one length, and two ways to run them. It runs in a page.

const [SLOTS, LENGTH] = [5, 16];

/** Each gives a new array for a slot. `s` holds a step's operands. */
const MAKERS = {
  upload: (nd, s) => nd.array(s.values, s.dtype),
  alias: (nd, s) => s.a.get("::-1"),
  add: (nd, s) => s.a.add(s.b),
  toGpu: (nd, s) => s.a.add(s.zero()),
  throughCpu: (nd, s) => nd.gammaln(s.a.astype("float64")).astype(s.dtype).add(s.b),
  cumsum: (nd, s) => nd.cumsum(s.a, { dtype: s.dtype }),
  take: (nd, s) => nd.take(s.a, s.b.bitwise_and(LENGTH - 1)),
  takeRisky: (nd, s) => nd.take(s.a, s.riskyIndices()),
};

/** Each writes to `s.a`, which `s.b` often overlaps. */
const WRITERS = {
  fill: (nd, s) => s.a.set([s.to], s.values[0]),
  assign: (nd, s) => s.a.set([s.to], s.b.get(s.from)),
  assignOnCpu: (nd, s) => s.a.set([s.to], s.b.get(s.from).to_device("cpu")),
  accumulate: (nd, s) => nd.add(s.a.get(s.to), s.b.get(s.from), { out: s.a.get(s.to) }),
  put: (nd, s) => nd.put(s.a, s.b.bitwise_and(LENGTH - 1), s.values),
  putRisky: (nd, s) => nd.put(s.a, s.riskyIndices(), s.b),
  addAt: (nd, s) => nd.add.at(s.a, s.riskyIndices(), s.b),
};

const READERS = {
  read: (nd, s) => s.a.tolist(),
  readView: (nd, s) => s.a.get(s.from).tolist(),
  sum: (nd, s) => s.a.sum({ dtype: s.dtype }).item(),
  odd: (nd, s) => nd.flatnonzero(s.a.bitwise_and(1)).then((found) => found.tolist()),
};

const KINDS = ["upload", "read", "read", "pause", ...Object.keys({ ...MAKERS, ...WRITERS, ...READERS })];

export function generate(seed, count) {
  let state = seed;
  const below = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  const list = (bound) => Array.from({ length: LENGTH }, () => below(bound));
  function slice(length) {
    const stride = 1 + below(2);
    const span = (length - 1) * stride;
    const low = below(LENGTH - span);
    if (below(2)) return `${low}:${low + span + 1}:${stride}`;
    return `${low + span}:${low > 0 ? low - 1 : ""}:${-stride}`;
  }
  function step(kind, slot) {
    const [first, length, indices] = [slot ?? below(SLOTS), 2 + below(7), list(LENGTH)];
    if (below(3) === 0) indices[below(LENGTH)] = LENGTH + below(9);
    return {
      kind,
      first,
      second: below(3) ? below(SLOTS) : first,
      result: slot ?? below(SLOTS),
      to: slice(length),
      from: slice(length),
      values: list(100),
      indices,
      disposes: below(2) === 0,
    };
  }
  const forEachSlot = (kind) => Array.from({ length: SLOTS }, (_, slot) => step(kind, slot));
  const body = Array.from({ length: count }, () => step(KINDS[below(KINDS.length)]));
  return [...forEachSlot("upload"), ...body, ...forEachSlot("read")];
}

function operands(nd, step, slots, dtype, zero) {
  const array = (slot) => {
    if (slots[slot] instanceof Error) throw slots[slot];
    return slots[slot];
  };
  return {
    ...step,
    dtype,
    get a() {
      return array(step.first);
    },
    get b() {
      return array(step.second);
    },
    zero: () => zero.copy(),
    riskyIndices: () => nd.array(step.indices, dtype).add(zero.copy()),
  };
}

/** The outcome of each step on the CPU. A slot whose maker failed holds the error. */
export async function runOneByOne(nd, program, dtype) {
  await nd.init({ device: "cpu" });
  const [slots, outcomes, zero] = [[], [], nd.zeros(1, dtype)];
  for (const step of program) {
    const { kind, result } = step;
    const s = operands(nd, step, slots, dtype, zero);
    try {
      if (kind in MAKERS) slots[result] = MAKERS[kind](nd, s);
      WRITERS[kind]?.(nd, s);
      outcomes.push(await READERS[kind]?.(nd, s));
    } catch (error) {
      if (error.name !== "IndexError") throw error;
      if (kind in MAKERS) slots[result] = error;
      outcomes.push(kind in MAKERS ? undefined : error.name);
    }
  }
  return outcomes;
}

/**
 * The same outcomes, waiting only at pauses. A write that failed in `model` is followed by a read of
 * its target, to which the error is due. `moves` counts the writes that took a target to each device.
 */
export async function runQueued(nd, program, dtype, mode, model, moves) {
  await nd.init({ device: "webgpu" });
  // This is on the GPU with no pin, so under `auto` it draws there whatever it is added to.
  const zero = nd.zeros(1, dtype).negative();
  await nd.init({ device: mode });
  const [slots, outcomes] = [[], []];
  for (const [number, step] of program.entries()) {
    const { kind, result } = step;
    const s = operands(nd, step, slots, dtype, zero);
    let outcome = READERS[kind]?.(nd, s);
    if (kind in MAKERS) {
      const old = slots[result];
      slots[result] = MAKERS[kind](nd, s);
      if (step.disposes) old?.dispose();
    } else if (kind in WRITERS) {
      const before = s.a.device;
      WRITERS[kind](nd, s);
      if (s.a.device !== before) moves[s.a.device]++;
      if (model[number]) outcome = s.a.tolist();
    } else if (kind === "pause") {
      // Waiting for an older read leaves the queue partly drained.
      await Promise.all(outcomes.slice(0, Math.max(0, number - step.indices[0])));
    }
    outcomes.push(outcome?.catch((error) => error.name));
  }
  return Promise.all(outcomes);
}

const SYNC_READERS = {
  read: (nd, s) => s.a.tolistSync(),
  readView: (nd, s) => s.a.get(s.from).tolistSync(),
  sum: (nd, s) => s.a.sum({ dtype: s.dtype }).itemSync(),
  odd: (nd, s) => nd.flatnonzeroSync(s.a.bitwise_and(1)).tolistSync(),
};

/**
 * The same outcomes under `auto`, on the GPU of `adapter`. The step's own numbers decide whether a
 * read is made at once, and whether the device is lost before the step or opened again. `events`
 * counts the losses and the dispatches.
 */
export async function runInChaos(nd, program, dtype, model, adapter, events) {
  await adapter.startAuto();
  const [slots, outcomes, zero] = [[], [], nd.zeros(1, dtype)];
  for (const [number, step] of program.entries()) {
    const { kind, result, values } = step;
    if (values[1] === 0) {
      events.losses++;
      void adapter.lose();
    } else if (values[1] < 15) {
      await adapter.startAuto();
    }
    const s = operands(nd, step, slots, dtype, zero);
    const [readers, { dispatches }] = [values[2] < 40 ? SYNC_READERS : READERS, nd.stats()];
    // An error in values is thrown at the call if they are on the host by then.
    async function perform() {
      if (kind in MAKERS) {
        const old = slots[result];
        try {
          slots[result] = MAKERS[kind](nd, s);
        } catch (error) {
          if (error.name !== "IndexError") throw error;
          slots[result] = error;
        }
        if (step.disposes) old?.dispose?.();
      } else if (kind in WRITERS) {
        WRITERS[kind](nd, s);
        if (model[number]) return readers.read(nd, s);
      }
      return readers[kind]?.(nd, s);
    }
    outcomes.push(perform().catch((error) => error.name));
    events.dispatches += Math.max(0, nd.stats().dispatches - dispatches);
    if (kind === "pause") await Promise.all(outcomes.slice(0, Math.max(0, number - step.indices[0])));
  }
  return Promise.all(outcomes);
}
