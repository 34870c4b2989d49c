// Writes the members of the crate's enums, such as `Word.At`, into a script as numbers.
import { childrenOf, edited, parsed } from "./syntax.mjs";

function edits(node, enums) {
  const { type, object, property, computed, id, init, start, end } = node;
  if (type === "MemberExpression" && !computed && enums.has(object.name)) return [[start, end, `(${enums.get(object.name)[property.name]})`]];
  if (id?.type !== "ObjectPattern" || !enums.has(init?.name)) return childrenOf(node).flatMap((child) => edits(child, enums));
  return [[start, end, id.properties.map(({ key, value }) => `${value.name} = ${enums.get(init.name)[key.name]}`).join(", ")]];
}

/** `glue` is wasm-bindgen's module, whose only exports that are objects are the enums. */
export function withEnumValues(code, glue) {
  const program = parsed(code);
  const imports = program.body.filter(({ source, type }) => type === "ImportDeclaration" && source.value.endsWith("/wasm/ndweb.js"));
  const named = imports.flatMap(({ specifiers }) => specifiers).map(({ local, imported }) => [local.name, glue[imported?.name]]);
  return edited(code, edits(program, new Map(named.filter(([, value]) => typeof value === "object"))));
}
