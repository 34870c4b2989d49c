//! The wasm SIMD instructions of each operation that needs only a few of them. They give the values
//! of its loop. A boolean is a lane of zeros or of ones, whatever the lanes' width.

use super::{Op, Signature};
use crate::dtype::DType;

/// A step of a stack machine.
#[derive(Clone, Copy)]
pub enum Instruction {
    Operand(u8),
    /// What follows the prefix of vector instructions.
    Vector(u8),
}

const NOT: u8 = 0x4d;
const AND: u8 = 0x4e;
const OR: u8 = 0x50;
const XOR: u8 = 0x51;
const BIT_SELECT: u8 = 0x52;

const LANE_TYPES: [DType; 4] = [DType::Float32, DType::Float64, DType::Int32, DType::Int64];
const NONE: u8 = 0;

/// The operations that are one instruction, for each of `LANE_TYPES`.
const SINGLE: [(Op, [u8; 4]); 17] = [
    (Op::Add, [0xe4, 0xf0, 0xae, 0xce]),
    (Op::Subtract, [0xe5, 0xf1, 0xb1, 0xd1]),
    (Op::Multiply, [0xe6, 0xf2, 0xb5, 0xd5]),
    (Op::Divide, [0xe7, 0xf3, NONE, NONE]),
    (Op::Negative, [0xe1, 0xed, 0xa1, 0xc1]),
    (Op::Abs, [0xe0, 0xec, 0xa0, 0xc0]),
    (Op::Sqrt, [0xe3, 0xef, NONE, NONE]),
    (Op::Ceil, [0x67, 0x74, NONE, NONE]),
    (Op::Floor, [0x68, 0x75, NONE, NONE]),
    (Op::Trunc, [0x69, 0x7a, NONE, NONE]),
    (Op::Rint, [0x6a, 0x94, NONE, NONE]),
    (Op::Equal, [0x41, 0x47, 0x37, 0xd6]),
    (Op::NotEqual, [0x42, 0x48, 0x38, 0xd7]),
    (Op::Less, [0x43, 0x49, 0x39, 0xd8]),
    (Op::Greater, [0x44, 0x4a, 0x3b, 0xd9]),
    (Op::LessEqual, [0x45, 0x4b, 0x3d, 0xda]),
    (Op::GreaterEqual, [0x46, 0x4c, 0x3f, 0xdb]),
];

/// Code that leaves the result on the stack, and the width that its lanes must have, if any.
pub fn instructions(signature: Signature) -> Option<(Vec<Instruction>, Option<usize>)> {
    use Instruction::{Operand, Vector};
    let Signature { op, inputs: [first, second, _], output } = signature;
    let [a, b, c] = [Operand(0), Operand(1), Operand(2)];
    let plain = |code| Some([&[a, b][..op.arity()], &[Vector(code)]].concat());
    if op == Op::Select {
        let width = Some(output.width()).filter(|width| matches!(width, 4 | 8))?;
        return Some((vec![b, c, a, Vector(BIT_SELECT)], Some(width)));
    }
    if first == DType::Bool {
        let code = match op {
            Op::LogicalAnd | Op::BitwiseAnd => AND,
            Op::LogicalOr | Op::BitwiseOr => OR,
            Op::LogicalXor | Op::BitwiseXor => XOR,
            Op::LogicalNot | Op::Invert => NOT,
            _ => return None,
        };
        return Some((plain(code)?, None));
    }
    let column = LANE_TYPES.iter().position(|&dtype| dtype == first && dtype == second)?;
    let single =
        |op| Some(SINGLE.iter().find(|row| row.0 == op)?.1[column]).filter(|&code| code != NONE);
    let code = match op {
        Op::Square => vec![a, a, Vector(single(Op::Multiply)?)],
        // The first operand where it wins or is NaN.
        Op::Maximum | Op::Minimum => {
            let wins = Vector(single(if op == Op::Maximum { Op::Greater } else { Op::Less })?);
            vec![
                a,
                b,
                a,
                b,
                wins,
                a,
                a,
                Vector(single(Op::NotEqual)?),
                Vector(OR),
                Vector(BIT_SELECT),
            ]
        }
        _ => plain(single(op)?)?,
    };
    Some((code, Some(first.width())))
}
