// `evaluate`, which runs lines of NumPy.
import { checkLoaded } from "../module.js";
import { naming } from "../naming.js";
import type { NDArray } from "../ndarray.js";
import { compile } from "./compile.js";
import { hintFor, refreshNames } from "./names.js";
import { located, refuse, typeError, valueError } from "./places.js";
import { type Program, type Run, advance, finish } from "./run.js";
import { fromCaller } from "./values.js";

const MOST_CHARACTERS = 1 << 16;
/** The cache holds texts up to this total length, each counted with `OVERHEAD` more. */
const MOST_CACHED = 1 << 18;
const OVERHEAD = 256;

/** Oldest first. */
const programs = new Map<string, Program>();
let cached = 0;
/** The text of each template, in which `${0}` stands for the first operand. */
const templates = new WeakMap<object, string>();

function programOf(text: string): Program {
  if (refreshNames()) {
    programs.clear();
    cached = 0;
  }
  let program = programs.get(text);
  if (program) return program;
  if (text.length > MOST_CHARACTERS) valueError(`the text has more than ${MOST_CHARACTERS} characters`);
  programs.set(text, (program = compile(text)));
  cached += text.length + OVERHEAD;
  for (const oldest of programs.keys()) {
    if (cached <= MOST_CACHED) break;
    programs.delete(oldest);
    cached -= oldest.length + OVERHEAD;
  }
  return program;
}

function textOf(template: TemplateStringsArray): string {
  if (!Array.isArray(template?.raw)) typeError("expected a string");
  if (!templates.has(template)) templates.set(template, template.raw.reduce((text, part, at) => `${text}\${${at - 1}}${part}`));
  return templates.get(template) as string;
}

function start(source: string | TemplateStringsArray, operands: unknown[], answers?: unknown[]): Run {
  checkLoaded();
  const isText = typeof source === "string";
  const bindings = (isText ? (operands[0] ?? {}) : operands) as Record<string, unknown>;
  if (typeof bindings !== "object" || (isText && operands.length > 1)) typeError("expected a text and one object of names");
  const program = programOf(isText ? source : textOf(source));
  const registers = program.initial.slice();
  for (let own = 0; own < program.names.length; own++) {
    const { name, at, register } = program.names[own];
    if (Object.hasOwn(bindings, name)) registers[register] = fromCaller(bindings[name]);
    if (registers[register] === undefined) refuse(program.text, at, `the name '${name}' is not defined${hintFor(name)}`);
  }
  return { program, registers, step: 0, made: [], outer: undefined, answers, asked: 0 };
}

/**
 * Runs lines of NumPy as Python would, and gives the value of a last line that is an expression:
 * `evaluate("np.sqrt((x ** 2).sum(axis=-1))", { x })`. A name is one of `names`, an earlier assignment or one of ndweb's.
 */
export function evaluate<Result = NDArray>(text: string, names?: object): Result;
/** As a template tag, in which each `${value}` is an operand and never text. */
export function evaluate<Result = NDArray>(template: TemplateStringsArray, ...operands: unknown[]): Result;
export function evaluate(source: string | TemplateStringsArray, ...operands: unknown[]): unknown {
  const run = start(source, operands);
  let result;
  try {
    return (result = advance(run));
  } finally {
    finish(run, result);
  }
}

/** As `evaluate`, but it waits for values that are on the GPU, and for async functions. */
export function evaluate_async<Result = NDArray>(text: string, names?: object): Promise<Result>;
/** As a template tag, in which each `${value}` is an operand and never text. */
export function evaluate_async<Result = NDArray>(template: TemplateStringsArray, ...operands: unknown[]): Promise<Result>;
export async function evaluate_async(source: string | TemplateStringsArray, ...operands: unknown[]): Promise<unknown> {
  const answers: unknown[] = [];
  const run = naming("evaluate_async", () => start(source, operands, answers));
  let result;
  try {
    for (;;) {
      try {
        return (result = advance(run));
      } catch (awaited) {
        if (!(awaited instanceof Promise)) throw awaited;
        answers.push(await awaited.catch((error) => Promise.reject(located(error, run.program.text, run.program.steps[run.step].at))));
        run.asked = 0;
      }
    }
  } finally {
    finish(run, result);
  }
}
