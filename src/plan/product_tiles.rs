//! Writes the inner loop of products, `cpu::product::kernels::strips`, with relaxed SIMD's multiply-add.
//!
//! An engine that lacks one instruction of a module refuses all of it, so this loop cannot be
//! compiled in. It is a module of its own, which such an engine is free to refuse.

use crate::cpu::assembler::{Assembled, COMPILER, CompiledFunction, at};
use crate::cpu::{Block, LARGEST_SIDE, TileShape};
use std::cell::RefCell;
use std::mem::offset_of;
use std::rc::Rc;
use wasm_encoder::{BlockType, Function, InstructionSink, ValType};

// The parameters, which are those of `strips`.
const BLOCK: u32 = 0;
const STRIPS: u32 = 1;
const ACCUMULATE: u32 = 2;

// The start of the present strip, and of its result.
const STRIP: u32 = 3;
const OUT: u32 = 4;
// The steps between terms, the present term of the right matrix, and the number still to add.
const LEFT_STEP: u32 = 5;
const RIGHT_STEP: u32 = 6;
const RIGHT: u32 = 7;
const TERMS: u32 = 8;
/// Where the present row of results goes.
const TARGET: u32 = 9;

// The other locals come in runs. A line is a real row, or the real or the imaginary parts of a complex one.
const SIDE: u32 = LARGEST_SIDE as u32;
/// Each line's distance from the first, in the left matrix.
const OFFSETS: u32 = TARGET + 1;
/// The address of each line's present term.
const LEFTS: u32 = OFFSETS + SIDE;
/// The first of the vectors: the present element of the left matrix, in every lane.
const FACTOR: u32 = LEFTS + SIDE;
/// The present term of the right matrix.
const VALUES: u32 = FACTOR + 1;
/// The sums of each line in turn.
const SUMS: u32 = VALUES + SIDE;

const VECTOR_BYTES: usize = 16;
/// The terms in one turn of the unrolled loop.
const UNROLLED: usize = 4;

/// A shape's loop, or nothing if the engine has refused it.
type CachedTile = (TileShape, Option<Rc<dyn CompiledFunction>>);

thread_local! {
    static COMPILED: RefCell<Vec<CachedTile>> = const { RefCell::new(Vec::new()) };
}

/// The loop for a shape. There is none for integers, or where the engine refuses it.
pub fn fused_tile(shape: TileShape) -> Option<Rc<dyn CompiledFunction>> {
    let compiler = COMPILER.get().filter(|_| shape.dtype.is_inexact())?;
    COMPILED.with_borrow_mut(|compiled| {
        if let Some((_, function)) = compiled.iter().find(|entry| entry.0 == shape) {
            return function.clone();
        }
        let function = assemble(shape).compile(compiler);
        compiled.push((shape, function.clone()));
        function
    })
}

struct TileWriter {
    /// Of a lane, in bytes.
    width: usize,
    /// The lines in a row.
    parts: u32,
    lines: u32,
    vectors: u32,
}

fn assemble(TileShape { dtype, rows, vectors }: TileShape) -> Assembled {
    let (width, parts) = (dtype.real().width(), 1 + u32::from(dtype.is_complex()));
    let writer = TileWriter { width, parts, lines: rows as u32 * parts, vectors: vectors as u32 };
    let end = SUMS + writer.lines * writer.vectors;
    let mut function =
        Function::new([(FACTOR - STRIP, ValType::I32), (end - FACTOR, ValType::V128)]);
    writer.strips(&mut function.instructions());
    Assembled::new(&function)
}

/// Pushes the field of the block at this offset.
fn field<'c, 's>(code: &'c mut InstructionSink<'s>, offset: usize) -> &'c mut InstructionSink<'s> {
    code.local_get(BLOCK).i32_load(at(offset))
}

/// Pushes whether the block has this row.
fn has_row(code: &mut InstructionSink, row: u32) {
    field(code, offset_of!(Block, rows)).i32_const(row as i32).i32_gt_u();
}

/// Adds the number on the stack to a local.
fn advance(code: &mut InstructionSink, local: u32) {
    code.local_get(local).i32_add().local_set(local);
}

/// Ends a loop, which runs again unless that was the last of the turns that `counter` holds.
fn repeat(code: &mut InstructionSink, counter: u32) {
    code.local_get(counter).i32_const(1).i32_sub().local_tee(counter).br_if(0).end();
}

impl TileWriter {
    fn strips(&self, code: &mut InstructionSink) {
        field(code, offset_of!(Block, right.start)).local_set(STRIP);
        field(code, offset_of!(Block, out)).local_set(OUT);
        field(code, offset_of!(Block, left.column)).local_set(LEFT_STEP);
        field(code, offset_of!(Block, right.row)).local_set(RIGHT_STEP);
        for line in 0..self.lines {
            // Missing rows repeat the first, and are not stored.
            let (row, part) = (line / self.parts, line % self.parts);
            field(code, offset_of!(Block, left.row)).i32_const(row as i32).i32_mul();
            has_row(code.i32_const(0), row);
            code.select().i32_const(part as i32 * self.width as i32).i32_add();
            code.local_set(OFFSETS + line);
        }
        code.loop_(BlockType::Empty);
        self.sum_terms(code);
        for row in 0..self.lines / self.parts {
            has_row(code, row);
            code.if_(BlockType::Empty);
            self.store(code, row);
            code.end();
        }
        advance(field(code, offset_of!(Block, right.next)), STRIP);
        advance(code.i32_const((self.vectors as usize * VECTOR_BYTES) as i32), OUT);
        repeat(code, STRIPS);
        code.end();
    }

