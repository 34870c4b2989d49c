//! Traces the body of `scan`, `while_loop` or `fori_loop`. The arrays from outside that the body
//! writes to, and the states of the generators that it draws from, become further carries.

use crate::array::primitives::{OpenLoop, Trips};
use crate::array::transposition::packed;
use crate::array::{Array, Operand};
use crate::dtype::{DType, OperandType, result_type};
use crate::error::{Error, Result, TryVec};
use crate::graph::capture::{is_capturing, is_directly_under_jit, is_external};
use crate::graph::rewrite::Rewritten;
use crate::graph::{Entry, Traced, trace};
use crate::layout::Dim;
use crate::runtime::is_host_work;
use crate::{ensure, error, fail};

pub enum LoopKind {
    Scan {
        xs: Vec<Array>,
        length: Option<Dim>,
        is_reversed: bool,
    },
    /// The first carry is the predicate.
    While,
    /// From one integer up to another.
    Range([Operand; 2]),
}

/// The trace of a body, which the caller ends with `trace::leave` once `finish` has been called.
pub struct LoopTrace {
    open: OpenLoop,
    trips: Trips,
    /// The caller's first carries, which follow the loop's own.
    firsts: Vec<Operand>,
    /// What the body is to be called with.
    pub carries: Vec<Array>,
    /// The rows of a scan, or the index of a range.
    pub rows: Vec<Array>,
    /// Each array from outside that the body writes to, with its carry's number.
    written: Vec<(Entry, usize)>,
    entries: Vec<Entry>,
}

pub enum Finished {
    Done,
    /// The body gave another dtype for a carry that began as a bare number, which adopts that dtype.
    /// The body must be traced again from these first carries.
    Promoted(Vec<Operand>),
}

/// A first carry as a lazy array of its own. A bare number gives a weak one.
pub fn as_carry(first: &Operand) -> Result<Array> {
    match first {
        Operand::Array(array) => array.snapshot(),
        number => number.to_array()?.weakened(),
    }
}

impl LoopTrace {
    pub fn new(kind: LoopKind, firsts: Vec<Operand>) -> Result<Self> {
        let starts: Vec<_> = firsts.iter().map(as_carry).try_vec()?;
        let (mut stacks, mut bounds) = (Vec::new(), None);
        let trips = match kind {
            LoopKind::While => {
                let spec = starts[0].spec();
                let is_flag = spec.shape.is_empty() && spec.dtype == DType::Bool;
                ensure!(is_flag, Type, "cond_fn must give a 0-d boolean, not {spec}");
                Trips::While
            }
            LoopKind::Scan { xs, length, is_reversed } => {
                stacks = xs.iter().map(Array::snapshot).try_vec()?;
                Trips::Counted { count: common_length(&xs, length)?, is_reversed }
            }
            LoopKind::Range([lower, upper]) => {
                let (lower, upper) = (Bound::new(&lower)?, Bound::new(&upper)?);
                bounds = Some([lower.to_array()?, upper.to_array()?]);
                match (lower, upper) {
                    (Bound::Known(lower), Bound::Known(upper)) => {
                        Trips::Counted { count: (upper - lower).max(0), is_reversed: false }
                    }
                    _ => Trips::While,
                }
            }
        };
        let range = bounds
            .map(|[lower, upper]| Ok::<_, Error>([lower.lt(&upper)?, lower, upper]))
            .transpose()?;

        trace::enter_loop();
        let (mut open, mut rows, mut carries) = (OpenLoop::default(), Vec::new(), Vec::new());
        open.is_from_user = true;
        if let Some([goes_on, lower, upper]) = range {
            open.carry(goes_on)?;
            let index = open.carry(lower)?;
            let next = index.add(1)?;
            (open.carries[0].next, open.carries[1].next) =
                (next.lt(&upper)?.traced()?, next.traced()?);
            rows.push(index.weakened()?);
        }
        for start in starts {
            let (is_weak, carry) = (start.is_weak(), open.carry(start)?);
            carries.push(if is_weak { carry.weakened()? } else { carry });
        }
        for stack in stacks {
            rows.push(open.row(stack)?);
        }
        Ok(Self { open, trips, firsts, carries, rows, written: Vec::new(), entries: Vec::new() })
    }

    /// How many carries precede the caller's.
    fn own_carries(&self) -> usize {
        self.open.carries.len() - self.firsts.len() - self.written.len()
    }

    /// Takes what the body gave.
    pub fn finish(&mut self, nexts: &[Operand], emitted: &[Operand]) -> Result<Finished> {
        if let Some(firsts) = self.promoted(nexts)? {
            return Ok(Finished::Promoted(firsts));
        }
        let own = self.own_carries();
        for (carry, next) in self.open.carries[own..].iter_mut().zip(nexts) {
            let spec = carry.present.spec();
            let fits =
                result_type(&[OperandType::Strong(spec.dtype), next.operand_type()]) == spec.dtype;
            let next = if fits { next.array_or(spec.dtype)? } else { next.to_array()? };
            ensure!(
                next.spec() == spec,
                Type,
                "a carry is {spec}, but the body gives {} for it",
                next.spec()
            );
            carry.next = next.traced()?;
        }
        for value in emitted {
            self.open.emitted.push(value.to_array()?.traced()?);
        }
        self.entries = trace::loop_entries();
        for entry in self.entries.iter().filter(|entry| !entry.value().is(&entry.inner)) {
            ensure!(
                !entry.is_read(),
                Type,
                "the body reads the values of an array that it writes to, or of a random draw, but \
                 it is traced once for all the steps"
            );
            self.written.push((entry.clone(), self.open.carries.len()));
            self.open.carry_as(entry.inner.clone(), entry.outer.clone().into()).next =
                entry.value();
        }
        Ok(Finished::Done)
    }

