//! The text of an array's values, all of one width.

use super::options::{FloatMode, PrintSign, Style};
use crate::dtype::{DType, Scalar};

#[inline(never)]
pub fn width_of(text: &str) -> usize {
    text.bytes().filter(|&byte| byte as i8 >= -0x40).count()
}

pub fn words(scalars: &[Scalar], dtype: DType, rank: usize, style: &Style) -> Vec<String> {
    let parts = |part: fn(Scalar) -> f64| scalars.iter().map(|&x| part(x)).collect::<Vec<_>>();
    let reals = parts(Scalar::real);
    if dtype.is_inexact() {
        let mut words = floats(&reals, dtype.real(), style.sign, style);
        if dtype.is_complex() {
            let imaginaries = floats(&parts(Scalar::imag), dtype.real(), PrintSign::Plus, style);
            for (word, mut imaginary) in words.iter_mut().zip(imaginaries) {
                imaginary.insert(imaginary.trim_ascii_end().len(), 'j');
                *word += &imaginary;
            }
        }
        return words;
    }
    let plus = plus(&reals, style.sign);
    let word = |scalar: &Scalar| match scalar {
        Scalar::Bool(true) => String::from(if rank > 0 { " True" } else { "True" }),
        Scalar::Bool(false) => String::from("False"),
        integer => format!("{}{integer}", if integer.real() < 0.0 { "" } else { plus }),
    };
    let words: Vec<_> = scalars.iter().map(word).collect();
    let width = words.iter().fold(0, |width, word| word.len().max(width));
    right_aligned(words, width)
}

/// What goes before a finite number that has no minus sign.
fn plus(values: &[f64], sign: PrintSign) -> &'static str {
    match sign {
        PrintSign::Plus => "+",
        PrintSign::Space if !values.iter().any(|x| x.is_finite() && x.is_sign_negative()) => " ",
        _ => "",
    }
}

fn right_aligned(mut words: Vec<String>, width: usize) -> Vec<String> {
    words.iter_mut().for_each(|word| *word = format!("{word:>width$}"));
    words
}

fn rounded(value: f64, dtype: DType) -> f64 {
    let element = Scalar::Float(value).to_element(dtype);
    element.map_or(value, |element| Scalar::read(dtype, element.bytes()).real())
}

/// Floats with their points in one column.
fn floats(values: &[f64], dtype: DType, sign: PrintSign, style: &Style) -> Vec<String> {
    let (is_scientific, plus) = (needs_exponents(values, dtype, style), plus(values, sign));
    let mut parts: Vec<_> =
        values.iter().map(|x| digits(x.abs(), dtype, is_scientific, style)).collect();
    let (mut decimals, mut exponent_width) = (0, 2);
    for part in parts.iter().flatten() {
        decimals = part.decimals.max(decimals);
        exponent_width = if part.exponent.abs() > 99 { 3 } else { exponent_width };
    }
    let mut width = 0;
    let word = |(value, part): (&f64, &mut Option<Digits>)| {
        let has_room = sign != PrintSign::Minus || *value < 0.0;
        let sign = if value.is_sign_negative() && !value.is_nan() { "-" } else { plus };
        let Some(part) = part else {
            // NumPy leaves room for both words, whichever of them is shown.
            let room = width_of(&style.nan).max(width_of(&style.inf) + usize::from(has_room));
            width = room.max(width);
            let word = if value.is_nan() { &style.nan } else { &style.inf };
            return format!("{}{word}", if sign == " " { "" } else { sign });
        };
        // NumPy fills the column with further true digits, not with zeros.
        if part.decimals < decimals && (is_scientific || style.mode == FloatMode::MostEqual) {
            *part = Digits::new(value.abs(), decimals, is_scientific);
        }
        let word = match is_scientific {
            true => format!("{sign}{}e{:+02$}", part.mantissa, part.exponent, exponent_width + 1),
            false => format!("{sign}{}{:2$}", part.mantissa, "", decimals - part.decimals),
        };
        width = word.len().max(width);
        word
    };
    let words = values.iter().zip(&mut parts).map(word).collect();
    right_aligned(words, width)
}

fn needs_exponents(values: &[f64], dtype: DType, style: &Style) -> bool {
    let sizes =
        values.iter().map(|value| value.abs()).filter(|size| size.is_finite() && *size > 0.0);
    let (least, most) = sizes.fold((f64::MAX, 0.0), |(low, high), x| (x.min(low), x.max(high)));
    let cutoff = match dtype {
        DType::Float16 => 1e3,
        DType::Float32 => 1e6,
        _ => 1e8,
    };
    let has_small = least < rounded(1e-4, dtype) || rounded(most / least, dtype) > 1e3;
    most >= cutoff || has_small && !style.suppress
}

/// A finite number without its sign.
struct Digits {
    /// Always has a point.
    mantissa: String,
    decimals: usize,
    exponent: i32,
}

impl Digits {
    fn new(size: f64, decimals: usize, is_scientific: bool) -> Self {
        match is_scientific {
            true => Self::parse(&format!("{size:.decimals$e}")),
            false => Self::parse(&format!("{size:.decimals$}")),
        }
    }

    /// Takes apart Rust's text of a float, such as `12`, `0.5` or `1.25e-7`.
    fn parse(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let Ok(exponent) = exponent.parse() else { unreachable!("an exponent is an integer") };
        Self { mantissa: format!("{whole}.{fraction}"), decimals: fraction.len(), exponent }
    }
}

/// The fewest digits that tell `size` from its neighbours in `dtype`, cut to the precision.
fn digits(size: f64, dtype: DType, is_scientific: bool, style: &Style) -> Option<Digits> {
    let (short, decimals) = size.is_finite().then(|| shortest(size, dtype))?;
    if style.mode == FloatMode::Fixed {
        return Some(Digits::new(size, style.precision, is_scientific));
    }
    let exponent = if is_scientific { 0 } else { Digits::new(short, decimals, true).exponent };
    let decimals = (decimals as i32 - exponent).max(0) as usize;
    let mut digits = match decimals <= style.precision || style.mode == FloatMode::Unique {
        true => Digits::new(short, decimals, is_scientific),
        false => Digits::new(size, style.precision, is_scientific),
    };
    while digits.mantissa.ends_with('0') {
        digits.mantissa.pop();
        digits.decimals -= 1;
    }
    Some(digits)
}

/// The shortest decimal that rounds to `size` in `dtype`, and its number of digits after the first.
fn shortest(size: f64, dtype: DType) -> (f64, usize) {
    let Digits { decimals: most, exponent, .. } = Digits::parse(&format!("{size:e}"));
    // float64 is ample to try out the digits of narrower dtypes.
    for decimals in (0..most).filter(|_| dtype != DType::Float64) {
        let places = decimals as i32 - exponent;
        let (up, down) = (10f64.powi(places.max(0)), 10f64.powi((-places).max(0)));
        let scaled = size * up / down;
        // Above a power of two the gaps are wider, so the farther decimal may be the one that fits.
        for whole in [scaled.round_ties_even(), scaled.ceil()] {
            if rounded(whole * down / up, dtype) == size {
                return (whole * down / up, decimals);
            }
        }
    }
    (size, most)
}
