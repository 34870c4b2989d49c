// Compiles the trees of a text to a list of closures over numbered registers.
//
// A text has no loops, so each value gets a register of its own, and its readers are known before it runs.
import { attribute } from "./attributes.js";
import { meaningOf } from "./builtins.js";
import { call, truthOf } from "./calls.js";
import { settleAll } from "./formulas.js";
import { isScalar } from "./numbers.js";
import { operator, update } from "./operators.js";
import { type Syntax, parse } from "./parser.js";
import { refuse, valueError } from "./places.js";
import { type Program, type RegisterStep, current } from "./run.js";
import { read, sliceOf, write, writeBack } from "./subscripts.js";
import { Sequence, type Value, itemsOf, stable, toCaller } from "./values.js";

/** A chain such as `a + b + c` is a tree as deep as it is long. */
const MOST_DEPTH = 1000;

const isStar = ({ kind }: Syntax): boolean => kind === "star";

/** The values of some nodes, with those that have a star replaced by their items. */
function spreader(nodes: Syntax[]): (values: Value[]) => Value[] {
  const stars = nodes.map(isStar);
  return stars.includes(true) ? (values) => values.flatMap((value, at) => (stars[at] ? itemsOf(value) : [value])) : (values) => values;
}

/** One item for each of `count` targets. That at `star` takes a list of those that are left over. */
function unpack(value: Value, count: number, star: number): Sequence {
  const items = [...itemsOf(value)];
  const extra = items.length - count;
  if (star < 0 ? extra !== 0 : extra < -1) valueError(`cannot unpack ${items.length} values into ${count} targets`);
  if (star >= 0) items.splice(star, extra + 1, new Sequence(items.slice(star, star + extra + 1), false));
  return new Sequence(items, true);
}

