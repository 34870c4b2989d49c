// Writes the API reference from the built package's declarations: the text that editors show.
import path from "node:path";
import ts from "typescript";
import { Failure, root } from "./process.mjs";

export const REFERENCE_FILE = path.join(root, "docs/api.md");

const INTRODUCTION = `# API reference

A parameter goes by position, or by name in a trailing object; those after \`*\` go only by name. A function marked
\`await\` needs values, and has a twin that ends in \`Sync\` if it is marked †. A function whose first parameter is an
array is also a method. [Coming from NumPy](numpy.md) has the operands and the differences.

\`npm run docs\` generates this page from the doc comments.
`;
const SERIES = `The package is the entry [\`ndweb/polynomial\`](numpy.md#series). These are in \`polynomial.chebyshev\`. The families \`polynomial\`, \`legendre\`, \`hermite\`, \`hermite_e\` and \`laguerre\` beside it
have them too, with \`poly\`, \`leg\`, \`herm\`, \`herme\` and \`lag\` in place of \`cheb\`.

`;
const CLASSES = ["NDArray", "Generator", "CsrArray", "Size", "Program"];

const program = ts.createProgram([path.join(root, "pkg/polynomial/index.d.ts")], { module: ts.ModuleKind.NodeNext, types: [] });
const checker = program.getTypeChecker();
const resolved = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
const membersOf = (type) => new Map(checker.getPropertiesOfType(type).map((member) => [member.name, member]));
const isCallable = (symbol) => checker.getTypeOfSymbol(symbol).getCallSignatures().length > 0;

function exportsOf(file) {
  const entry = checker.getSymbolAtLocation(program.getSourceFile(file));
  return new Map(checker.getExportsOfModule(entry).map((symbol) => [symbol.name, resolved(symbol)]));
}

const exported = exportsOf(program.getRootFileNames()[0]);

/** A comment may open or end with its signature. Others get one from their parameters. */
function describe(name, symbol) {
  const doc = ts.displayPartsToString(symbol.getDocumentationComment(checker));
  if (!doc) throw new Failure(`${name} has no doc comment`);
  const calls = checker.getTypeOfSymbol(symbol).getCallSignatures();
  const parameter = (each) => (each.valueDeclaration.dotDotDotToken ? "..." : "") + each.name;
  const own = calls[0] ? `\`${name}(${calls[0].parameters.map(parameter).join(", ")})\`` : `\`${name}\``;
  const isAsync = calls.length > 0 && calls.every((call) => call.getReturnType().symbol?.name === "Promise");
  const [, opening, text, given = opening] = doc.match(/^(?:(`[\w.]+\([^`]*\)`)\n\n)?(.*?)(?:\n\n(`[\w.]+\([^`]*\)`))?$/s);
  // A method's signature names its class and its subject.
  const signature = given?.replace(/^`[A-Z]\w*\.(\w+\()\w+(, )?/, "`$1") ?? own;
  return [isAsync ? signature.replace("`", "`await ") : signature, text];
}

/** An alias has its function's comment, which lists it. */
function isAlias(name, symbol) {
  return describe(name, symbol)[1].match(/Also named (.*)\.$/)?.[1].includes(`\`${name}\``);
}

function table(title, members, prefix = "", note = "") {
  const cell = (text) => text.replace(/\s+/g, " ").replaceAll("|", "\\|");
  const names = [...members.keys()].filter((name) => /^[a-z\d]/i.test(name) && !name.endsWith("Sync"));
  const rows = names.filter((name) => !isAlias(prefix + name, members.get(name))).sort().map((name) => {
    const [signature, text] = describe(prefix + name, members.get(name));
    return `| ${cell(signature)}${members.has(`${name}Sync`) ? " †" : ""} | ${cell(text)} |\n`;
  });
  return `\n## ${title}\n\n${note}| name | meaning |\n|---|---|\n${rows.join("")}`;
}

export function reference() {
  const select = (members, test) => new Map([...members].filter(([name, symbol]) => test(name, symbol)));
  const isDeprecated = (symbol) => symbol.getJsDocTags().some(({ name }) => name === "deprecated");
  const named = select(exported, (name, symbol) => /^[a-z]/.test(name) && symbol.flags & ts.SymbolFlags.Value && !isDeprecated(symbol));
  const isConstant = (symbol) => symbol.valueDeclaration.getSourceFile().fileName.endsWith("/constants.d.ts");
  const values = select(named, (_, symbol) => !isConstant(symbol));
  const inner = (symbol) => membersOf(checker.getTypeOfSymbol(symbol));

  const functions = select(values, (_, symbol) => isCallable(symbol));
  for (const [name, symbol] of [...functions]) {
    for (const [key, member] of inner(symbol)) {
      // The methods that all binary ufuncs share are listed once.
      const isShared = member.declarations?.some(({ parent }) => parent.name?.text === "UfuncMethods");
      if (!isShared || member.declarations.length === 1) functions.set(`${isShared ? "ufunc" : name}.${key}`, member);
    }
  }
  const isNamespace = (name, symbol) => /^[a-z]/.test(name) && !isCallable(symbol);
  const namespacesIn = (members, prefix) =>
    [...select(members, isNamespace)].flatMap(([name, symbol]) => [
      [prefix + name, select(inner(symbol), (...member) => !isNamespace(...member))],
      ...namespacesIn(inner(symbol), `${prefix}${name}.`),
    ]);
  const namespaces = namespacesIn(values, "").sort(([a], [b]) => (a < b ? -1 : 1));
  // The families of `polynomial` share most functions, which are listed once. Only a family's own have comments under its name.
  const seriesFunctions = membersOf(checker.getDeclaredTypeOfSymbol(exported.get("SeriesFunctions")));
  function tableOfNamespace([name, members]) {
    if (name === "polynomial") return table(name, seriesFunctions, "", SERIES);
    const own = name.startsWith("polynomial.") ? select(members, (_, symbol) => symbol.getDocumentationComment(checker).length > 0) : members;
    return own.size > 0 ? table(name, own, `${name}.`) : "";
  }
  const ownMembers = (name) =>
    select(membersOf(checker.getDeclaredTypeOfSymbol(exported.get(name))), (key, symbol) => {
      const isBorrowed = name === "NDArray" && functions.has(key) && isCallable(symbol);
      return !isBorrowed || describe(key, symbol)[1] !== describe(key, functions.get(key))[1];
    });
  return [
    INTRODUCTION,
    table("Functions", functions),
    table("Constants and dtypes", select(named, (_, symbol) => isConstant(symbol))),
    ...namespaces.map(tableOfNamespace),
    ...CLASSES.map((name) => table(name, ownMembers(name))),
    table("Errors", select(exported, (name) => name.endsWith("Error"))),
  ].join("");
}
