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
        $crate::scalar::simd::Instruction::Vector(|code| _ = code.$method())
    };
}

/// [`Simd::Single`] of the instructions with these names.
macro_rules! lanes {
    ($($method:ident),*) => { $crate::scalar::simd::Simd::Single(&[$(vector!($method)),*]) };
}

pub(super) use {lanes, vector};

pub(super) const A: Instruction = Instruction::Operand(0);
pub(super) const B: Instruction = Instruction::Operand(1);
pub(super) const C: Instruction = Instruction::Operand(2);

const LANE_TYPES: [DType; 4] = [DType::Float32, DType::Float64, DType::Int32, DType::Int64];

/// An operation's vector code.
#[derive(Clone, Copy)]
pub(super) enum Simd {
    /// Its loop runs over each tile.
    None,
    /// One instruction for each of the first few of float32, float64, int32 and int64.
    Single(&'static [Instruction]),
    /// Code for those four dtypes, in the single instructions of other operations.
    Composed(fn(Lanes) -> Option<Vec<Instruction>>),
    /// One instruction, for booleans only.
    Booleans(Instruction),
    /// Code that only moves bits, for results of 4 or 8 bytes.
    AnyLanes(&'static [Instruction]),
}

/// The type of a vector's lanes, as a position in `LANE_TYPES`.
#[derive(Clone, Copy)]
pub(super) struct Lanes(usize);

impl Lanes {
    /// The one instruction of an operation on these lanes, if it has one.
    pub(super) fn of(self, op: Op) -> Option<Instruction> {
        let Simd::Single(instructions) = op.row().simd else { return None };
        instructions.get(self.0).copied()
    }
}

/// Code that leaves the result on the stack, and the width that its lanes must have, if any.
pub fn instructions(signature: Signature) -> Option<(Vec<Instruction>, Option<usize>)> {
    let Signature { op, inputs: [first, second, _], output } = signature;
    let plain = |instruction| [&[A, B][..op.arity()], &[instruction]].concat();
    let lanes = LANE_TYPES.iter().position(|&dtype| dtype == first && dtype == second).map(Lanes);
    match op.row().simd {
        Simd::None => None,
        Simd::Single(_) => Some((plain(lanes?.of(op)?), Some(first.width()))),
        Simd::Composed(code) => Some((code(lanes?)?, Some(first.width()))),
        Simd::Booleans(instruction) => (first == DType::Bool).then(|| (plain(instruction), None)),
        Simd::AnyLanes(code) => {
            matches!(output.width(), 4 | 8).then(|| (code.to_vec(), Some(output.width())))
        }
    }
}
