// A dedicated or a shared worker, whose name holds the options of `init`.
import { report } from "./program.mjs";

const outcome = report(JSON.parse(self.name));
if (self.postMessage) outcome.then((value) => postMessage(value));
else self.onconnect = async ({ ports }) => ports[0].postMessage(await outcome);
