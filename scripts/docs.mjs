// npm run docs: rewrites the API reference from the package as it was last built.
import { writeFileSync } from "node:fs";
import { main } from "./lib/process.mjs";
import { REFERENCE_FILE, reference } from "./lib/reference.mjs";

await main(() => writeFileSync(REFERENCE_FILE, reference()));
