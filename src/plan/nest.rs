//! Writes the wasm code of a nest: loops over a box of known shape, which evaluate a lambda and store
//! its values.

use super::lanes::{Leaves, VECTOR_BYTES, Writer, repeated, vector, word};
use super::modules::{Code, TABLE};
use super::{CONSTANTS, Vector};
use crate::cpu::assembler::at;
use crate::cpu::walk::Access;
use crate::dtype::DType;
use crate::kernel::{Expr, ExprId, Lambda, MemoryView};
use crate::layout::{Layout, Space};
use wasm_encoder::{BlockType, InstructionSink};

/// The number of a buffer, and how many elements it has room for.
pub type Memory = (usize, usize);

pub struct Nest<'a> {
    /// Each of its nodes must have code.
    pub lambda: &'a Lambda,
    /// The node to store, and the load that says where. Positions take effect in C order.
    pub value: ExprId,
    pub place: ExprId,
    pub shape: &'a [usize],
    pub operands: &'a [MemoryView<'a, Memory>],
}

struct Loops<'a> {
    nest: &'a Nest<'a>,
    space: Space,
    constants: &'a mut Vec<Vector>,
}

impl Nest<'_> {
    /// Adds what it needs to `constants`.
    pub fn write(&self, constants: &mut Vec<Vector>) -> Code {
        let positions =
            Layout { shape: self.shape.to_vec(), strides: vec![0; self.shape.len()], offset: 0 };
        let space = self.lambda.space(self.operands, &positions);
        let (mut bytes, pairs) =
            (Vec::new(), (self.lambda.nodes().len() + space.rank() + 1) as u32);
        let (mut loops, stores) =
            (Loops { nest: self, space, constants }, [[self.value, self.place]]);
        loops.write(&mut Writer::new(&mut bytes, self.lambda, &stores, &loops));
        Code { bytes, pairs }
    }
}

/// Pushes the address of a buffer.
fn base(code: &mut InstructionSink, buffer: usize) {
    code.local_get(TABLE).i32_load(at(buffer * size_of::<u32>()));
}

