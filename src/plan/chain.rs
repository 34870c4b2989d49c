//! Writes the code of a chain of a formula: loops over one tile, whose addresses, steps and shape come
//! with each call. Numbers are operands like any other, so one module serves all constants and sizes.

use super::lanes::{Leaves, Writer, has_code, vector, word};
use super::modules::{Code, compiled};
use crate::cpu::assembler::{CompiledFunction, at};
use crate::cpu::formula::{Chain, Emitter, SCRATCH_BYTES};
use crate::cpu::walk::{Access, Cursor};
use crate::kernel::{Expr, ExprId, Lambda};
use std::mem::offset_of;
use std::rc::Rc;
use wasm_encoder::{BlockType, InstructionSink};

pub const CHAINS: Emitter = Emitter { has_code, compile };

// The parameters.
const CURSORS: u32 = 0;
const SCRATCHES: u32 = 1;
const SHAPE: u32 = 2;

/// The loop over a row repeats its vector until it has about so many nodes, up to four times.
const UNROLLED_NODES: usize = 32;

/// The loads of a chain, each of which names a cursor or a scratch.
struct Ports<'a> {
    lambda: &'a Lambda,
    accesses: &'a [Access],
    /// The elements between the loop's counter and the present vector, and those in it.
    ahead: usize,
    count: usize,
}

#[cfg_attr(not(debug_assertions), track_caller)]
fn compile(chain: &Chain) -> Option<Rc<dyn CompiledFunction>> {
    // The links, with a load before the first use of each other node, and one for each place to store.
    let (nodes, mut lambda, mut stores) = (chain.lambda.nodes(), Lambda::default(), Vec::new());
    let mut ids = vec![usize::MAX; nodes.len()];
    for id in chain.links.clone() {
        let (node, dtype) = &nodes[id];
        for &argument in node.arguments() {
            if let (usize::MAX, Some(place)) = (ids[argument], chain.places[argument]) {
                ids[argument] = lambda.read(place, nodes[argument].1);
            }
        }
        if !node.arguments().is_empty() {
            ids[id] = lambda.push(node.renumbered(&ids), *dtype);
            stores.extend(chain.places[id].map(|place| [ids[id], lambda.read(place, *dtype)]));
        }
    }
    let mut ports = Ports { lambda: &lambda, accesses: chain.accesses, ahead: 0, count: 1 };
    let mut code = Code { bytes: Vec::new(), pairs: 2 * lambda.nodes().len() as u32 + 4 };
    ports.loops(&mut Writer::new(&mut code.bytes, &lambda, &stores, &ports));
    compiled(&[code])
}

/// Pushes a field of a cursor.
fn field(code: &mut InstructionSink, cursor: usize, offset: usize) {
    code.local_get(CURSORS).i32_load(at(cursor * size_of::<Cursor>() + offset));
}

