//! The wasm SIMD instructions of each operation that needs only a few of them. They give the values
//! of its loop. A boolean is a lane of zeros or of ones, whatever the lanes' width.

use super::{Op, Signature};
use crate::dtype::DType;
use wasm_encoder::InstructionSink;

/// A step of a stack machine.
#[derive(Clone, Copy)]
pub enum Instruction {
    /// Pushes the operand at this position.
    Operand(u8),
    /// Writes one vector instruction.
    Vector(fn(&mut InstructionSink)),
}

/// The instruction that this method of `InstructionSink` writes. Naming methods, and not variants
/// of `wasm_encoder::Instruction`, keeps the encoders of all other instructions out of the download.
macro_rules! vector {
    ($method:ident) => {
        Instruction::Vector(|code| _ = code.$method())
    };
}

const LANE_TYPES: [DType; 4] = [DType::Float32, DType::Float64, DType::Int32, DType::Int64];

/// For an operation that is one instruction, that instruction for the first few of `LANE_TYPES`.
fn single(op: Op) -> &'static [Instruction] {
    macro_rules! lanes {
        ($($method:ident),*) => { &[$(vector!($method)),*] };
    }
    match op {
        Op::Add => lanes!(f32x4_add, f64x2_add, i32x4_add, i64x2_add),
        Op::Subtract => lanes!(f32x4_sub, f64x2_sub, i32x4_sub, i64x2_sub),
        Op::Multiply => lanes!(f32x4_mul, f64x2_mul, i32x4_mul, i64x2_mul),
        Op::Divide => lanes!(f32x4_div, f64x2_div),
        Op::Negative => lanes!(f32x4_neg, f64x2_neg, i32x4_neg, i64x2_neg),
        Op::Abs => lanes!(f32x4_abs, f64x2_abs, i32x4_abs, i64x2_abs),
        Op::Sqrt => lanes!(f32x4_sqrt, f64x2_sqrt),
        Op::Ceil => lanes!(f32x4_ceil, f64x2_ceil),
        Op::Floor => lanes!(f32x4_floor, f64x2_floor),
        Op::Trunc => lanes!(f32x4_trunc, f64x2_trunc),
        Op::Rint => lanes!(f32x4_nearest, f64x2_nearest),
        Op::Equal => lanes!(f32x4_eq, f64x2_eq, i32x4_eq, i64x2_eq),
        Op::NotEqual => lanes!(f32x4_ne, f64x2_ne, i32x4_ne, i64x2_ne),
        Op::Less => lanes!(f32x4_lt, f64x2_lt, i32x4_lt_s, i64x2_lt_s),
        Op::Greater => lanes!(f32x4_gt, f64x2_gt, i32x4_gt_s, i64x2_gt_s),
        Op::LessEqual => lanes!(f32x4_le, f64x2_le, i32x4_le_s, i64x2_le_s),
        Op::GreaterEqual => lanes!(f32x4_ge, f64x2_ge, i32x4_ge_s, i64x2_ge_s),
        _ => &[],
    }
}

/// Code that leaves the result on the stack, and the width that its lanes must have, if any.
pub fn instructions(signature: Signature) -> Option<(Vec<Instruction>, Option<usize>)> {
    let Signature { op, inputs: [first, second, _], output } = signature;
    let [a, b, c] = [0, 1, 2].map(Instruction::Operand);
    let plain = |instruction| [&[a, b][..op.arity()], &[instruction]].concat();
    if op == Op::Select {
        let width = Some(output.width()).filter(|width| matches!(width, 4 | 8))?;
        return Some((vec![b, c, a, vector!(v128_bitselect)], Some(width)));
    }
    if first == DType::Bool {
        let instruction = match op {
            Op::LogicalAnd | Op::BitwiseAnd => vector!(v128_and),
            Op::LogicalOr | Op::BitwiseOr => vector!(v128_or),
            Op::LogicalXor | Op::BitwiseXor => vector!(v128_xor),
            Op::LogicalNot | Op::Invert => vector!(v128_not),
            _ => return None,
        };
        return Some((plain(instruction), None));
    }
    let column = LANE_TYPES.iter().position(|&dtype| dtype == first && dtype == second)?;
    let single = |op| single(op).get(column).copied();
    let code = match op {
        Op::Square => vec![a, a, single(Op::Multiply)?],
        // The first operand where it wins or is NaN.
        Op::Maximum | Op::Minimum => {
            let wins = single(if op == Op::Maximum { Op::Greater } else { Op::Less })?;
            let differs = single(Op::NotEqual)?;
            vec![a, b, a, b, wins, a, a, differs, vector!(v128_or), vector!(v128_bitselect)]
        }
        _ => plain(single(op)?),
    };
    Some((code, Some(first.width())))
}
