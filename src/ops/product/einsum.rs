//! Einstein sums, contracted two operands at a time.

use super::subscripts::{EinsumArgument, LABELS, Labels, Subscripts};
use super::{contract, scaled, write_out};
use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::layout::{Dim, Tuple, other_axes};
use crate::ops::casting::Casting;
use crate::ops::dtypes::common_dtype;
use crate::ops::memory::Order;
use crate::scalar::Op;
use crate::value::{Target, Value};

/// The search for the next pair is quadratic, so it looks at no more terms than this.
const MOST_CANDIDATES: usize = 64;

/// `einsum(subscripts, *operands, out=null, dtype=null, order="K", casting="safe", optimize=false)`
///
/// Sums products over the labelled axes that the output leaves out: `einsum("ij,jk->ik", a, b)`, or
/// `einsum(a, [0, 1], b, [1, 2], [0, 2])`. One operand with nothing to sum gives a view. Operands
/// are always contracted in pairs, in a greedy order, whatever `optimize` says.
pub fn einsum(
    first: EinsumArgument,
    others: Vec<EinsumArgument>,
    out: Option<Target>,
    dtype: Option<DType>,
    order: Order,
    casting: Casting,
    _optimize: EinsumArgument,
) -> Result<Array> {
    let Subscripts { mut arrays, numbers, inputs, output } = Subscripts::read(first, others)?;
    let mut lengths = [Dim::from(1); LABELS];
    let terms = Term::all(&arrays, &inputs, &mut lengths)?;
    let is_view = matches!(&inputs[..], [only] if only.iter().all(|label| output.contains(label)));
    if is_view && out.is_none() {
        return terms[0].arranged(&output, &lengths);
    }
    arrays.extend(out.as_ref().map(|out| out.0.clone()));
    let dtype = dtype.unwrap_or_else(|| common_dtype(&arrays));
    arrays.iter().try_for_each(|array| casting.check(array.dtype(), dtype))?;
    out.iter().try_for_each(|out| casting.check(dtype, out.0.dtype()))?;
    let wide = if dtype == DType::Float16 { DType::Float32 } else { dtype };
    let result = evaluate(terms, &output, &lengths, Some(wide), &mut |_, _| ())?;
    let result = scaled(result.arranged(&output, &lengths).cast(dtype)?, &numbers)?;
    // A sum over axes of length 1 has computed nothing, and must not be a view.
    let result = if inputs.len() == 1 { result.copy()? } else { result };
    write_out(order.for_product(result, &arrays)?, out)
}

/// A list of steps, and a text that describes them.
pub type EinsumPath = [Value; 2];

/// `einsum_path(subscripts, *operands, optimize="greedy")`
///
/// The order in which `einsum` contracts, whatever `optimize` says, and a description of it. Each
/// step takes two operands out of the list and appends their product.
pub fn einsum_path(
    first: EinsumArgument,
    others: Vec<EinsumArgument>,
    _optimize: EinsumArgument,
) -> Result<EinsumPath> {
    let Subscripts { arrays, inputs, output, .. } = Subscripts::read(first, others)?;
    let mut lengths = [Dim::from(1); LABELS];
    let terms = Term::all(&arrays, &inputs, &mut lengths)?;
    let (mut path, mut text) = (vec![Value::from("einsum_path")], String::new());
    let mut note = |operands: &[usize], size: f64| {
        text += &format!("operands {} give {} elements\n", Tuple(operands), size as i64);
        path.push(Value::List(operands.iter().map(|&at| Value::Number(at as f64)).collect()));
    };
    let whole = evaluate(terms, &output, &lengths, None, &mut note)?;
    if inputs.len() == 1 {
        note(&[0], whole.size(&lengths));
    }
    Ok([Value::List(path), Value::Text(text)])
}

/// Contracts in a dtype, or without one only follows the labels. `note` gets the places of the
/// operands of each step, and the size of their product.
#[cfg_attr(not(debug_assertions), track_caller)]
fn evaluate(
    mut terms: Vec<Term>,
    output: &[usize],
    lengths: &Lengths,
    dtype: Option<DType>,
    note: &mut dyn FnMut(&[usize], f64),
) -> Result<Term> {
    let mut uses = [0; LABELS];
    for &label in terms.iter().flat_map(|term| &term.labels).chain(output) {
        uses[label] += 1;
    }
    for term in &mut terms {
        let lone = term.axes(&|label| uses[label] == 1);
        term.labels.retain(|&label| uses[label] > 1);
        term.array = match dtype {
            None => continue,
            Some(dtype) if lone.is_empty() => term.array.cast(dtype)?,
            Some(dtype) => term.array.reduce(Op::Add, &lone, dtype)?,
        };
    }
    while terms.len() > 1 {
        let (mut best, mut pair) = ((true, f64::INFINITY), (0, 1));
        for second in 1..terms.len().min(MOST_CANDIDATES) {
            for first in 0..second {
                let cost = terms[first].cost(&terms[second], &uses, lengths);
                if cost < best {
                    (best, pair) = (cost, (first, second));
                }
            }
        }
        let second = terms.remove(pair.1);
        let places = [terms[pair.0].place, second.place];
        terms[pair.0] = terms[pair.0].times(&second, &mut uses, dtype.is_some())?;
        for term in &mut terms {
            term.place -= usize::from(term.place > places[0]) + usize::from(term.place > places[1]);
        }
        terms[pair.0].place = terms.len() - 1;
        note(&[places[0].min(places[1]), places[0].max(places[1])], terms[pair.0].size(lengths));
    }
    Ok(terms.remove(0))
}

