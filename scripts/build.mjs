// npm run build [-- --dev]
import { build } from "./lib/build.mjs";
import { main, parseOptions } from "./lib/process.mjs";

await main(async () => {
  const { values } = parseOptions({ options: { dev: { type: "boolean" } } });
  await build({ dev: values.dev });
});
