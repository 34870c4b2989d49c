//! Orthogonal, spectral and Cholesky factorisations of stacks of float64 or complex128 matrices.

use super::factor_tangents::{self as tangents, resolution, unless_cancelled};
use crate::array::Chained;
use crate::array::transposition::transpose;
use crate::dtype::DType;
use crate::error::{Result, TryVec};
use crate::fail;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Eager, Lowering, Planned, Primitive, Pullback, Pushforward,
    Spec, Tangents, apply,
};
use crate::kernel::{Factorisation, Routine};
use crate::layout::Dim;
use crate::runtime::View;
use crate::scalar::Op;

/// The outputs are those of the `Factorisation` of the same name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Decomposition {
    Eigvalsh,
    Eigh,
    Eigvals,
    Eig,
    Schur,
    Cholesky,
    Qr(QrFactors),
    QrRaw,
    Svdvals,
    /// With square `u` and `vh`, or else with one vector of each for each value.
    Svd {
        is_full: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum QrFactors {
    Reduced,
    Complete,
    /// `q` has no columns.
    OnlyR,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Factor {
    kind: Decomposition,
    /// The dtype that the factors are rounded to, which decides what values count as equal.
    precision: DType,
}

impl Primitive for Factor {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        let Spec { shape, dtype } = inputs[0];
        debug_assert!(dtype.real() == DType::Float64);
        let (batch, &[m, n]) = shape.split_last_chunk().expect("it takes matrices");
        let like = |own: &[Dim]| Spec { shape: [batch, own].concat(), dtype: *dtype };
        let real = |length: Dim| Spec { dtype: DType::Float64, ..like(&[length]) };
        let complex = |own: &[Dim]| Spec { dtype: DType::Complex128, ..like(own) };
        let k = || m.min(n);
        Ok(match self.kind {
            Decomposition::Eigvalsh => vec![real(n)],
            Decomposition::Eigh => vec![real(n), like(&[n, n])],
            Decomposition::Eigvals => vec![complex(&[n])],
            Decomposition::Eig => vec![complex(&[n]), complex(&[n, n])],
            Decomposition::Schur => vec![like(&[n, n]), like(&[n, n])],
            Decomposition::Cholesky => vec![like(&[n, n])],
            Decomposition::Qr(QrFactors::Reduced) => vec![like(&[m, k()]), like(&[k(), n])],
            Decomposition::Qr(QrFactors::Complete) => vec![like(&[m, m]), like(&[m, n])],
            Decomposition::Qr(QrFactors::OnlyR) => vec![like(&[m, Dim::ZERO]), like(&[k(), n])],
            Decomposition::QrRaw => vec![like(&[n, m]), like(&[k()])],
            Decomposition::Svdvals => vec![real(k())],
            Decomposition::Svd { is_full: true } => vec![real(k()), like(&[m, m]), like(&[n, n])],
            Decomposition::Svd { is_full: false } => {
                vec![real(k()), like(&[m, k()]), like(&[k(), n])]
            }
        })
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run_routine(self.routine())
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: true }
    }

    fn planned(&self) -> Planned<'_> {
        Planned::routine(self.routine())
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let linear = |da: Vec<Array>| self.tangents(&call.inputs[0], call.outputs, &da[0]);
        let mut pulled = transpose(call.inputs, call.wanted, &linear, call.cotangents)?;
        let vectors = match (self.kind, call.cotangents) {
            (Decomposition::Svd { .. }, [Some(_), None, Some(vh)]) => vh.transposed()?,
            (
                Decomposition::Eigh | Decomposition::Eig | Decomposition::Svd { .. },
                [Some(_), Some(vectors), ..],
            ) => vectors.clone(),
            _ => return Ok(pulled),
        };
        if let Some(own) = pulled[0].as_mut().filter(|own| !own.is_empty()) {
            // The matrix is Hermitian, so the rest counts for nothing, though it may be far larger.
            if matches!(self.kind, Decomposition::Eigh) {
                *own = own.add(own.adjoint()).mul(0.5)?;
            }
            *own = unless_cancelled(own, &call.outputs[0], &vectors, resolution(self.precision))?;
        }
        Ok(pulled)
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        let tangents = self.tangents(&call.inputs[0], call.outputs, &call.tangent(0)?)?;
        Ok(tangents.into_iter().map(Some).collect())
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        call.apply(self, Batch::filled)
    }
}