impl<'a> Loops<'a> {
    fn nodes(&self) -> &'a [(Expr, DType)] {
        self.nest.lambda.nodes()
    }

    /// The local for the position along an axis. That past the last is for a value that is needed twice.
    fn counter(&self, axis: usize) -> u32 {
        word(self.nodes().len() + axis)
    }

    fn last_axis(&self) -> usize {
        self.space.rank() - 1
    }

    fn inner_stride(&self, id: ExprId) -> isize {
        self.space.walks[id].strides[self.last_axis()]
    }

    /// How far a load moves from the start of a row to its end.
    fn row_reach(&self, id: ExprId) -> i64 {
        self.inner_stride(id) as i64 * (self.space.shape[self.last_axis()] as i64 - 1)
    }

    /// Whether the node is a load whose rows are longer than its buffer, as in a branch that is not selected.
    fn overshoots(&self, id: ExprId) -> bool {
        let Expr::Load { input, .. } = self.nodes()[id].0 else { return false };
        self.row_reach(id).unsigned_abs() >= self.nest.operands[input].memory.1 as u64
    }

    /// Whether a load finds each element's address on its own.
    fn is_scattered(&self, writer: &Writer, id: ExprId) -> bool {
        self.overshoots(id) || writer.is_gathered(id)
    }

    #[cfg_attr(not(debug_assertions), track_caller)]
    fn write(&mut self, writer: &mut Writer) {
        let (place, last) = (self.nest.place, self.last_axis());
        // Two lanes could have the same place.
        let may_collide = self.inner_stride(place) == 0 || self.is_scattered(writer, place);
        let lanes = if may_collide { 1 } else { writer.lanes };
        for axis in 0..last {
            writer.code.i32_const(0).local_set(self.counter(axis)).loop_(BlockType::Empty);
        }
        for id in 0..self.nodes().len() {
            if matches!(self.nodes()[id].0, Expr::Load { .. }) && !self.is_scattered(writer, id) {
                self.checked_address(writer, id, None);
                writer.code.local_set(word(id));
            }
            writer.hoist(self, id);
        }
        let (length, mut done) = (self.space.shape[last], 0);
        while done < length {
            let left = length - done;
            let count = lanes.min(if left < 4 { left } else { 1 << left.ilog2() });
            writer.code.i32_const(done as i32).local_set(self.counter(last));
            if left >= 2 * count {
                writer.code.loop_(BlockType::Empty);
            }
            writer.elements(self, count);
            done = length - left % count;
            if left >= 2 * count {
                self.end_loop(&mut writer.code, last, count, done);
            }
        }
        for axis in (0..last).rev() {
            self.end_loop(&mut writer.code, axis, 1, self.space.shape[axis]);
        }
    }

    fn end_loop(&self, code: &mut InstructionSink, axis: usize, step: usize, end: usize) {
        let counter = self.counter(axis);
        code.local_get(counter).i32_const(step as i32).i32_add().local_tee(counter);
        code.i32_const(end as i32).i32_lt_u().br_if(0).end();
    }

    fn constant(&mut self, code: &mut InstructionSink, value: Vector) {
        base(code, CONSTANTS);
        code.v128_load(at(self.constants.len() * VECTOR_BYTES));
        self.constants.push(value);
    }

    /// Pushes where a node's walk is, in a lane at the present position or else at the start of the row.
    fn walk(&self, code: &mut InstructionSink, id: ExprId, lane: Option<usize>) {
        let ahead = (lane.unwrap_or(0) as isize).wrapping_mul(self.inner_stride(id));
        code.i32_const(self.space.walks[id].offset.wrapping_add(ahead) as i32);
        for axis in 0..self.last_axis() + usize::from(lane.is_some()) {
            let (stride, counter) = (self.space.walks[id].strides[axis], self.counter(axis));
            if stride != 0 {
                code.local_get(counter).i32_const(stride as i32).i32_mul().i32_add();
            }
        }
    }

    /// Pushes the address of a load's element in a lane, or else of the first in its row. This is the
    /// bounds check of a plan's code: an address that cannot be proved good now is clamped, so that the
    /// element, or the whole row, lies within its buffer.
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn checked_address(&self, writer: &mut Writer, id: ExprId, lane: Option<usize>) {
        let (Expr::Load { input, at: positions }, dtype) = &self.nodes()[id] else {
            unreachable!("only a load has an address")
        };
        let MemoryView { memory: (buffer, capacity), layout, .. } = self.nest.operands[*input];
        base(&mut writer.code, buffer);
        self.walk(&mut writer.code, id, lane);
        for (&position, &stride) in positions.iter().zip(&layout.strides) {
            writer.code.local_get(vector(position)).i32x4_extract_lane(lane.unwrap_or(0) as u8);
            writer.code.i32_const(stride as i32).i32_mul().i32_add();
        }
        let walk = &self.space.walks[id];
        let (mut least, mut most) = (walk.offset as i64, walk.offset as i64);
        for (&length, &stride) in self.space.shape.iter().zip(&walk.strides) {
            *(if stride < 0 { &mut least } else { &mut most }) +=
                stride as i64 * (length as i64 - 1);
        }
        if !positions.is_empty() || least < 0 || most >= capacity as i64 {
            let reach = if lane.is_some() { 0 } else { self.row_reach(id) };
            let highest = capacity as i64 - 1 - reach.abs();
            assert!(highest >= 0, "a buffer that is read has elements");
            writer.code.i32_const(reach.min(0) as i32).i32_add();
            writer
                .clamp(self.counter(self.space.rank()), &|code| _ = code.i32_const(highest as i32));
            writer.code.i32_const(reach.min(0) as i32).i32_sub();
        }
        writer.code.i32_const(dtype.width() as i32).i32_mul().i32_add();
    }
}

impl Leaves for Loops<'_> {
    fn access(&self, id: ExprId) -> Access {
        match self.inner_stride(id) {
            0 => Access::Repeated,
            1 if !self.overshoots(id) => Access::Dense,
            _ => Access::Strided,
        }
    }

    fn address(&mut self, writer: &mut Writer, id: ExprId, lane: usize) -> usize {
        if self.is_scattered(writer, id) {
            self.checked_address(writer, id, Some(lane));
            return 0;
        }
        let step = self.inner_stride(id) as i32 * self.nodes()[id].1.width() as i32;
        let code = writer.code.local_get(word(id));
        if step != 0 {
            code.local_get(self.counter(self.last_axis())).i32_const(step).i32_mul().i32_add();
            code.i32_const(step * lane as i32).i32_add();
        }
        0
    }

    fn value(&mut self, writer: &mut Writer, id: ExprId) {
        match self.nodes()[id] {
            (Expr::Constant(element), dtype) => {
                let mut bytes = repeated(element);
                if dtype == DType::Bool {
                    bytes = [bytes[0].wrapping_neg(); VECTOR_BYTES];
                }
                self.constant(&mut writer.code, bytemuck::cast(bytes));
            }
            (Expr::Coordinate(_), _) => {
                let step = self.inner_stride(id) as i32;
                self.walk(&mut writer.code, id, (step != 0).then_some(0));
                writer.code.i32x4_splat();
                if step != 0 {
                    self.constant(&mut writer.code, bytemuck::cast([0, step, 2 * step, 3 * step]));
                    writer.code.i32x4_add();
                }
            }
            _ => unreachable!("a plan's lambdas have no such nodes"),
        }
    }
}
