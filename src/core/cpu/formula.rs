//! Evaluates an elementwise expression a tile at a time. At first each operation runs its own loop
//! over the tile. Once a formula has done enough work to repay compiling, each chain of operations
//! that have SIMD code becomes one loop, which reads its operands where they lie.

use super::assembler::CompiledFunction;
use super::gather::pick;
use super::walk::{self, Access, Cursor, Extents, MOST_AXES};
use super::{Bytes, run_bounds};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Expr, ExprId, Lambda};
use crate::scalar::{Interval, Loop};
use std::cell::{Cell, RefCell};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::rc::Rc;
use std::slice::{from_raw_parts, from_raw_parts_mut};

const TILE_BYTES: usize = 4096;
/// So many elements of any dtype fit one tile.
pub const ONE_TILE: usize = TILE_BYTES / 16;
/// A cache line longer than a tile, or all would compete for the same sets of the cache.
pub const SCRATCH_BYTES: usize = TILE_BYTES + 64;
const SCRATCHES_ON_STACK: usize = 32;
/// The elements of a tile that needs no scratch. An engine changes to its optimised code only between calls.
const LARGE_TILE: usize = 1 << 14;
/// Until a formula is compiled, rows of this length are better used where they lie than packed together.
const LONE_ROW: usize = 32;

/// Compiling takes about as long as it would have saved on so many elements.
const ELEMENTS_TO_COMPILE: usize = 1 << 18;
/// What a call counts for besides its elements.
const ELEMENTS_PER_CALL: usize = 64;
/// Engines take more than linear time to optimise a longer chain.
const LONGEST_CHAIN: usize = 96;
/// Of one formula, for different ways in which its operands lie.
const MOST_VARIANTS: usize = 8;
const BUCKETS: usize = 256;
const BUCKET_SIZE: usize = 4;

thread_local! {
    /// A hash table, in whose buckets a new formula replaces the oldest.
    static CACHE: RefCell<[[Option<Rc<Formula>>; BUCKET_SIZE]; BUCKETS]> =
        const { RefCell::new([const { [const { None }; BUCKET_SIZE] }; BUCKETS]) };
    /// There is none outside wasm.
    pub static EMITTER: Cell<Option<Emitter>> = const { Cell::new(None) };
}

/// Writes and compiles chains. It lies outside this crate, to be built for size.
#[derive(Clone, Copy)]
pub struct Emitter {
    pub has_code: fn(&Lambda, ExprId) -> bool,
    /// The function takes the address of the cursors, that of the scratches, and a tile's
    /// `rows << 16 | columns`. There is none if the host refuses.
    pub compile: fn(&Chain) -> Option<Rc<dyn CompiledFunction>>,
}

/// Some nodes of a formula, all of which have code.
pub struct Chain<'a> {
    pub lambda: &'a Lambda,
    pub links: Range<ExprId>,
    /// For each node whose values are in memory, the number of its cursor or, past those, of its scratch.
    pub places: &'a [Option<usize>],
    /// Of each cursor.
    pub accesses: &'a [Access],
}

pub struct Formula {
    key: Vec<u32>,
    /// Its only leaves are loads, whose inputs are cursors. A gather has one position, and a counter.
    pub(super) lambda: Lambda,
    /// Of each cursor. The last is the output.
    pub dtypes: Vec<DType>,
    /// The work for one element, in additions.
    pub cost: f64,
    plain: Rc<Steps>,
    variants: RefCell<Vec<(Vec<Access>, Rc<Steps>)>>,
    /// The elements for which there has been no variant, since the last was made.
    work: Cell<usize>,
}

#[derive(Default)]
struct Steps {
    steps: Vec<TileStep>,
    /// Each cursor has the scratch of its own number. One for gathers follows, and then those of results.
    scratches: usize,
    has_chains: bool,
    /// The last step writes the output where it lies, and not to its `values`.
    stores: bool,
}

/// A cursor or a scratch, and the width of its elements.
type Place = (usize, usize);

enum TileStep {
    Load(usize),
    Loop { routine: Loop, sources: [Place; 3], result: Place },
    Gather { table: usize, positions: Place, result: Place },
    Chain(Rc<dyn CompiledFunction>),
}

fn cursor_of(node: &Expr) -> Option<usize> {
    match node {
        Expr::Load { input, at } if at.is_empty() => Some(*input),
        _ => None,
    }
}

