//! The text of an array's values, all of one width.

use super::options::{FloatMode, PrintSign, Style};
use crate::dtype::{DType, Decimal, Scalar};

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
    let point = |number: &Decimal| if is_scientific { number.exponent } else { 0 };
    let cut = |size: f64, decimals: i32| {
        let exact = Decimal::exact(size);
        exact.rounded(point(&exact) - decimals)
    };
    let (precision, is_fixed) = (style.precision as i32, style.mode == FloatMode::Fixed);
    let (mut numbers, mut decimals) = (Vec::new(), if is_fixed { precision } else { 0 });
    let mut exponent_width = 3;
    for value in values {
        let size = if value.is_finite() { value.abs() } else { 0.0 };
        let mut number = Decimal::shortest(size, dtype);
        let is_long = number.decimals(point(&number)) > precision;
        if is_fixed || is_long && style.mode != FloatMode::Unique {
            number = cut(size, precision);
        }
        decimals = number.decimals(point(&number)).max(decimals);
        exponent_width = if number.exponent.abs() > 99 { 4 } else { exponent_width };
        numbers.push(number);
    }
    // NumPy fills the column with further true digits, not with zeros.
    let is_filled = is_scientific || is_fixed || style.mode == FloatMode::MostEqual;
    let (mut words, mut width) = (Vec::new(), 0);
    for (&value, number) in values.iter().zip(&mut numbers) {
        let has_room = sign != PrintSign::Minus || value < 0.0;
        let sign = if value.is_sign_negative() && !value.is_nan() { "-" } else { plus };
        if !value.is_finite() {
            // NumPy leaves room for both words, whichever of them is shown.
            let room = width_of(&style.nan).max(width_of(&style.inf) + usize::from(has_room));
            width = room.max(width);
            let word = if value.is_nan() { &style.nan } else { &style.inf };
            words.push(format!("{}{word}", if sign == " " { "" } else { sign }));
            continue;
        }
        let mut own = number.decimals(point(number));
        if own < decimals && is_filled {
            (*number, own) = (cut(value.abs(), decimals), decimals);
        }
        let digits = number.text(point(number), own);
        let word = match is_scientific {
            true => format!("{sign}{digits}e{:+0exponent_width$}", number.exponent),
            false => format!("{sign}{digits}{:1$}", "", (decimals - own) as usize),
        };
        width = word.len().max(width);
        words.push(word);
    }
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
