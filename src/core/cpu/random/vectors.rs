//! The distributions of vectors. Each function fills rows of `length` elements of 8 bytes, from
//! the values of its parameters.

use super::Stream;
use super::distributions::Domain;
use crate::cpu::Bytes;
use crate::dtype::Scalar;
use crate::ensure;
use crate::error::Result;
use crate::typed::cast_slice_mut;

pub type FillRows = fn(&mut Stream, &mut [u8], &[&[f64]], usize) -> Result<()>;

#[inline(never)]
fn checked_sum(name: &str, values: &[f64], domain: Domain) -> Result<f64> {
    values.iter().try_fold(0.0, |sum, &value| Ok(sum + domain.admit(name, value)?))
}

/// Normalised gammas or, where those could all underflow, a stick broken by betas.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn dirichlet(
    stream: &mut Stream,
    bytes: &mut [u8],
    given: &[&[f64]],
    length: usize,
) -> Result<()> {
    let (alpha, mut rests) = (given[0], Bytes::new(length, 8)?);
    let rests: &mut [f64] = cast_slice_mut(&mut rests);
    let (mut total, mut are_small) = (0.0, true);
    for (at, &value) in alpha.iter().enumerate().rev() {
        // Adding 0 turns -0 into 0.
        (rests[at], are_small) = (total, are_small && value < 0.1);
        total += Domain::NotNegative.admit("alpha", value + 0.0)?;
    }
    for row in cast_slice_mut::<_, f64>(bytes).chunks_exact_mut(length.max(1)) {
        let (mut stick, mut sum) = (f64::from(total > 0.0), 0.0);
        for (at, share) in row.iter_mut().enumerate() {
            if !are_small {
                *share = stream.gamma(alpha[at]);
                sum += *share;
            } else if at + 1 < length && (rests[at] > 0.0 || alpha[at] > 0.0) {
                let part = stream.beta(alpha[at], rests[at]);
                (*share, stick) = (stick * part, stick * (1.0 - part));
            } else {
                *share = stick;
            }
        }
        if !are_small {
            row.iter_mut().for_each(|share| *share *= 1.0 / sum);
        }
    }
    Ok(())
}

/// A binomial for each outcome, among the trials that are left. The last outcome takes the rest.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn multinomial(
    stream: &mut Stream,
    bytes: &mut [u8],
    given: &[&[f64]],
    length: usize,
) -> Result<()> {
    let (trials, chances) = (given[0], given[1]);
    checked_sum("n", trials, Domain::Trials)?;
    for row in chances.chunks_exact(length) {
        let sum = checked_sum("pvals", &row[..length - 1], Domain::Probability)?;
        Domain::Probability.admit("pvals", row[length - 1])?;
        // The second term allows for the rounding of a long sum.
        let fits = sum <= 1.0 + 1e-12 + length as f64 * f64::EPSILON;
        ensure!(fits, Value, "pvals sums to {} before its last entry", Scalar::Float(sum));
    }
    for (at, row) in cast_slice_mut::<_, i64>(bytes).chunks_exact_mut(length).enumerate() {
        let (mut left, mut rest) = (trials[at % trials.len()].trunc(), 1.0);
        let chances = &chances[at * length % chances.len()..];
        for (k, element) in row.iter_mut().enumerate() {
            let count =
                if k + 1 < length { stream.binomial(left, chances[k] / rest) } else { left };
            (*element, left, rest) = (count as i64, left - count, rest - chances[k]);
        }
    }
    Ok(())
}

/// The number of items, and the smaller of the sample and what it leaves.
#[inline(never)]
fn urn(given: &[&[f64]]) -> Result<(f64, f64)> {
    let total = checked_sum("colors", given[0], Domain::Items)?;
    Domain::Items.admit("the sum of colors", total)?;
    let sample = Domain::Items.admit("nsample", given[1][0])?;
    ensure!(sample <= total, Value, "nsample exceeds the sum of colors");
    Ok((total, sample.min(total - sample)))
}

/// Turns the counts of what a sample leaves into the sample's own, if those were drawn.
#[inline(never)]
fn complement(row: &mut [i64], given: &[&[f64]], drawn: f64) {
    if drawn < given[1][0] {
        row.iter_mut().zip(given[0]).for_each(|(count, &all)| *count = all as i64 - *count);
    }
}

/// A hypergeometric for each colour, against the colours after it.
pub fn colors_by_marginals(
    stream: &mut Stream,
    bytes: &mut [u8],
    given: &[&[f64]],
    length: usize,
) -> Result<()> {
    let (total, drawn) = urn(given)?;
    for row in cast_slice_mut::<_, i64>(bytes).chunks_exact_mut(length.max(1)) {
        let (mut others, mut left) = (total, drawn);
        for (k, (element, &good)) in row.iter_mut().zip(given[0]).enumerate() {
            others -= good;
            let count =
                if k + 1 < length { stream.hypergeometric(good, others, left) } else { left };
            (*element, left) = (count as i64, left - count);
        }
        complement(row, given, drawn);
    }
    Ok(())
}

/// Shuffles the start of a list with an entry for each item.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn colors_by_count(
    stream: &mut Stream,
    bytes: &mut [u8],
    given: &[&[f64]],
    length: usize,
) -> Result<()> {
    let (total, drawn) = urn(given)?;
    let mut items = Bytes::new(total as usize, 4)?;
    let (items, mut start): (&mut [u32], _) = (cast_slice_mut(&mut items), 0);
    for (color, &count) in given[0].iter().enumerate() {
        items[start..][..count as usize].fill(color as u32);
        start += count as usize;
    }
    for row in cast_slice_mut::<_, i64>(bytes).chunks_exact_mut(length.max(1)) {
        row.fill(0);
        for at in 0..drawn as usize {
            items.swap(at, at + stream.masked_up_to((start - at - 1) as u32) as usize);
            row[items[at] as usize] += 1;
        }
        complement(row, given, drawn);
    }
    Ok(())
}
