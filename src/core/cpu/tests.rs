//! Kernels against plain loops, on seeded views with any order, steps and broadcasting.

use super::{Input, Output, bounds, run};
use crate::dtype::{DType, Element, Scalar};
use crate::kernel::{Kernel, Lambda, Reduction, Routine, Spacing};
use crate::layout::Layout;
use crate::scalar::Op;
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use num_complex::Complex;
use num_traits::Num;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A xorshift generator.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % limit as u64) as usize
    }

    /// Sums of products of these are exact in any order.
    fn small(&mut self) -> i8 {
        self.below(9) as i8 - 4
    }

    /// A view of this shape that reaches both ends of its memory.
    fn view<T>(&mut self, shape: &[usize], mut value: impl FnMut(&mut Self) -> T) -> Sample<T> {
        let mut order: Vec<_> = (0..shape.len()).rev().collect();
        order.swap(0, self.below(shape.len()));
        let (mut layout, mut length) = (Layout::contiguous(shape.to_vec()), 1);
        for axis in order {
            let stride = [1, 1, 1, 2, -1, 0][self.below(6)] * length as isize;
            let reach = stride.unsigned_abs() * (shape[axis] - 1);
            layout.strides[axis] = stride;
            layout.offset += if stride < 0 { reach } else { 0 };
            length += reach;
        }
        Sample { memory: (0..length).map(|_| value(self)).collect(), layout }
    }
}

struct Sample<T> {
    memory: Vec<T>,
    layout: Layout,
}

impl<T: Pod> Sample<T> {
    fn at(&self, position: &[usize]) -> T {
        let steps = position.iter().zip(&self.layout.strides).map(|(&at, step)| at as isize * step);
        self.memory[self.layout.offset.wrapping_add_signed(steps.sum())]
    }
}

/// The elements of a kernel's contiguous output.
fn result<T: Pod>(kernel: &Kernel, dtype: DType, inputs: &[&Sample<T>], shape: &[usize]) -> Vec<T> {
    let layout = &Layout::contiguous(shape.to_vec());
    let mut elements = vec![T::zeroed(); layout.size()];
    cast_slice_mut::<T, u8>(&mut elements).fill(0x55);
    let inputs: Vec<_> = inputs
        .iter()
        .map(|sample| Input { memory: cast_slice(&sample.memory), layout: &sample.layout, dtype })
        .collect();
    let output = Output { memory: cast_slice_mut(&mut elements), layout, dtype };
    run(kernel, &inputs, &mut [output]).unwrap();
    elements
}

fn tabulate<T>([a, b, c]: [usize; 3], value: impl Fn([usize; 3]) -> T) -> Vec<T> {
    (0..a * b * c).map(|at| value([at / c / b, at / c % b, at % c])).collect()
}

const MATMUL: Kernel = Kernel::Routine(Routine::Matmul);

fn correlation(stride: usize, dilation: usize, axes: usize) -> Kernel {
    Kernel::Routine(Routine::Correlate(vec![Spacing { stride, dilation }; axes]))
}

fn check_products<T: Pod + Num + Debug>(dtype: DType, value: fn(&mut Random) -> T) {
    let mut random = Random(1);
    for _ in 0..60 {
        let mut length = |choices: &[usize]| choices[random.below(choices.len())];
        let (count, rows) = (length(&[1, 1, 2]), length(&[1, 2, 4, 7, 9]));
        let (depth, columns) = (length(&[1, 3, 17, 70, 260]), length(&[1, 2, 8, 19, 67]));
        let left = random.view(&[count, rows, depth], value);
        let right = random.view(&[count, depth, columns], value);
        let shape = [count, rows, columns];
        let expected = tabulate(shape, |[n, i, j]| {
            (0..depth).fold(T::zero(), |sum, k| sum + left.at(&[n, i, k]) * right.at(&[n, k, j]))
        });
        let actual = result(&MATMUL, dtype, &[&left, &right], &shape);
        assert_eq!(actual, expected, "{:?} by {:?}", left.layout, right.layout);
    }
}

