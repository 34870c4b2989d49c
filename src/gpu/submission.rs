//! Encodes commands, and submits them by a budget of work, since a watchdog times each submission.

use super::Gpu;
use super::platform::Launch;
use super::stream::Command;
use std::rc::Rc;

const MAX_WORKGROUPS_PER_SIDE: usize = 65_535;
/// Each dispatch has its own slot for parameters, so this also bounds a batch.
pub(super) const PARAMETER_BYTES: usize = 16 << 10;
const PARAMETER_ALIGNMENT: usize = 256;
pub(super) const MOST_DISPATCHES: usize = PARAMETER_BYTES / PARAMETER_ALIGNMENT;

pub(super) struct Batch<'a> {
    gpu: &'a Rc<Gpu>,
    launches: Vec<Launch>,
    /// They keep their blocks from being destroyed or written before the submission.
    commands: Vec<Rc<Command>>,
    parameters: Vec<u8>,
    time: f64,
}

impl<'a> Batch<'a> {
    pub fn new(gpu: &'a Rc<Gpu>) -> Self {
        Self { gpu, launches: Vec::new(), commands: Vec::new(), parameters: Vec::new(), time: 0.0 }
    }

    /// Adds a command that is ready, submitting whenever the batch is full.
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub fn add(&mut self, command: &Rc<Command>) {
        const READY: &str = "only a command that is ready is submitted";
        let (rates, budget) = (self.gpu.rates(), self.gpu.budget());
        for dispatch in command.plan.dispatches.borrow().iter() {
            // No workgroup depends on another, so a heavy dispatch can be cut anywhere.
            let each = rates.time(dispatch.work) / dispatch.workgroups as f64;
            let pieces = dispatch.workgroups.div_ceil(((budget / each) as usize).max(1));
            let step = dispatch.workgroups.div_ceil(pieces);
            let size = (8 + 4 * dispatch.parameters.len()).next_multiple_of(16);
            for first in (0..dispatch.workgroups).step_by(step) {
                let workgroups = step.min(dispatch.workgroups - first);
                let time = each * workgroups as f64;
                if self.parameters.len() + size > PARAMETER_BYTES || self.time + time > budget {
                    self.submit();
                }
                let (start, range) = (self.parameters.len(), [first, first + workgroups]);
                self.parameters.extend_from_slice(bytemuck::cast_slice(&range.map(|at| at as u32)));
                self.parameters.extend_from_slice(bytemuck::cast_slice(&dispatch.parameters));
                self.parameters.resize(start + size.next_multiple_of(PARAMETER_ALIGNMENT), 0);
                self.time += time;
                let raw = |&slot: &usize| command.blocks[slot].raw().expect(READY);
                let rows = workgroups.div_ceil(MAX_WORKGROUPS_PER_SIDE);
                self.launches.push(Launch {
                    pipeline: command.pipelines[dispatch.shader].compiled().expect(READY).clone(),
                    parameters: start..start + size,
                    buffers: dispatch.buffers.iter().map(raw).collect(),
                    grid: [workgroups.div_ceil(rows) as u32, rows as u32],
                });
                self.commands.push(Rc::clone(command));
            }
        }
    }

    pub fn submit(&mut self) {
        let gpu = self.gpu;
        if !self.launches.is_empty() {
            gpu.trust(&mut || {
                gpu.device.write(&gpu.parameters, &self.parameters);
                gpu.device.launch(&self.launches, &gpu.parameters);
            });
        }
        *self = Self::new(gpu);
        gpu.pool.borrow_mut().trim();
    }
}
