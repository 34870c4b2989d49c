//! Factorisations against their definitions, on shapes and options that no public function reaches,
//! and on sizes around those of the blocks.

use super::{factor, lu, triangular_solve};
use crate::cpu::random::{SeedSequence, fill_uniform};
use crate::dtype::DType;
use crate::error::{ErrorKind, Result};
use crate::kernel::{Factorisation, MemoryView, Triangle};
use crate::layout::Layout;
use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex64 as Z;

const DTYPES: [DType; 2] = [DType::Float64, DType::Complex128];
const BATCH: usize = 3;

/// `BATCH` matrices.
#[derive(Clone)]
struct Stack {
    floats: Vec<f64>,
    layout: Layout,
    dtype: DType,
}

impl Stack {
    fn random(rows: usize, columns: usize, dtype: DType) -> Self {
        let mut seed = SeedSequence::default();
        seed.absorb((100 * rows + columns) as u128);
        let mut floats = vec![0.0; BATCH * rows * columns * dtype.width() / 8];
        fill_uniform(&mut seed.stream(), cast_slice_mut(&mut floats), false);
        floats.iter_mut().for_each(|x| *x -= 0.5);
        Self { floats, layout: Layout::contiguous(vec![BATCH, rows, columns]), dtype }
    }

    fn position(&self, [index, row, column]: [usize; 3]) -> usize {
        (index * self.layout.shape[1] + row) * self.layout.shape[2] + column
    }

    fn get(&self, at: [usize; 3]) -> Z {
        match self.dtype.is_complex() {
            true => cast_slice(&self.floats)[self.position(at)],
            false => self.floats[self.position(at)].into(),
        }
    }

    fn set(&mut self, at: [usize; 3], value: f64) {
        let position = self.position(at);
        match self.dtype.is_complex() {
            true => cast_slice_mut(&mut self.floats)[position] = Z::from(value),
            false => self.floats[position] = value,
        }
    }

    /// An element of a triangle.
    fn within(&self, triangle: Triangle, at @ [_, row, column]: [usize; 3]) -> Z {
        match row == column {
            true if triangle.has_unit_diagonal => Z::ONE,
            false if triangle.is_lower != (row > column) => Z::ZERO,
            _ => self.get(at),
        }
    }

    fn positions(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        let (rows, columns) = (self.layout.shape[1], self.layout.shape[2]);
        (0..self.layout.size()).map(move |k| [k / columns / rows, k / columns % rows, k % columns])
    }

    /// All positions of a small stack, and of a large one some in every row and column.
    fn samples(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        self.positions().step_by(if self.layout.size() > 1000 { 17 } else { 1 })
    }

    fn input(&self) -> MemoryView<'_, &[u8]> {
        MemoryView { memory: cast_slice(&self.floats), layout: &self.layout, dtype: self.dtype }
    }

    fn output(&mut self) -> MemoryView<'_, &mut [u8]> {
        let Self { floats, layout, dtype } = self;
        MemoryView { memory: cast_slice_mut(floats), layout, dtype: *dtype }
    }
}

fn check_lu(a: &Stack) {
    let (rows, columns) = (a.layout.shape[1], a.layout.shape[2]);
    let (mut packed, mut order) = (a.clone(), vec![-1i32; BATCH * rows]);
    let layout = &Layout::contiguous(vec![BATCH, rows]);
    let permutation =
        MemoryView { memory: cast_slice_mut(&mut order), layout, dtype: DType::Int32 };
    lu(&a.input(), &mut [packed.output(), permutation]).unwrap();
    for index in 0..BATCH {
        assert!((0..rows as i32).all(|row| order[index * rows..][..rows].contains(&row)));
    }
    // Pivots are chosen by the sum of the parts' sizes, which is within √2 of the modulus.
    let largest_multiplier = if a.dtype.is_complex() { 2f64.sqrt() } else { 1.0 };
    for at @ [index, row, column] in a.samples() {
        let term = |k| {
            packed.within(Triangle::L, [index, row, k])
                * packed.within(Triangle::U, [index, k, column])
        };
        let product: Z = (0..rows.min(columns)).map(term).sum();
        let expected = a.get([index, order[index * rows + row] as usize, column]);
        let tolerance = 1e-14 * (rows / 10).max(1) as f64;
        assert!((product - expected).norm() < tolerance, "{at:?} of {rows} x {columns}");
        assert!(packed.within(Triangle::L, at).norm() <= largest_multiplier);
    }
}

#[test]
fn the_factors_multiply_to_the_permuted_matrix() {
    for dtype in DTYPES {
        for [rows, columns] in [[0, 0], [0, 2], [2, 0], [1, 1], [9, 9], [3, 8], [8, 3], [5, 1]] {
            check_lu(&Stack::random(rows, columns, dtype));
        }
    }
}

