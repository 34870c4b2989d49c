// npm run build [-- --dev]
import { build } from "./lib/build.mjs";
import { main, parseOptions } from "./lib/process.mjs";
import { ensureBuildTools } from "./lib/setup.mjs";

await main(async () => {
  const { values } = parseOptions({ options: { dev: { type: "boolean" } } });
  await ensureBuildTools();
  await build({ dev: values.dev });
});
