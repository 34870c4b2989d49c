//! Bounds on the integers that a kernel gives, from those of its inputs.

use super::{Expr, ExprId, Kernel, Lambda, Routine};
use crate::layout::Sizes;
use crate::scalar::{Interval, Op};

/// What is known where a lambda runs.
pub struct Domain<'a> {
    pub shape: &'a [usize],
    pub sizes: &'a Sizes,
    /// The bounds of the input with this number. It is asked only for those that matter.
    pub input: &'a dyn Fn(usize) -> Option<Interval>,
    /// The bounds of what the output holds beforehand.
    pub target: Option<Interval>,
}

impl Lambda {
    /// Bounds on the result, if that is an integer or a boolean.
    pub fn bounds(&self, domain: &Domain) -> Option<Interval> {
        self.bounds_of(self.result(), domain, &mut vec![None; self.nodes().len()])
    }

    /// The scheduler keeps lambdas small, which limits the depth of this recursion.
    fn bounds_of(
        &self,
        id: ExprId,
        domain: &Domain,
        found: &mut [Option<Interval>],
    ) -> Option<Interval> {
        if found[id].is_some() {
            return found[id];
        }
        let (node, dtype) = &self.nodes()[id];
        let whole = Interval::of(*dtype)?;
        let unwrapped = match node {
            Expr::Coordinate(axis) => Some(Interval::new(0, domain.shape[*axis] as i128 - 1)),
            Expr::Constant(element) => element.to_scalar().integer().map(Interval::point),
            Expr::Size(size) => size.value(domain.sizes).ok().map(|n| Interval::point(n.into())),
            Expr::Load { input, .. } => (domain.input)(*input),
            Expr::Target => domain.target,
            Expr::Cast(from) => self.bounds_of(*from, domain, found),
            Expr::Apply { signature, arguments } => {
                let mut operands = [whole; 3];
                let are_integers =
                    operands.iter_mut().zip(arguments).all(|(operand, &argument)| {
                        self.bounds_of(argument, domain, found).map(|own| *operand = own).is_some()
                    });
                if are_integers { signature.op.bounds(operands) } else { None }
            }
        };
        // A value that may have wrapped can be anything.
        found[id] = unwrapped.filter(|bounds| bounds.is_within(whole)).or(Some(whole));
        found[id]
    }
}

impl Kernel {
    /// Bounds on the integers that it writes. `input_sizes` has the element count of each input.
    pub fn bounds(
        &self,
        domain: &Domain,
        mut input_sizes: impl ExactSizeIterator<Item = usize>,
    ) -> Option<Interval> {
        let hull_of_inputs = |count: usize| {
            (1..count).try_fold((domain.input)(0)?, |all, at| Some(all.hull((domain.input)(at)?)))
        };
        match self {
            Self::Map(lambda) => lambda.bounds(domain),
            Self::Gather(_) | Self::Scatter { combine: None, .. } => hull_of_inputs(1),
            Self::Pad(_) | Self::Concatenate { .. } => hull_of_inputs(input_sizes.len()),
            Self::Scatter { combine: Some(signature), .. } if signature.op == Op::Add => {
                // Any number of the values may land on one element.
                let (counts, values) =
                    (Interval::new(0, input_sizes.next()? as i128), (domain.input)(0)?);
                let sums = Op::Multiply.bounds([counts, values, values])?;
                Op::Add.bounds([domain.target?, sums, sums])
            }
            Self::Routine(
                Routine::Argsort | Routine::SearchSorted { .. } | Routine::ArgExtremum(_),
            ) => Some(Interval::new(0, input_sizes.next()? as i128)),
            Self::Reduce(_) | Self::Scatter { .. } | Self::Routine(_) => None,
        }
    }
}