/// Where the chain that starts at a node ends. It is empty if that has no code.
fn chain_end(lambda: &Lambda, start: ExprId, accesses: &[Access], emitter: Emitter) -> ExprId {
    let (mut end, mut links, mut widest) = (start, 0, 1);
    for (id, (node, dtype)) in lambda.nodes().iter().enumerate().skip(start).take(LONGEST_CHAIN) {
        if cursor_of(node).is_some() {
            continue;
        }
        let widths = node.arguments().iter().map(|&own| lambda.dtype(own).width());
        let width = widths.fold(dtype.width(), usize::max);
        let is_packed =
            matches!(*node, Expr::Load { input, .. } if accesses[input] == Access::Packed);
        // The widest value sets the number of lanes for a whole chain.
        if is_packed || !(emitter.has_code)(lambda, id) || links > 2 && width > 2 * widest {
            break;
        }
        (end, links, widest) = (id + 1, links + 1, widest.max(width));
    }
    end
}

impl Steps {
    /// With no emitter, `accesses` only counts the cursors. There are no steps if the host refuses a chain.
    #[inline(never)]
    fn new(lambda: &Lambda, accesses: &[Access], emitter: Option<Emitter>) -> Option<Self> {
        let (nodes, cursors) = (lambda.nodes(), accesses.len());
        let (mut last_uses, mut places) = (vec![0; nodes.len()], Vec::new());
        for (id, (node, _)) in nodes.iter().enumerate() {
            node.arguments().iter().for_each(|&argument| last_uses[argument] = id);
            places.push(cursor_of(node));
        }
        // For each scratch, the last node that reads it. That of a cursor is 0 until it is loaded.
        let (mut own, mut readers, mut next) = (Self::default(), vec![0; cursors + 1], 0);
        while let Some(start) = (next..nodes.len()).find(|&id| places[id].is_none()) {
            next = emitter.map_or(start, |emitter| chain_end(lambda, start, accesses, emitter));
            let chains = emitter.filter(|_| next > start);
            next = next.max(start + 1);
            for id in start..next {
                for &argument in nodes[id].0.arguments() {
                    if let Some(cursor) = cursor_of(&nodes[argument].0)
                        && (chains.is_none() || accesses[cursor] == Access::Packed)
                        && std::mem::replace(&mut readers[cursor], 1) == 0
                    {
                        own.steps.push(TileStep::Load(cursor));
                    }
                }
                if id == lambda.result() {
                    places[id] = Some(cursors - 1);
                } else if places[id].is_none() && (chains.is_none() || last_uses[id] >= next) {
                    let free =
                        (cursors + 1..readers.len()).find(|&scratch| readers[scratch] < start);
                    let scratch = free.unwrap_or(readers.len());
                    readers.resize(readers.len().max(scratch + 1), 0);
                    (readers[scratch], places[id]) = (last_uses[id], Some(scratch));
                }
            }
            let place = |id: ExprId| (places[id].unwrap_or(0), lambda.dtype(id).width());
            let ((node, dtype), mut sources, result) = (&nodes[start], [(0, 0); 3], place(start));
            sources.iter_mut().zip(node.arguments()).for_each(|(to, &from)| *to = place(from));
            let step = match (chains, node) {
                (Some(emitter), _) => {
                    let chain = Chain { lambda, links: start..next, places: &places, accesses };
                    TileStep::Chain((emitter.compile)(&chain)?)
                }
                (_, &Expr::Load { input, .. }) => {
                    own.steps.push(TileStep::Load(input));
                    TileStep::Gather { table: input, positions: sources[0], result }
                }
                (_, &Expr::Apply { signature, .. }) => {
                    TileStep::Loop { routine: Loop::new(signature), sources, result }
                }
                _ => {
                    let routine = Loop::cast(lambda.dtype(node.arguments()[0]), *dtype);
                    TileStep::Loop { routine, sources, result }
                }
            };
            own.steps.push(step);
            own.has_chains |= chains.is_some();
            own.stores = chains.is_some() && accesses[cursors - 1] != Access::Packed;
        }
        own.scratches = readers.len();
        Some(own)
    }
}