#[test]
fn elimination_goes_on_past_a_column_of_zeros() {
    for dtype in DTYPES {
        let mut a = Stack::random(5, 5, dtype);
        a.positions().filter(|[index, _, column]| index == column).for_each(|at| a.set(at, 0.0));
        check_lu(&a);
    }
}

fn solve(triangle: Triangle, a: &Stack, b: &Stack, order: Option<&[i32]>) -> Result<Stack> {
    let layout = &Layout::contiguous(b.layout.shape[..2].to_vec());
    let (mut inputs, mut x) = (vec![a.input(), b.input()], b.clone());
    let dtype = DType::Int32;
    inputs.extend(order.map(|order| MemoryView { memory: cast_slice(order), layout, dtype }));
    triangular_solve(triangle, &inputs, &mut x.output())?;
    Ok(x)
}

#[test]
fn a_solution_fits_its_system_and_depends_on_one_triangle_alone() {
    let triangles = [Triangle::L, Triangle::U, Triangle::L.transposed(), Triangle::U.transposed()];
    let orders = [None, Some(&[2, 0, 3, 1, 0, 1, 2, 3, 1, 2, 3, 0][..])];
    for (dtype, triangle) in DTYPES.into_iter().flat_map(|dtype| triangles.map(|t| (dtype, t))) {
        let mut a = Stack::random(4, 4, dtype);
        for at in a.positions() {
            if a.within(triangle, at) != a.get(at) {
                a.set(at, f64::NAN);
            }
        }
        for (columns, order) in [1, 2, 7].into_iter().flat_map(|c| orders.map(|order| (c, order))) {
            let b = Stack::random(4, columns, dtype);
            let x = solve(triangle, &a, &b, order).unwrap();
            for [index, row, column] in b.positions() {
                let term = |k| a.within(triangle, [index, row, k]) * x.get([index, k, column]);
                let from = order.map_or(row, |order| order[4 * index + row] as usize);
                let residual = (0..4).map(term).sum::<Z>() - b.get([index, from, column]);
                let scale: f64 = (0..4).map(|k| term(k).norm()).sum();
                assert!(residual.norm() < 1e-15 * scale, "{triangle:?} of {dtype}");
            }
        }
    }
}

#[test]
fn a_zero_on_the_diagonal_is_an_error_unless_the_diagonal_counts_as_ones() {
    for dtype in DTYPES {
        let (mut a, b) = (Stack::random(4, 4, dtype), Stack::random(4, 1, dtype));
        a.set([2, 1, 1], 0.0);
        let error = solve(Triangle::U, &a, &b, None).err();
        assert_eq!(error.map(|error| error.kind()), Some(ErrorKind::LinAlg));
        assert!(solve(Triangle::L, &a, &b, None).is_ok());
    }
}

#[test]
fn blocks_of_any_shape_are_eliminated() {
    for dtype in DTYPES {
        for [rows, columns] in [[65, 65], [97, 70], [70, 97], [64, 80]] {
            check_lu(&Stack::random(rows, columns, dtype));
        }
    }
}

/// Checks that each element of `expected` is the sum of `depth` terms.
fn check_sums(expected: &Stack, depth: usize, term: impl Fn([usize; 3], usize) -> Z) {
    for at in expected.samples() {
        let (sum, scale) = (0..depth)
            .map(|k| term(at, k))
            .fold((Z::ZERO, 1.0), |(sum, scale), term| (sum + term, scale + term.l1_norm()));
        assert!((sum - expected.get(at)).norm() < 1e-14 * scale, "{at:?} of {:?}", expected.layout);
    }
}

fn factors<const N: usize>(kind: Factorisation, a: &Stack, mut outputs: [Stack; N]) -> [Stack; N] {
    factor(kind, &[a.input()], &mut outputs.each_mut().map(Stack::output)).unwrap();
    outputs
}

/// A matrix whose diagonal outweighs the rest, and is real.
fn dominant(n: usize, dtype: DType) -> Stack {
    let mut a = Stack::random(n, n, dtype);
    a.positions().filter(|[_, row, column]| row == column).for_each(|at| a.set(at, n as f64));
    a
}

#[test]
fn blocks_are_substituted_in_either_direction() {
    for (dtype, triangle) in DTYPES.into_iter().flat_map(|d| [(d, Triangle::L), (d, Triangle::U)]) {
        let (a, b) = (dominant(99, dtype), Stack::random(99, 5, dtype));
        let x = solve(triangle, &a, &b, None).unwrap();
        check_sums(&b, 99, |[n, i, j], k| a.within(triangle, [n, i, k]) * x.get([n, k, j]));
    }
}

