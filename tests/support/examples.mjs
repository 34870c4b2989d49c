// The code examples in a page of the manual. A comment after `console.log` is what it prints.
import assert from "node:assert/strict";

const PRELUDE = 'import * as nd from "ndweb";\nawait nd.init();\n';

export const blocksOf = (page, language) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\\r?\\n(.*?)^\`\`\``, "gms"))].map(([, code]) => code);

export const examplesOf = (page) => blocksOf(page, "js").map((code) => (/^import /m.test(code) ? code : PRELUDE + code));

export function assertPrints(example, printed) {
  const comments = [...example.matchAll(/console\.log\(.*\);\s*\/\/(.*)/g)].map(([, text]) => text);
  // Node spaces and wraps what it prints in its own way.
  const withoutSpace = (text) => text.replace(/\s/g, "");
  assert.equal(withoutSpace(printed), withoutSpace(comments.join("")));
}
