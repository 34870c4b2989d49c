// Builds the package and then the demo page: `npm start` serves it, and `npm run site` writes it
// to dist/. Both take --dev for a quick build, and the first takes --port.
import { build } from "./lib/build.mjs";
import { runPackage } from "./lib/packages.mjs";
import { main, parseOptions } from "./lib/process.mjs";

await main(async () => {
  const { values } = parseOptions({
    options: { serve: { type: "boolean" }, dev: { type: "boolean" }, port: { type: "string" } },
  });
  await build({ dev: values.dev });
  const serve = ["serve", "--mode", "development", "--port", values.port ?? "auto"];
  await runPackage("webpack", "webpack", values.serve ? serve : ["build"]);
});
