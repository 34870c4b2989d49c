// Finds what a function assigned to the lists and objects that it was given.
import { type Container, deleteEntry, entriesOf, setEntry } from "./containers.js";

/** An entry of the container at a position in a list, which was set or else deleted. */
export interface Mutation {
  position: number;
  key: unknown;
  isDeleted: boolean;
}

export interface Changes {
  mutations: Mutation[];
  /** The value that each mutation sets. */
  values: unknown[];
}

type Entries = Map<unknown, unknown>;

const snapshot = (containers: Container[]): Entries[] => containers.map((container) => new Map(entriesOf(container)));

/** What turns the first entries of each container into the second, in their order. */
function differences(before: Entries[], after: Entries[]): Changes {
  const changes: Changes = { mutations: [], values: [] };
  after.forEach((now, position) => {
    const [old, keys] = [before[position], [...now.keys()]];
    // Only a key that is deleted and set again changes its place.
    const keepsOrder = [...old.keys()].filter((key) => now.has(key)).every((key, at) => Object.is(key, keys[at]));
    const note = (key: unknown, isDeleted: boolean): void => {
      changes.mutations.push({ position, key, isDeleted });
      changes.values.push(isDeleted ? undefined : now.get(key));
    };
    for (const key of old.keys()) if (!keepsOrder || !now.has(key)) note(key, true);
    for (const [key, value] of now) if (!keepsOrder || !old.has(key) || !Object.is(old.get(key), value)) note(key, false);
  });
  return changes;
}

/** Tells how the containers have changed since this call, or puts them back as they were. */
export function watch(containers: Container[]): { changes(): Changes; undo(): void } {
  const before = snapshot(containers);
  return {
    changes: () => differences(before, snapshot(containers)),
    undo: () => replay(containers, differences(snapshot(containers), before)),
  };
}

/** Makes the same changes to other containers. */
export function replay(containers: Container[], { mutations, values }: Changes): void {
  mutations.forEach(({ position, key, isDeleted }, at) => {
    if (isDeleted) deleteEntry(containers[position], key);
    else setEntry(containers[position], key, values[at]);
  });
}