impl Formula {
    /// The formula that has this key. Where there is none yet, `make` gives its lambda and the dtypes
    /// of its inputs, or declines.
    #[inline(never)]
    pub fn of(
        key: &[u32],
        make: &mut dyn FnMut() -> Option<(Lambda, Vec<DType>)>,
    ) -> Option<Rc<Self>> {
        let hash = key.iter().fold(0u32, |hash, &word| (hash ^ word).wrapping_mul(0x9e37_79b1));
        CACHE.with_borrow_mut(|cache| {
            let bucket = &mut cache[(hash >> (u32::BITS - BUCKETS.ilog2())) as usize];
            if let Some(known) = bucket.iter().flatten().find(|known| known.key.iter().eq(key)) {
                return Some(Rc::clone(known));
            }
            let (mut lambda, mut dtypes) = make()?;
            let (result, dtype) = (lambda.result(), lambda.dtype(lambda.result()));
            if cursor_of(&lambda.nodes()[result].0).is_some() {
                lambda.push(Expr::Cast(result), dtype);
            }
            dtypes.push(dtype);
            let plain = Rc::new(Steps::new(&lambda, &vec![Access::Packed; dtypes.len()], None)?);
            let (key, (variants, work)) = (key.to_vec(), Default::default());
            let costs = lambda.nodes().iter().map(|(node, _)| match node {
                Expr::Apply { signature, .. } => signature.op.cost(),
                _ => 0,
            });
            let cost = costs.sum::<usize>().max(1) as f64;
            let own = Self { key, lambda, dtypes, cost, plain, variants, work };
            let mut moved = Some(Rc::new(own));
            bucket.iter_mut().for_each(|entry| std::mem::swap(entry, &mut moved));
            bucket[0].clone()
        })
    }

    pub fn is_copy(&self) -> bool {
        matches!(self.lambda.nodes(), [(_, from), (Expr::Cast(_), to)] if from == to)
    }

    /// The steps for cursors that have chosen their accesses.
    #[inline]
    fn steps(&self, cursors: &[Cursor], size: usize) -> Rc<Steps> {
        let accesses = || cursors.iter().map(|cursor| cursor.access);
        let mut variants = self.variants.borrow_mut();
        if let Some(known) = variants.iter().find(|known| accesses().eq(known.0.iter().copied())) {
            return Rc::clone(&known.1);
        }
        self.work.set(self.work.get().saturating_add(size).saturating_add(ELEMENTS_PER_CALL));
        if self.work.get() < ELEMENTS_TO_COMPILE || variants.len() == MOST_VARIANTS {
            return Rc::clone(&self.plain);
        }
        self.work.set(0);
        let accesses: Vec<_> = accesses().collect();
        let steps = Steps::new(&self.lambda, &accesses, EMITTER.get());
        let steps = steps.map_or_else(|| Rc::clone(&self.plain), Rc::new);
        variants.push((accesses, Rc::clone(&steps)));
        steps
    }

