// Turns the text of a module into a function, and finds the line of an error in it.
import { parse } from "acorn";
import * as ndweb from "ndweb";
import * as withSeries from "ndweb/polynomial";

const MODULES = new Map([["ndweb", ndweb], ["ndweb/polynomial", withSeries]]);

/** What stack traces call the program. */
const FILE = "your-program.js";

/** A mistake that is found before the program runs. */
function mistake(message, { line }) {
  return Object.assign(new SyntaxError(message), { programLine: line });
}

function statementsOf(code) {
  try {
    return parse(code, { ecmaVersion: "latest", sourceType: "module", allowReturnOutsideFunction: true, locations: true }).body;
  } catch (error) {
    throw error.loc ? mistake(error.message.replace(/ \(\d+:\d+\)$/, ""), error.loc) : error;
  }
}

function importedBy({ source, specifiers, loc }) {
  const nd = MODULES.get(source.value);
  if (!nd) throw mistake(`the playground can import only "ndweb" and "ndweb/polynomial", not "${source.value}"`, loc.start);
  return specifiers.map(({ type, local, imported, loc }) => {
    if (type === "ImportNamespaceSpecifier") return [local.name, nd];
    if (!imported) throw mistake(`ndweb has no default export: write import * as ${local.name} from "ndweb"`, loc.start);
    const name = imported.name ?? imported.value;
    if (!Object.hasOwn(nd, name)) throw mistake(`${source.value} has no export named ${name}`, loc.start);
    return [local.name, Reflect.get(nd, name)];
  });
}

/** Imports become parameters, beside the `given` names. Every line keeps its number. */
export function runProgram(code, given) {
  const names = new Map(Object.entries(given));
  let body = code;
  const blank = (start, end) => (body = body.slice(0, start) + body.slice(start, end).replace(/./g, " ") + body.slice(end));
  for (const statement of statementsOf(code)) {
    if (statement.type === "ImportDeclaration") {
      for (const [name, value] of importedBy(statement)) names.set(name, value);
      blank(statement.start, statement.end);
    } else if (statement.type.startsWith("Export")) {
      blank(statement.start, statement.declaration?.start ?? statement.end);
    }
  }
  // The inner block lets a program declare a `show` of its own.
  const source = `(async function (${[...names.keys()]}) { "use strict"; { ${body}\n} })\n//# sourceURL=${FILE}`;
  return globalThis.eval(source)(...names.values());
}

export function lineOf(error) {
  const frame = String(error?.stack).split(`${FILE}:`)[1];
  return error?.programLine ?? (frame && parseInt(frame));
}
