// Makes a panic trap at once. Its message and place stay only in a `--dev` build.

/** Functions that only panic. wasm-opt then removes the code that prepares their arguments. */
const PANICKING = [
  /^core::panicking::/,
  /^core::(option|result)::(unwrap|expect)_failed/,
  /^core::(slice|str)::.*_fail\b/,
  /^core::cell::(\w+::)?panic_/,
  /^alloc::(alloc::handle_alloc_error|raw_vec::(handle_error|capacity_overflow))/,
  /^alloc::.*::assert_failed/,
  /^std::(panicking::begin_panic|thread::local::panic_access_error)/,
  // Only the messages of panics show these.
  /^<(char|str|core::ops::range::.*|wgpu_types::texture::.*) as core::fmt::Debug>::fmt/,
  /^bytemuck::internal::something_went_wrong/,
];

const [NO_LOCALS, UNREACHABLE] = [0, 0];
const LOCATION_BYTES = 16;
const PATH_END = ".rs\0";

/** Zeroes each `Location`: the address and length of a source file's path, a line and a column. */
function eraseLocations({ address, bytes }) {
  const found = [];
  for (let at = -address & 3; at + LOCATION_BYTES <= bytes.length; at += 4) {
    const start = bytes.readUInt32LE(at) - address;
    const end = start + bytes.readUInt32LE(at + 4) + 1;
    const isInside = start >= 0 && end <= bytes.length && end - start > PATH_END.length;
    if (isInside && bytes.indexOf(0, start) === end - 1) {
      const isPath = bytes.toString("latin1", end - PATH_END.length, end) === PATH_END;
      if (isPath) found.push([start, end], [at, at + LOCATION_BYTES]);
    }
  }
  for (const [start, end] of found) bytes.fill(0, start, end);
}

/** Changes the bytes of a `WasmFile` in place. */
export function trapOnPanic(module) {
  module.names().forEach((name, at) => {
    const path = name.replace(/\[[0-9a-f]+\]/g, "");
    if (!PANICKING.some((pattern) => pattern.test(path))) return;
    module.bodies[at].fill(NO_LOCALS, 0, 1).fill(UNREACHABLE, 1, module.bodies[at].length - 1);
  });
  module.segments().forEach(eraseLocations);
}
