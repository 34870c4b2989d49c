//! Functions under `jit`: a pure program, with the writes and the aliasing of the function put back
//! around it.
//!
//! Arguments, captured arrays and the states of generators are all inputs of the program. The last
//! value of one that was written is an output, which is assigned to it after each run.

use super::compiled::name;
use crate::dtype::DType;
use crate::error::{Result, TryVec};
use crate::graph::Numbering;
use crate::graph::capture::{External, Guards};
use crate::graph::{
    Array, Captured, Node, Path, Prepared, Program, Reliance, Run, Source, Traced, ancestors,
};
use crate::runtime::{Context, Loan, View, is_host_work, writes_overlap};
use crate::{ensure, fail};
use std::cell::OnceCell;
use std::ptr;
use std::rc::Rc;

/// Some lengths and a dtype.
type Form = (Vec<usize>, DType);

pub struct Jitted {
    program: Program,
    /// The program for the CPU, once that has been needed, unless it is better run stage by stage.
    prepared: OnceCell<Option<Prepared>>,
    /// In the order of their nodes' ids.
    inputs: Vec<Input>,
    /// The positions of those that the program reads, which are the inputs of its plan.
    read: Vec<usize>,
    results: Vec<Returned>,
    /// The outputs that must be true for the results to have the traced shapes.
    presumed: Vec<usize>,
    guards: Guards,
}

struct Input {
    node: Rc<Node>,
    /// `None` for one that is passed at each call.
    captured: Option<Array>,
    /// The output that holds its last value, if it is written.
    written: Option<usize>,
    /// Whether the writes or the results would differ for an array that is not contiguous.
    must_be_contiguous: bool,
}

/// A result, as a view of what holds its elements.
struct Returned {
    base: Base,
    path: Path,
    writable: bool,
}

#[derive(Clone, Copy)]
enum Base {
    Input(usize),
    Output(usize),
}

pub struct Argument {
    pub array: Array,
    /// It is a copy of a typed array, to which a write must be copied back at once.
    pub is_typed: bool,
    /// It holds a bare number that changes from call to call.
    pub is_number: bool,
}

pub enum JitOutcome {
    /// The results, and the arguments that were written.
    Done(Vec<Array>, Vec<Array>),
    /// Values that the trace relied on have changed, so the function must be traced again.
    Stale,
    /// The trace did not foresee how the arrays lie in memory, or a shape that their values give.
    /// The function must run as it is written.
    Unforeseen,
}

impl Jitted {
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub fn new(
        (externals, presumed): (Vec<External>, Vec<Traced>),
        results: &[Array],
    ) -> Result<Self> {
        let (mut outputs, mut inputs) = (Vec::new(), Vec::new());
        let mut output = |value: Traced| {
            outputs.push(value);
            outputs.len() - 1
        };
        let results: Vec<_> = results.iter().map(Array::as_lazy).try_vec()?;
        // For each base, how many results view it, and where a run finds it.
        let (mut numbering, most) = (Numbering::default(), results.len() + externals.len());
        let (mut views_of, mut bases) = (vec![0; most], vec![None; most]);
        results
            .iter()
            .for_each(|(_, lazy)| views_of[numbering.add((0, lazy.base_identity()))] += 1);

        for External { stand_in, input, captured } in externals {
            let (_, lazy) = stand_in.as_lazy()?;
            let (last, at) = (lazy.base_value(), numbering.add((0, lazy.base_identity())));
            let written = (!last.is(&input)).then(|| output(last));
            let is_exposed = written.is_some() || views_of[at] > 0;
            let must_be_contiguous = match lazy.reliance() {
                Reliance::Nothing => false,
                Reliance::View => is_exposed,
                Reliance::Copy => true,
            };
            bases[at] = Some(Base::Input(inputs.len()));
            inputs.push(Input { node: input.node, captured, written, must_be_contiguous });
        }
        let mut returned = Vec::new();
        for (array, lazy) in &results {
            let (at, writable) = (numbering.add((0, lazy.base_identity())), array.is_writable());
            // A lone view of a temporary needs only its own elements.
            let (base, path) = if views_of[at] == 1 && bases[at].is_none() {
                (Base::Output(output(array.traced()?)), Path::default())
            } else {
                let new = || Base::Output(output(lazy.base_value()));
                (*bases[at].get_or_insert_with(new), lazy.path())
            };
            returned.push(Returned { base, path, writable });
        }

        let presumed = presumed.into_iter().map(output).collect();
        let program = Program::new(&outputs);
        let read = (0..inputs.len()).filter(|&at| program.reads(&inputs[at].node)).collect();
        let jitted = Self {
            program,
            prepared: OnceCell::new(),
            inputs,
            read,
            results: returned,
            presumed,
            guards: Guards::default(),
        };
        for node in jitted.program.inputs() {
            if let Some(name) = name(node) {
                fail!(Type, "the function uses the placeholder '{name}'; pass it as an argument");
            }
            let is_own = jitted.position(node).is_some();
            ensure!(is_own, Type, "a traced array was used outside the function that made it");
        }
        Ok(jitted)
    }

