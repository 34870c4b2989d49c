//! The distributions of one number: what each takes, and how it is drawn.

use super::Stream;
use crate::dtype::{DType, Scalar};
use crate::ensure;
use crate::error::Result;
use Domain::*;
use libm::{expm1, log, pow};

/// The values that a parameter may have. As in NumPy, the first three let NaN pass.
#[derive(Clone, Copy)]
pub(super) enum Domain {
    Any,
    NotNegative,
    Positive,
    Probability,
    ProbabilityAboveZero,
    ProbabilityBelowOne,
    AboveOne,
    PoissonMean,
    /// A fraction is dropped from this and the next.
    Trials,
    Items,
}

/// Ten deviations below where int64 ends.
const MOST_POISSON_MEAN: f64 = 9.223372006484771e18;

impl Domain {
    #[inline(never)]
    pub(super) fn admit(self, name: &str, given: f64) -> Result<f64> {
        let x = if matches!(self, Trials | Items) { given.trunc() } else { given };
        let up_to = |most| x >= 0.0 && x <= most;
        let (fits, wanted) = match self {
            Any => (true, ""),
            NotNegative => (x.is_nan() || x.is_sign_positive(), "at least 0"),
            Positive => (x.is_nan() || x > 0.0, "above 0"),
            Probability => (up_to(1.0), "from 0 to 1"),
            ProbabilityAboveZero => (up_to(1.0) && x > 0.0, "above 0 and at most 1"),
            ProbabilityBelowOne => (up_to(1.0) && x < 1.0, "at least 0 and below 1"),
            AboveOne => (x > 1.0, "above 1"),
            PoissonMean => (up_to(MOST_POISSON_MEAN), "from 0 to 9.2e18"),
            Trials => (up_to(9007199254740991.0), "at least 0 and below 2**53"),
            Items => (up_to(999_999_999.0), "at least 0 and below 10**9"),
        };
        ensure!(fits, Value, "{name} must be {wanted}, not {}", Scalar::Float(given));
        Ok(x)
    }
}

type Parameters = &'static [(&'static str, Domain)];
type Draw = fn(&mut Stream, f64, f64, f64) -> f64;

pub struct Distribution {
    pub dtype: DType,
    parameters: Parameters,
    /// Says what is wrong with parameters that do not go together.
    conflict: fn(f64, f64, f64) -> Option<&'static str>,
    draw: Draw,
}

impl Distribution {
    /// The values of each parameter repeat until the elements are filled.
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub fn fill(&self, stream: &mut Stream, bytes: &mut [u8], given: &[&[f64]]) -> Result<()> {
        let (width, mut values) = (self.dtype.width(), [0.0; 3]);
        let vary = given.iter().any(|values| values.len() != 1);
        // Scalars are checked even if nothing is drawn.
        for at in 0..(bytes.len() / width).max(usize::from(!vary)) {
            if vary || at == 0 {
                for (k, (name, domain)) in self.parameters.iter().enumerate() {
                    values[k] = domain.admit(name, given[k][at % given[k].len()])?;
                }
                let conflict = (self.conflict)(values[0], values[1], values[2]);
                ensure!(conflict.is_none(), Value, "{}", conflict.unwrap_or_default());
            }
            let Some(element) = bytes.get_mut(at * width..(at + 1) * width) else { break };
            let x = (self.draw)(stream, values[0], values[1], values[2]);
            match self.dtype {
                DType::Float32 => element.copy_from_slice(&(x as f32).to_le_bytes()),
                DType::Int64 => element.copy_from_slice(&(x as i64).to_le_bytes()),
                _ => element.copy_from_slice(&x.to_le_bytes()),
            }
        }
        Ok(())
    }
}

const fn real(parameters: Parameters, draw: Draw) -> Distribution {
    Distribution { dtype: DType::Float64, parameters, conflict: |_, _, _| None, draw }
}

const fn whole(parameters: Parameters, draw: Draw) -> Distribution {
    Distribution { dtype: DType::Int64, ..real(parameters, draw) }
}

