//! The effects that `jit` puts back around its program.

use super::{Argument, JitOutcome, Jitted};
use crate::array::Array;
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::{capture, trace};
use crate::runtime::Context;

fn vector(values: &[f64]) -> Result<Array> {
    Array::from_slice(values, &[values.len().into()], DType::Float64)
}

fn values(array: &Array) -> Result<Vec<f64>> {
    Ok(array.read_now()?.scalars().map(|own| own.real()).collect())
}

/// Traces a function as the bindings do.
fn jit(like: &[&Array], function: &dyn Fn(&[Array]) -> Result<Array>) -> Result<Jitted> {
    capture::start_capturing();
    let jitted = Context { is_tracing: true, ..Context::current() }.enter(|| {
        let parameters = like.iter().map(|own| own.as_parameter(false));
        let result = function(&parameters.collect::<Result<Vec<_>>>()?)?;
        Jitted::new(capture::stop_capturing(), &[result])
    });
    trace::leave(0);
    jitted
}

fn call(jitted: &Jitted, arrays: &[&Array]) -> Result<JitOutcome> {
    let argument =
        |&own: &&Array| Argument { array: own.alias(), is_typed: false, is_number: false };
    jitted.call(arrays.iter().map(argument).collect(), false)
}

fn result(jitted: &Jitted, arrays: &[&Array]) -> Result<Array> {
    let JitOutcome::Done(mut results, _) = call(jitted, arrays)? else { panic!("it did not run") };
    Ok(results.remove(0))
}

#[test]
fn a_write_reaches_the_argument_and_not_what_was_read_before_it() -> Result<()> {
    let x = vector(&[1.0, 2.0])?;
    let jitted = jit(&[&x], &|own| {
        let before = own[0].copy()?;
        own[0].assign(&own[0].mul(10.0)?)?;
        Ok(before)
    })?;
    assert!(jitted.writes_to_argument());
    assert_eq!(values(&x)?, [1.0, 2.0]);
    assert_eq!(values(&result(&jitted, &[&x])?)?, [1.0, 2.0]);
    assert_eq!(values(&x)?, [10.0, 20.0]);
    Ok(())
}

#[test]
fn a_view_of_an_argument_stays_one() -> Result<()> {
    let x = vector(&[1.0, 2.0, 3.0])?;
    let jitted = jit(&[&x], &|own| own[0].slice(0, 1, 2))?;
    assert!(!jitted.writes_to_argument());
    result(&jitted, &[&x])?.assign(&vector(&[5.0, 6.0])?)?;
    assert_eq!(values(&x)?, [1.0, 5.0, 6.0]);
    Ok(())
}

#[test]
fn a_captured_array_is_read_at_each_call() -> Result<()> {
    let (x, outside) = (vector(&[1.0, 2.0])?, vector(&[3.0, 4.0])?);
    let jitted = jit(&[&x], &|own| own[0].mul(outside.admitted()?))?;
    assert!(jitted.captures(&outside) && !jitted.captures(&x));
    outside.assign(&vector(&[5.0, 6.0])?)?;
    assert_eq!(values(&result(&jitted, &[&x])?)?, [5.0, 12.0]);
    Ok(())
}

#[test]
fn a_write_to_arguments_that_overlap_is_left_to_the_function() -> Result<()> {
    let x = vector(&[1.0, 2.0])?;
    let jitted = jit(&[&x, &x], &|own| {
        own[0].assign(&own[0].add(1.0)?)?;
        own[1].copy()
    })?;
    assert!(matches!(call(&jitted, &[&x, &x])?, JitOutcome::Unforeseen));
    assert_eq!(values(&x)?, [1.0, 2.0]);
    assert_eq!(values(&result(&jitted, &[&x, &x.copy()?])?)?, [1.0, 2.0]);
    Ok(())
}
