// npm run bench [-- PART... --only REGEX --in node|chromium --rounds N --no-pyodide --no-peers --no-build --package DIR --save]
// docs/performance.md explains the parts and the options.
import { writeFileSync } from "node:fs";
import path from "node:path";
import { PARTS } from "../bench/parts.mjs";
import { saveFigures } from "../bench/saved.mjs";
import { build } from "./lib/build.mjs";
import { ensureChromium } from "./lib/chromium.mjs";
import { Failure, main, parseOptions, root } from "./lib/process.mjs";

const RUNTIMES = ["node", "chromium"];
/** These import the package by its name, so they cannot measure another. */
const NEED_OWN_PACKAGE = ["calls", "start-up"];

function parse() {
  const { values, positionals } = parseOptions({
    allowPositionals: true,
    options: {
      in: { type: "string" },
      "no-build": { type: "boolean" },
      "no-peers": { type: "boolean" },
      "no-pyodide": { type: "boolean" },
      only: { type: "string" },
      package: { type: "string" },
      rounds: { type: "string" },
      save: { type: "boolean" },
    },
  });
  const parts = positionals.length > 0 ? positionals : Object.keys(PARTS);
  const unknown = parts.find((part) => !Object.hasOwn(PARTS, part));
  if (unknown) throw new Failure(`unknown part "${unknown}": choose from ${Object.keys(PARTS).join(", ")}`);
  if (values.rounds !== undefined && !/^[1-9]\d*$/.test(values.rounds)) throw new Failure("--rounds must be 1 or more");
  if (values.in !== undefined && !RUNTIMES.includes(values.in)) throw new Failure("--in is node or chromium");
  if (values.save && (values.only || values.in || values["no-pyodide"] || values["no-peers"])) throw new Failure("--save takes whole parts");
  if (values.package && parts.some((part) => NEED_OWN_PACKAGE.includes(part))) {
    throw new Failure(`--package does not go with ${NEED_OWN_PACKAGE.join(" or ")}`);
  }
  return { values, parts };
}

function patternOf(text = "") {
  try {
    return new RegExp(text);
  } catch (error) {
    throw new Failure(`--only: ${error.message}`, { cause: error });
  }
}

await main(async () => {
  const { values, parts } = parse();
  const options = {
    pattern: patternOf(values.only),
    runtimes: values.in ? [values.in] : RUNTIMES,
    rounds: values.rounds && Number(values.rounds),
    packageFolder: path.resolve(values.package ?? path.join(root, "pkg")),
    withPeers: !values["no-peers"],
    withPyodide: !values["no-pyodide"],
  };
  if (!values["no-build"] && !values.package) await build();
  if (values.in !== "node") await ensureChromium();

  for (const part of parts) {
    const figures = [];
    function show(...paragraphs) {
      figures.push(...paragraphs);
      console.log(`${paragraphs.join("\n\n")}\n`);
    }
    console.log(`## ${part}\n`);
    const { headline, chart } = (await PARTS[part](options, show)) ?? {};
    if (!values.save) continue;
    saveFigures("docs/performance.md", part, figures);
    if (headline) saveFigures("README.md", part, [headline]);
    if (chart) writeFileSync(path.join(root, "docs/performance.svg"), chart());
  }
});