/// How many terms have each label, counting the output as one.
type Uses = [u32; LABELS];
type Lengths = [Dim; LABELS];

/// An array whose axes have distinct labels. None has length 1, so nothing is left to broadcast.
struct Term {
    array: Array,
    labels: Labels,
    /// Its position in NumPy's list of operands, to which each product is appended.
    place: usize,
}

/// A symbolic length counts as a moderate one.
fn estimate(length: Dim) -> f64 {
    length.known().unwrap_or(100) as f64
}

impl Term {
    #[inline(never)]
    fn all(arrays: &[Array], inputs: &[Labels], lengths: &mut Lengths) -> Result<Vec<Self>> {
        let mut terms = Vec::new();
        for (array, labels) in arrays.iter().zip(inputs) {
            terms.push(Self { place: terms.len(), ..Self::new(array, labels, lengths)? });
        }
        Ok(terms)
    }

    #[inline(never)]
    fn size(&self, lengths: &Lengths) -> f64 {
        self.labels.iter().map(|&label| estimate(lengths[label])).product()
    }

    /// Checks the array against the lengths that its labels have so far, and records its own.
    fn new(array: &Array, given: &[usize], lengths: &mut Lengths) -> Result<Self> {
        let shape = Tuple(array.shape());
        let (mut labels, mut dims) = (Vec::new(), Vec::new());
        for (axis, (&label, &dim)) in given.iter().zip(array.shape()).enumerate() {
            let earlier = given[..axis].iter().position(|&other| other == label);
            let wanted = earlier.map_or(lengths[label], |earlier| array.dim(earlier));
            ensure!(
                dim == wanted || earlier.is_none() && (dim == 1 || wanted == 1),
                Value,
                "axis {axis} of shape {shape} shares its label with an axis of length {wanted}"
            );
            if dim != 1 {
                lengths[label] = dim;
                labels.push(label);
                dims.push(dim);
            }
        }
        let mut term = Self { array: array.reshape(&dims)?, labels, place: 0 };
        for &label in given {
            while let [first, second, ..] = term.axes(&|other| other == label)[..] {
                term.array = term.array.axes_last(&[first, second])?.diagonal(0)?;
                term.labels.remove(second);
                term.labels[first..].rotate_left(1);
            }
        }
        Ok(term)
    }

    /// The axes whose labels pass a test.
    fn axes(&self, test: &dyn Fn(usize) -> bool) -> Vec<usize> {
        (0..self.labels.len()).filter(|&axis| test(self.labels[axis])).collect()
    }

    /// The axes of those labels that the term has, in the order of the labels.
    fn axes_of(&self, labels: &[usize]) -> Vec<usize> {
        labels.iter().filter_map(|label| self.labels.iter().position(|own| own == label)).collect()
    }

    fn labels_of(&self, axes: &[usize]) -> Labels {
        axes.iter().map(|&axis| self.labels[axis]).collect()
    }

    /// Whether a product would share no label, and by how many elements it would outgrow its factors.
    fn cost(&self, other: &Self, uses: &Uses, lengths: &Lengths) -> (bool, f64) {
        let (left, right) = (self.size(lengths), other.size(lengths));
        let (mut is_outer, mut size) = (true, left * right);
        for label in &self.labels {
            if other.labels.contains(label) {
                let shared = estimate(lengths[*label]).max(1.0);
                is_outer = false;
                size /= if uses[*label] > 2 { shared } else { shared * shared };
            }
        }
        (is_outer, size - left - right)
    }

    /// The product, summed over the labels that nothing else uses. Unless it `computes`, only its
    /// labels are right.
    fn times(&self, other: &Self, uses: &mut Uses, computes: bool) -> Result<Self> {
        let shared = |is_kept: bool| {
            let test = |label| other.labels.contains(&label) && (uses[label] > 2) == is_kept;
            self.labels_of(&self.axes(&test))
        };
        let mut labels = shared(true);
        let (batch, common) = (labels.len(), [&labels[..], &shared(false)].concat());
        let (left, right) = (self.axes_of(&common), other.axes_of(&common));
        labels.iter().for_each(|&label| uses[label] -= 1);
        for (term, axes) in [(self, &left), (other, &right)] {
            labels.extend_from_slice(&term.labels_of(&other_axes(axes, term.labels.len())));
        }
        let array = match computes {
            true => contract(&self.array, &left, &other.array, &right, batch)?,
            false => self.array.clone(),
        };
        Ok(Self { array, labels, place: 0 })
    }

    /// A view with the axes of `output`, among which are all the term's labels.
    fn arranged(&self, output: &[usize], lengths: &Lengths) -> Result<Array> {
        let shape: Vec<_> = output.iter().map(|&label| lengths[label]).collect();
        self.array.permute(&self.axes_of(output)).reshape(&shape)
    }
}
