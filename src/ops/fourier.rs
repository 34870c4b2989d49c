//! Fourier transforms.

use super::checks::{check_real, shape_index};
use super::memory::FixedOrder;
use crate::array::{Array, Chained, Operand, Shortcut, Spec, concatenate};
use crate::cpu::real_fft;
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::kernel::PadMode;
use crate::layout::Dim;
use crate::runtime::Device;
use crate::scalar::Op;
use crate::value::{Axes, Shape};
use crate::{choices, ensure, error};

choices!(FftNorm { Backward = "backward", Ortho = "ortho", Forward = "forward" });

#[derive(Clone, Copy, PartialEq, Eq)]
enum Transform {
    Forward,
    Inverse,
    /// Forward, keeping half of the last axis.
    OfReals,
    /// Inverse, from half of the last axis.
    ToReals,
}

/// Cuts an axis to `length`, or pads it with zeros.
fn fitted(a: &Array, axis: usize, length: Dim) -> Result<Array> {
    if a.dim(axis) == length {
        return Ok(a.clone());
    }
    let kept = a.dim(axis).min(length);
    let mut widths = vec![[Dim::from(0); 2]; a.rank()];
    widths[axis][1] = length - kept;
    a.slice(axis, 0, kept)?.pad(&widths, PadMode::Constant, None)
}

/// The spectrum of `length` real points, from its leading terms: those up to the highest frequency
/// and, if `whole`, their mirror image. The constant and the alternating term are made real.
fn hermitian(a: &Array, axis: usize, length: Dim, whole: bool) -> Result<Array> {
    let real = |start: Dim, count: Dim| a.slice(axis, start, count).real().cast(a.dtype());
    let pairs = (length - 1).div_floor(2);
    let paired = a.slice(axis, 1, pairs)?;
    let mut parts =
        vec![real(0.into(), 1.into())?, paired.clone(), real(pairs + 1, length - 1 - pairs * 2)?];
    if whole {
        parts.push(paired.reversed(axis).unary(Op::Conj)?);
    }
    concatenate(&parts, axis)
}

/// The unscaled transform of `length` reals to their leading terms or, from complex terms, back.
fn halved(a: &Array, axis: usize, length: Dim) -> Result<Array> {
    let (inverse, terms) = (a.dtype().is_complex(), length.div_floor(2) + 1);
    let (a, complex) = (
        &fitted(a, axis, if inverse { terms } else { length })?,
        a.dtype().promote(DType::Complex64),
    );
    let composite = &|| match inverse {
        true => hermitian(a, axis, length, true)?.fft(axis, true).real(),
        false => hermitian(&a.cast(complex)?.fft(axis, false)?, axis, length, false),
    };
    if axis + 1 != a.rank() || !length.known().is_ok_and(|length| length % 2 == 0) {
        return composite();
    }
    let (count, dtype) = if inverse { (length, complex.real()) } else { (terms, complex) };
    let lines = &a.around(axis)?;
    let result = Spec { shape: lines.shape_with(1, count), dtype };
    // The GPU computes double precision with integers, which repays no transfer.
    let weight = if complex == DType::Complex64 { 5.0 } else { 0.0 };
    let cost = weight * a.size().known().unwrap_or(i64::MAX) as f64;
    let shortcut = Shortcut { routine: real_fft, operands: &[lines], result, cost };
    shortcut.or(&|| composite()?.around(axis))?.reshape(&a.shape_with(axis, count))
}