    fn position(&self, node: &Node) -> Option<usize> {
        self.inputs.binary_search_by_key(&node.id, |input| input.node.id).ok()
    }

    /// Lets the arrays that the trace made outlive it where they can, and says which do. The values
    /// that captured arrays had in the trace are dropped, unless the program or those arrays need them.
    pub fn keep(&self, made: &[Array]) -> Vec<bool> {
        let are_kept: Vec<_> = made.iter().map(|array| array.outlive_trace(&self.guards)).collect();
        let kept = made
            .iter()
            .zip(&are_kept)
            .filter_map(|(array, &is_kept)| array.lazy().filter(|_| is_kept));
        let pending: Vec<_> =
            kept.filter(|lazy| !lazy.has_stored_base()).map(|lazy| lazy.base_value()).collect();
        let needed = ancestors(&pending, 0);
        for Input { node, .. } in &self.inputs {
            if let Source::Capture(capture) = &node.source
                && !capture.is_read.get()
                && needed.binary_search_by_key(&node.id, |own| own.id).is_err()
            {
                capture.values.replace(Captured::Released);
            }
        }
        are_kept
    }

    /// Roughly the memory that it keeps alive.
    pub fn bytes(&self) -> usize {
        let captured = self.inputs.iter().filter_map(|input| input.captured.as_ref()?.stored());
        captured
            .map(|view| view.storage_identity().1)
            .fold(self.program.bytes, usize::saturating_add)
    }

    pub fn writes_to_argument(&self) -> bool {
        let is_argument = |input: &&Input| matches!(input.node.source, Source::Input(_));
        self.inputs.iter().filter(is_argument).any(|input| input.written.is_some())
    }

    /// Whether the function reached this array, or a view of it, other than as an argument.
    pub fn captures(&self, array: &Array) -> bool {
        let mut captured = self.inputs.iter().filter_map(|input| input.captured.as_ref()?.stored());
        array.stored().is_some_and(|view| captured.any(|own| own.shares_storage(view)))
    }

    /// `arguments` has the function's own, and then the states of its generators.
    pub fn call(&self, arguments: Vec<Argument>, is_first: bool) -> Result<JitOutcome> {
        let (mut arguments, mut arrays, mut views) =
            (arguments.into_iter(), Vec::new(), Vec::new());
        let mut host_only = false;
        for input in &self.inputs {
            let captured = input.captured.clone().map(|array| Argument {
                array,
                is_typed: false,
                is_number: false,
            });
            let given = captured.or_else(|| arguments.next());
            let given = given.filter(|given| *given.array.spec() == input.node.outputs[0]);
            let Some(Argument { array, is_typed, .. }) = given else {
                fail!(Type, "the arguments differ from the traced ones")
            };
            if input.written.is_some() {
                array.check_writable()?;
                host_only |= is_typed && !input.is_generator_state();
            }
            views.push(array.view()?);
            arrays.push(array);
        }
        if !is_first && self.is_stale(&views) {
            return Ok(JitOutcome::Stale);
        }
        if self.is_unforeseen(&views) {
            return Ok(JitOutcome::Unforeseen);
        }
        Context { host_only, ..Context::current() }.enter(|| self.run(&arrays, &views))
    }

    fn is_stale(&self, views: &[View]) -> bool {
        let has_changed = |(input, view): (&Input, &View)| {
            input.read_values().is_some_and(|snapshot| !view.is_unchanged_since(&snapshot))
        };
        self.inputs.iter().zip(views).any(has_changed)
            || self.guards.borrow().iter().any(|[view, old]| !view.is_unchanged_since(old))
    }

    fn is_unforeseen(&self, views: &[View]) -> bool {
        let pairs = || self.inputs.iter().zip(views);
        let is_used = |(input, _): &(&Input, _)| {
            input.written.is_some()
                || input.read_values().is_some()
                || self.program.reads(&input.node)
        };
        let used = || pairs().filter(is_used).map(|(input, view)| (view, input.written.is_some()));
        pairs().any(|(input, view)| input.must_be_contiguous && !view.layout.is_contiguous())
            || self.inputs.iter().any(|input| input.written.is_some())
                && writes_overlap(&used().collect::<Vec<_>>())
    }

    /// The plan, which takes the inputs that the program reads.
    fn prepared(&self) -> Option<&Prepared> {
        let prepare = || {
            let read: Vec<_> = self.read.iter().map(|&at| &self.inputs[at].node).collect();
            let specs: Vec<_> = read.iter().map(|node| &node.outputs[0]).collect();
            let position = &|leaf: &Node| read.binary_search_by_key(&leaf.id, |node| node.id).ok();
            Prepared::new(
                &specs,
                &self.program.output_specs(),
                &[],
                &|planner, builder, inputs, targets| {
                    planner.program(builder, &self.program, position, inputs, targets)
                },
            )
        };
        // A program that cannot be planned raises its error when it runs stage by stage.
        self.prepared.get_or_init(|| self.program.suits_plan().then(prepare)?.ok()).as_ref()
    }

