// Writes the typed part of the wrapper from the crate's description of its functions.
import { readFileSync } from "node:fs";
import path from "node:path";
import { arityOf, isMethod, isUfuncMethod, methodsOf, withTwins } from "./api.mjs";
import { root } from "./process.mjs";
import { withResultDtype } from "./result-dtypes.mjs";
import { callType, comment, local, overloads } from "./signatures.mjs";

/** The namespace that only SciPy's composites call. It is a default export, which `export *` leaves out. */
const STEPS = "steps";

function typeImports(text) {
  const imports = ["types", "typing"].map((file) => {
    const source = readFileSync(path.join(root, `pkg/src/${file}.ts`), "utf8");
    const names = [...source.matchAll(/^export (?:type|interface) (\w+)/gm)].map(([, name]) => name);
    const used = names.filter((name) => new RegExp(`\\b${name}\\b`).test(text));
    return `import type { ${used.join(", ")} } from "../${file}.js";\n`;
  });
  return `${imports.join("")}import type { NDArray } from "../ndarray.js";\nimport type { Size } from "../size.js";\n`;
}

/** The next part of each name below a prefix such as `"linalg."`, with the function of that name if there is one. */
function membersOf(entries, prefix) {
  const below = entries.filter(({ name }) => name.startsWith(prefix));
  const keys = new Set(below.map(({ name }) => name.slice(prefix.length).split(".")[0]));
  return [...keys].map((key) => ({ key, name: prefix + key, own: below.find(({ name }) => name === prefix + key) }));
}

const memberComment = ({ name, own }) => (own ? comment(own) : `/** The functions of \`${name}\`. */`);

const classNamesOf = (functions) => [...new Set(functions.filter(isMethod).map(({ name }) => name.split(".")[0]))];

/** The `Table` of pkg/src/call.ts. */
const tableOf = (entries) => JSON.stringify([entries.map(({ name }) => name).join(), entries.map(({ id }, at) => id - (entries[at - 1]?.id ?? 0))]);

const functionsOf = (functions) => withTwins(functions.filter((entry) => !isMethod(entry) && !isUfuncMethod(entry)));

/** `reduce` and its kin, as a ufunc has them. */
function ufuncMethodsOf(functions) {
  const own = ({ name, signature, parameters, ...entry }) =>
    ({ ...entry, name: name.replace("ufunc.", ""), signature: signature.replace("(ufunc, ", "("), parameters: parameters.slice(1) });
  return withTwins(functions.filter(isUfuncMethod).map(own));
}

/**
 * The values of the functions, and of the methods, which the classes only declare: defining them needs
 * dispatch, which needs the classes. Each list of names has the same order, so gzip stores only the first.
 */
function definitionsFile(functions) {
  const [entries, classNames] = [functionsOf(functions), classNamesOf(functions)];
  const methods = classNames.map((name) => `defineMethods(${name}Methods.prototype, ${tableOf(withTwins(methodsOf(name, functions)))});`);
  const ids = Object.fromEntries(ufuncMethodsOf(functions).map(({ name, id }) => [name, id]));
  const arities = entries.map(({ forms: [form] }) => arityOf(form));
  const names = membersOf(entries, "").map(({ name }) => name);
  const exportedAs = (name) => (name === STEPS ? "default" : name);
  return `import { defineFunctions, defineMethods } from "../call.js";
import { ${classNames.map((name) => `${name}Methods`).join(", ")} } from "./methods.js";
${methods.join("\n")}
const { ${names.map((name) => `${name}: ${local(name)}`).join(", ")} } =
  defineFunctions(${tableOf(entries)}, ${JSON.stringify(arities)}, ${JSON.stringify([{}, { at: ids.at }, ids])});
export { ${names.map((name) => `${local(name)} as ${exportedAs(name)}`).join(", ")} };
`;
}

/** By arity, the type of a function's methods. */
const METHOD_TYPES = ["", ' & Pick<UfuncMethods, "at">', " & UfuncMethods"];

/** The types of the functions, and of objects such as `linalg`. `add` is both. They hide those of definitions.ts. */
function functionsFile(functions) {
  const entries = functionsOf(functions);
  function typeOf({ name, own }) {
    const members = membersOf(entries, `${name}.`).map((member) => `${memberComment(member)}\n${member.key}: ${typeOf(member)}`);
    return `{\n${[...(own ? [callType(own)] : []), ...members].join(";\n")}\n}${own ? METHOD_TYPES[arityOf(own.forms[0])] : ""}`;
  }
  const declarations = membersOf(entries, "").map((member) => {
    const { name } = member;
    const declaration = `const ${local(name)}: ${typeOf(member)}`;
    if (name === STEPS) return `${declaration} = definitions.default as never;\nexport default ${name};`;
    // tsc writes out an export under another name, so that one needs a value.
    const alias = `${declaration} = definitions.${name} as never;\nexport { ${local(name)} as ${name} };`;
    return `${memberComment(member)}\n${local(name) === name ? `export declare ${declaration};` : alias}`;
  });
  const methods = ufuncMethodsOf(functions).map((entry) => `${comment(entry)}\n${entry.name}: { ${callType(entry)} }`);
  const text = `export interface UfuncMethods {\n${methods.join(";\n")}\n}\n${declarations.join("\n")}`;
  return `import * as definitions from "./definitions.js";\n${typeImports(text)}export * from "./definitions.js";\n${text}\n`;
}

