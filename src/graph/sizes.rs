//! Infers a program's symbolic sizes from the shapes that it is given.

use super::{Program, Source};
use crate::error::Result;
use crate::layout::{Dim, Tuple};
use crate::{ensure, fail};

impl Program {
    /// Completes `sizes`. `shapes` follow [`Self::inputs`], and must agree with them.
    pub fn infer_sizes(&self, shapes: &[&[Dim]], sizes: &mut Vec<(Dim, i64)>) -> Result<()> {
        let mut axes = Vec::new();
        for (node, &given) in self.inputs().zip(shapes) {
            let name = if let Source::Input(Some(name)) = &node.source { name } else { "" };
            let (wanted, given) = (Tuple(&node.outputs[0].shape), Tuple(given));
            let is_fixed_otherwise =
                |(dim, given): (&Dim, &Dim)| !dim.is_symbolic() && dim != given;
            let fits = wanted.0.len() == given.0.len()
                && !wanted.0.iter().zip(given.0).any(is_fixed_otherwise);
            ensure!(fits, Value, "'{name}' must have shape {wanted}, not {given}");
            for (axis, (&dim, length)) in wanted.0.iter().zip(given.0).enumerate() {
                axes.push((name, axis, dim, length.known()?));
            }
        }
        let solve = |sizes: &[(Dim, i64)], &(name, axis, dim, length): &(_, usize, Dim, i64)| {
            let (factor, size, constant) = dim.substitute(sizes).linear()?;
            let value = (Dim::from(length) - constant)
                .div_exact(factor.into())
                .and_then(|v| v.known().ok());
            Some((size, value.filter(|&value| value >= 0), name, axis, dim, length))
        };
        while let Some((size, value, name, axis, dim, length)) =
            axes.iter().find_map(|axis| solve(sizes, axis))
        {
            let Some(value) = value else {
                fail!(
                    Value,
                    "no value of {size} makes {dim} equal {length}, the length of axis {axis} of '{name}'"
                )
            };
            sizes.push((size, value));
        }
        for &size in &self.sizes {
            let is_known = sizes.iter().any(|known| known.0 == size);
            ensure!(is_known, Value, "no shape gives the size {size}; pass it beside the arrays");
        }
        for (name, axis, dim, length) in axes {
            let value = dim.value(sizes)?;
            if value == length {
                continue;
            }
            if let Some((1, size, constant)) = dim.linear() {
                let (first, second) = (value - constant, length - constant);
                fail!(
                    Value,
                    "the size {size} is {first}, but axis {axis} of '{name}' makes it {second}"
                );
            }
            fail!(Value, "{dim} is {value}, but axis {axis} of '{name}' has length {length}");
        }
        Ok(())
    }
}
