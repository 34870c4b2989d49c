// npm runs this when it packs ndweb, when another project installs it from a git URL or a folder,
// and after `npm install` in the checkout. Only the last of these needs no build.
import { realpathSync } from "node:fs";
import { build } from "./lib/build.mjs";
import { main, root } from "./lib/process.mjs";

const { npm_command, npm_config_local_prefix, npm_config_ignore_scripts } = process.env;

const packing = npm_command === "pack" || npm_command === "publish";
const inCheckout = npm_config_local_prefix && realpathSync(npm_config_local_prefix) === root;
// npm 10 runs this script even when told to run none.
const skipped = npm_config_ignore_scripts === "true";

if (!skipped && (packing || !inCheckout)) await main(build);
