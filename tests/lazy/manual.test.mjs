// The examples in docs/lazy.md give what their comments say.
import { readFileSync } from "node:fs";
import { testOnCpu } from "../support/devices.mjs";

testOnCpu("the manual's examples", async (nd, expect) => {
  const page = readFileSync(new URL("../../docs/lazy.md", import.meta.url), "utf8");
  const [, ...examples] = Array.from(page.matchAll(/```js\n(.*?)```/gs), (match) => match[1]);
  const body = examples.join("").replace(/^(.*); \/\/ (.*)$/gm, "expect($1, $2);");
  await new Function("nd", "expect", `return (async () => {${body}})()`)(nd, expect);
});