impl Transform {
    /// Over `axes`, with a length for each or else the default ones.
    fn apply(
        self,
        a: &Array,
        axes: &[i64],
        lengths: Option<&[Dim]>,
        norm: Option<FftNorm>,
    ) -> Result<Array> {
        let is_real = matches!(self, Self::OfReals | Self::ToReals);
        let inverse = matches!(self, Self::Inverse | Self::ToReals);
        if axes.is_empty() {
            ensure!(!is_real, Index, "a real transform needs an axis");
            return Ok(a.clone());
        }
        let (given, last) = (a.dtype(), axes.len() - 1);
        if self == Self::OfReals {
            check_real(a, "the input")?;
        }
        let is_single = matches!(given.real(), DType::Float16 | DType::Float32);
        let dtype = if is_single { DType::Complex64 } else { DType::Complex128 };
        let mut result = a.cast(if self == Self::OfReals { dtype.real() } else { dtype })?;
        let mut points = Dim::from(1);
        for step in 0..axes.len() {
            let at = if self == Self::ToReals { step } else { last - step };
            let is_halved = is_real && at == last;
            let (axis, length) = match lengths {
                Some(lengths) => (a.axis(axes[at])?, lengths[at]),
                None => {
                    let axis = shape_index(a, axes[at])?;
                    (axis, if is_halved && inverse { (a.dim(axis) - 1) * 2 } else { a.dim(axis) })
                }
            };
            ensure!(
                length != 0 && !length.is_negative(),
                Value,
                "cannot transform {length} points"
            );
            result = match is_halved {
                true => halved(&result, axis, length)?,
                false => fitted(&result, axis, length)?.fft(axis, inverse)?,
            };
            points = points * length;
        }

        let divisor = match (norm.unwrap_or(FftNorm::Backward), inverse) {
            (FftNorm::Ortho, _) => Some(Operand::from((points.known()? as f64).sqrt())),
            (FftNorm::Backward, true) | (FftNorm::Forward, false) => Some(points.into()),
            _ => None,
        };
        match (divisor, self == Self::ToReals) {
            (None, false) => Ok(result),
            // A complex division would spread an infinity to the other part, as NaN.
            (Some(by), false) => result.real().div(&by).binary(Op::Complex, result.imag().div(by)),
            (divisor, true) => {
                let reals = result.div(divisor.unwrap_or(1.into()))?;
                if given == DType::Float16 && last == 0 { reals.cast(given) } else { Ok(reals) }
            }
        }
    }

    fn one_axis(
        self,
        a: &Array,
        n: Option<Dim>,
        axis: i64,
        norm: Option<FftNorm>,
    ) -> Result<Array> {
        self.apply(a, &[axis], n.as_ref().map(std::slice::from_ref), norm)
    }

    fn many_axes(
        self,
        a: &Array,
        s: Option<Shape>,
        axes: Axes,
        norm: Option<FftNorm>,
    ) -> Result<Array> {
        let count = s.as_ref().map_or(a.rank(), |s| s.0.len());
        let axes = axes.0.unwrap_or_else(|| (-(count as i64)..0).collect());
        let Some(Shape(mut lengths)) = s else { return self.apply(a, &axes, None, norm) };
        ensure!(count == axes.len(), Value, "s has {count} lengths for {} axes", axes.len());
        for (length, &axis) in lengths.iter_mut().zip(&axes) {
            if *length == -1 {
                *length = a.dim(shape_index(a, axis)?);
            }
        }
        self.apply(a, &axes, Some(&lengths), norm)
    }
}

/// `fft.fft(a, n=null, axis=-1, norm=null, out=null)`
///
/// The discrete Fourier transform along an axis, which is first cut or padded with zeros to `n`
/// points. It takes O(n log n) time at every length.
pub fn fft(a: &Array, n: Option<Dim>, axis: i64, norm: Option<FftNorm>) -> Result<Array> {
    Transform::Forward.one_axis(a, n, axis, norm)
}

/// `fft.ifft(a, n=null, axis=-1, norm=null, out=null)`
///
/// The inverse of `fft`.
pub fn ifft(a: &Array, n: Option<Dim>, axis: i64, norm: Option<FftNorm>) -> Result<Array> {
    Transform::Inverse.one_axis(a, n, axis, norm)
}

