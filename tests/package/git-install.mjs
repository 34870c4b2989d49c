// Installs the last commit from its git URL, which builds it from nothing. That takes minutes, so
// this is no part of a whole run: `npm test -- git-install`.
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../../scripts/lib/process.mjs";
import { README_EXAMPLE, newApp } from "../support/app.mjs";
import { assertPrints } from "../support/examples.mjs";

test("the package builds and runs when installed from a git URL", () => {
  const app = newApp();
  app.install(`git+${pathToFileURL(root)}`);
  assertPrints(README_EXAMPLE, app.runInNode(README_EXAMPLE));
});