    /// If a call has no effect but to fill new results by the plan: the number of arguments, and each
    /// result's shape and dtype.
    pub fn pure_form(&self) -> Option<(usize, &[Form])> {
        let outputs = &self.prepared.get()?.as_ref()?.outputs;
        let is_own = |(at, result): (usize, &Returned)| {
            matches!(result.base, Base::Output(output) if output == at) && result.path.is_empty()
        };
        let is_pure = self.results.len() == outputs.len()
            && self.results.iter().enumerate().all(is_own)
            && !self.inputs.iter().any(Input::is_generator_state);
        let arguments = self.inputs.iter().filter(|input| input.captured.is_none()).count();
        is_pure.then_some((arguments, outputs))
    }

    pub fn is_writable(&self, result: usize) -> bool {
        self.results[result].writable
    }

    /// Makes a call of the pure form on contiguous arguments. It declines on anything unusual, errors
    /// included.
    ///
    /// # Safety
    /// As for [`Plan::run_at`](crate::plan::Plan::run_at).
    pub unsafe fn run_at(
        &self,
        argument: &dyn Fn(usize) -> Option<*const [u8]>,
        result: &mut dyn FnMut(usize, usize) -> Option<*mut [u8]>,
    ) -> Option<()> {
        let prepared = self.prepared.get()?.as_ref()?;
        let has_guards = !self.guards.borrow().is_empty()
            || self.inputs.iter().any(|input| input.read_values().is_some());
        (!has_guards && is_host_work(&[], prepared.plan.greatest_cost)).then_some(())?;
        let input = |at: usize| {
            let view = match self.read.get(at) {
                // The arguments come first among the inputs.
                Some(&at) if self.inputs[at].captured.is_none() => return argument(at),
                Some(&at) => self.inputs[at].captured.as_ref()?.stored()?,
                None => &prepared.constants[at - self.read.len()],
            };
            let loan = Loan::of(view);
            let whole = loan.memory().filter(|_| loan.is_plain() && view.layout.is_contiguous())?;
            // SAFETY: the program holds the storage, to which nothing writes meanwhile.
            Some(ptr::from_ref(unsafe { &*whole }.get(view.layout.offset * view.dtype.width()..)?))
        };
        // SAFETY: the caller vouches for the arguments and the results.
        unsafe { prepared.plan.run_at(&input, result) }?.ok()
    }

    /// The outputs, each in storage of its own, so that one write cannot change what the next one
    /// assigns. Where they wait for checks, the run that has them without those is given too.
    fn compute(&self, views: &[View]) -> Result<(Vec<View>, Option<Run>)> {
        let is_at_hand =
            |views: &[View]| views.iter().all(View::is_readable_now) && is_host_work(views, 0.0);
        if is_at_hand(views)
            && let Some(prepared) = self.prepared()
            && is_at_hand(&prepared.constants)
            && is_host_work(views, prepared.plan.greatest_cost)
        {
            let read: Vec<_> = self.read.iter().map(|&at| views[at].clone()).collect();
            return Ok((prepared.run(&read)?, None));
        }
        let run = self.program.run(&|node| Some(views[self.position(node)?].clone()), &[])?;
        Ok((run.gated()?, Some(run)))
    }

    fn run(&self, arrays: &[Array], views: &[View]) -> Result<JitOutcome> {
        let (outputs, run) = self.compute(views)?;
        let outputs: Vec<_> = outputs.into_iter().map(Array::from_view).try_vec()?;
        for &at in &self.presumed {
            if !outputs[at].presumed_true()? {
                return Ok(JitOutcome::Unforeseen);
            }
        }
        let mut written = Vec::new();
        for (input, array) in self.inputs.iter().zip(arrays) {
            let Some(at) = input.written else { continue };
            if let Some(run) = run.as_ref().filter(|_| input.is_generator_state()) {
                // The next draw cannot wait for the checks of values on the GPU.
                Context::on_host(|| array.assign(&Array::from_view(run.outputs[at].clone())?))?;
            } else {
                array.assign(&outputs[at])?;
            }
            written.push(array.clone());
        }
        let result = |Returned { base, path, writable }: &Returned| {
            let view = path.follow(match *base {
                Base::Input(at) => &arrays[at],
                Base::Output(at) => &outputs[at],
            })?;
            Ok(if *writable { view } else { view.read_only() })
        };
        Ok(JitOutcome::Done(self.results.iter().map(result).try_vec()?, written))
    }
}

impl Input {
    fn is_generator_state(&self) -> bool {
        self.captured.is_none() && matches!(self.node.source, Source::Capture(_))
    }

    /// The values that it had when it was traced, if they were read.
    fn read_values(&self) -> Option<View> {
        let Source::Capture(capture) = &self.node.source else { return None };
        let Captured::Snapshot(snapshot) = &*capture.values.borrow() else { return None };
        capture.is_read.get().then(|| snapshot.clone())
    }
}
