// Renumbers locals so that gzip finds more repeats: their numbers are a quarter of the compressed code.
import { GLOBAL_GET, LOCAL_GET, LOCAL_SET, LOCAL_TEE, instructionStarts } from "./instructions.mjs";

const I32 = 0x7f;
/** Only numbers of one byte are exchanged, which moves no code. */
const ONE_BYTE = 128;
/** The first parameter is usually the address of the result, and is as good where it is. */
const FRAME_POINTER = 1;
/** wasm-opt gives the most used locals the lowest numbers. */
const CANDIDATES = 20;
const PHRASE_BYTES = 6;
const WINDOW_BYTES = 32_000;
const HASH_BITS = 20;

/** A function's code, its locals' types, and for each local the places in the code that name it. */
function readFunction(module, at, parameters) {
  const { locals, code } = module.parts(at);
  const types = [...parameters, ...locals].slice(0, ONE_BYTE);
  const [starts, uses] = [instructionStarts(code), types.map(() => [])];
  for (const start of starts) {
    if (code[start] >= LOCAL_GET && code[start] <= LOCAL_TEE) uses[code[start + 1]]?.push(start + 1);
  }
  return { code, types, starts, uses };
}

function exchange({ code, uses }, first, second) {
  [uses[first], uses[second]] = [uses[second], uses[first]];
  for (const local of [first, second]) for (const place of uses[local]) code[place] = local;
}

/** Gives the pointer to the stack frame one number in all functions, whatever their parameters. */
export function alignFramePointers(module) {
  module.parameters().forEach((parameters, at) => {
    const own = readFunction(module, at, parameters);
    // A frame is made by `global.get, i32.const, i32.sub, local.tee`.
    const [first, , , fourth] = own.starts;
    if (own.code[first] !== GLOBAL_GET || own.code[fourth] !== LOCAL_TEE) return;
    const pointer = own.code[fourth + 1];
    const areWords = own.types[pointer] === I32 && own.types[FRAME_POINTER] === I32;
    // A local that took a parameter's number would not start as zero.
    if (!areWords || pointer < parameters.length || own.uses[pointer][0] !== fourth + 1) return;
    exchange(own, pointer, FRAME_POINTER);
    if (FRAME_POINTER >= parameters.length || own.uses[pointer].length === 0) return;
    const head = module.bodies[at].subarray(0, -own.code.length);
    module.bodies[at] = Buffer.concat([head, Buffer.of(LOCAL_GET, FRAME_POINTER, LOCAL_SET, pointer), own.code]);
  });
}

function phraseHash(code, start) {
  let hash = 0;
  for (let at = start; at < start + PHRASE_BYTES; at++) hash = Math.imul(hash + code[at] + 1, 0x9e3779b1);
  return hash >>> (32 - HASH_BITS);
}

/** Exchanges two locals wherever that makes a function more like the code before it. */
export function matchLocals(module) {
  const lastSeen = new Int32Array(2 ** HASH_BITS).fill(-WINDOW_BYTES);
  let position = 0;
  module.parameters().forEach((parameters, at) => {
    const own = readFunction(module, at, parameters);
    const lastStart = own.code.length - PHRASE_BYTES;
    const repeatsOf = (local) => {
      let repeats = 0;
      for (const place of own.uses[local]) {
        for (let start = Math.max(0, place + 1 - PHRASE_BYTES); start <= Math.min(place, lastStart); start++) {
          if (position + start - lastSeen[phraseHash(own.code, start)] < WINDOW_BYTES) repeats++;
        }
      }
      return repeats;
    };
    const words = [...own.types.keys()].filter((local) => local >= parameters.length && own.types[local] === I32);
    for (const [index, first] of words.slice(0, CANDIDATES).entries()) {
      for (const second of words.slice(index + 1, CANDIDATES)) {
        const before = repeatsOf(first) + repeatsOf(second);
        exchange(own, first, second);
        if (repeatsOf(first) + repeatsOf(second) <= before) exchange(own, first, second);
      }
    }
    for (let start = 0; start <= lastStart; start++) lastSeen[phraseHash(own.code, start)] = position + start;
    position += module.bodies[at].length;
  });
}
