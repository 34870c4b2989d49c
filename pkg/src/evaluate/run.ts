// Runs the steps of a compiled text, and frees the arrays that they make as soon as no later step reads them.
import { clock } from "../lifetimes.js";
import { type NDArray, internals } from "../ndarray.js";
import { reachable, track, trackIn } from "../scope.js";
import { View } from "../storage.js";
import { Pending, forgetPending, settleAll } from "./formulas.js";
import { type Place, cursor, located, typeError } from "./places.js";
import { Member, Sequence, type Value, isArray, stable } from "./values.js";

const { viewOf } = internals;

/** It computes one register from others. Each register is written once. */
export interface RegisterStep extends Place {
  inputs: number[];
  output: number;
  apply(values: Value[]): Value;
}

export interface Program {
  text: string;
  /** The registers at the start: the constants, and what each name means unless it is bound. */
  initial: Value[];
  names: { name: string; at: number; register: number }[];
  /** The last one gives the result. */
  steps: RegisterStep[];
  /** For each register, the last step that reads it. */
  lastUse: number[];
}

export interface Run {
  program: Program;
  registers: Value[];
  /** The number of the step that is running. */
  step: number;
  /** The arrays that it is to free. */
  made: NDArray[];
  /** The list of the scope around it. */
  outer: NDArray[] | undefined;
  /** If it may wait: what the step has asked for so far. The step starts again after each wait. */
  answers: unknown[] | undefined;
  asked: number;
}

export let current: Run;

/** Keeps the arrays that a run has made if some values can reach their storage, or with `isKept` false if they cannot. */
function sift({ made }: Run, values: Value[], isKept: boolean, drop: (array: NDArray) => unknown): void {
  if (made.length === 0) return;
  const found = new Set<unknown>();
  function mark(value: Value): void {
    const view = viewOf(value);
    if (view) found.add(view.storage);
    else if (value instanceof View) found.add(value.storage);
    else if (value instanceof Pending) (value.result ? [value.result] : value.operands).forEach(mark);
    else if (value instanceof Sequence) (value.source && value.isTuple ? reachable(value.source) : value.items).forEach(mark);
    else if (value instanceof Member) mark(value.owner);
  }
  values.forEach(mark);
  for (const array of made.splice(0)) {
    if (found.has(viewOf(array)?.storage) === isKept) made.push(array);
    else drop(array);
  }
}

/** Frees the arrays that no step from this one on can reach. */
function sweep(run: Run, step: number): void {
  sift(run, run.registers.filter((_, register) => run.program.lastUse[register] >= step), true, (array) => array.dispose());
}

/** Hands the arrays of a run that can be reached from `kept` to the scope around it, and frees the others. */
export function finish({ made }: Run, kept?: unknown): void {
  if (made.length === 0) return;
  const found = typeof kept !== "object" || isArray(kept) ? undefined : Array.isArray(kept) && kept.every(isArray) ? new Set(kept) : reachable(kept);
  for (const array of made) {
    if (array === kept || found?.has(array)) track(array);
    else array.dispose();
  }
}

/** Gives up the arrays in some values, or else all, since something that cannot be searched may hold them. */
export function releaseArrays(values: Value[] = current.made): void {
  sift(current, values, false, (array) => current.outer?.push(array));
}

/** Must precede the caller's code, which may write to any array or dispose of it. */
export function pause(): void {
  const { program, registers, step } = current;
  settleAll();
  registers.forEach((value, register) => program.lastUse[register] >= step && (registers[register] = stable(value)));
  sweep(current, step);
}

/** The result of a call, which may be a promise. The run then throws that, to be resumed with its value. */
export function ask(call: () => unknown): unknown {
  const run = current;
  const { answers } = run;
  if (answers && run.asked < answers.length) return answers[run.asked++];
  const before = run.made.length;
  const answer = call();
  if (answer instanceof Promise) {
    answer.catch(() => undefined);
    if (!answers) typeError("the function is async; use evaluate_async");
    // The promise may already hold arrays that the call made. They join the run again after the pause has freed what is dead.
    const held = run.made.splice(before);
    pause();
    run.made.push(...held);
    throw answer;
  }
  if (answers) run.asked = answers.push(answer);
  return answer;
}

/** A literal is several times as quick as a list that is filled. */
function valuesIn(all: Value[], at: number[]): Value[] {
  const { length } = at;
  return length === 2 ? [all[at[0]], all[at[1]]] : length === 3 ? [all[at[0]], all[at[1]], all[at[2]]] : at.map((own) => all[own]);
}

/** Runs the remaining steps, and gives the result. */
export function advance(run: Run): unknown {
  const { program, registers, answers } = run;
  const { steps } = program;
  const outerRun = current;
  const outerPlace = cursor.place;
  let swept = clock;
  let value;
  current = run;
  run.outer = trackIn(run.made);
  try {
    for (; run.step < steps.length; run.step++) {
      const { reader, inputs, output, apply } = (cursor.place = steps[run.step]);
      value = apply(valuesIn(registers, inputs));
      registers[output] = reader < 0 && value instanceof Pending ? value.settle() : value;
      if (answers) answers.length = run.asked = 0;
      if (swept !== clock && run.step < steps.length - 1) sweep(run, run.step + 1);
      swept = clock;
    }
    return value;
  } catch (error) {
    forgetPending();
    throw located(error, program.text, cursor.place.at);
  } finally {
    trackIn(run.outer);
    current = outerRun;
    cursor.place = outerPlace;
  }
}
