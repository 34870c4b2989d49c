//! Views: the same elements, arranged differently.

use super::Array;
use super::primitives::Movement;
use crate::array::Chained;
use crate::ensure;
use crate::error::Result;
use crate::graph::apply_view;
use crate::layout::{Dim, Tuple, broadcasts_to, other_axes};

impl Array {
    fn moved(&self, movement: Movement) -> Result<Self> {
        apply_view(&movement, &self.local())
    }

    /// `length` elements of an axis from `start` on, all of them in range.
    #[inline(never)]
    pub fn slice(
        &self,
        axis: usize,
        start: impl Into<Dim>,
        length: impl Into<Dim>,
    ) -> Result<Self> {
        self.stepped(axis, start.into(), 1, length.into())
    }

    /// As `slice`, with the elements `step` apart.
    #[inline(never)]
    pub fn stepped(&self, axis: usize, start: Dim, step: i64, length: Dim) -> Result<Self> {
        self.moved(Movement::Slice { axis, start, step, length })
    }

    /// What lies at one position of an axis, without that axis.
    pub fn pick(&self, axis: usize, position: impl Into<Dim>) -> Result<Self> {
        let mut shape = self.shape().to_vec();
        shape.remove(axis);
        self.slice(axis, position, 1).reshape(&shape)
    }

    #[inline(never)]
    pub fn reversed(&self, axis: usize) -> Result<Self> {
        self.stepped(axis, self.dim(axis) - 1, -1, self.dim(axis))
    }

    /// Axis `k` of the result is axis `order[k]` of this array.
    pub fn permute(&self, order: &[usize]) -> Result<Self> {
        if order.is_sorted() && !self.is_lazy() {
            return Ok(self.alias());
        }
        self.moved(Movement::Permute(order.to_vec()))
    }

    /// Brings distinct axes to the front, in the given order.
    pub fn axes_first(&self, axes: &[usize]) -> Result<Self> {
        self.permute(&[axes, &other_axes(axes, self.rank())].concat())
    }

    /// Brings distinct axes to the back, in the given order.
    pub fn axes_last(&self, axes: &[usize]) -> Result<Self> {
        self.permute(&[&other_axes(axes, self.rank()), axes].concat())
    }

    pub fn move_axis(&self, from: usize, to: usize) -> Result<Self> {
        let mut order = other_axes(&[from], self.rank());
        order.insert(to, from);
        self.permute(&order)
    }

    pub fn swap_axes(&self, first: usize, second: usize) -> Result<Self> {
        let mut order: Vec<_> = (0..self.rank()).collect();
        order.swap(first, second);
        self.permute(&order)
    }

    /// Exchanges the last two axes.
    #[inline(never)]
    pub fn transposed(&self) -> Result<Self> {
        self.swap_axes(self.rank() - 2, self.rank() - 1)
    }

    /// Checks that the shapes fit. The result may repeat elements, so do not write to it.
    pub fn broadcast_to(&self, shape: &[Dim]) -> Result<Self> {
        if self.shape() == shape {
            return Ok(self.clone());
        }
        self.check_broadcasts_to(shape)?;
        self.moved(Movement::Broadcast(shape.to_vec()))
    }

    pub(super) fn check_broadcasts_to(&self, shape: &[Dim]) -> Result<()> {
        let (from, to) = (Tuple(self.shape()), Tuple(shape));
        ensure!(broadcasts_to(from.0, to.0), Value, "could not broadcast shape {from} to {to}");
        Ok(())
    }

    /// Checks that the sizes agree. Copies only where no view has this shape.
    pub fn reshape(&self, shape: &[Dim]) -> Result<Self> {
        // With symbolic lengths it takes a node to keep what the caller assumed of them.
        if self.shape() == shape && !shape.iter().any(|dim| dim.is_symbolic()) {
            return Ok(self.clone());
        }
        let (from, to) = (Tuple(self.shape()), Tuple(shape));
        ensure!(self.size() == Dim::product(shape), Value, "cannot reshape {from} into {to}");
        self.moved(Movement::Reshape(shape.to_vec()))
    }

    #[inline(never)]
    pub fn ravel(&self) -> Result<Self> {
        self.reshape(&[self.size()])
    }

    /// Adds `count` axes of length 1 before axis `at`.
    pub fn insert_axes(&self, at: usize, count: usize) -> Result<Self> {
        let (before, after) = self.shape().split_at(at);
        self.reshape(&[before, &vec![1.into(); count], after].concat())
    }

    /// Adds axes of length 1 at distinct positions of the result.
    pub fn with_axes(&self, axes: &[usize]) -> Result<Self> {
        let mut shape = self.shape().to_vec();
        for axis in (0..self.rank() + axes.len()).filter(|axis| axes.contains(axis)) {
            shape.insert(axis, 1.into());
        }
        self.reshape(&shape)
    }

    /// Adds leading axes of length 1 until there are at least `rank`.
    #[inline(never)]
    pub fn with_rank(&self, rank: usize) -> Result<Self> {
        self.insert_axes(0, rank.saturating_sub(self.rank()))
    }

    /// Replaces the last two axes by their diagonal, which starts `offset` above the main one.
    pub fn diagonal(&self, offset: i64) -> Result<Self> {
        let (rows, columns) = (self.rank() - 2, self.rank() - 1);
        let (top, left) = ((Dim::from(0) - offset).max(0), Dim::from(offset).max(0));
        let length = (self.dim(rows) - top).min(self.dim(columns) - left).max(0);
        let square = match self.shape()[rows..] == [length; 2] {
            true => self.clone(),
            false => self.slice(rows, top, length).slice(columns, left, length)?,
        };
        square.moved(Movement::Diagonal)
    }

    /// Every run of `length` elements along `axis`, on a new last axis. They overlap.
    pub fn windows(&self, axis: usize, length: Dim) -> Result<Self> {
        self.moved(Movement::Window { axis, length })
    }

    /// A view of the real part.
    pub fn real(&self) -> Result<Self> {
        if self.dtype().is_complex() { self.part(false) } else { Ok(self.clone()) }
    }

    /// A view of the imaginary part or, for real numbers, read-only zeros.
    pub fn imag(&self) -> Result<Self> {
        match self.dtype().is_complex() {
            true => self.part(true),
            false => {
                Ok(Self::scalar(0.into(), self.dtype()).broadcast_to(self.shape())?.read_only())
            }
        }
    }

    fn part(&self, imaginary: bool) -> Result<Self> {
        self.moved(Movement::Part { imaginary })
    }
}