    /// Fills the last cursor's elements from the others'. It gives bounds on the integers of the input
    /// that is `measured`.
    ///
    /// # Safety
    /// The extents must not be empty, and the cursors must have the formula's dtypes. All elements must be
    /// valid, and the last cursor's writable. An input that shares memory with the output must say so. It
    /// must lie exactly as the output does unless `is_shifted`, which allows `ONE_TILE` elements on two axes.
    #[inline(never)]
    pub unsafe fn run(
        &self,
        extents: &Extents,
        cursors: &mut [Cursor],
        is_shifted: bool,
        measured: Option<usize>,
    ) -> Result<Option<Interval>> {
        let (size, has_short_rows) = (extents.size(), extents.has_short_rows());
        let mut is_dense = true;
        for cursor in &mut *cursors {
            cursor.choose_access(has_short_rows);
            is_dense &= cursor.access == Access::Dense && !cursor.is_aliased && !cursor.is_counter;
        }
        // Compiling gains nothing for one operation on a dense row.
        if let Some(TileStep::Loop { routine, sources, result }) = self.plain.steps.last()
            && is_dense
            && extents.rank <= 1
            && self.lambda.nodes().len() == cursors.len()
            && measured.is_none()
            && (size <= LARGE_TILE || !routine.is_staged())
        {
            let read = |&(cursor, width): &Place| {
                // SAFETY: the row is valid, and apart from the output.
                unsafe { from_raw_parts(cursors[cursor].first.cast_const(), size * width) }
            };
            // SAFETY: as above.
            let out = unsafe { from_raw_parts_mut(cursors[result.0].first, size * result.1) };
            routine.run(out, &[read(&sources[0]), read(&sources[1]), read(&sources[2])]);
            return Ok(None);
        }
        let steps = if is_shifted { &self.plain } else { &self.steps(cursors, size) };

        let (mut tile, mut down) = (*extents, 1);
        if size > ONE_TILE || extents.rank > 2 {
            let room = match steps.steps[..] {
                [TileStep::Chain(_)] if steps.stores && measured.is_none() => LARGE_TILE,
                _ => {
                    let widths = self.lambda.nodes().iter().fold(1, |all, it| all | it.1.width());
                    TILE_BYTES >> widths.ilog2()
                }
            };
            let is_one_row = !steps.has_chains && extents.lengths[0] >= LONE_ROW;
            (tile, down) = extents.tile(cursors, room, is_one_row);
        }
        cursors.iter_mut().for_each(|cursor| cursor.start(extents, &tile, down));

        let mut stack = MaybeUninit::<[u128; SCRATCHES_ON_STACK * SCRATCH_BYTES / 16]>::uninit();
        let (mut scratches, mut heap) = (stack.as_mut_ptr().cast::<u8>(), None);
        if steps.scratches > SCRATCHES_ON_STACK {
            scratches = heap.insert(Bytes::new(steps.scratches, SCRATCH_BYTES)?).as_mut_ptr();
        }
        let (mut shape, mut position, mut bounds) = (tile, [0; MOST_AXES], None);
        loop {
            // SAFETY: the tile lies within the extents, and fits a scratch wherever it needs one.
            unsafe {
                steps.run(cursors, &shape, has_short_rows, scratches);
                if let Some(input) = measured {
                    let (cursor, count) = (&mut cursors[input], shape.size());
                    cursor.load(&shape, scratches.add(input * SCRATCH_BYTES));
                    let values = from_raw_parts(cursor.values, count * cursor.dtype.width());
                    let own = run_bounds(cursor.dtype, values);
                    bounds = Some(bounds.unwrap_or(own).hull(own));
                }
            }
            if !walk::advance(cursors, extents, &tile, &mut position, &mut shape) {
                return Ok(bounds);
            }
        }
    }
}

impl Steps {
    /// # Safety
    /// As for [`Formula::run`], for a tile of this shape at each cursor.
    #[inline(always)]
    unsafe fn run(&self, cursors: &mut [Cursor], shape: &Extents, is_flat: bool, all: *mut u8) {
        let scratch = |number: usize| all.wrapping_add(number * SCRATCH_BYTES);
        let (count, last) = (shape.size(), cursors.len() - 1);
        let output = &mut cursors[last];
        output.values = if output.is_in_place { output.first } else { scratch(last) };
        // SAFETY: each operand is either in a scratch of its own or apart from the output, so that the one
        // mutable slice overlaps no other. A chain reads each element before it writes the one in its place.
        unsafe {
            for step in &self.steps {
                let at =
                    |number: usize| cursors.get(number).map_or(scratch(number), |it| it.values);
                // An operand that is not there has no width, and the scratches' address.
                let read = |&(number, width): &Place| {
                    from_raw_parts(if width == 0 { all } else { at(number) }, count * width)
                };
                let written =
                    |&(number, width): &Place| from_raw_parts_mut(at(number), count * width);
                match step {
                    &TileStep::Load(cursor) => cursors[cursor].load(shape, scratch(cursor)),
                    TileStep::Loop { routine, sources: [a, b, c], result } => {
                        routine.run(written(result), &[read(a), read(b), read(c)]);
                    }
                    TileStep::Gather { table, positions, result } => {
                        let Cursor { values, table, table_length, .. } = cursors[*table];
                        let (positions, sums) =
                            (at(positions.0).cast::<u32>(), scratch(last + 1).cast::<u32>());
                        for k in 0..count {
                            let sum =
                                (*positions.add(k)).wrapping_add(*values.cast::<u32>().add(k));
                            *sums.add(k) = sum.min((table_length as u32).wrapping_sub(1));
                        }
                        let table = from_raw_parts(table, table_length * result.1);
                        pick(result.1, table, from_raw_parts(sums.cast(), count), written(result));
                    }
                    TileStep::Chain(function) => {
                        let columns = if is_flat { count } else { shape.lengths[0] };
                        let (table, shape) = (cursors.as_ptr(), (count / columns) << 16 | columns);
                        function.call(table.expose_provenance(), all.expose_provenance(), shape);
                    }
                }
            }
            let output = &cursors[last];
            if !self.stores && !output.is_in_place {
                let values = walk::packed(output.values, shape, output.dtype);
                walk::copy(output.dtype.width(), shape, &output.strided(), &values);
            }
        }
    }
}