#[test]
fn products_match_a_triple_loop() {
    check_products::<f32>(DType::Float32, |random| random.small().into());
    check_products::<i64>(DType::Int64, |random| random.small().into());
    check_products::<Complex<f64>>(DType::Complex128, |random| {
        Complex::new(random.small().into(), random.small().into())
    });
}

#[test]
fn convolutions_match_a_double_loop() {
    let mut random = Random(2);
    for (points, width) in [(1, 1), (5, 3), (3, 5), (90, 7), (300, 70)] {
        let [signal, taps] = [points, width].map(|length| Sample {
            memory: (0..length + 2).map(|_| f64::from(random.small())).collect(),
            layout: Layout { offset: 2, ..Layout::contiguous(vec![1, 1, length]) },
        });
        let mut expected = vec![0.0; points + width - 1];
        for i in 0..points {
            for k in 0..width {
                expected[i + width - 1 - k] += signal.at(&[0, 0, i]) * taps.at(&[0, 0, k]);
            }
        }
        let shape = [1, 1, expected.len()];
        let actual = result(&correlation(1, 1, 1), DType::Float64, &[&taps, &signal], &shape);
        assert_eq!(actual, expected);
    }
}

#[test]
fn copies_maps_and_sums_match_plain_loops() {
    let (mut random, dtype) = (Random(3), DType::Int32);
    let copy = Kernel::Map(Lambda::conversion(dtype, dtype));
    let mut lambda = Lambda::default();
    let (x, y) = (lambda.read(0, dtype), lambda.read(1, dtype));
    let product = lambda.binary(Op::Multiply, x, y);
    lambda.binary(Op::Subtract, product, x);
    for _ in 0..60 {
        let shape = [3, 20, 90].map(|most| 1 + random.below(most));
        let [x, y] = [(); 2].map(|()| random.view(&shape, |random| random.below(1000) as i32));
        let value = |at: [usize; 3]| x.at(&at) * y.at(&at) - x.at(&at);
        assert_eq!(result(&copy, dtype, &[&x], &shape), tabulate(shape, |at| x.at(&at)));
        let map = Kernel::Map(lambda.clone());
        assert_eq!(result(&map, dtype, &[&x, &y], &shape), tabulate(shape, value));

        let [outer, length, inner] = shape;
        let (lambda, shape) = (lambda.clone(), shape.to_vec());
        let sum = Reduction { lambda, op: Op::Add, shape, axes: vec![1], initial: None };
        assert_eq!(
            result(&Kernel::Reduce(sum), dtype, &[&x, &y], &[outer, inner]),
            tabulate([outer, 1, inner], |[i, _, k]| (0..length).map(|j| value([i, j, k])).sum()),
        );
    }
}

/// The depths leave one to eight terms to a tile, and the widths up to three columns to no vector.
#[test]
fn rows_times_wide_matrices_match_a_double_loop() {
    let mut random = Random(5);
    for (depth, columns, is_reversed) in
        [(9, 64, false), (16, 65, true), (29, 67, false), (70, 130, true)]
    {
        let x = random.view(&[2, 1, depth], |random| f32::from(random.small()));
        let mut layout = Layout::contiguous(vec![2, depth, columns]);
        if is_reversed {
            (layout.offset, layout.strides[1]) = ((depth - 1) * columns, -(columns as isize));
        }
        let a = Sample {
            memory: (0..layout.size()).map(|_| f32::from(random.small())).collect(),
            layout,
        };
        let expected = tabulate([2, 1, columns], |[n, _, j]| {
            (0..depth).map(|k| x.at(&[n, 0, k]) * a.at(&[n, k, j])).sum::<f32>()
        });
        assert_eq!(result(&MATMUL, DType::Float32, &[&x, &a], &[2, 1, columns]), expected);
    }
}

