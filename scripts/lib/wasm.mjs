// Reads and writes the few parts of a wasm module that the build changes.

const HEADER_BYTES = 8;
const SECTION = { custom: 0, imports: 2, code: 10 };
const FUNCTION_IMPORT = 0;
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

  number() {
    const digits = this.take(this.rest.findIndex((byte) => byte < 128) + 1);
    return digits.reduceRight((value, byte) => value * 128 + (byte & 127), 0);
  }

  sized() {
    return this.take(this.number());
  }

  list(readItem) {
    return Array.from({ length: this.number() }, () => readItem(this));
  }
}

const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const number = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...number(value >>> 7)]);
const sized = (bytes) => join(number(Buffer.from(bytes).length), bytes);
const list = (items) => join(number(items.length), ...items);

function readImport(reader) {
  const [module, name] = [reader.sized(), String(reader.sized())];
  if (reader.number() !== FUNCTION_IMPORT) throw new Error(`the import ${name} is no function`);
  return { module, name, type: reader.number() };
}

const writeImport = ({ module, name, type }) =>
  join(sized(module), sized(name), [FUNCTION_IMPORT], number(type));

/** A module that imports only functions and names none. Changes to `imports` are written back. */
export class WasmFile {
  constructor(bytes) {
    const reader = new Reader(bytes);
    this.header = reader.take(HEADER_BYTES);
    this.sections = [];
    while (reader.rest.length > 0) this.sections.push([reader.number(), reader.sized()]);
    const section = (wanted) => new Reader(this.sections.find(([id]) => id === wanted)[1]);
    this.imports = section(SECTION.imports).list(readImport);
    this.bodies = section(SECTION.code).list((code) => code.sized());
  }

  /** The module's bytes, with a name for each of `bodies`. */
  encode(names) {
    const imports = list(this.imports.map(writeImport));
    const named = list(names.map((name, at) => join(number(this.imports.length + at), sized(name))));
    const sections = [
      ...this.sections.map(([id, bytes]) => [id, id === SECTION.imports ? imports : bytes]),
      [SECTION.custom, join(sized("name"), [FUNCTION_NAMES], sized(named))],
    ];
    return join(this.header, ...sections.map(([id, bytes]) => join([id], sized(bytes))));
  }
}