#[test]
fn blocks_of_cholesky_multiply_to_the_lower_triangle() {
    for dtype in DTYPES {
        let a = dominant(99, dtype);
        let [l] = factors(Factorisation::Cholesky, &a, [a.clone()]);
        check_sums(&a, 99, |at @ [n, i, j], k| match j <= i {
            true => l.get([n, i, k]) * l.get([n, j, k]).conj(),
            false => a.get(at) / 99.0,
        });
    }
}

#[test]
fn blocks_of_reflections_give_a_unitary_factor() {
    for dtype in DTYPES {
        for [rows, columns, kept] in [[100, 70, 70], [70, 100, 70], [100, 9, 100]] {
            let a = Stack::random(rows, columns, dtype);
            let outputs = [Stack::random(rows, kept, dtype), Stack::random(kept, columns, dtype)];
            let [q, r] = factors(Factorisation::Qr, &a, outputs);
            check_sums(&a, kept, |[n, i, j], k| q.get([n, i, k]) * r.get([n, k, j]));
            check_unitary(&q);
        }
    }
}

/// Checks that the columns of `q` are orthonormal.
fn check_unitary(q: &Stack) {
    let (rows, columns) = (q.layout.shape[1], q.layout.shape[2]);
    let mut identity = Stack::random(columns, columns, q.dtype);
    identity.positions().for_each(|at| identity.set(at, (at[1] == at[2]).into()));
    check_sums(&identity, rows, |[n, i, j], k| q.get([n, k, i]).conj() * q.get([n, k, j]));
}

/// The sizes fill the list of rotations several times, and leave the last strip partly empty.
#[test]
fn waiting_rotations_reach_every_vector() {
    for dtype in DTYPES {
        for [rows, columns, kept] in [[45, 45, 45], [61, 37, 37], [61, 37, 61]] {
            let (a, s) =
                (Stack::random(rows, columns, dtype), Stack::random(1, columns, DTYPES[0]));
            let outputs =
                [s, Stack::random(rows, kept, dtype), Stack::random(columns, columns, dtype)];
            let [s, u, vh] = factors(Factorisation::Svd, &a, outputs);
            check_sums(&a, columns, |[n, i, j], k| {
                u.get([n, i, k]) * s.get([n, 0, k]) * vh.get([n, k, j])
            });
            check_unitary(&u);
            check_unitary(&vh);
        }
        let mut a = Stack::random(45, 45, dtype);
        a.positions().filter(|[_, row, column]| row == column).for_each(|at| a.set(at, 0.25));
        let [w, v] = factors(Factorisation::Eigh, &a, [Stack::random(1, 45, DTYPES[0]), a.clone()]);
        check_sums(&a, 45, |at @ [n, i, j], k| match j <= i {
            true => v.get([n, i, k]) * w.get([n, 0, k]) * v.get([n, j, k]).conj(),
            false => a.get(at) / 45.0,
        });
        check_unitary(&v);
    }
}

/// Cosines of 0 and tiny ones cannot go into the scales, and many small ones use those up.
#[test]
fn waiting_rotations_of_any_angle_match_plain_ones() {
    const LINES: usize = 40;
    let mut plain = Stack::random(LINES, LINES, DType::Float64).floats;
    plain.truncate(LINES * LINES);
    let mut matrix = super::Matrix::zeros(LINES, LINES, 1).unwrap();
    matrix.load(&plain, false);
    let mut vectors = super::rotations::Vectors::new(&mut matrix, LINES).unwrap();
    for step in 0..3000 {
        let cos: f64 = [0.6, 0.0, 1e-30, -1.0, 1e-200, -0.1, 1e-60][step % 7];
        let (sin, k) = ((1.0 - cos * cos).sqrt(), step % (LINES - 1));
        let (x, y) = if step % 500 < 250 { (k, k + 1) } else { (LINES - 1 - k, LINES - 2 - k) };
        vectors.rotate(x, y, cos, sin);
        for at in 0..LINES {
            let (a, b) = (plain[x * LINES + at], plain[y * LINES + at]);
            (plain[x * LINES + at], plain[y * LINES + at]) = (cos * a + sin * b, cos * b - sin * a);
        }
        if step % 11 == 0 {
            vectors.negate(y);
            plain[y * LINES..][..LINES].iter_mut().for_each(|value| *value = -*value);
        }
    }
    let found = vectors.finish().values();
    assert!(found.iter().zip(&plain).all(|(found, plain)| (found - plain).abs() < 1e-13));
}

#[test]
fn a_constant_matrix_leaves_no_subnormals() {
    let mut a = Stack::random(60, 60, DType::Float64);
    a.floats.fill(0.3);
    let [q, r] = factors(Factorisation::Qr, &a, [a.clone(), a.clone()]);
    check_sums(&a, 60, |[n, i, j], k| q.get([n, i, k]) * r.get([n, k, j]));
    assert!(!r.floats.iter().any(|x| x.is_subnormal()));
}
