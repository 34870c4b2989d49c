//! Writes the SIMD code that evaluates a lambda along a row. Nests and chains put their loops around it.
//!
//! Every value is a vector, whose lowest lanes hold neighbouring elements: as many as fit of the widest
//! dtype. A value that is the same along the row is computed before it, and fills all its lanes.

use crate::cpu::assembler::{PARAMETERS, at};
use crate::cpu::walk::Access;
use crate::dtype::{DType, Element, Scalar};
use crate::kernel::{Expr, ExprId, Lambda};
use crate::scalar::simd::{Instruction, instructions};
use crate::scalar::{Op, Signature};
use wasm_encoder::InstructionSink;

pub const VECTOR_BYTES: usize = 16;
/// Where elements are loaded one by one, more lanes would only make the code longer.
const MOST_PIECES: usize = 4;

/// A node to store, and the load that says where.
pub type Store = [ExprId; 2];

/// Where the leaves of a lambda have their values.
pub trait Leaves {
    fn access(&self, id: ExprId) -> Access;
    /// Pushes the address of a load's element in one lane, less the offset that it gives.
    fn address(&mut self, writer: &mut Writer, id: ExprId, lane: usize) -> usize;
    /// Pushes a leaf that is no load.
    fn value(&mut self, writer: &mut Writer, id: ExprId);
}

pub struct Writer<'a> {
    pub code: InstructionSink<'a>,
    lambda: &'a Lambda,
    stores: &'a [Store],
    /// For each node, whether it changes along a row.
    pub is_inner: Vec<bool>,
    /// Of each node's lanes, in bytes. A boolean has those of the values that it was made from.
    widths: Vec<usize>,
    /// The most elements that one vector can take.
    pub lanes: usize,
}

/// The local for a node's address. Those past the nodes are for the loops.
pub fn word(number: usize) -> u32 {
    (PARAMETERS.len() + 2 * number) as u32
}

pub fn vector(node: ExprId) -> u32 {
    word(node) + 1
}

/// Whether the node can be compiled.
pub fn has_code(lambda: &Lambda, id: ExprId) -> bool {
    match lambda.nodes()[id] {
        (Expr::Apply { signature, .. }, _) => instructions(signature).is_some(),
        (Expr::Cast(from), to) => {
            cast(&mut InstructionSink::new(&mut Vec::new()), lambda.dtype(from), to, 0).is_some()
        }
        _ => true,
    }
}

/// Fills each byte of the vector on the stack from the one that `source` names.
fn shuffle(code: &mut InstructionSink, spare: u32, source: &dyn Fn(usize) -> usize) {
    code.local_tee(spare).local_get(spare);
    code.i8x16_shuffle(std::array::from_fn(|byte| (source(byte) % VECTOR_BYTES) as u8));
}

/// A vector with one element in every lane.
pub fn repeated(element: Element) -> [u8; VECTOR_BYTES] {
    std::array::from_fn(|byte| element.padded()[byte % element.dtype.width()])
}

fn splat(code: &mut InstructionSink, element: Element) {
    code.v128_const(i128::from_le_bytes(repeated(element)));
}