/// `fft.rfft(a, n=null, axis=-1, norm=null, out=null)`
///
/// The `n / 2 + 1` terms of `fft` that determine the transform of real input.
pub fn rfft(a: &Array, n: Option<Dim>, axis: i64, norm: Option<FftNorm>) -> Result<Array> {
    Transform::OfReals.one_axis(a, n, axis, norm)
}

/// `fft.irfft(a, n=null, axis=-1, norm=null, out=null)`
///
/// The inverse of `rfft`: `n` real points, by default twice the number of terms less two.
pub fn irfft(a: &Array, n: Option<Dim>, axis: i64, norm: Option<FftNorm>) -> Result<Array> {
    Transform::ToReals.one_axis(a, n, axis, norm)
}

/// `fft.fft2(a, s=null, axes=[-2,-1], norm=null, out=null)`
///
/// `fft` along two axes, which are cut or padded to the lengths `s`.
pub fn fft2(a: &Array, s: Option<Shape>, axes: Axes, norm: Option<FftNorm>) -> Result<Array> {
    Transform::Forward.many_axes(a, s, axes, norm)
}

/// `fft.ifft2(a, s=null, axes=[-2,-1], norm=null, out=null)`
///
/// The inverse of `fft2`.
pub fn ifft2(a: &Array, s: Option<Shape>, axes: Axes, norm: Option<FftNorm>) -> Result<Array> {
    Transform::Inverse.many_axes(a, s, axes, norm)
}

/// `fft.rfft2(a, s=null, axes=[-2,-1], norm=null, out=null)`
///
/// `rfft` along the last of `axes`, and `fft` along the other.
pub fn rfft2(a: &Array, s: Option<Shape>, axes: Axes, norm: Option<FftNorm>) -> Result<Array> {
    Transform::OfReals.many_axes(a, s, axes, norm)
}

/// `fft.irfft2(a, s=null, axes=[-2,-1], norm=null, out=null)`
///
/// The inverse of `rfft2`.
pub fn irfft2(a: &Array, s: Option<Shape>, axes: Axes, norm: Option<FftNorm>) -> Result<Array> {
    Transform::ToReals.many_axes(a, s, axes, norm)
}

/// `fft.fftn(a, s=null, axes=null, norm=null, out=null)`
///
/// `fft` along `axes`: by default all, or the last ones, as many as `s` has lengths.
pub fn fftn(a: &Array, s: Option<Shape>, axes: Axes, norm: Option<FftNorm>) -> Result<Array> {
    Transform::Forward.many_axes(a, s, axes, norm)
}

/// `fft.ifftn(a, s=null, axes=null, norm=null, out=null)`
///
/// The inverse of `fftn`.
pub fn ifftn(a: &Array, s: Option<Shape>, axes: Axes, norm: Option<FftNorm>) -> Result<Array> {
    Transform::Inverse.many_axes(a, s, axes, norm)
}

/// `fft.rfftn(a, s=null, axes=null, norm=null, out=null)`
///
/// `rfft` along the last of `axes`, and `fft` along the others.
pub fn rfftn(a: &Array, s: Option<Shape>, axes: Axes, norm: Option<FftNorm>) -> Result<Array> {
    Transform::OfReals.many_axes(a, s, axes, norm)
}

/// `fft.irfftn(a, s=null, axes=null, norm=null, out=null)`
///
/// The inverse of `rfftn`.
pub fn irfftn(a: &Array, s: Option<Shape>, axes: Axes, norm: Option<FftNorm>) -> Result<Array> {
    Transform::ToReals.many_axes(a, s, axes, norm)
}

/// The norm that gives a transform the scale of its inverse.
fn exchanged(norm: Option<FftNorm>) -> Option<FftNorm> {
    match norm {
        None | Some(FftNorm::Backward) => Some(FftNorm::Forward),
        Some(FftNorm::Forward) => None,
        ortho => ortho,
    }
}