#[test]
fn matrices_times_vectors_match_a_double_loop() {
    let mut random = Random(4);
    for (rows, depth) in [(4, 1), (5, 3), (7, 8), (9, 21), (6, 1030), (4, 2051)] {
        let mut dense = |shape: Vec<usize>| {
            let layout = Layout::contiguous(shape);
            Sample {
                memory: (0..layout.size()).map(|_| f32::from(random.small())).collect(),
                layout,
            }
        };
        let (mut a, mut x) = (dense(vec![2, rows, depth]), dense(vec![2, depth, 1]));
        let expected = tabulate([2, rows, 1], |[n, i, _]| {
            (0..depth).map(|k| a.at(&[n, i, k]) * x.at(&[n, k, 0])).sum::<f32>()
        });
        assert_eq!(result(&MATMUL, DType::Float32, &[&a, &x], &[2, rows, 1]), expected);
        for Sample { layout, .. } in [&mut a, &mut x] {
            layout.shape.swap(1, 2);
            layout.strides.swap(1, 2);
        }
        assert_eq!(result(&MATMUL, DType::Float32, &[&x, &a], &[2, 1, rows]), expected);
    }
}

/// Reduces the rows of `[2, 3, length]` values as they lie, and then with a gap after each value.
fn reduced_both_ways<T: Pod>(
    op: Op,
    dtype: DType,
    values: &[T],
    initial: Option<Element>,
) -> [Vec<u8>; 2] {
    let shape = vec![2, 3, values.len() / 6];
    let dense = Sample { memory: values.to_vec(), layout: Layout::contiguous(shape.clone()) };
    let strides = dense.layout.strides.iter().map(|stride| 2 * stride).collect();
    let memory = values.iter().flat_map(|&value| [value; 2]).collect();
    let spread = Sample { memory, layout: Layout { strides, ..dense.layout.clone() } };
    let lambda = Lambda::conversion(dtype, dtype);
    let kernel = Kernel::Reduce(Reduction { lambda, op, shape, axes: vec![2], initial });
    [dense, spread]
        .map(|sample| cast_slice(&result::<T>(&kernel, dtype, &[&sample], &[2, 3])).to_vec())
}

#[test]
fn dense_rows_reduce_to_the_same_bits_as_strided_ones() {
    let mut random = Random(5);
    let initials =
        |dtype| [None, Some(Element::zero(dtype)), Scalar::from(1).to_element(dtype).ok()];
    for length in (1..80).chain([256, 2049, 16_385]) {
        let mut values: Vec<_> =
            (0..6 * length).map(|_| random.below(2000) as f32 / 999.0 - 0.9).collect();
        values[random.below(length)] = f32::NAN;
        values[length + random.below(length)] = f32::INFINITY;
        values[length + random.below(length)] = f32::NEG_INFINITY;
        for (op, initial) in [Op::Add, Op::Maximum, Op::Minimum]
            .into_iter()
            .flat_map(|op| initials(DType::Float32).map(|i| (op, i)))
        {
            let [dense, strided] = reduced_both_ways(op, DType::Float32, &values, initial);
            assert_eq!(dense, strided, "{op:?} of {length}");
        }
        for (op, usual) in [(Op::LogicalOr, 0u8), (Op::LogicalAnd, 1)] {
            let mut mask = vec![usual; 6 * length];
            for at in [0, 2 * length - 1, 3 * length + random.below(length)] {
                mask[at] ^= 1;
            }
            for initial in initials(DType::Bool) {
                let [dense, strided] = reduced_both_ways(op, DType::Bool, &mask, initial);
                assert_eq!(dense, strided, "{op:?} of {length}");
            }
        }
    }
}