// These have location 0 and scale 1.
pub static CAUCHY: Distribution = real(&[], |s, _, _, _| s.normal() / s.normal());
pub static GUMBEL: Distribution = real(&[], |s, _, _, _| -log(-log(1.0 - s.positive())));
pub static RAYLEIGH: Distribution = real(&[], |s, _, _, _| (2.0 * s.exponential()).sqrt());
pub static LAPLACE: Distribution = real(&[], |s, _, _, _| {
    let u = s.positive();
    if u < 0.5 { log(u + u) } else { -log(2.0 - u - u) }
});
pub static LOGISTIC: Distribution = real(&[], |s, _, _, _| {
    let u = s.positive();
    log(u / (1.0 - u))
});
pub static GAMMA: Distribution = real(&[("shape", NotNegative)], |s, shape, _, _| s.gamma(shape));
pub static SINGLE_GAMMA: Distribution = Distribution {
    dtype: DType::Float32,
    ..real(&[("shape", NotNegative)], |s, shape, _, _| s.gamma_in(shape, true))
};

pub static BETA: Distribution =
    real(&[("a", Positive), ("b", Positive)], |s, a, b, _| s.beta(a, b));
pub static CHISQUARE: Distribution = real(&[("df", Positive)], |s, df, _, _| s.chisquare(df));
pub static NONCENTRAL_CHISQUARE: Distribution =
    real(&[("df", Positive), ("nonc", NotNegative)], |s, df, nonc, _| {
        s.noncentral_chisquare(df, nonc)
    });
pub static F: Distribution = real(&[("dfnum", Positive), ("dfden", Positive)], variance_ratio);
pub static NONCENTRAL_F: Distribution =
    real(&[("dfnum", Positive), ("dfden", Positive), ("nonc", NotNegative)], variance_ratio);

fn variance_ratio(s: &mut Stream, dfnum: f64, dfden: f64, nonc: f64) -> f64 {
    s.noncentral_chisquare(dfnum, nonc) * dfden / (s.chisquare(dfden) * dfnum)
}

pub static STUDENT: Distribution = real(&[("df", Positive)], |s, df, _, _| {
    (df / 2.0).sqrt() * s.normal() / s.gamma(df / 2.0).sqrt()
});
pub static PARETO: Distribution = real(&[("a", Positive)], |s, a, _, _| expm1(s.exponential() / a));
pub static POWER: Distribution =
    real(&[("a", Positive)], |s, a, _, _| pow(-expm1(-s.exponential()), 1.0 / a));
pub static WEIBULL: Distribution =
    real(
        &[("a", NotNegative)],
        |s, a, _, _| {
            if a == 0.0 { 0.0 } else { pow(s.exponential(), 1.0 / a) }
        },
    );
pub static WALD: Distribution =
    real(&[("mean", Positive), ("scale", Positive)], |s, mean, scale, _| s.wald(mean, scale));
pub static VON_MISES: Distribution =
    real(&[("mu", Any), ("kappa", NotNegative)], |s, mu, kappa, _| s.vonmises(mu, kappa));
pub static TRIANGULAR: Distribution = Distribution {
    conflict: |left, mode, right| {
        let is_bad = left > mode || mode > right || left == right;
        is_bad.then_some("left must be below right, with mode from one to the other")
    },
    ..real(&[("left", Any), ("mode", Any), ("right", Any)], Stream::triangular)
};

pub static POISSON: Distribution = whole(&[("lam", PoissonMean)], |s, lam, _, _| s.poisson(lam));
pub static BINOMIAL: Distribution =
    whole(&[("n", Trials), ("p", Probability)], |s, n, p, _| s.binomial(n, p));
pub static NEGATIVE_BINOMIAL: Distribution = Distribution {
    conflict: |n, p, _| {
        let is_bad = n.is_nan() || (1.0 - p) / p * (n + 10.0 * n.sqrt()) > MOST_POISSON_MEAN;
        is_bad.then_some("n is NaN, or too large for so small a p")
    },
    ..whole(&[("n", Positive), ("p", ProbabilityAboveZero)], |s, n, p, _| {
        let mean = (1.0 - p) / p * s.gamma(n);
        s.poisson(mean)
    })
};
pub static GEOMETRIC: Distribution =
    whole(&[("p", ProbabilityAboveZero)], |s, p, _, _| s.geometric(p));
pub static LOGSERIES: Distribution =
    whole(&[("p", ProbabilityBelowOne)], |s, p, _, _| s.logseries(p));
pub static ZIPF: Distribution = whole(&[("a", AboveOne)], |s, a, _, _| s.zipf(a));
pub static HYPERGEOMETRIC: Distribution = Distribution {
    conflict: |good, bad, sample| (sample > good + bad).then_some("nsample exceeds ngood + nbad"),
    ..whole(&[("ngood", Items), ("nbad", Items), ("nsample", Trials)], Stream::hypergeometric)
};