impl Factor {
    fn routine(&self) -> Routine {
        Routine::Factor(match self.kind {
            Decomposition::Eigvalsh => Factorisation::Eigvalsh,
            Decomposition::Eigh => Factorisation::Eigh,
            Decomposition::Eigvals => Factorisation::Eigvals,
            Decomposition::Eig => Factorisation::Eig,
            Decomposition::Schur => Factorisation::Schur,
            Decomposition::Cholesky => Factorisation::Cholesky,
            Decomposition::Qr(_) => Factorisation::Qr,
            Decomposition::QrRaw => Factorisation::QrRaw,
            Decomposition::Svdvals => Factorisation::Svdvals,
            Decomposition::Svd { .. } => Factorisation::Svd,
        })
    }

    #[cfg_attr(not(debug_assertions), track_caller)]
    fn tangents(&self, a: &Array, factors: &[Array], da: &Array) -> Result<Vec<Array>> {
        if a.is_empty() {
            return factors.iter().map(Array::zeros_like).try_vec();
        }
        let resolution = resolution(self.precision);
        // The tangents of some factors take the others.
        let of_all = |kind| {
            let whole = Self { kind, ..*self };
            whole.tangents(a, &apply(&whole, &[a])?, da)
        };
        let first = |mut all: Vec<Array>| vec![all.remove(0)];
        match self.kind {
            Decomposition::Eigvalsh => of_all(Decomposition::Eigh).map(first),
            Decomposition::Eigvals => of_all(Decomposition::Eig).map(first),
            Decomposition::Svdvals => of_all(Decomposition::Svd { is_full: false }).map(first),
            Decomposition::Qr(QrFactors::OnlyR) => {
                let dr = of_all(Decomposition::Qr(QrFactors::Reduced))?.remove(1);
                Ok(vec![factors[0].zeros_like()?, dr])
            }
            Decomposition::Eigh => tangents::eigh(&factors[0], &factors[1], da, resolution),
            Decomposition::Eig => tangents::eig(&factors[0], &factors[1], da, resolution),
            Decomposition::Schur => fail!(Type, "linalg.schur has no gradient"),
            Decomposition::Svd { .. } => tangents::svd(factors, da, resolution),
            Decomposition::Cholesky => tangents::cholesky(&factors[0], da),
            Decomposition::Qr(_) => tangents::qr(a, factors, da, resolution),
            Decomposition::QrRaw => {
                fail!(Type, "linalg.qr has no gradient in mode 'raw'; use another mode")
            }
        }
    }
}

impl Array {
    /// Factorises each matrix of a float64 or complex128 stack.
    pub fn decompose(&self, kind: Decomposition) -> Result<Vec<Self>> {
        self.decompose_for(kind, DType::Float64)
    }

    /// As `decompose`, for factors that will be rounded to the precision of a dtype.
    pub fn decompose_for(&self, kind: Decomposition, dtype: DType) -> Result<Vec<Self>> {
        apply(&Factor { kind, precision: dtype.real() }, &[self])
    }

    /// The array itself if it is real.
    pub fn conjugate(&self) -> Result<Self> {
        if self.dtype().is_complex() { self.unary(Op::Conj) } else { Ok(self.clone()) }
    }

    /// The conjugate transpose.
    pub fn adjoint(&self) -> Result<Self> {
        self.transposed().conjugate()
    }

    /// The identity matrix with as many columns as each matrix of this stack, and its dtype.
    pub fn identity_like(&self) -> Result<Self> {
        let columns = Self::iota(self.dim(self.rank() - 1), DType::Int32)?;
        columns.insert_axes(1, 1).eq(&columns).cast(self.dtype())
    }
}
