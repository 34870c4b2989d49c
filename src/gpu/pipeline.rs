//! Compiles shaders in the background, once each.

use super::device::Signal;
use super::platform::{Device, RawPipeline};
use super::{Gpu, Plan, platform};
use crate::scalar::wgsl;
use std::cell::OnceCell;
use std::rc::Rc;

/// What compiling costs before the first instruction, in instructions.
const EMPTY_SIZE: usize = 100;

pub(super) struct Pipeline {
    source: Rc<str>,
    /// Comes to hold `None` if the driver refuses the shader.
    outcome: Rc<OnceCell<Option<RawPipeline>>>,
    /// Settles once there is an outcome.
    pub settled: Signal,
    /// When that is expected, by `platform::now`.
    due: f64,
}

impl Pipeline {
    pub fn compiled(&self) -> Option<&RawPipeline> {
        self.outcome.get()?.as_ref()
    }

    /// Does without the answer of the background: the device's queue waits for the compiler.
    pub fn force(&self, device: &Device) {
        self.outcome.get_or_init(|| device.create_pipeline(&wgsl::link(&self.source)));
    }
}

impl Gpu {
    /// How much longer the plan would have to wait for its pipelines, in nanoseconds. `None` if
    /// the driver has refused one.
    pub fn time_to_compile(&self, plan: &Plan) -> Option<f64> {
        let mut time = 0.0;
        for source in &*plan.sources.borrow() {
            time += match self.pipelines.borrow().get(source) {
                None => self.compilation_time(source),
                Some(pipeline) => match pipeline.outcome.get() {
                    // A loop that never yields cannot hear that the compiler has finished.
                    None => (pipeline.due - platform::now()).max(0.0),
                    Some(outcome) => outcome.as_ref().map(|_| 0.0)?,
                },
            };
        }
        Some(time)
    }

    fn compilation_time(&self, source: &str) -> f64 {
        (EMPTY_SIZE + wgsl::size(source).compiled()) as f64 * self.rates().compilation
    }

    /// Starts to compile those of the plan's shaders that are new.
    pub fn prepare(self: &Rc<Self>, plan: &Plan) {
        self.pipelines_of(plan);
    }

    pub(super) fn pipelines_of(self: &Rc<Self>, plan: &Plan) -> Vec<Rc<Pipeline>> {
        let mut pipelines = Vec::new();
        for source in &mut *plan.sources.borrow_mut() {
            let known = self.pipelines.borrow().get(source).cloned();
            let pipeline = known.unwrap_or_else(|| self.compile(source));
            // A plan may be kept for long, so it shares the text.
            *source = Rc::clone(&pipeline.source);
            pipelines.push(pipeline);
        }
        pipelines
    }

    fn compile(self: &Rc<Self>, source: &str) -> Rc<Pipeline> {
        self.count(|counters| counters.kernels_compiled += 1);
        let compiled = self.device.compile(&wgsl::link(source));
        let outcome = Rc::new(OnceCell::new());
        let (cell, gpu) = (Rc::clone(&outcome), Rc::clone(self));
        let settled = self.start(Box::pin(async move {
            let compiled = compiled.await;
            let is_refused = cell.get_or_init(|| compiled).is_none();
            gpu.count(|counters| counters.kernels_refused += u64::from(is_refused));
        }));
        let due = platform::now() + self.compilation_time(source);
        let pipeline = Rc::new(Pipeline { source: source.into(), outcome, settled, due });
        self.pipelines.borrow_mut().insert(Rc::clone(&pipeline.source), Rc::clone(&pipeline));
        pipeline
    }
}