/// `fft.hfft(a, n=null, axis=-1, norm=null, out=null)`
///
/// The real spectrum of `n` points with Hermitian symmetry, of which `a` is the first half.
pub fn hfft(a: &Array, n: Option<Dim>, axis: i64, norm: Option<FftNorm>) -> Result<Array> {
    irfft(&a.conjugate()?, n, axis, exchanged(norm))
}

/// `fft.ihfft(a, n=null, axis=-1, norm=null, out=null)`
///
/// The inverse of `hfft`.
pub fn ihfft(a: &Array, n: Option<Dim>, axis: i64, norm: Option<FftNorm>) -> Result<Array> {
    rfft(a, n, axis, exchanged(norm)).conjugate()
}

/// A number of samples, and the step between the frequencies of their transform.
#[inline(never)]
fn frequency_step(n: Scalar, d: Operand, device: Option<Device>) -> Result<(Dim, Array)> {
    let count = n.integer().ok_or_else(|| error!(Value, "n must be an integer, not {n}"))?;
    ensure!(count != 0 && d.integer() != Some(0), Value, "neither n nor d may be zero");
    let step = d.to_array().mul(n.real()).unary(Op::Reciprocal)?;
    check_real(&step, "d")?;
    Ok((i64::try_from(count).unwrap_or(i64::MAX).into(), FixedOrder::C.placed(Ok(step), device)?))
}

/// `fft.fftfreq(n, d=1, device=null, *, dtype=null)`
///
/// The frequency of each term of `fft`, for `n` samples that are `d` apart.
pub fn fftfreq(
    n: Scalar,
    d: Operand,
    device: Option<Device>,
    dtype: Option<DType>,
) -> Result<Array> {
    let (n, step) = frequency_step(n, d, device)?;
    frequencies(
        ifftshift(&Array::iota(n, DType::Float64).sub(n.div_floor(2))?, Axes(None)).mul(step)?,
        dtype,
    )
}

/// `fft.rfftfreq(n, d=1, device=null, *, dtype=null)`
///
/// The frequency of each term of `rfft`, for `n` samples that are `d` apart.
pub fn rfftfreq(
    n: Scalar,
    d: Operand,
    device: Option<Device>,
    dtype: Option<DType>,
) -> Result<Array> {
    let (n, step) = frequency_step(n, d, device)?;
    frequencies(Array::iota((n.div_floor(2) + 1).max(0), DType::Float64).mul(step)?, dtype)
}

fn frequencies(values: Array, dtype: Option<DType>) -> Result<Array> {
    let dtype = dtype.unwrap_or(values.dtype());
    ensure!(dtype.is_inexact(), Type, "dtype must be inexact");
    values.cast(dtype)
}

/// Exchanges the halves of each axis. The first half has the middle element if `odd_one` is 1.
fn swap_halves(x: &Array, axes: Axes, odd_one: i64) -> Result<Array> {
    ensure!(x.rank() > 0, Value, "a 0-d array has no axis to shift");
    let axes = axes.0.unwrap_or_else(|| (-(x.rank() as i64)..0).collect());
    let mut result = if axes.is_empty() { x.copy()? } else { x.clone() };
    for axis in axes {
        let axis = shape_index(x, axis)?;
        let first = (x.dim(axis) + odd_one).div_floor(2);
        let halves =
            [result.slice(axis, first, x.dim(axis) - first)?, result.slice(axis, 0, first)?];
        result = concatenate(&halves, axis)?;
    }
    Ok(result)
}

/// `fft.fftshift(x, axes=null)`
///
/// A copy of a spectrum with the zero frequency in the middle of the given axes, or of all.
pub fn fftshift(x: &Array, axes: Axes) -> Result<Array> {
    swap_halves(x, axes, 1)
}

/// `fft.ifftshift(x, axes=null)`
///
/// The inverse of `fftshift`.
pub fn ifftshift(x: &Array, axes: Axes) -> Result<Array> {
    swap_halves(x, axes, 0)
}
