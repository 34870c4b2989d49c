// Minifies a script, in the way that suits gzip.
import { minify } from "terser";
import { local } from "./signatures.mjs";
import { childrenOf, edited, parsed } from "./syntax.mjs";

const OPTIONS = { module: true, ecma: 2022, keep_classnames: true, keep_fnames: /^(init|stats)$/, format: { comments: /@ts-self-types/ } };
const COMPRESS = { passes: 2, inline: false, lhs_constants: false };

const exportListOf = (body) => body.findLast(({ type, source, declaration }) => type === "ExportNamedDeclaration" && !source && !declaration);
const exportOf = (code, specifiers) => `export{${specifiers.map(({ start, end }) => code.slice(start, end))}};`;

/** Exports a name where it is declared, since its messages are near by and have it too. */
function exportsInPlace(code, body) {
  const list = exportListOf(body);
  if (!list) return [];
  const declarationOf = ({ local, exported }) =>
    local.name === exported.name && body.find(({ id, declarations = [] }) => (declarations.length === 1 ? declarations[0].id : id)?.name === local.name);
  const edits = list.specifiers.map(declarationOf).filter(Boolean).map(({ start }) => [start, start, "export "]);
  return [...edits, [list.start, list.end, exportOf(code, list.specifiers.filter((specifier) => !declarationOf(specifier)))]];
}

/** Writes `let` for `const` within functions. At the top of a file engines gain from `const`. */
function shortDeclarations(node, isLocal = false) {
  const own = isLocal && node.type === "VariableDeclaration" && node.kind === "const" ? [[node.start, node.start + "const".length, "let"]] : [];
  return [...own, ...childrenOf(node).flatMap((child) => shortDeclarations(child, isLocal || node.type === "BlockStatement"))];
}

/** Only the pattern that picks up the crate's functions, from generated/definitions.ts, is so long. */
const isFunctionPattern = ({ id }) => id.properties?.length > 100;

/**
 * Gives the crate's functions their own names, and exports them beside their definition and in its
 * order. The pattern and the export list then repeat the table of names, and cost almost nothing.
 */
function withFunctionsExported(code) {
  const { body } = parsed(code);
  const definition = body.find(({ declarations }) => declarations?.some(isFunctionPattern));
  if (!definition) return { code, names: [] };
  const { properties } = definition.declarations.find(isFunctionPattern).id;
  const list = exportListOf(body);
  const moved = properties.flatMap(({ value }) => list.specifiers.filter((specifier) => specifier.local.name === value.name));
  const others = list.specifiers.filter((specifier) => !moved.includes(specifier));
  const edits = [[definition.end, definition.end, exportOf(code, moved)], [list.start, list.end, exportOf(code, others)]];
  // Exported names are distinct, so only a global could clash with one.
  const free = moved.filter(({ exported }) => !(exported.name in globalThis));
  return { code: edited(code, edits), names: free.map((specifier) => [specifier.local.name, local(specifier.exported.name)]) };
}

export async function minified(source) {
  const program = parsed(source);
  const prepared = edited(source, [...exportsInPlace(source, program.body), ...shortDeclarations(program)]);
  const { code, names } = withFunctionsExported((await minify(prepared, { ...OPTIONS, compress: { ...COMPRESS }, mangle: false })).code);
  // Terser takes these for names that it gave in an earlier run.
  const nameCache = { vars: { props: Object.fromEntries(names.map(([old, name]) => [`$${old}`, name])) } };
  return (await minify(code, { ...OPTIONS, compress: false, nameCache })).code;
}
