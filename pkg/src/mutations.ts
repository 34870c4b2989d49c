// Finds what a function assigned to the lists and objects that it was given.
import { type Container, type Entry, deleteEntry, entriesOf, setEntry } from "./containers.js";

/** An entry of the container at a position in a list, which was set or else deleted. */
export interface Mutation {
  position: number;
  key: unknown;
  isDeleted: boolean;
}

/** Gives a function that tells how the containers have changed since, and the values that were set. */
export function watch(containers: Container[]): () => { mutations: Mutation[]; values: unknown[] } {
  const before = containers.map((container) => new Map(entriesOf(container)));
  return () => {
    const [mutations, values]: [Mutation[], unknown[]] = [[], []];
    containers.forEach((container, position) => {
      const [old, now] = [before[position], new Map(entriesOf(container))];
      const isSet = ([key, value]: Entry): boolean => !old.has(key) || !Object.is(old.get(key), value);
      const changed = [...[...old.keys()].filter((key) => !now.has(key)), ...[...now].filter(isSet).map(([key]) => key)];
      for (const key of changed) {
        mutations.push({ position, key, isDeleted: !now.has(key) });
        values.push(now.get(key));
      }
    });
    return { mutations, values };
  };
}

/** Makes the same changes to other containers. */
export function replay(containers: Container[], mutations: Mutation[], values: unknown[]): void {
  mutations.forEach(({ position, key, isDeleted }, at) => {
    if (isDeleted) deleteEntry(containers[position], key);
    else setEntry(containers[position], key, values[at]);
  });
}
