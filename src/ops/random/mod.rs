//! Random numbers.
//!
//! A generator's state is a typed array, which each method takes first and writes back. So draws
//! happen on the host and at once, in the order of the calls. Under `jit` the state is a lazy array.

pub mod integers;
pub mod items;
pub mod sampling;
pub mod scaled;
pub mod shaped;
pub mod vectors;

use super::checks::check_real;
use crate::array::{Array, Chained, Spec, run_on_host};
use crate::cpu::random::{SeedSequence, Stream};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::kernel::IndexMode;
use crate::layout::{Dim, broadcast_shapes, checked_lengths};
use crate::runtime::{Context, Device, HostArray};
use crate::value::{FromValue, Shape, Target, TypedArray, Value};
use crate::{dims, ensure, error};

/// Integers that are not negative, in any nesting of lists and arrays.
pub struct Seed(SeedSequence);

impl Seed {
    fn absorb(&mut self, value: &Value) -> Result<()> {
        match (value, value.scalar()) {
            (Value::List(items), _) => items.iter().try_for_each(|item| self.absorb(item)),
            (_, Some(scalar)) => self.absorb_scalar(scalar),
            _ => value.to_indices().read_now()?.scalars().try_for_each(|x| self.absorb_scalar(x)),
        }
    }

    fn absorb_scalar(&mut self, scalar: Scalar) -> Result<()> {
        let integer = scalar.integer().ok_or_else(|| error!(Type, "{scalar} is not an integer"))?;
        ensure!(integer >= 0, Value, "{scalar} is negative");
        self.0.absorb(integer as u128);
        Ok(())
    }
}

impl FromValue for Seed {
    fn from_value(value: Value) -> Result<Self> {
        let mut seed = Self(SeedSequence::default());
        seed.absorb(&value).map(|()| seed)
    }
}

fn to_state(stream: &Stream) -> Result<Array> {
    let words = [(size_of::<Stream>() / 4).into()];
    Array::from_slice(bytemuck::bytes_of(stream), &words, DType::Uint32)
}

/// `random.default_rng(seed=null)`
///
/// A `Generator` that gives NumPy's stream for the seed, or an unpredictable one without. In
/// `ndweb/wasm` the seed is required, and the result is the state that the methods take first.
pub fn default_rng(seed: Seed) -> Result<TypedArray> {
    Context::on_host(|| to_state(&seed.0.stream()).read_now().map(TypedArray))
}

/// The states of new generators, one after another.
pub struct Generators(HostArray);

impl From<Generators> for Value {
    fn from(states: Generators) -> Self {
        TypedArray(states.0).into()
    }
}

/// `Generator.spawn(state, n_children)`
///
/// A list of new generators with independent streams. Each call gives others.
pub fn spawn(state: Target, n_children: i64) -> Result<Generators> {
    ensure!(n_children <= 1 << 20, Memory, "{n_children} generators exceed the limit of 1048576");
    let shape = dims![n_children, size_of::<Stream>() / 4];
    let states = draw(&state, &shape, DType::Uint32, |stream, bytes| {
        for child in bytes.chunks_exact_mut(size_of::<Stream>()) {
            child.copy_from_slice(bytemuck::bytes_of(&stream.spawn()));
        }
        Ok(())
    });
    states.read_now().map(Generators)
}

/// Draws the bytes of an array, given the values of the parameters.
type Fill = dyn Fn(&mut Stream, &mut [u8], &[&[f64]]) -> Result<()>;

/// A new array whose bytes `fill` draws, advancing the state.
fn draw(
    state: &Target,
    shape: &[Dim],
    dtype: DType,
    fill: impl Fn(&mut Stream, &mut [u8]) -> Result<()> + 'static,
) -> Result<Array> {
    draw_with(state, &[], shape, dtype, Box::new(move |stream, bytes, _| fill(stream, bytes)))
}

/// As `draw`, with parameters, each beside a shape that its values fill when they are repeated.
#[cfg_attr(not(debug_assertions), track_caller)]
fn draw_with(
    Target(state): &Target,
    parameters: &[(&Array, &[Dim])],
    shape: &[Dim],
    dtype: DType,
    fill: Box<Fill>,
) -> Result<Array> {
    let (mut sizes, mut positions) = items::batches();
    // One draw cannot serve items whose parameters may differ.
    let (mut inputs, mut is_separate) = (vec![state.clone()], false);
    for &(parameter, full) in parameters {
        is_separate |= parameter.may_differ_between(&positions)?;
        let values = real_parameter(parameter)?;
        let repeats = values.size() == 1 || full.ends_with(values.shape());
        inputs.push(if repeats { values } else { values.broadcast_to(full)? });
    }
    if is_separate {
        (inputs[0], sizes, positions) = (items::separate_states(state)?, Vec::new(), Vec::new());
    } else {
        // The parameters decide how far the stream advances.
        let too_late = || {
            error!(
                Type,
                "this draw can depend on a traced array only under jit, or on an item of vmap"
            )
        };
        for input in &mut inputs[1..] {
            *input = input.in_time_for(state)?.ok_or_else(too_late)?;
        }
    }
    let shape = [&sizes, shape].concat();
    let count: usize = checked_lengths(&shape)?[..sizes.len()].iter().product();
    let outputs = vec![state.spec().clone(), Spec { shape, dtype }];
    let results = run_on_host(&Vec::from_iter(&inputs), outputs, move |inputs, outputs| {
        let stream = bytemuck::try_pod_read_unaligned(inputs[0].elements()).ok();
        let stream = stream.filter(Stream::is_valid);
        let mut stream = stream.ok_or_else(|| error!(Type, "expected the state of a generator"))?;
        let mut given: [&[f64]; 3] = [&[0.0]; 3];
        given.iter_mut().zip(&inputs[1..]).for_each(|(values, input)| *values = input.elements());
        let all: &mut [u8] = outputs[1].elements_mut();
        let size = all.len() / count.max(1);
        for item in 0..if size == 0 { count.min(1) } else { count } {
            fill(&mut stream, &mut all[item * size..][..size], &given)?;
        }
        outputs[0].elements_mut().copy_from_slice(bytemuck::bytes_of(&stream));
        Ok(())
    })?;
    if is_separate {
        return Ok(results[1].clone());
    }
    state.assign(&results[0])?;
    if positions.is_empty() {
        Ok(results[1].clone())
    } else {
        results[1].gather(&positions, IndexMode::Clip)
    }
}

/// The shape of a result: `size` if the parameters broadcast to it, or else their own.
fn result_shape(parameters: &[&Array], size: Option<Shape>) -> Result<Vec<Dim>> {
    let mut common = Vec::new();
    for parameter in parameters {
        common = broadcast_shapes(&[&common, parameter.shape()])?;
        if let Some(size) = &size {
            parameter.broadcast_to(&size.0)?;
        }
    }
    Ok(size.map_or(common, |size| size.0))
}

fn real_parameter(parameter: &Array) -> Result<Array> {
    check_real(parameter, "the parameters")?;
    parameter.cast(DType::Float64)
}

/// Writing to the state keeps a call on the host. This lets the rest of it follow its operands.
fn where_operands_are(operands: &[&Array], body: &dyn Fn() -> Result<Array>) -> Result<Array> {
    let host_only = operands.iter().all(|operand| operand.device() == Device::Cpu);
    Context { host_only, ..Context::current() }.enter(body)
}
