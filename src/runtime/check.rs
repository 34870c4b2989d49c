//! Conditions on the values of integer arrays, such as indices being in range.

use super::step::compute;
use super::task::spawn;
use super::{Context, View, read, snapshot};
use crate::cpu::first_outside;
use crate::error::{Error, Result};
use crate::kernel::{Kernel, Lambda, Reduction};
use crate::scalar::Op;
use futures_util::future::{FutureExt, join};
use std::ops::RangeInclusive;
use std::rc::Rc;

#[derive(Clone)]
pub struct Requirement {
    pub range: RangeInclusive<i128>,
    /// The error for a value outside the range.
    pub complain: Rc<dyn Fn(i128) -> Error>,
}

/// The same values, on condition that they meet a requirement. Values on the host are checked
/// now. Otherwise the error rejects whatever is computed from the result.
pub fn require(view: &View, Requirement { range, complain }: Requirement) -> Result<View> {
    if view.layout.size() == 0 {
        return Ok(view.clone());
    }
    // Indices are often used many times, and contents never change, so what a check finds is kept.
    let (contents, dtype) = (view.storage.contents(), view.dtype);
    let is_current =
        view.storage.queued_writes.get() == 0 && view.storage.state.borrow().fault().is_none();
    if let Some((known, low, high)) = contents.bounds.get()
        && is_current
        && known == dtype
        && range.contains(&low)
        && range.contains(&high)
    {
        return Ok(view.clone());
    }
    let finding = (is_current && view.is_whole()).then(|| (dtype, *range.start(), *range.end()));
    if view.is_readable_now() {
        if let Some(value) = first_outside(&view.operand(contents.host()?), &range)? {
            return Err(complain(value));
        }
        contents.bounds.set(finding.or(contents.bounds.get()));
        return Ok(view.clone());
    }
    let contents = Rc::downgrade(&contents);
    if view.is_on_host() {
        // A snapshot keeps their error, which a read could clear while they are still unchecked.
        return snapshot(view);
    }
    let (least, most) = (extreme(view, Op::Minimum)?, extreme(view, Op::Maximum)?);
    let context = Context { is_peeking: true, ..Context::current() };
    let (extremes, function) =
        (context.enter(|| join(read(&least), read(&most))), context.function);
    let check = async move {
        let (least, most) = extremes.await;
        let (least, most) = (least?, most?);
        let mut values = least.scalars().chain(most.scalars()).filter_map(|value| value.integer());
        if let Some(value) = values.find(|value| !range.contains(value)) {
            return Err(complain(value).in_function(function));
        }
        contents.upgrade().inspect(|contents| contents.bounds.set(finding));
        Ok(())
    };
    let check = check.boxed_local().shared();
    spawn(check.clone().map(drop));
    let checked = snapshot(view)?;
    checked.storage.state.borrow_mut().checks.push(check);
    Ok(checked)
}

fn extreme(view: &View, op: Op) -> Result<View> {
    if view.layout.size() == 1 {
        return Ok(view.clone());
    }
    let shape = view.layout.shape.clone();
    let (lambda, axes) = (Lambda::conversion(view.dtype, view.dtype), (0..shape.len()).collect());
    let kernel = Kernel::Reduce(Reduction { lambda, op, shape, axes, initial: None });
    Ok(compute(kernel, vec![view.clone()], vec![(Vec::new(), view.dtype)])?.remove(0))
}