/// Converts the vector on the stack, if there is code for that. A boolean must have lanes of the new width.
fn cast(code: &mut InstructionSink, from: DType, to: DType, spare: u32) -> Option<()> {
    use DType::*;
    let (old, new) = (from.width(), to.width());
    let next = match (from, to) {
        _ if from == to || from.is_integer() && to.is_integer() && old == new => return Some(()),
        (Bool, _) => {
            splat(code, Scalar::Bool(true).to_element(to).ok()?);
            (code.v128_and(), to)
        }
        (_, Bool) => {
            let differs = instructions(Signature::exact(Op::NotEqual, from))?.pop()?;
            let Instruction::Vector(write) = differs else { return None };
            write(code.v128_const(0));
            return Some(());
        }
        _ if from.is_integer() && to.is_integer() && new < old || from.real() == to => {
            shuffle(code, spare, &|byte| byte / new * old + byte % new);
            return Some(());
        }
        (Int8, _) => (code.i16x8_extend_low_i8x16_s(), Int16),
        (Uint8, _) => (code.i16x8_extend_low_i8x16_u(), Int16),
        (Int16, _) => (code.i32x4_extend_low_i16x8_s(), Int32),
        (Uint16, _) => (code.i32x4_extend_low_i16x8_u(), Int32),
        (Int32, Int64 | Uint64) => (code.i64x2_extend_low_i32x4_s(), to),
        (Uint32, _) if new > old => (code.i64x2_extend_low_i32x4_u(), Int64),
        (Int32, Float32) => (code.f32x4_convert_i32x4_s(), to),
        (Int32, Float64 | Complex128) => (code.f64x2_convert_low_i32x4_s(), Float64),
        (Int64, Float32) => {
            code.local_tee(spare).i64x2_extract_lane(0).f32_convert_i64_s().f32x4_splat();
            (
                code.local_get(spare)
                    .i64x2_extract_lane(1)
                    .f32_convert_i64_s()
                    .f32x4_replace_lane(1),
                to,
            )
        }
        (Int64, Float64 | Complex128) => {
            code.local_tee(spare).i64x2_extract_lane(0).f64_convert_i64_s().f64x2_splat();
            code.local_get(spare).i64x2_extract_lane(1).f64_convert_i64_s();
            (code.f64x2_replace_lane(1), Float64)
        }
        // What int32 cannot hold becomes its least value, as these bytes do in either float.
        (Float32 | Float64, _) if to.is_integer() && (new < 4 || to == Int32) => {
            let limit = Scalar::Float(2_147_483_648.0).to_element(from).ok()?;
            code.local_tee(spare).v128_const(i128::from_le_bytes([0xfe; VECTOR_BYTES]));
            splat(code.local_get(spare), limit);
            let code = match from {
                Float32 => code.f32x4_lt().v128_bitselect().i32x4_trunc_sat_f32x4_s(),
                _ => code.f64x2_lt().v128_bitselect().i32x4_trunc_sat_f64x2_s_zero(),
            };
            (code, Int32)
        }
        (Float32, Float64) | (Complex64, Complex128) => (code.f64x2_promote_low_f32x4(), to),
        (Float64, Float32) | (Complex128, Complex64) => (code.f32x4_demote_f64x2_zero(), to),
        (Float32, Complex64) => (code.i64x2_extend_low_i32x4_u(), to),
        (Float64, Complex128) => (code.i64_const(0).i64x2_replace_lane(1), to),
        _ => return None,
    };
    cast(next.0, next.1, to, spare)
}

impl<'a> Writer<'a> {
    pub fn new(
        bytes: &'a mut Vec<u8>,
        lambda: &'a Lambda,
        stores: &'a [Store],
        leaves: &dyn Leaves,
    ) -> Self {
        let (code, is_inner, widths) = (InstructionSink::new(bytes), Vec::new(), Vec::new());
        let mut own = Self { code, lambda, stores, is_inner, widths, lanes: VECTOR_BYTES };
        for (id, (node, dtype)) in lambda.nodes().iter().enumerate() {
            let is_load = matches!(node, Expr::Load { .. });
            let (mut is_inner, mut width) = (own.is_place(id), dtype.width());
            is_inner |= leaves.access(id) != Access::Repeated;
            for &argument in node.arguments().iter().filter(|&&it| own.is_inner[it]) {
                is_inner = true;
                if *dtype == DType::Bool && !is_load {
                    width = width.max(own.widths[argument]);
                }
            }
            own.is_inner.push(is_inner);
            own.widths.push(width);
            if is_inner {
                let is_pieced = is_load && !own.is_dense(leaves, id);
                let most = if is_pieced { MOST_PIECES } else { VECTOR_BYTES };
                own.lanes = own.lanes.min(most).min(VECTOR_BYTES / width);
            }
        }
        own
    }

    fn is_place(&self, id: ExprId) -> bool {
        self.stores.iter().any(|store| store[1] == id)
    }

    /// Whether the node is a gather whose positions change along a row.
    pub fn is_gathered(&self, id: ExprId) -> bool {
        self.lambda.nodes()[id].0.arguments().iter().any(|&position| self.is_inner[position])
    }

    pub fn is_dense(&self, leaves: &dyn Leaves, id: ExprId) -> bool {
        matches!(leaves.access(id), Access::Dense | Access::Packed) && !self.is_gathered(id)
    }

    /// Computes a node before the row, if it is the same along it.
    pub fn hoist(&mut self, leaves: &mut dyn Leaves, id: ExprId) {
        if !self.is_inner[id] {
            self.compute(leaves, id, 1);
        }
    }

