//! One share of a job: a kernel, and where its operands lie.

use crate::cpu::{self, Input, Output};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::layout::Layout;
use std::ptr::with_exposed_provenance_mut;
use std::slice::{from_raw_parts, from_raw_parts_mut};

/// An address, and a number of bytes.
pub type Span = [usize; 2];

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

#[derive(Default)]
#[repr(C)]
pub struct ShareOperands {
    /// How many are inputs. Those come first.
    pub inputs: usize,
    /// Whether the outputs are read too.
    pub is_in_place: bool,
    pub spans: Vec<Span>,
    pub list: Vec<ShareOperand>,
}

/// `pkg/src/shares.ts` reads the first five words of its message, and moves the spans.
#[repr(C)]
pub struct Share {
    /// The bytes of the message, where among them the spans lie, and how many those are.
    pub(super) header: [usize; 3],
    pub(super) operands: ShareOperands,
    pub(super) kernel: Kernel,
}

impl Share {
    /// # Safety
    /// The spans must be valid, and those of the outputs must overlap no other.
    pub(super) unsafe fn run(&self) -> Result<()> {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for (&ShareOperand { ref layout, dtype, .. }, &[at, size]) in
            self.operands.list.iter().zip(&self.operands.spans)
        {
            let first = with_exposed_provenance_mut(at);
            // SAFETY: the caller vouches for the span.
            unsafe {
                match inputs.len() < self.operands.inputs {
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
}
