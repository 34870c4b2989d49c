//! The wasm SIMD instructions of each operation that needs only a few of them. They give the values
//! of its loop. A boolean is a lane of zeros or of ones, as wide as those of the other operands.

use super::row::dtypes::{DTypes, Includes};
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
    /// Picks four of the eight 32-bit words of two vectors.
    Words([u8; 4]),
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
    ($($method:ident),* $(; $borrowing:expr)?) => {
        $crate::scalar::simd::Simd::Single(&[$(vector!($method)),*], 0 $(| $borrowing)?)
    };
}

pub(super) use {lanes, vector};

pub(super) const A: Instruction = Instruction::Operand(0);
pub(super) const B: Instruction = Instruction::Operand(1);
pub(super) const C: Instruction = Instruction::Operand(2);

const LANE_TYPES: [DType; 7] = {
    use DType::*;
    [Float32, Float64, Int32, Int64, Int16, Int8, Uint8]
};

/// An operation's vector code.
#[derive(Clone, Copy)]
pub(super) enum Simd {
    /// Its loop runs over each tile.
    None,
    /// One instruction for each of the first few `LANE_TYPES`. Then the dtypes that borrow one: an
    /// unsigned dtype that of the signed, and a complex dtype that of its parts.
    Single(&'static [Instruction], DTypes),
    /// Code for a dtype, which may use the single instructions of other operations.
    Composed(fn(Lanes) -> Option<Vec<Instruction>>),
    /// Code that treats all bits alike.
    Bits(&'static [Instruction]),
}

/// The type of a vector's lanes.
#[derive(Clone, Copy)]
pub(super) struct Lanes(pub DType);

impl Lanes {
    /// The one instruction of an operation on these lanes, if it has one.
    #[inline(never)]
    pub(super) fn of(self, op: Op) -> Option<Instruction> {
        self.among(op.row().simd)
    }

    #[inline(never)]
    pub(super) fn among(self, simd: Simd) -> Option<Instruction> {
        let Simd::Single(instructions, borrowing) = simd else { return None };
        let lender = match self.0 {
            own if !borrowing.includes(own) => own,
            own if own.is_complex() => own.real(),
            own => DType::ALL[own as usize - 1],
        };
        instructions.get(LANE_TYPES.iter().position(|&dtype| dtype == lender)?).copied()
    }

    /// Of two shuffles, the one for complex64 or for complex128.
    pub(super) fn words(self, single: [u8; 4], double: [u8; 4]) -> Instruction {
        Instruction::Words(if self.0 == DType::Complex64 { single } else { double })
    }
}

#[inline(never)]
pub(super) fn code(instructions: &[Instruction]) -> Option<Vec<Instruction>> {
    Some(instructions.to_vec())
}

/// Code that leaves the result on the stack.
pub fn instructions(signature: Signature) -> Option<Vec<Instruction>> {
    let Signature { op, inputs: [first, second, _], .. } = signature;
    match op.row().simd {
        Simd::Bits(instructions) => code(instructions),
        Simd::Single(..) if first == second => {
            let own = Lanes(first).of(op)?;
            if op.arity() == 1 { code(&[A, own]) } else { code(&[A, B, own]) }
        }
        Simd::Composed(composed) => composed(Lanes(first)),
        Simd::Single(..) | Simd::None => None,
    }
}
