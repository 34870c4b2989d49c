// Runs the examples of the manual page. A comment after a statement is that statement's value.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as nd from "ndweb";

await nd.init({ device: "cpu" });

test("the examples in docs/gradients.md give what they say", () => {
  const page = readFileSync(new URL("../../docs/gradients.md", import.meta.url), "utf8");
  const examples = [...page.matchAll(/```js\n(.*?)```/gs)];
  assert.ok(examples.length > 0);
  for (const [, example] of examples) {
    const checked = example.replaceAll(/^(.*); \/\/ (.*)$/gm, "assert.deepEqual($1, $2);");
    assert.notEqual(checked, example);
    new Function("nd", "assert", checked)(nd, assert);
  }
});
