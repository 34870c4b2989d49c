//! How a value travels to a worker.
//!
//! A worker runs this very module, so a value's bytes mean the same there. Only the contents of lists
//! lie elsewhere, and those follow the value in the message.
//!
//! A list that was left out would point into the sender's memory. So each function here names every
//! field of its type, with no `..`, and hands it on: a new field does not compile until it is carried,
//! and one that owns memory does not pass for `plain`.
#![deny(unused_variables)]

use super::share::{Share, ShareOperand, ShareOperands};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Expr, Kernel, Lambda, Reduction, Routine};
use crate::layout::Layout;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::slice::from_raw_parts;

/// Padding is copied too.
pub type Byte = MaybeUninit<u8>;

/// What its bytes alone can stand for: it owns nothing, borrows nothing, and is no pointer.
trait Plain: Copy + Send + 'static {}
impl<T: Copy + Send + 'static> Plain for T {}

fn plain(_: impl Plain) {}

/// Writes a share's message over `bytes`. It starts with the share, which its spans follow.
pub fn write(share: &mut Share, bytes: &mut Vec<Byte>) {
    bytes.resize(size_of::<Share>(), Byte::uninit());
    Message::Leaving(bytes).share(share);
    share.header = [bytes.len(), size_of::<Share>(), share.operands.spans.len()];
    // SAFETY: room for it was left at the start.
    unsafe { bytes.as_mut_ptr().copy_from((&raw const *share).cast(), size_of::<Share>()) };
}

/// Runs the share of a message, whose spans count from `base`.
///
/// # Safety
/// `write` must have made the message, and the spans must be as `Share::run` needs them.
pub unsafe fn serve(message: *const Byte, base: usize) -> Result<()> {
    // SAFETY: the share is not used or dropped until each of its lists has been replaced.
    unsafe {
        let mut share = message.cast::<ManuallyDrop<Share>>().read_unaligned();
        Message::Arriving(message.add(size_of::<Share>())).share(&mut share);
        share.operands.spans.iter_mut().for_each(|span| span[0] += base);
        ManuallyDrop::into_inner(share).run()
    }
}

enum Message<'a> {
    Leaving(&'a mut Vec<Byte>),
    /// The contents of the next list.
    Arriving(*const Byte),
}

impl Message<'_> {
    fn share(&mut self, Share { header, operands, kernel }: &mut Share) {
        let ShareOperands { inputs, is_in_place, spans, list } = operands;
        plain((*header, *inputs, *is_in_place));
        self.list(spans);
        self.list_of(list, Self::operand);
        match kernel {
            Kernel::Map(lambda) => self.lambda(lambda),
            Kernel::Reduce(Reduction { lambda, op, shape, axes, initial }) => {
                plain((*op, *initial));
                self.list(shape);
                self.list(axes);
                self.lambda(lambda);
            }
            Kernel::Routine(Routine::Matmul | Routine::Sort | Routine::Argsort | Routine::Lu) => {}
            Kernel::Routine(Routine::MatmulUpTo(limits)) => plain(*limits),
            Kernel::Routine(Routine::Fft { inverse }) => plain(*inverse),
            Kernel::Routine(Routine::Factor(kind)) => plain(*kind),
            Kernel::Routine(Routine::TriangularSolve(triangle)) => plain(*triangle),
            _ => unreachable!(),
        }
    }

    fn operand(
        &mut self,
        ShareOperand { storage, origin, step, is_cut, layout, dtype }: &mut ShareOperand,
    ) {
        let Layout { shape, strides, offset } = layout;
        plain((*storage, *origin, *step, *is_cut, *dtype, *offset));
        self.list(shape);
        self.list(strides);
    }

    fn lambda(&mut self, lambda: &mut Lambda) {
        let (nodes, is_general, inputs_in_order) = lambda.fields();
        plain(*is_general);
        self.list(inputs_in_order);
        self.list_of(nodes, Self::node);
    }

    fn node(&mut self, (node, dtype): &mut (Expr, DType)) {
        plain(*dtype);
        match node {
            Expr::Load { input, at } => {
                plain(*input);
                self.list(at);
            }
            Expr::Apply { signature, arguments } => {
                plain(*signature);
                self.list(arguments);
            }
            Expr::Coordinate(number) | Expr::Cast(number) => plain(*number),
            Expr::Constant(element) => plain(*element),
            Expr::Target => {}
            Expr::Size(_) => unreachable!(),
        }
    }

    fn list(&mut self, list: &mut Vec<impl Plain>) {
        self.list_of(list, |_, _| {});
    }

    /// Appends a list's contents, or replaces a list of the sender's by one with the next contents.
    /// Then `carry` takes what each item owns.
    fn list_of<T>(&mut self, list: &mut Vec<T>, carry: impl Fn(&mut Self, &mut T)) {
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
        list.iter_mut().for_each(|item| carry(self, item));
    }
}
