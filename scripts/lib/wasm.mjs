// Reads and writes the few parts of a wasm module that the build changes.

const HEADER_BYTES = 8;
const SECTION = { custom: 0, types: 1, imports: 2, functions: 3, code: 10, data: 11 };
const FUNCTION_IMPORT = 0;
const FUNCTION_NAMES = 1;

export class Reader {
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
export const number = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...number(value >>> 7)]);
const sized = (bytes) => join(number(Buffer.from(bytes).length), bytes);
const list = (items) => join(number(items.length), Buffer.concat(items));

function readImport(reader) {
  const [module, name] = [reader.sized(), String(reader.sized())];
  if (reader.number() !== FUNCTION_IMPORT) throw new Error(`the import ${name} is no function`);
  return { module, name, type: reader.number() };
}

const writeImport = ({ module, name, type }) =>
  join(sized(module), sized(name), [FUNCTION_IMPORT], number(type));

/** A segment at a constant address. */
function readSegment(reader) {
  const [kind, , address] = [reader.number(), reader.take(1), reader.number(), reader.take(1)];
  if (kind !== 0) throw new Error("a data segment has no fixed address");
  return { address, bytes: reader.sized() };
}

/** A module that imports only functions. Its bodies and segments are views of the given bytes. */
export class WasmFile {
  constructor(bytes) {
    const reader = new Reader(bytes);
    this.header = reader.take(HEADER_BYTES);
    this.sections = [];
    while (reader.rest.length > 0) this.sections.push([reader.number(), reader.sized()]);
    this.imports = this.#read(SECTION.imports)[0].list(readImport);
    this.bodies = this.#read(SECTION.code)[0].list((code) => code.sized());
  }

  #read(wanted) {
    return this.sections.filter(([id]) => id === wanted).map(([, bytes]) => new Reader(bytes));
  }

  segments() {
    return this.#read(SECTION.data)[0].list(readSegment);
  }

  /** The name of each of `bodies` that has one. */
  names() {
    const section = this.#read(SECTION.custom).find((reader) => String(reader.sized()) === "name");
    while (section.number() !== FUNCTION_NAMES) section.sized();
    const names = [];
    for (const [index, name] of new Reader(section.sized()).list((r) => [r.number(), r.sized()])) {
      if (index >= this.imports.length) names[index - this.imports.length] = String(name);
    }
    return names;
  }

  /** For each of `bodies`, the types of its parameters. */
  parameters() {
    const types = this.#read(SECTION.types)[0].list((type) => [type.take(1), type.sized(), type.sized()][1]);
    return this.#read(SECTION.functions)[0].list((reader) => [...types[reader.number()]]);
  }

  /** The types of a function's locals after its parameters, and its code. */
  parts(at) {
    const body = new Reader(this.bodies[at]);
    return { locals: body.list((group) => Array(group.number()).fill(group.number())).flat(), code: body.rest };
  }

  /** Gives a function more locals, and the code that `change` makes of the old and of their indices. */
  rewrite(at, localTypes, change) {
    const { locals, code } = this.parts(at);
    const index = this.parameters()[at].length + locals.length;
    const groups = [...locals, ...localTypes].map((type) => Buffer.of(1, type));
    this.bodies[at] = join(list(groups), change(code, localTypes.map((_, offset) => index + offset)));
  }

  /** The module's bytes, with `imports` and `bodies` as they are now, and with these names only. */
  encode(names = []) {
    const changed = { [SECTION.imports]: list(this.imports.map(writeImport)), [SECTION.code]: list(this.bodies.map((body) => sized(body))) };
    const named = list(names.map((name, at) => join(number(this.imports.length + at), sized(name))));
    const sections = this.sections.filter(([id]) => id !== SECTION.custom).map(([id, bytes]) => [id, changed[id] ?? bytes]);
    if (names.length > 0) sections.push([SECTION.custom, join(sized("name"), [FUNCTION_NAMES], sized(named))]);
    return join(this.header, ...sections.map(([id, bytes]) => join([id], sized(bytes))));
  }
}
