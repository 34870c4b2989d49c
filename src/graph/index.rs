//! Positions as sums of int32 nodes with symbolic factors. In this form a chain of slices,
//! transposes and reshapes collapses into one address.

use crate::kernel::{ExprId, Lambda};
use crate::layout::Dim;
use crate::scalar::Op;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Index {
    /// In the order of their nodes, with no factor of zero.
    terms: Vec<(ExprId, Dim)>,
    constant: Dim,
}

impl Index {
    pub const ZERO: Self = Self { terms: Vec::new(), constant: Dim::ZERO };

    pub fn of(node: ExprId) -> Self {
        Self { terms: vec![(node, 1.into())], constant: Dim::ZERO }
    }

    pub fn shifted(&self, distance: Dim) -> Self {
        Self { terms: self.terms.clone(), constant: self.constant + distance }
    }

    /// `self + factor * other`.
    pub fn plus(mut self, factor: Dim, other: &Self) -> Self {
        for &(node, own) in &other.terms {
            match self.terms.binary_search_by_key(&node, |term| term.0) {
                Ok(at) => self.terms[at].1 = self.terms[at].1 + factor * own,
                Err(at) => self.terms.insert(at, (node, factor * own)),
            }
        }
        self.terms.retain(|term| term.1 != Dim::ZERO);
        self.constant = self.constant + factor * other.constant;
        self
    }

    pub fn node(&self, lambda: &mut Lambda) -> ExprId {
        let mut sum = None;
        for &(node, factor) in &self.terms {
            let term =
                if factor == 1 { node } else { lambda.with_size(Op::Multiply, node, factor) };
            sum = Some(sum.map_or(term, |sum| lambda.binary(Op::Add, sum, term)));
        }
        match sum {
            Some(sum) if self.constant == Dim::ZERO => sum,
            Some(sum) => lambda.with_size(Op::Add, sum, self.constant),
            None => lambda.size(self.constant),
        }
    }

    fn is_small(&self) -> bool {
        let is_small =
            |dim: Dim| !dim.is_symbolic() && dim.known().is_ok_and(|own| own.abs() < 1 << 24);
        self.terms.len() <= 4
            && is_small(self.constant)
            && self.terms.iter().all(|term| is_small(term.1))
    }

    /// The number in C order of a position in `shape`.
    pub fn flat(position: &[Self], shape: &[Dim]) -> Self {
        let axes = position.iter().zip(shape);
        axes.fold(Self::ZERO, |outer, (index, &length)| index.clone().plus(length, &outer))
    }

    /// The position in `shape`, which broadcasts to that of `position`.
    pub fn broadcast(position: &[Self], shape: &[Dim]) -> Vec<Self> {
        let axes = position[position.len() - shape.len()..].iter().zip(shape);
        axes.map(|(index, &length)| if length == 1 { Self::ZERO } else { index.clone() }).collect()
    }

    /// The position in `old` of the element at `position` in `new`, a shape of the same size.
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub fn reshaped(lambda: &mut Lambda, position: &[Self], new: &[Dim], old: &[Dim]) -> Vec<Self> {
        let mut found = vec![Self::ZERO; old.len()];
        let (mut new_start, mut old_start) = (0, 0);
        for old_end in 1..=old.len() {
            // Axes are matched in the shortest runs of equal size, which mostly need no division.
            let size = Dim::product(&old[old_start..old_end]);
            let matches = |&end: &usize| Dim::product(&new[new_start..end]) == size;
            let Some(new_end) = (new_start..=new.len()).find(matches) else { continue };
            let mut rest = Self::flat(&position[new_start..new_end], &new[new_start..new_end]);
            for axis in (old_start + 1..old_end).rev().filter(|&axis| old[axis] != 1) {
                let number = rest.node(lambda);
                let quotient = Self::of(lambda.with_size(Op::FloorDivide, number, old[axis]));
                // Terms can cancel later, but their factors grow with each reshape.
                let kept = if rest.is_small() { rest } else { Self::of(number) };
                found[axis] = kept.plus(Dim::ZERO - old[axis], &quotient);
                rest = quotient;
            }
            found[old_start] = rest;
            (new_start, old_start) = (new_end, old_end);
        }
        found
    }
}