    /// The first carries, if a weak one must change its dtype to that which the body gives.
    fn promoted(&self, nexts: &[Operand]) -> Result<Option<Vec<Operand>>> {
        let (mut firsts, mut has_changed) = (self.firsts.clone(), false);
        for ((first, carry), next) in firsts.iter_mut().zip(&self.carries).zip(nexts) {
            let dtype = result_type(&[first.operand_type(), next.operand_type()]);
            let is_decided = matches!(next, Operand::Array(_)) || dtype.is_inexact();
            if carry.is_weak() && is_decided && dtype != carry.dtype() {
                let array = first.array_or(dtype)?;
                let is_weak = matches!(next.operand_type(), OperandType::Weak(_));
                (*first, has_changed) =
                    (if is_weak { array.weakened()? } else { array }.into(), true);
            }
        }
        Ok(has_changed.then_some(firsts))
    }

    /// Records the loop and its writes, once the trace of its body has ended. It gives the last
    /// carries, and then the stacks.
    pub fn record(&self) -> Result<Vec<Array>> {
        let mut outers = Rewritten::default();
        for entry in &self.entries {
            outers.substitute(&entry.inner, entry.outer.clone().into());
        }
        let outer = &|value: Traced| outers.get(&value);
        let own = self.own_carries();
        let (last, stacks) = self.open.close(self.trips, &|k| k >= own, outer)?;
        for (entry, number) in &self.written {
            let mut value = last[*number].clone();
            // The next draw cannot wait for the GPU, or for values that a transform has yet to give. Then
            // a generator's state comes from a loop of its own, which does only what that depends on.
            let can_wait =
                is_directly_under_jit() && is_external(entry) && is_host_work(&[], f64::INFINITY);
            if entry.is_generator_state() && !can_wait {
                let mut alone = self.open.clone();
                alone.emitted.clear();
                value = alone.close(self.trips, &|k| k == *number, outer)?.0.remove(*number);
            }
            entry.set_value(value.expect("the carry was asked for").traced()?);
        }
        Ok([packed(&last[own..own + self.firsts.len()]).0, stacks].concat())
    }
}

fn common_length(xs: &[Array], mut length: Option<Dim>) -> Result<Dim> {
    for x in xs {
        ensure!(x.rank() > 0, Value, "xs holds a 0-d array, which has no rows");
        let known = *length.get_or_insert(x.dim(0));
        ensure!(known == x.dim(0), Value, "the lengths {known} and {} differ", x.dim(0));
    }
    let Some(length) = length else { fail!(Value, "xs holds no array, so length must be given") };
    ensure!(!length.is_negative(), Value, "length cannot be {length}");
    Ok(length)
}

/// One end of a range.
enum Bound {
    Known(Dim),
    Traced(Array),
}

impl Bound {
    fn new(given: &Operand) -> Result<Self> {
        let array = match given {
            Operand::Size(size) | Operand::WholeSize(size) => return Ok(Self::Known(*size)),
            Operand::Scalar(number) => match given.integer() {
                Some(integer) if integer.unsigned_abs() < 1 << 61 => {
                    return Ok(Self::Known((integer as i64).into()));
                }
                Some(_) => fail!(Value, "the bound {number} exceeds 2^61"),
                None => fail!(Type, "a bound must be an integer, not {number}"),
            },
            Operand::Array(array) if array.is_weak() && array.dtype().is_inexact() => {
                array.as_whole("a bound")?
            }
            Operand::Array(array) => array.clone(),
        };
        let is_integer = array.rank() == 0 && array.dtype().is_integer();
        ensure!(is_integer, Type, "a bound must be an integer, not {}", array.spec());
        // A known count lets gradients through. Under `jit` it would tie the program to one value.
        if !is_capturing() && array.is_on_host() {
            let value = array.read_now()?.scalars().next().expect("a 0-d array has one element");
            return Self::new(&value.into());
        }
        let error = |value, _| error!(Value, "the bound {value} exceeds 2^63");
        let array = if array.dtype() == DType::Uint64 {
            array.require(0, i128::from(i64::MAX), error)?
        } else {
            array
        };
        Ok(Self::Traced(array.cast(DType::Int64)?.traced()?.into()))
    }

    fn to_array(&self) -> Result<Array> {
        match self {
            Self::Known(value) => Array::of_size(*value, DType::Int64),
            Self::Traced(array) => Ok(array.clone()),
        }
    }
}