impl Ports<'_> {
    /// The locals for the row, the column, the number of columns, and a value that is needed twice.
    fn locals(&self) -> [u32; 4] {
        std::array::from_fn(|number| word(2 * self.lambda.nodes().len() + number))
    }

    /// The local for a strided load's step.
    fn step(&self, id: ExprId) -> u32 {
        word(self.lambda.nodes().len() + id)
    }

    fn port(&self, id: ExprId) -> Option<usize> {
        match self.lambda.nodes()[id].0 {
            Expr::Load { input, .. } => Some(input),
            _ => None,
        }
    }

    fn loops(&mut self, writer: &mut Writer) {
        let ([row, column, columns, _], nodes) = (self.locals(), self.lambda.nodes().len());
        writer.code.local_get(SHAPE).i32_const(0xffff).i32_and().local_set(columns);
        writer.code.loop_(BlockType::Empty).i32_const(0).local_set(column);
        for id in 0..nodes {
            self.start_row(&mut writer.code, id);
            writer.hoist(self, id);
        }
        // Each loop takes what the one before has left, with fewer elements to a round.
        let lanes = writer.lanes;
        let mut count = lanes * (UNROLLED_NODES / nodes).clamp(1, 4);
        while count > 0 {
            let has_room = |code: &mut InstructionSink| {
                code.local_get(column)
                    .i32_const(count as i32)
                    .i32_add()
                    .local_get(columns)
                    .i32_le_u();
            };
            has_room(&mut writer.code);
            writer.code.if_(BlockType::Empty).loop_(BlockType::Empty);
            for copy in 0..count.div_ceil(lanes) {
                (self.ahead, self.count) = (copy * lanes, count.min(lanes));
                writer.elements(self, count.min(lanes));
            }
            writer.code.local_get(column).i32_const(count as i32).i32_add().local_set(column);
            has_room(&mut writer.code);
            writer.code.br_if(0).end().end();
            count = if count > lanes { lanes } else { (count / 4).max(usize::from(count > 1)) };
        }
        writer.code.local_get(row).i32_const(1).i32_add().local_tee(row);
        writer.code.local_get(SHAPE).i32_const(16).i32_shr_u().i32_lt_u().br_if(0).end();
    }

    /// Sets a load's local to the address of its present row.
    fn start_row(&self, code: &mut InstructionSink, id: ExprId) {
        let (Some(port), [row, _, columns, _]) = (self.port(id), self.locals()) else { return };
        if self.access(id) != Access::Packed {
            field(code, port, offset_of!(Cursor, steps));
            code.local_set(self.step(id));
            field(code, port, offset_of!(Cursor, first));
            field(code, port, offset_of!(Cursor, down));
        } else {
            if port < self.accesses.len() {
                field(code, port, offset_of!(Cursor, values));
            } else {
                code.local_get(SCRATCHES).i32_const((port * SCRATCH_BYTES) as i32).i32_add();
            }
            code.local_get(columns).i32_const(self.lambda.dtype(id).width() as i32).i32_mul();
        }
        code.local_get(row).i32_mul().i32_add().local_set(word(id));
    }
}

impl Leaves for Ports<'_> {
    fn access(&self, id: ExprId) -> Access {
        let access = |port| self.accesses.get(port).copied().unwrap_or(Access::Packed);
        self.port(id).map_or(Access::Repeated, access)
    }

    fn address(&mut self, writer: &mut Writer, id: ExprId, lane: usize) -> usize {
        let ((node, dtype), [_, column, _, spare]) = (&self.lambda.nodes()[id], self.locals());
        let (access, is_gather) = (self.access(id), !node.arguments().is_empty());
        let (unit, mut offset) = (if is_gather { 1 } else { dtype.width() }, 0);
        let code = writer.code.local_get(word(id));
        match access {
            Access::Repeated => {}
            // Each element is visited once, and in order.
            Access::Strided => {
                code.local_get(word(id)).local_get(self.step(id)).i32_add().local_set(word(id));
            }
            Access::Dense | Access::Packed => {
                code.local_get(column).i32_const(unit as i32).i32_mul().i32_add();
                offset = (self.ahead + lane) * unit;
            }
        }
        let Expr::Load { input, ref at } = *node else { return offset };
        let [position] = at[..] else { return offset };
        code.local_get(vector(position)).i32x4_extract_lane(lane as u8).i32_add();
        code.i32_const(offset as i32).i32_add();
        // This is the bounds check of a gather.
        let count = if writer.is_dense(self, id) { self.count } else { 1 };
        writer.clamp(spare, &|code| {
            field(code, input, offset_of!(Cursor, table_length));
            code.i32_const(count as i32).i32_sub();
        });
        writer.code.i32_const(dtype.width() as i32).i32_mul();
        field(&mut writer.code, input, offset_of!(Cursor, table));
        writer.code.i32_add();
        0
    }

    fn value(&mut self, _: &mut Writer, _: ExprId) {
        unreachable!("a formula's only leaves are loads")
    }
}