    fn sum_terms(&self, code: &mut InstructionSink) {
        for sum in SUMS..SUMS + self.lines * self.vectors {
            code.v128_const(0).local_set(sum);
        }
        for line in 0..self.lines {
            field(code, offset_of!(Block, left.start)).local_get(OFFSETS + line).i32_add();
            code.local_set(LEFTS + line);
        }
        field(code, offset_of!(Block, depth)).local_set(TERMS);
        code.local_get(STRIP).local_set(RIGHT);
        // A row's terms are mostly adjacent, or else gathered with those of the other rows.
        let element = self.width * self.parts as usize;
        self.unrolled_terms(code, element);
        self.unrolled_terms(code, self.width * self.lines as usize);

        code.local_get(TERMS).if_(BlockType::Empty).loop_(BlockType::Empty);
        self.add_term(code, 0, 0);
        for line in 0..self.lines {
            advance(code.local_get(LEFT_STEP), LEFTS + line);
        }
        advance(code.local_get(RIGHT_STEP), RIGHT);
        repeat(code, TERMS);
        code.end();
    }

    /// Adds all but the last few terms, if the left matrix has this step and the right one is packed.
    /// With constant steps, the addresses take next to no instructions.
    fn unrolled_terms(&self, code: &mut InstructionSink, left_step: usize) {
        let right_step = self.vectors as usize * VECTOR_BYTES;
        let has_terms = |code: &mut InstructionSink| {
            code.local_get(TERMS).i32_const(UNROLLED as i32).i32_ge_u();
        };
        has_terms(code);
        code.local_get(LEFT_STEP).i32_const(left_step as i32).i32_eq().i32_and();
        code.local_get(RIGHT_STEP).i32_const(right_step as i32).i32_eq().i32_and();
        code.if_(BlockType::Empty).loop_(BlockType::Empty);
        for term in 0..UNROLLED {
            self.add_term(code, term * left_step, term * right_step);
        }
        for line in 0..self.lines {
            advance(code.i32_const((UNROLLED * left_step) as i32), LEFTS + line);
        }
        advance(code.i32_const((UNROLLED * right_step) as i32), RIGHT);
        advance(code.i32_const(-(UNROLLED as i32)), TERMS);
        has_terms(code);
        code.br_if(0).end().end();
    }

    /// Adds the term that lies so many bytes past the present one in each matrix.
    fn add_term(&self, code: &mut InstructionSink, left: usize, right: usize) {
        for vector in 0..self.vectors {
            code.local_get(RIGHT)
                .v128_load(at(right + vector as usize * VECTOR_BYTES))
                .local_set(VALUES + vector);
        }
        for line in 0..self.lines {
            code.local_get(LEFTS + line);
            match self.width {
                4 => code.v128_load32_splat(at(left)),
                _ => code.v128_load64_splat(at(left)),
            };
            code.local_set(FACTOR);
            for vector in 0..self.vectors {
                let sum = SUMS + line * self.vectors + vector;
                code.local_get(FACTOR).local_get(VALUES + vector).local_get(sum);
                match self.width {
                    4 => code.f32x4_relaxed_madd(),
                    _ => code.f64x2_relaxed_madd(),
                };
                code.local_set(sum);
            }
        }
    }

    fn store(&self, code: &mut InstructionSink, row: u32) {
        field(code, offset_of!(Block, out_row)).i32_const(row as i32).i32_mul();
        code.local_get(OUT).i32_add().local_set(TARGET);
        for vector in 0..self.vectors {
            let sum = SUMS + row * self.parts * self.vectors + vector;
            let place = at(vector as usize * VECTOR_BYTES);
            if self.parts == 2 {
                self.turn(code.local_get(sum), sum + self.vectors);
                self.add(code, sum);
            }
            code.local_get(ACCUMULATE).if_(BlockType::Empty);
            self.add(code.local_get(sum).local_get(TARGET).v128_load(place), sum);
            code.end().local_get(TARGET).local_get(sum).v128_store(place);
        }
    }

    /// Adds the two vectors on the stack, into a local.
    fn add(&self, code: &mut InstructionSink, sum: u32) {
        match self.width {
            4 => code.f32x4_add(),
            _ => code.f64x2_add(),
        };
        code.local_set(sum);
    }

    /// Pushes the complex numbers of a local times `i`: the parts swap, and the real one is negated.
    fn turn(&self, code: &mut InstructionSink, z: u32) {
        let swapped = std::array::from_fn(|byte| (byte ^ self.width) as u8);
        let real_signs = match self.width {
            4 => bytemuck::cast([-0f32, 0.0, -0.0, 0.0]),
            _ => bytemuck::cast([-0f64, 0.0]),
        };
        code.local_get(z).local_get(z).i8x16_shuffle(swapped).v128_const(real_signs).v128_xor();
    }
}
