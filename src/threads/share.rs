//! One share of a job, and the message in which it travels to a worker.
//!
//! A worker runs this very module, so a value's bytes mean the same there. Only the contents of lists
//! lie elsewhere, and those follow the value in the message.

use crate::cpu::{self, Input, Output};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Expr, Kernel, Lambda};
use crate::layout::Layout;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr::with_exposed_provenance_mut;
use std::slice::{from_raw_parts, from_raw_parts_mut};

/// An address, and a number of bytes.
pub type Span = [usize; 2];

/// Padding is copied too.
type Byte = MaybeUninit<u8>;

pub struct ShareOperand {
    /// All of its memory, in the calling thread.
    pub storage: Span,
    /// The offset of the job's first unit, and the step to the next, in elements.
    pub origin: isize,
    pub step: isize,
    /// Whether it has the axis that is cut.
    pub is_cut: bool,
    /// Within the share's span.
    pub layout: Layout,
    pub dtype: DType,
}

impl ShareOperand {
    /// Starts the layout at a unit, and gives the span from its lowest element to its highest.
    pub fn move_to(&mut self, unit: usize) -> Span {
        let (first, width) = (self.origin + unit as isize * self.step, self.dtype.width());
        let (mut low, mut high) = (first, first + 1);
        for (&length, &stride) in self.layout.shape.iter().zip(&self.layout.strides) {
            *if stride < 0 { &mut low } else { &mut high } += (length as isize - 1) * stride;
        }
        assert!(0 <= low && low < high && high as usize <= self.storage[1] / width);
        self.layout.offset = (first - low) as usize;
        [self.storage[0] + low as usize * width, (high - low) as usize * width]
    }
}

/// `pkg/src/threads.ts` reads the first fields of a message, and moves its spans.
#[repr(C)]
pub struct Share {
    /// The bytes of the message, and where among them the spans lie.
    size: usize,
    spans_at: usize,
    count: usize,
    pub(super) inputs: usize,
    /// Whether the outputs are read too.
    pub(super) is_in_place: bool,
    pub(super) spans: Vec<Span>,
    pub(super) operands: Vec<ShareOperand>,
    /// A map, a reduction, or a routine that owns no memory.
    pub(super) kernel: Kernel,
}

impl Share {
    pub(super) fn new(kernel: Kernel) -> Self {
        let (spans, operands, spans_at) = (Vec::new(), Vec::new(), size_of::<Self>());
        Self { size: 0, spans_at, count: 0, inputs: 0, is_in_place: false, spans, operands, kernel }
    }

    pub(super) fn lambda(&mut self) -> Option<&mut Lambda> {
        match &mut self.kernel {
            Kernel::Map(lambda) => Some(lambda),
            Kernel::Reduce(reduction) => Some(&mut reduction.lambda),
            _ => None,
        }
    }

    /// # Safety
    /// The spans must be valid, and those of the outputs must overlap no other.
    pub(super) unsafe fn run(&self) -> Result<()> {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for (&ShareOperand { ref layout, dtype, .. }, &[at, size]) in
            self.operands.iter().zip(&self.spans)
        {
            let first = with_exposed_provenance_mut(at);
            // SAFETY: the caller vouches for the span.
            unsafe {
                match inputs.len() < self.inputs {
                    true => {
                        inputs.push(Input { memory: from_raw_parts(first, size), layout, dtype })
                    }
                    false => outputs.push(Output {
                        memory: from_raw_parts_mut(first, size),
                        layout,
                        dtype,
                    }),
                }
            }
        }
        cpu::run(&self.kernel, &inputs, &mut outputs)
    }

    /// Takes every list that it owns, each before those within it.
    fn carry(&mut self, message: &mut Message) {
        message.carry(&mut self.spans);
        for ShareOperand { layout, .. } in message.carry(&mut self.operands) {
            message.carry(&mut layout.shape);
            message.carry(&mut layout.strides);
        }
        if let Kernel::Reduce(reduction) = &mut self.kernel {
            message.carry(&mut reduction.shape);
            message.carry(&mut reduction.axes);
        }
        let Some(lambda) = self.lambda() else { return };
        for (node, _) in message.carry(lambda.list()) {
            match node {
                Expr::Load { at: ids, .. } | Expr::Apply { arguments: ids, .. } => {
                    _ = message.carry(ids)
                }
                Expr::Coordinate(_) | Expr::Constant(_) | Expr::Target | Expr::Cast(_) => {}
                Expr::Size(_) => unreachable!(),
            }
        }
    }

    /// Writes its message over `bytes`.
    pub fn write(&mut self, bytes: &mut Vec<Byte>) {
        self.count = self.spans.len();
        bytes.resize(size_of::<Self>(), Byte::uninit());
        self.carry(&mut Message::Leaving(bytes));
        self.size = bytes.len();
        // SAFETY: room for it was left at the start.
        unsafe { bytes.as_mut_ptr().copy_from((&raw const *self).cast(), size_of::<Self>()) };
    }

    /// Runs the share of a message, whose spans count from `base`.
    ///
    /// # Safety
    /// `write` must have made the message, and the spans must be as `run` needs them.
    pub unsafe fn serve(message: *const Byte, base: usize) -> Result<()> {
        // SAFETY: the share is not used or dropped until `carry` has replaced each of its lists.
        unsafe {
            let mut share = message.cast::<ManuallyDrop<Self>>().read_unaligned();
            share.carry(&mut Message::Arriving(message.add(size_of::<Self>())));
            share.spans.iter_mut().for_each(|span| span[0] += base);
            ManuallyDrop::into_inner(share).run()
        }
    }
}

enum Message<'a> {
    Leaving(&'a mut Vec<Byte>),
    /// The contents of the next list.
    Arriving(*const Byte),
}

impl Message<'_> {
    /// Appends a list's contents, or replaces a list of the sender's by one with the next contents.
    fn carry<'l, T>(&mut self, list: &'l mut Vec<T>) -> &'l mut Vec<T> {
        let (length, size) = (list.len(), list.len() * size_of::<T>());
        // SAFETY: a list's memory holds its items. Both sides take the lists in one order, so the next
        // bytes are those items, and the list that they replace owns nothing in this memory.
        unsafe {
            match self {
                Self::Leaving(bytes) => {
                    bytes.extend_from_slice(from_raw_parts(list.as_ptr().cast(), size));
                }
                Self::Arriving(next) => {
                    std::ptr::write(list, Vec::with_capacity(length));
                    list.as_mut_ptr().cast::<Byte>().copy_from(*next, size);
                    list.set_len(length);
                    *next = next.add(size);
                }
            }
        }
        list
    }
}
