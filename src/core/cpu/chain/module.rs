//! Writes the wasm module of a chain. Constants and addresses are not part of it, so one module
//! serves every chain of the same operations.

use super::Link;
use crate::dtype::DType;
use crate::kernel::{Lambda, Node, NodeId};
use crate::scalar::simd::Instruction;

/// The header; the type `(i32, i32, i32) -> ()`; an import of memory; a function, and its export.
/// All names are empty. The number of the section of code follows.
const HEAD: &[u8] = b"\0asm\x01\0\0\0\
    \x01\x07\x01\x60\x03\x7f\x7f\x7f\0\
    \x02\x06\x01\0\0\x02\0\0\
    \x03\x02\x01\0\
    \x07\x04\x01\0\0\0\
    \x0a";

// The parameters. A local for each port's address follows, and then one for each value.
const LIST: u8 = 0;
const AT: u8 = 1;
const END: u8 = 2;
const PARAMETERS: usize = 3;

const LOOP: [u8; 2] = [0x03, 0x40];
const CLOSE: u8 = 0x0b;
const BR_IF: u8 = 0x0d;
const GET: u8 = 0x20;
const SET: u8 = 0x21;
const TEE: u8 = 0x22;
const LOAD_WORD: [u8; 2] = [0x28, 0];
const CONSTANT: u8 = 0x41;
const BELOW: u8 = 0x49;
const ADD: u8 = 0x6a;
const SHIFT_RIGHT: u8 = 0x76;
const I32: u8 = 0x7f;
const V128: u8 = 0x7b;
const VECTOR: u8 = 0xfd;
const LOAD: [u8; 4] = [VECTOR, 0x00, 0, 0];
const STORE: [u8; 4] = [VECTOR, 0x0b, 0, 0];
const SHUFFLE: [u8; 2] = [VECTOR, 0x0d];
const NEGATE_BYTES: [u8; 2] = [VECTOR, 0x61];

struct Code {
    bytes: Vec<u8>,
    /// Of a lane, in bytes.
    width: u8,
}

impl Code {
    #[inline(never)]
    fn put(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    /// `bytes`, and then a number in LEB128.
    #[inline(never)]
    fn with(&mut self, bytes: &[u8], number: usize) -> &mut Self {
        self.put(bytes);
        match number {
            ..128 => self.put(&[number as u8]),
            _ => self.with(&[number as u8 | 128], number >> 7),
        }
    }

    /// Pushes the address of a port's present elements.
    fn address(&mut self, port: usize, is_mask: bool, moves: bool) -> &mut Self {
        self.with(&[GET], PARAMETERS + port);
        match (moves, is_mask) {
            (false, _) => self,
            (_, false) => self.put(&[GET, AT, ADD]),
            _ => self.put(&[GET, AT, CONSTANT, self.width.ilog2() as u8, SHIFT_RIGHT, ADD]),
        }
    }

    /// Turns bytes of 0 or 1 into lanes of zeros or ones, or the reverse. The vector is on the
    /// stack, and in `local`.
    fn convert_mask(&mut self, local: usize, to_lanes: bool) -> &mut Self {
        let width = self.width;
        let source = |byte| if to_lanes { byte / width } else { byte * width % 16 };
        self.with(&[GET], local).put(&SHUFFLE).bytes.extend((0..16).map(source));
        self.put(&NEGATE_BYTES)
    }
}

/// The first `inputs` of `ports` are read, and the others written.
pub fn assemble(
    lambda: &Lambda,
    links: &[Link],
    ports: &[NodeId],
    inputs: usize,
    width: usize,
) -> Vec<u8> {
    let values: Vec<_> =
        ports[..inputs].iter().copied().chain(links.iter().map(|link| link.0)).collect();
    let local =
        |id| PARAMETERS + ports.len() + values.iter().take_while(|&&other| other != id).count();
    let is_mask = |id| lambda.dtype(id) == DType::Bool;
    // A vector's booleans take four bytes or two.
    let (load_mask, store_mask) = if width == 4 { (0x09, 0x5a) } else { (0x08, 0x59) };

    let code = &mut Code { bytes: Vec::new(), width: width as u8 };
    code.with(&[2], ports.len()).with(&[I32], values.len()).put(&[V128]);
    for port in 0..ports.len() {
        code.put(&[GET, LIST])
            .with(&LOAD_WORD, size_of::<usize>() * port)
            .with(&[SET], PARAMETERS + port);
    }
    // Constants are read before the loop, and the other inputs in it.
    for moves in [false, true] {
        code.put(if moves { &LOOP } else { &[] });
        for (port, &id) in ports[..inputs].iter().enumerate() {
            if moves == matches!(lambda.nodes()[id].0, Node::Constant(_)) {
                continue;
            }
            code.address(port, is_mask(id), moves);
            match is_mask(id) {
                true => code
                    .with(&[VECTOR, load_mask, 0, 0, TEE], local(id))
                    .convert_mask(local(id), true),
                false => code.put(&LOAD),
            }
            .with(&[SET], local(id));
        }
    }
    for (id, instructions) in links {
        let arguments = lambda.nodes()[*id].0.arguments();
        for &instruction in instructions {
            match instruction {
                Instruction::Operand(at) => code.with(&[GET], local(arguments[usize::from(at)])),
                Instruction::Vector(opcode) => code.with(&[VECTOR], opcode.into()),
            };
        }
        code.with(&[SET], local(*id));
    }
    for (port, &id) in ports.iter().enumerate().skip(inputs) {
        code.address(port, is_mask(id), true).with(&[GET], local(id));
        match is_mask(id) {
            true => code.convert_mask(local(id), false).put(&[VECTOR, store_mask, 0, 0, 0]),
            false => code.put(&STORE),
        };
    }
    code.put(&[GET, AT, CONSTANT, 16, ADD, TEE, AT, GET, END, BELOW, BR_IF, 0, CLOSE, CLOSE]);

    // The section holds one function. Each of the two goes after its length.
    for prefix in [&[1], HEAD] {
        let contents = std::mem::take(&mut code.bytes);
        code.with(prefix, contents.len()).put(&contents);
    }
    std::mem::take(&mut code.bytes)
}