#[test]
fn searches_count_the_elements_before_each_value() {
    let mut random = Random(6);
    let vector =
        |memory: Vec<i64>| Sample { layout: Layout::contiguous(vec![memory.len()]), memory };
    for (length, count, after_ties) in
        [(1, 70, false), (90, 300, false), (90, 300, true), (90, 9, true)].repeat(9)
    {
        let mut table: Vec<_> = (0..length).map(|_| random.below(60) as i64 - 30).collect();
        let mut values: Vec<_> = (0..count).map(|_| random.below(70) as i64 - 35).collect();
        table[0] = [table[0], i64::MIN, i64::MAX][random.below(3)];
        table.sort();
        values[count / 3..].sort();
        let before = |&value| {
            table.iter().filter(|&&x| x < value || after_ties && x == value).count() as i64
        };
        let expected: Vec<_> = values.iter().map(before).collect();
        let kernel = Kernel::Routine(Routine::SearchSorted { after_ties });
        assert_eq!(
            result(&kernel, DType::Int64, &[&vector(table), &vector(values)], &[count]),
            expected
        );
    }
}

/// The message with which some work panics.
fn refusal<T>(work: impl FnOnce() -> T) -> &'static str {
    let Err(panic) = catch_unwind(AssertUnwindSafe(work)) else { return "nothing was refused" };
    panic.downcast_ref().copied().unwrap_or("another panic")
}

const OUTSIDE: &str = "a view reaches outside its memory";

#[test]
fn the_bounds_check_is_exact_and_cannot_overflow() {
    bounds::check(12, 8, [(3, -4), (4, 1), (1, isize::MIN), (usize::MAX, 0)]);
    let quarter = 1 << (usize::BITS - 2);
    for (length, start, axes) in [
        (11, 8, [(3, -4), (4, 1)]),
        (12, 7, [(3, -4), (4, 1)]),
        (12, -1, [(1, 0), (1, 0)]),
        (0, 0, [(1, 0), (1, 0)]),
        (12, 0, [(0, 1), (1, 0)]),
        (12, 0, [(5, quarter), (1, 0)]),
        (12, 0, [(3, quarter), (3, quarter)]),
    ] {
        assert_eq!(refusal(|| bounds::check(length, start, axes)), OUTSIDE, "{start} {axes:?}");
    }
}

#[test]
fn a_hostile_layout_is_refused_before_memory_is_touched() {
    let dtype = DType::Float32;
    let square = |strides: [isize; 2], offset| Sample {
        memory: vec![1f32; 64],
        layout: Layout { shape: vec![8, 8], strides: strides.to_vec(), offset },
    };
    let fair = square([8, 1], 0);
    for hostile in
        [square([8, 1], 1), square([9, 1], 0), square([-8, 1], 55), square([1, 1 << 28], 0)]
    {
        for inputs in [[&fair, &hostile], [&hostile, &fair]] {
            assert_eq!(refusal(|| result(&MATMUL, dtype, &inputs, &[8, 8])), OUTSIDE);
        }
    }
    // A copy goes by raw addresses where it transposes, and where its rows have gaps.
    let copy = Kernel::Map(Lambda::conversion(dtype, dtype));
    for hostile in [square([1, 9], 0), square([1, 1 << 28], 0), square([16, 2], 0)] {
        assert_eq!(refusal(|| result(&copy, dtype, &[&hostile], &[8, 8])), OUTSIDE);
    }

    // Each of these layouts fits its memory, but the matrices do not fit one another.
    let short = Sample { memory: vec![1f32; 16], layout: Layout::contiguous(vec![2, 8]) };
    assert_eq!(refusal(|| result(&MATMUL, dtype, &[&fair, &short], &[8, 8])), OUTSIDE);
    let signal = Sample { memory: vec![1f32; 4], layout: Layout::contiguous(vec![1, 1, 9]) };
    assert_eq!(
        refusal(|| result(&correlation(1, 1, 1), dtype, &[&signal, &signal], &[1; 3])),
        OUTSIDE
    );
    let bytes = Sample { memory: vec![1u8; 64], layout: Layout::contiguous(vec![8, 8]) };
    assert_eq!(
        refusal(|| result(&MATMUL, DType::Uint8, &[&bytes, &bytes], &[8, 8])),
        "a product's dtype has at least 32 bits"
    );
}
