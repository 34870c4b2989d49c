//! Rules that choose the width of a histogram's bins from its values, on the host.

use crate::array::{Array, Chained};
use crate::choices;
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::layout::Dim;
use libm::{log2, pow};

choices!(BinRule {
    Auto = "auto",
    Doane = "doane",
    FreedmanDiaconis = "fd",
    Rice = "rice",
    Scott = "scott",
    Sqrt = "sqrt",
    Stone = "stone",
    Sturges = "sturges",
});

impl BinRule {
    /// The number of bins between two limits, for the values that lie there.
    pub(super) fn count(self, a: &Array, limits: &[Array; 2]) -> Result<Dim> {
        if a.is_empty() {
            return Ok(1.into());
        }
        let [first, last] = limits;
        let (low, high, span) = (number(first)?, number(last)?, number(&last.sub(first)?)?);
        let values = a.cast(DType::Float64).ravel().sorted().read_now()?;
        let values: &[f64] = bytemuck::cast_slice(values.bytes());
        let values = &values[..values.partition_point(|&value| value <= high)];
        let values = &values[values.partition_point(|&value| value < low)..];
        if values.is_empty() {
            return Ok(1.into());
        }
        let width = Sample { values, dtype: a.dtype(), low, high }.width(self);
        let least = if a.dtype().is_inexact() { 0.0 } else { 1.0 };
        Ok(if width > 0.0 { (span / width.max(least)).ceil() as i64 } else { 1 }.into())
    }
}

fn number(a: &Array) -> Result<f64> {
    Ok(a.read_now()?.scalars().next().map_or(0.0, Scalar::real))
}

/// Sorted values, at least one, and the limits of their bins.
struct Sample<'a> {
    values: &'a [f64],
    dtype: DType,
    low: f64,
    high: f64,
}

impl Sample<'_> {
    fn width(&self, rule: BinRule) -> f64 {
        let (values, size) = (self.values, self.values.len() as f64);
        let extent = self.rounded(values[values.len() - 1] - values[0]);
        let mean = self.moment(0.0, 1);
        let deviation = self.moment(mean, 2).sqrt();
        match rule {
            _ if extent == 0.0 => 0.0,
            BinRule::Sqrt => extent / size.sqrt(),
            BinRule::Sturges => extent / (log2(size) + 1.0),
            BinRule::Rice => extent / (2.0 * pow(size, 1.0 / 3.0)),
            BinRule::Scott => pow(24.0 * std::f64::consts::PI.sqrt() / size, 1.0 / 3.0) * deviation,
            BinRule::FreedmanDiaconis => {
                2.0 * (self.quantile(0.75) - self.quantile(0.25)) * pow(size, -1.0 / 3.0)
            }
            BinRule::Auto => {
                let robust = self.width(BinRule::FreedmanDiaconis);
                robust.max(self.width(BinRule::Sqrt) / 2.0).min(self.width(BinRule::Sturges))
            }
            BinRule::Doane if size <= 2.0 => 0.0,
            BinRule::Doane => {
                let skew = self.moment(mean, 3) / (deviation * deviation * deviation);
                let error = (6.0 * (size - 2.0) / ((size + 1.0) * (size + 3.0))).sqrt();
                extent / (1.0 + log2(size) + log2(1.0 + skew.abs() / error))
            }
            BinRule::Stone => {
                let (mut best, mut least_risk) = (0.0, f64::INFINITY);
                for count in 1..=(size.sqrt() as usize).max(100) {
                    let width = self.rounded(extent / count as f64);
                    let risk = (2.0 - (size + 1.0) * self.collision_chance(count)) / width;
                    if risk < least_risk {
                        (best, least_risk) = (width, risk);
                    }
                }
                best
            }
        }
    }

    /// To the precision of the values, as NumPy's arithmetic on them is.
    fn rounded(&self, value: f64) -> f64 {
        match Scalar::Float(value).to_element(self.dtype) {
            Ok(element) if self.dtype.is_inexact() => {
                Scalar::read(self.dtype, element.bytes()).real()
            }
            _ => value,
        }
    }

    fn moment(&self, centre: f64, power: i32) -> f64 {
        let sum: f64 = self.values.iter().map(|value| (value - centre).powi(power)).sum();
        sum / self.values.len() as f64
    }

    fn quantile(&self, fraction: f64) -> f64 {
        let place = (self.values.len() - 1) as f64 * fraction;
        let (below, above) = (self.values[place as usize], self.values[place.ceil() as usize]);
        below + (above - below) * place.fract()
    }

    /// The chance that two draws from the values fall in the same one of `count` equal bins.
    fn collision_chance(&self, count: usize) -> f64 {
        let (step, size) = ((self.high - self.low) / count as f64, self.values.len());
        let (mut chance, mut start) = (0.0, 0);
        for bin in 1..=count {
            let edge = self.rounded(bin as f64 * step + self.low);
            let end = self.values.partition_point(|&value| value < edge || bin == count);
            chance += ((end - start) as f64 / size as f64).powi(2);
            start = end;
        }
        chance
    }
}
