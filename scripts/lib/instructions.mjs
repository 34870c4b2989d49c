// Steps through a function's code, far enough to tell instructions from their operands.
import { Reader } from "./wasm.mjs";

export const [LOCAL_GET, LOCAL_SET, LOCAL_TEE, GLOBAL_GET] = [0x20, 0x21, 0x22, 0x23];
const [BR_TABLE, EXTENDED, VECTOR] = [0x0e, 0xfc, 0xfd];

// Runs of opcodes: the first, the last, and the numbers and then the plain bytes that follow each.
const OPERANDS = {
  plain: [
    [0x00, 0x01, 0, 0],
    [0x02, 0x04, 1, 0],
    [0x05, 0x05, 0, 0],
    [0x0b, 0x0b, 0, 0],
    [0x0c, 0x0e, 1, 0],
    [0x0f, 0x0f, 0, 0],
    [0x10, 0x10, 1, 0],
    [0x11, 0x11, 2, 0],
    [0x1a, 0x1b, 0, 0],
    [0x1c, 0x1c, 0, 2],
    [0x20, 0x26, 1, 0],
    [0x28, 0x3e, 2, 0],
    [0x3f, 0x42, 1, 0],
    [0x43, 0x43, 0, 4],
    [0x44, 0x44, 0, 8],
    [0x45, 0xc4, 0, 0],
    [0xd0, 0xd0, 1, 0],
    [0xd1, 0xd1, 0, 0],
  ],
  [EXTENDED]: [
    [0x00, 0x07, 0, 0],
    [0x0a, 0x0a, 2, 0],
    [0x0b, 0x0b, 1, 0],
    [0x0f, 0x11, 1, 0],
  ],
  [VECTOR]: [
    [0x00, 0x0b, 2, 0],
    [0x0c, 0x0d, 0, 16],
    [0x0e, 0x14, 0, 0],
    [0x15, 0x22, 0, 1],
    [0x23, 0x53, 0, 0],
    [0x54, 0x5b, 2, 1],
    [0x5c, 0x5d, 2, 0],
    [0x5e, 0x113, 0, 0],
  ],
};

/** Where each instruction starts. */
export function instructionStarts(code) {
  const [reader, starts] = [new Reader(code), []];
  while (reader.rest.length > 0) {
    starts.push(code.length - reader.rest.length);
    const [first] = reader.take(1);
    const [runs, opcode] = OPERANDS[first] ? [OPERANDS[first], reader.number()] : [OPERANDS.plain, first];
    const run = runs.find(([low, high]) => low <= opcode && opcode <= high);
    if (!run) throw new Error(`the operands of instruction ${first}, ${opcode} are not known`);
    if (first === BR_TABLE) reader.list((labels) => labels.number());
    for (let count = 0; count < run[2]; count++) reader.number();
    reader.take(run[3]);
  }
  return starts;
}
