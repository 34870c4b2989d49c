// How cargo builds the module, and where it leaves it.
import { Failure, output } from "./process.mjs";
import { WASM_TARGET } from "./rust.mjs";

const RELEASE_FLAGS = [
  // Cargo gives this flag only to the last crate. Without it rustc leaves the loops of the others
  // for the link to vectorise, and the link, which optimises for size, does not.
  "-Clto=fat",
  // Strength reduction gives each loop more variables, and code to start them. A strided loop should step its own pointers.
  "-Cllvm-args=-disable-lsr",
  // Splitting an edge adds a block and a branch, to save a move that engines do not make anyway.
  "-Cllvm-args=-machine-sink-split=false -disable-phi-elim-edge-splitting",
  // A struct of over 16 bytes is copied or cleared by one instruction. That costs general calls on small arrays about 5%.
  "-Cllvm-args=-max-store-memcpy=2 -max-store-memset=2 -max-store-memmove=2",
  // A value that only one branch needs is computed there.
  "-Cpasses=sink",
];
const RELEASE = ["--release", "--config", `target.${WASM_TARGET}.rustflags=${JSON.stringify(RELEASE_FLAGS)}`];

/** wasm-pack would build the rlib too, and cargo then skips link-time optimisation. */
export function cargoArguments({ dev }) {
  return ["rustc", "--lib", "--crate-type", "cdylib", "--target", WASM_TARGET, ...(dev ? [] : RELEASE)];
}

/** The module, and the folder in which the build script wrote. Cargo tells both for a build that is done. */
export function cargoOutputs({ dev }) {
  const messages = (output("cargo", [...cargoArguments({ dev }), "--message-format=json"]) ?? "")
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line))
    .filter((message) => /[#/]ndweb[@#]/.test(message.package_id));
  const generated = messages.find(({ reason }) => reason === "build-script-executed")?.out_dir;
  if (!generated) throw new Failure("cargo did not say where the build script's output is");
  return { generated, module: messages.flatMap(({ filenames = [] }) => filenames).find((file) => file.endsWith(".wasm")) };
}