    /// Computes and stores so many elements from the present position on. Past `MOST_PIECES`, their
    /// number is a power of two.
    pub fn elements(&mut self, leaves: &mut dyn Leaves, count: usize) {
        for id in 0..self.widths.len() {
            let is_read = || self.lambda.needed_by(self.stores[0][0])[id];
            if self.is_inner[id] && (!self.is_place(id) || is_read()) {
                self.compute(leaves, id, count);
            }
        }
        for &[value, place] in self.stores {
            self.operand(value, self.widths[place]);
            if self.lambda.dtype(place) == DType::Bool {
                self.code.i8x16_neg();
            }
            self.code.local_set(vector(place));
            let (pieces, bytes) = self.pieces(leaves, place, count);
            for lane in 0..pieces {
                let to = at(leaves.address(self, place, lane));
                let (code, lane) = (self.code.local_get(vector(place)), lane as u8);
                match bytes {
                    1 => code.v128_store8_lane(to, lane),
                    2 => code.v128_store16_lane(to, lane),
                    4 => code.v128_store32_lane(to, lane),
                    8 => code.v128_store64_lane(to, lane),
                    _ => code.v128_store(to),
                };
            }
        }
    }

    /// In how many pieces some elements of a load are accessed, and the bytes of each.
    fn pieces(&self, leaves: &dyn Leaves, id: ExprId, count: usize) -> (usize, usize) {
        let is_whole = self.is_dense(leaves, id) && count.is_power_of_two();
        if is_whole { (1, count * self.widths[id]) } else { (count, self.widths[id]) }
    }

    /// Pushes a node's value. A boolean gets lanes of this width.
    fn operand(&mut self, id: ExprId, width: usize) {
        self.code.local_get(vector(id));
        let mut own = self.widths[id];
        while own != width && self.is_inner[id] && self.lambda.dtype(id) == DType::Bool {
            // All the bytes of a lane are equal, so these serve for any width.
            if own < width {
                self.code.i16x8_extend_low_i8x16_s();
                own *= 2;
            } else {
                self.code.local_get(vector(id)).i8x16_narrow_i16x8_s();
                own /= 2;
            }
        }
    }

    #[cfg_attr(not(debug_assertions), track_caller)]
    fn compute(&mut self, leaves: &mut dyn Leaves, id: ExprId, count: usize) {
        let ((node, dtype), width) = (&self.lambda.nodes()[id], self.widths[id]);
        match *node {
            Expr::Load { .. } => self.load(leaves, id, count),
            Expr::Cast(from) => {
                self.operand(from, width);
                cast(&mut self.code, self.lambda.dtype(from), *dtype, vector(id));
                if !self.is_inner[id] {
                    shuffle(&mut self.code, vector(id), &|byte| byte % width);
                }
            }
            Expr::Apply { signature, ref arguments } => {
                for instruction in instructions(signature).expect("each node has code") {
                    match instruction {
                        Instruction::Operand(at) => self.operand(arguments[usize::from(at)], width),
                        Instruction::Vector(write) => write(&mut self.code),
                        Instruction::Words(words) => {
                            let bytes = |byte: usize| 4 * words[byte / 4] + byte as u8 % 4;
                            self.code.i8x16_shuffle(std::array::from_fn(bytes));
                        }
                    }
                }
            }
            _ => leaves.value(self, id),
        }
        self.code.local_set(vector(id));
    }

    fn load(&mut self, leaves: &mut dyn Leaves, id: ExprId, count: usize) {
        let (pieces, bytes) = self.pieces(leaves, id, count);
        let from = at(leaves.address(self, id, 0));
        match bytes {
            1 => self.code.v128_load8_splat(from),
            2 => self.code.v128_load16_splat(from),
            4 => self.code.v128_load32_splat(from),
            8 => self.code.v128_load64_splat(from),
            _ => self.code.v128_load(from),
        };
        for lane in 1..pieces {
            self.code.local_set(vector(id));
            let from = at(leaves.address(self, id, lane));
            let (code, lane) = (self.code.local_get(vector(id)), lane as u8);
            match bytes {
                1 => code.v128_load8_lane(from, lane),
                2 => code.v128_load16_lane(from, lane),
                4 => code.v128_load32_lane(from, lane),
                _ => code.v128_load64_lane(from, lane),
            };
        }
        if self.lambda.dtype(id) == DType::Bool {
            self.code.i8x16_neg();
        }
    }

    /// Lowers the unsigned word on the stack to at most what `highest` pushes.
    pub fn clamp(&mut self, spare: u32, highest: &dyn Fn(&mut InstructionSink)) {
        highest(self.code.local_tee(spare));
        highest(self.code.local_get(spare));
        self.code.i32_lt_u().select();
    }
}
