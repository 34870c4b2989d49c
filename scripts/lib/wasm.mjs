// Finds the functions of a wasm module, and writes a section that names them.

const HEADER_BYTES = 8;
const CUSTOM_SECTION = 0;
const CODE_SECTION = 10;
const FUNCTION_NAMES = 1;

class Reader {
  constructor(bytes) {
    this.rest = bytes;
  }

  take(count) {
    const taken = this.rest.subarray(0, count);
    this.rest = this.rest.subarray(count);
    return taken;
  }

  /** An unsigned number in LEB128. */
  number() {
    const digits = this.take(this.rest.findIndex((byte) => byte < 128) + 1);
    return digits.reduceRight((value, byte) => value * 128 + (byte & 127), 0);
  }

  sized() {
    return this.take(this.number());
  }
}

const join = (parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const number = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...number(value >>> 7)]);
const sized = (bytes) => join([number(Buffer.from(bytes).length), bytes]);

/** The bodies of a module's own functions, and the index of the first. Imports come before it. */
export function readFunctions(bytes) {
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(bytes));
  const sections = new Reader(bytes.subarray(HEADER_BYTES));
  while (sections.number() !== CODE_SECTION) sections.sized();
  const code = new Reader(sections.sized());
  return {
    firstIndex: imports.filter(({ kind }) => kind === "function").length,
    bodies: Array.from({ length: code.number() }, () => code.sized()),
  };
}

/** The custom section that names the functions from `firstIndex` on. */
export function nameSection(firstIndex, names) {
  const entries = names.flatMap((name, at) => [number(firstIndex + at), sized(name)]);
  const contents = join([sized("name"), [FUNCTION_NAMES], sized(join([number(names.length), ...entries]))]);
  return join([[CUSTOM_SECTION], sized(contents)]);
}