function methodsFile(functions) {
  const classes = classNamesOf(functions).map((className) => {
    const entries = withTwins(methodsOf(className, functions));
    const fields = entries.map((e) => `${comment(e)}\ndeclare ${e.name}: { ${callType(e)} };`);
    return `export class ${className}Methods {\n${fields.join("\n")}\n}\n`;
  });
  const idOf = (name) => functions.find((entry) => entry.name.replace("NDArray.", "") === name).id;
  const ids = ["shape", "size", "get_dtype_name", "device", "broadcast_to", "set", "copy", "take", "flat", "data", "to_record", "tobytes", "save"].map((name) => `${name}: ${idOf(name)}`);
  const fields = JSON.stringify(Object.fromEntries(functions.filter((entry) => entry.fields.length > 0).map(({ id, fields }) => [id, fields])));
  const text = `${classes.join("")}export const IDS = { ${ids.join(", ")} };\nexport const FIELDS: Partial<Record<number, string[]>> = ${fields};\n`;
  return typeImports(text) + text;
}

function rawFile(functions) {
  // Only the wrapper names the entries of a result.
  const entries = withTwins(functions.filter((entry) => !isMethod(entry)).map((entry) => ({ ...entry, fields: [] })));
  const declarations = entries.filter(({ isSync }) => !isSync).map((entry) => {
    const name = entry.name.replaceAll(".", "_");
    const type = callType(entry, (result) => `Promise<AsRecords<${result}>>`);
    const constant = `const ${local(name)}: { ${type} } = typed(${entry.id});\n`;
    const alias = `${constant}export { ${local(name)} as ${name} };\n`;
    return `${comment(entry)}\n${local(name) === name ? `export ${constant}` : alias}`;
  });
  const text = declarations.join("");
  return `import { typed } from "../module.js";\n${typeImports(text)}${text}`;
}

/** The same functions as they act on another backend's arrays, as one generic type. */
function foreignFile(functions) {
  const takesArrays = /\b(Operand|Data|DataOrTarget|Indices|AxisIndices|Key|Choices|EinsumArgument)\b/;
  const widened = (p) => (takesArrays.test(p.type) ? { ...p, type: p.isRest ? p.type.replace(/>$/, " | Foreign<X>>") : `${p.type} | Foreign<X>` } : p);
  const lifted = (form) => ({ ...form, parameters: form.parameters.map(widened) });
  const entries = withTwins(functions.filter((entry) => !isMethod(entry) && !/^(sparse|steps|random|load|save|ufunc\.)/.test(entry.name)));
  const withResults = (text) => text.replace(/\b(OneOrMany|Grid)\b/g, "(Result | Result[])").replace(/\bNDArray\b/g, "Result");
  function members(prefix) {
    return membersOf(entries, prefix).map((member) => {
      const { key, name, own } = member;
      const calls = own ? overloads({ ...own, forms: own.forms.map(lifted) }).map(({ text }) => text) : [];
      const type = [...calls.map(withResults), ...members(`${name}.`)].join(";\n");
      return `${memberComment(member)}\n${key}: { ${type} }`;
    });
  }
  const body = members("").join(";\n");
  const text = `/** The functions, typed for arrays of \`X\`: \`nd as unknown as nd.Functions<X>\`. */\nexport interface Functions<X, Result = X> {\n${body}\n}\n`;
  return typeImports(text) + text;
}

/** The names of the parameters that go by position, for the adapters. `*` marks the rest. */
function parametersFile(functions) {
  const names = ({ parameters }) =>
    parameters.filter((p) => p.isRest || !p.isNamed).map((p) => (p.isRest ? `*${p.name}` : p.name));
  // Of two overloads the first, which is the longer, is kept.
  const entries = functions.filter((entry) => !isMethod(entry) && !entry.aliasOf).toReversed();
  const table = Object.fromEntries(entries.map((entry) => [entry.name, names(entry)]));
  return `export const PARAMETERS: Record<string, string[]> = ${JSON.stringify(table)};\n`;
}

/** The text of each file in pkg/src/generated. */
export function typescriptFiles(functions) {
  const withDtypes = functions.map(withResultDtype);
  return {
    "definitions.ts": definitionsFile(functions),
    "functions.ts": functionsFile(withDtypes),
    "foreign.ts": foreignFile(functions),
    "methods.ts": methodsFile(withDtypes),
    "parameters.ts": parametersFile(functions),
    "raw.ts": rawFile(functions),
  };
}
