//! The bounds check behind every loop of `cpu` that goes through memory by raw addresses.

/// Panics unless each position `start + i * step + j * step' + ...` is below `length`, where an
/// axis is a count and a step. Every count must be at least 1. No overflow escapes it.
#[inline]
#[track_caller]
pub fn check<const AXES: usize>(length: usize, start: isize, axes: [(usize, isize); AXES]) {
    assert!(fits(length, start, axes).is_some(), "a view reaches outside its memory");
}

#[inline]
fn fits<const AXES: usize>(
    length: usize,
    start: isize,
    axes: [(usize, isize); AXES],
) -> Option<()> {
    // The room on either side of the start, which the axes use up.
    let mut before = usize::try_from(start).ok()?;
    let mut after = length.checked_sub(before + 1)?;
    for (count, step) in axes {
        let reach = count.checked_sub(1)?.checked_mul(step.unsigned_abs())?;
        if step < 0 {
            before = before.checked_sub(reach)?;
        } else {
            after = after.checked_sub(reach)?;
        }
    }
    Some(())
}
