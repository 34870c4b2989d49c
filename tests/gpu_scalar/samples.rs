//! Operands for the comparison: every combination of special values, then seeded random ones.

use crate::common::Random;
use ndweb::dtype::{DType, Kind, Scalar};
use std::f64::consts::{FRAC_PI_2, PI};

/// The elements of one operand or result.
#[derive(Clone)]
pub struct Column {
    pub dtype: DType,
    pub bytes: Vec<u8>,
}

impl Column {
    pub fn count(&self) -> usize {
        self.bytes.len() / self.dtype.width()
    }

    pub fn element(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.dtype.width()..][..self.dtype.width()]
    }

    pub fn value(&self, index: usize) -> Scalar {
        Scalar::read(self.dtype, self.element(index))
    }

    fn push(&mut self, bits: u128) {
        self.bytes.extend_from_slice(&bits.to_le_bytes()[..self.dtype.width()]);
    }
}

/// One column for each dtype, with `random` rows after the special ones.
pub fn operands(dtypes: &[DType], random: usize) -> Vec<Column> {
    let lists: Vec<_> = dtypes.iter().map(|&dtype| special(dtype, dtypes.len())).collect();
    let rows: usize = lists.iter().map(Vec::len).product();
    let (mut generator, mut period) = (Generator(Random(0x5eed)), 1);
    let mut columns: Vec<_> = dtypes.iter().map(|&dtype| Column { dtype, bytes: vec![] }).collect();
    for (column, list) in columns.iter_mut().zip(&lists) {
        (0..rows).for_each(|row| column.push(list[row / period % list.len()]));
        period *= list.len();
    }
    for _ in 0..random {
        let mut previous = None;
        for column in &mut columns {
            let bits = match previous {
                Some((dtype, bits)) if dtype == column.dtype && generator.below(4) == 0 => {
                    generator.near(dtype, bits)
                }
                _ => generator.element(column.dtype),
            };
            column.push(bits);
            previous = Some((column.dtype, bits));
        }
    }
    columns
}

fn bit_count(dtype: DType) -> u64 {
    8 * dtype.width() as u64
}

fn float(dtype: DType, value: f64) -> u128 {
    match dtype {
        DType::Float16 => half::f16::from_f64(value).to_bits().into(),
        DType::Float32 => (value as f32).to_bits().into(),
        _ => value.to_bits().into(),
    }
}

fn special(dtype: DType, arity: usize) -> Vec<u128> {
    match dtype.kind() {
        Kind::Bool => vec![0, 1],
        Kind::Signed | Kind::Unsigned => {
            // The last ones lie just past a tie between two floats.
            let ties = [(1 << 24) + 1, (1 << 53) + 1, (1 << 62) + (1 << 38) + 1];
            let sizes = [0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 33, 63, 64, 65, 1 << 32];
            let top = 1u128 << (bit_count(dtype) - 1);
            let sizes = sizes.into_iter().chain([top - 1, top]).chain(ties);
            sizes.flat_map(|size| [size, size.wrapping_neg()]).collect()
        }
        Kind::Float => special_floats(dtype, false),
        Kind::Complex => {
            let parts = special_floats(dtype.real(), arity > 1);
            let pairs = parts.iter().flat_map(|re| parts.iter().map(move |im| (re, im)));
            pairs.map(|(re, im)| re | im << bit_count(dtype.real())).collect()
        }
    }
}

fn special_floats(dtype: DType, is_short: bool) -> Vec<u128> {
    let bits = |value| float(dtype, value);
    let mut sizes = [0.0, 1.0, 2.5, f64::INFINITY, f64::NAN].map(bits).to_vec();
    if !is_short {
        let (one, infinity) = (bits(1.0), bits(f64::INFINITY));
        let least_normal = bits(2.0) - one;
        sizes.extend([1, least_normal - 1, least_normal, one - 1, one + 1, infinity - 1]);
        let limits = [10.1, 35.0, 88.7, 89.5, 103.9, 65504.0, 65520.0, 1e-20, 1e22];
        sizes.extend([0.5, 1.5, 2.0, 3.0, FRAC_PI_2, PI].into_iter().chain(limits).map(bits));
        sizes.extend([23, 31, 32, 52, 63, 64].map(|power| bits(2f64.powi(power))));
    }
    sizes.into_iter().flat_map(|size| [size, size ^ bits(-0.0)]).collect()
}

struct Generator(Random);

impl Generator {
    fn bits(&mut self) -> u64 {
        self.0.bits()
    }

    fn below(&mut self, end: u64) -> u64 {
        self.bits() % end
    }

    /// A number with at most `most` bits, each length being as likely.
    fn short(&mut self, most: u64) -> u64 {
        self.bits() >> (63 - self.below(most))
    }

    fn element(&mut self, dtype: DType) -> u128 {
        let width = bit_count(dtype);
        match dtype.kind() {
            Kind::Bool => self.below(2).into(),
            Kind::Signed | Kind::Unsigned => {
                (self.short(width) ^ self.below(2).wrapping_neg()).into()
            }
            Kind::Float => self.float(dtype),
            Kind::Complex => self.float(dtype.real()) | self.float(dtype.real()) << (width / 2),
        }
    }

    fn float(&mut self, dtype: DType) -> u128 {
        let width = bit_count(dtype);
        let unit = self.bits() as i64 as f64 / 2f64.powi(63);
        let any = self.bits() >> (64 - width);
        let value = match self.below(9) {
            0 | 1 => return any.into(),
            // Few digits make exact results and ties; few bits make subnormals.
            2 => return (any & !0 << self.below(width)).into(),
            3 => return float(dtype, 0f64.copysign(unit)) | u128::from(self.short(width - 1)),
            4 => unit,
            5 => 10.0 * unit,
            6 => unit * 2f64.powi(self.below(40) as i32 - 28),
            7 => unit.signum() * (1.0 + (2.0 * unit.abs() - 1.0) / self.short(30).max(1) as f64),
            _ => (80.0 * unit).round() / 2.0,
        };
        float(dtype, value)
    }

    /// A value that shares leading digits with `bits`, so that sums cancel and comparisons are close.
    fn near(&mut self, dtype: DType, bits: u128) -> u128 {
        if dtype == DType::Bool {
            return bits;
        }
        let width = bit_count(dtype.real());
        bits ^ u128::from(self.short(width - 4) ^ self.below(2) << (width - 1))
    }
}