export function compile(text: string): Program {
  const program: Program = { text, initial: [], names: [], steps: [], lastUse: [] };
  const { initial, names, steps, lastUse } = program;
  /** For each register, how many steps read it. */
  const uses: number[] = [];
  const variables = new Map<string, number>();
  const compiled = new Map<Syntax, number>();
  const [constants, bindings] = [new Set<number>(), new Set<number>()];
  let depth = 0;

  const fail = ({ at }: Syntax, reason: string): never => refuse(text, at, reason);

  function register(value?: Value): number {
    uses.push(0);
    lastUse.push(-1);
    return initial.push(value) - 1;
  }

  function constant(value: Value): number {
    constants.add(initial.length);
    return register(value);
  }

  function emit({ at }: Syntax, inputs: number[], apply: RegisterStep["apply"], output = register()): number {
    for (const input of inputs) {
      uses[input]++;
      lastUse[input] = steps.length;
    }
    steps.push({ at, number: steps.length, reader: -1, isKept: false, inputs, output, apply });
    return output;
  }

  /** As `emit`, but computes at once what depends only on literal numbers. */
  function fold(node: Syntax, apply: RegisterStep["apply"]): number {
    const inputs = node.parts.map(expression);
    const values = inputs.map((input) => initial[input]);
    try {
      if (inputs.every((input, at) => constants.has(input) && (isScalar(values[at]) || node.kind === "slice"))) return constant(apply(values));
    } catch {
      // The step raises the error again, if it is reached.
    }
    return emit(node, inputs, apply);
  }

  function variable({ at, value }: Syntax): number {
    const name = value as string;
    if (!variables.has(name)) {
      const own = register(meaningOf(name));
      variables.set(name, own);
      bindings.add(own);
      names.push({ name: name.replace(/^\$\{|\}$/g, ""), at, register: own });
    }
    return variables.get(name) as number;
  }

  const unwrapped = (node: Syntax): number => expression(isStar(node) || node.kind === "keyword" ? node.parts[0] : node);

  function invocation(node: Syntax): number {
    const [callee, ...given] = node.parts;
    const keywords: string[] = [];
    for (const argument of given) {
      if (argument.kind !== "keyword" ? keywords.length > 0 : keywords.includes(argument.value as string)) fail(argument, "a keyword repeats, or is followed by a position");
      if (argument.kind === "keyword") keywords.push(argument.value as string);
    }
    const spread = spreader(given);
    return emit(node, [expression(callee), ...given.map(unwrapped)], (values) => call(values[0], spread(values.slice(1)), keywords));
  }

  /** The registers of an array and of its keys, and whether there is one key, which may be a tuple. */
  function subscript({ kind, value, parts: [base, key] }: Syntax, at: Syntax): [number[], boolean] {
    // `z.real = 0` writes to a view.
    if (kind === "attribute" && /^(real|imag|flat)$/.test(value as string)) return [[expression(at), constant("...")], false];
    if (kind !== "subscript") fail(at, "this cannot be assigned to");
    const isSingle = key.kind !== "tuple" || key.parts.some(isStar);
    return [[base, ...(isSingle ? [key] : key.parts)].map(expression), isSingle];
  }

  /** `and` or `or`, whose first step skips those of the right operand if the left one decides. */
  function shortCircuit(node: Syntax): number {
    const [output, left] = [register(), expression(node.parts[0])];
    emit(node, [left], ([value]) => {
      value = stable(value);
      settleAll();
      if (truthOf(value) === (node.kind === "or")) current.step = last;
      return value;
    }, output);
    emit(node, [expression(node.parts[1])], ([value]) => stable(value), output);
    const last = steps.length - 1;
    return output;
  }

  function translate(node: Syntax): number {
    const { kind, parts, value } = node;
    switch (kind) {
      case "constant":
        return constant(value);
      case "name":
        return variable(node);
      case "operator":
        return fold(node, operator(value as string));
      case "slice":
        return fold(node, sliceOf);
      case "attribute":
        return emit(node, parts.map(expression), attribute(value as string));
      case "call":
        return invocation(node);
      case "subscript": {
        const [inputs, isSingle] = subscript(node, node);
        return emit(node, inputs, (values) => read(values, isSingle, false));
      }
      case "tuple":
      case "list": {
        const spread = spreader(parts);
        return emit(node, parts.map(unwrapped), (values) => new Sequence(spread(values), kind === "tuple"));
      }
      case "not":
        return emit(node, parts.map(expression), (values) => !truthOf(values[0]));
      case "and":
      case "or":
        return shortCircuit(node);
      default:
        return fail(node, "invalid syntax");
    }
  }

  /** The register of a node's value. */
  function expression(node: Syntax): number {
    if (++depth > MOST_DEPTH) fail(node, `more than ${MOST_DEPTH} operations in a row`);
    const output = compiled.get(node) ?? translate(node);
    compiled.set(node, output);
    depth--;
    return output;
  }

  function assign(target: Syntax, source: number): void {
    const { kind, parts, value } = target;
    if (kind === "name" && !(value as string).startsWith("$")) {
      variables.set(value as string, source);
    } else if (kind === "tuple" || kind === "list") {
      const star = parts.findIndex(isStar);
      const items = emit(target, [source], (values) => unpack(values[0], parts.length, star));
      parts.forEach((part, at) => assign(at === star ? part.parts[0] : part, emit(part, [items], (values) => (values[0] as Sequence).items[at])));
    } else {
      const [inputs, isSingle] = subscript(target, target);
      emit(target, [source, ...inputs], (values) => write(values, isSingle));
    }
  }

  function augment(node: Syntax): void {
    const [target, operand] = node.parts;
    const place = target.kind === "name" ? undefined : subscript(target, target);
    const old = place ? emit(target, place[0], (values) => read(values, place[1], true)) : variable(target);
    const result = emit(node, [old, expression(operand)], update(node.value as string, bindings.has(old)));
    if (bindings.has(old)) bindings.add(result);
    if (place) emit(target, [result, ...place[0]], (values) => writeBack(values, place[1]));
    else variables.set(target.value as string, result);
  }

  let result: number[] = [];
  for (const statement of parse(text)) {
    const { kind, parts } = statement;
    result = kind === "=" || kind === "update" ? [] : [expression(statement)];
    if (kind === "update") augment(statement);
    if (kind !== "=") continue;
    const source = expression(parts.at(-1) as Syntax);
    for (const target of parts.slice(0, -1)) assign(target, source);
  }
  emit({ at: text.trimEnd().length } as Syntax, result, (values) => {
    settleAll();
    return toCaller(values[0]);
  });
  const kept = new Set(result);
  for (const step of steps.toReversed()) {
    if (uses[step.output] === 1) step.reader = lastUse[step.output];
    if ((step.isKept = kept.has(step.output))) for (const input of step.inputs) kept.add(input);
  }
  return program;
}
