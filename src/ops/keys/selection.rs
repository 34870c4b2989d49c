//! Applies keys to an array, by NumPy's rules for basic and advanced indexing.

use super::Key;
use crate::array::{Array, Chained, Spec, beside, on_host};
use crate::dtype::DType;
use crate::error::{ErrorKind, Result};
use crate::kernel::IndexMode;
use crate::layout::{Dim, Tuple, broadcast_shapes};
use crate::ops::masks::assign_where;
use crate::ops::reshaping::without_leading_ones;
use crate::runtime::Context;
use crate::scalar::Signature;
use crate::{ensure, error};

#[derive(Clone)]
pub struct Selection {
    /// The array after the basic keys, with the axes that `picks` index at the front.
    view: Array,
    /// Integer arrays, each for one axis, and masks, each for as many axes as it has.
    picks: Vec<Array>,
    /// For each pick, the axis of the original array, or `None` if it is known to be in range.
    origins: Vec<Option<usize>>,
    /// How many of the view's other axes precede those of the picks in the result.
    position: usize,
}

impl Selection {
    pub fn new(array: &Array, keys: &[Key]) -> Result<Self> {
        let (used, rank) = (keys.iter().map(Key::axes).sum::<usize>(), array.rank());
        ensure!(
            used <= rank,
            Index,
            "too many indices: {used} for an array of shape {}",
            Tuple(array.shape())
        );
        let ellipses = keys.iter().filter(|key| matches!(key, Key::Ellipsis)).count();
        ensure!(ellipses <= 1, Index, "an index can only have a single '...'");

        let (mut view, mut picks, mut origins) = (array.clone(), Vec::new(), Vec::new());
        let mut picked_axes = Vec::new();
        let is_advanced =
            |key: &Key| matches!(key, Key::Integer(_) | Key::Indices(_) | Key::Mask(_));
        let (mut axis, mut origin, mut position) = (0, 0, None);
        for key in keys {
            if is_advanced(key) {
                position.get_or_insert(axis);
            }
            let mut covered = 1;
            match key {
                Key::Integer(index) => {
                    view = view.pick(axis, position_on_axis(*index, view.dim(axis), origin)?)?;
                    covered = 0;
                }
                Key::Slice(slice) => {
                    let (start, length) = slice.resolve(view.dim(axis));
                    view = view.stepped(axis, start, slice.step, length)?;
                }
                Key::Ellipsis => (covered, origin) = (rank - used, origin + rank - used),
                Key::NewAxis => view = view.insert_axes(axis, 1)?,
                Key::Indices(pick) | Key::Mask(pick) => {
                    let mut pick = pick.clone();
                    if is_mask(&pick) {
                        (view, pick) = fit_mask(&view, axis, &pick)?;
                        covered = pick.rank();
                    }
                    picked_axes.extend(axis..axis + covered);
                    picks.push(pick);
                    origins.push(Some(origin));
                }
            }
            axis += covered;
            origin += key.axes();
        }
        // Advanced keys keep their place in the result only if nothing stands between them.
        let runs = keys.split(|key| !is_advanced(key)).filter(|run| !run.is_empty()).count();
        let position = position.filter(|_| runs == 1 && !picks.is_empty()).unwrap_or(0);
        let view = if picks.is_empty() { view } else { view.axes_first(&picked_axes)? };
        Ok(Self { view, picks, origins, position })
    }

    pub fn masks(&self) -> impl Iterator<Item = &Array> {
        self.picks.iter().filter(|pick| is_mask(pick))
    }

    /// A bound on how often one element is selected.
    pub fn most_repeats(&self) -> Result<Dim> {
        let indices = self.picks.iter().filter(|pick| !is_mask(pick));
        let common = broadcast_shapes(&indices.map(Array::shape).collect::<Vec<_>>());
        Ok(Dim::product(&common.map_err(|error| error.with_kind(ErrorKind::Index))?))
    }

    /// Replaces each mask by the indices that `coordinates` gives for it.
    pub fn without_masks(
        &self,
        coordinates: &mut dyn FnMut(&Array) -> Result<Array>,
    ) -> Result<Self> {
        let mut plain = Self { picks: Vec::new(), origins: Vec::new(), ..self.clone() };
        for (pick, &origin) in self.picks.iter().zip(&self.origins) {
            if !is_mask(pick) {
                plain.picks.push(pick.clone());
                plain.origins.push(origin);
                continue;
            }
            let coordinates = coordinates(pick)?;
            for axis in 0..pick.rank() {
                plain.picks.push(coordinates.pick(0, axis)?);
                plain.origins.push(None);
            }
        }
        Ok(plain)
    }

    /// The view and the checked indices, shaped for `gather` and `scatter`. There are no masks.
    fn aligned(&self) -> Result<(Array, Vec<Array>)> {
        let shapes: Vec<_> = self.picks.iter().map(Array::shape).collect();
        let common =
            broadcast_shapes(&shapes).map_err(|error| error.with_kind(ErrorKind::Index))?;
        let split = self.picks.len() + self.position;
        let mut indices = Vec::new();
        for (axis, (pick, origin)) in self.picks.iter().zip(&self.origins).enumerate() {
            let pick = match origin.filter(|_| Dim::product(&common) != 0) {
                Some(origin) => {
                    pick.checked_indices(IndexMode::Checked, self.view.dim(axis), origin)?
                }
                None => pick.clone(),
            };
            indices.push(pick.insert_axes(pick.rank(), self.view.rank() - split)?);
        }
        Ok((self.view.insert_axes(split, common.len())?, indices))
    }

    /// The selected elements: a view if the keys are basic. There are no masks.
    pub fn read(&self) -> Result<Array> {
        if self.picks.is_empty() {
            return Ok(self.view.clone());
        }
        let (view, indices) = self.aligned()?;
        let selected = view.gather(&indices, IndexMode::Checked)?;
        // A bare index would give a view, so a write to this copy would be lost.
        Ok(if self.picks.iter().all(Array::is_weak) { selected.read_only() } else { selected })
    }

    /// The selected elements, if the keys are all basic.
    pub fn as_view(&self) -> Option<&Array> {
        self.picks.is_empty().then_some(&self.view)
    }

    /// Replaces the selected elements by `values`, or combines the two.
    pub fn write(&self, values: &Array, combine: Option<Signature>) -> Result<()> {
        if self.picks.is_empty() && combine.is_none() {
            return self.view.assign(&without_leading_ones(values, self.view.rank())?);
        }
        if let ([mask], None) = (&self.picks[..], combine)
            && is_mask(mask)
        {
            return self.write_masked(mask, values);
        }
        let Some(found) = self.masks().map(Array::true_coordinates_now).collect::<Option<Vec<_>>>()
        else {
            return self.write_later(values, combine);
        };
        let mut found = found.into_iter();
        let mut coordinates = |_: &Array| found.next().expect("each mask has its coordinates");
        let (view, indices) =
            Context::on_host(|| self.without_masks(&mut coordinates))?.aligned()?;
        let values = without_leading_ones(values, view.indexed_shape(&indices)?.len())?;
        view.scatter(&indices, &values, IndexMode::Checked, combine)
    }

    /// A lone mask needs no read: the values say how many elements it must select.
    fn write_masked(&self, mask: &Array, values: &Array) -> Result<()> {
        let others = self.view.rank() - mask.rank();
        let shape = Tuple(values.shape());
        ensure!(
            others > 0 || values.rank() <= 1,
            Type,
            "a full mask takes a vector, not shape {shape}"
        );
        let values = without_leading_ones(values, others + 1).with_rank(others + 1)?;
        ensure!(values.rank() == others + 1, Value, "values of shape {shape} have too many axes");
        let count = values.dim(self.position);
        if count == 1 {
            let mask = mask.insert_axes(mask.rank(), others)?;
            return assign_where(&self.view, &mask, &values.pick(self.position, 0)?);
        }
        let error =
            |found, count| error!(Value, "cannot assign {count} values to {found} true elements");
        let checked = mask.count_nonzero()?.require(count, count, error)?;
        if count == 0 {
            values.broadcast_to(&self.shape_for(mask, count))?;
            return self.view.assign(&self.view.provided(&checked)?);
        }
        self.without_masks(&mut |mask| mask.true_coordinates(count)?.provided(&checked))?
            .write(&values, None)
    }

    /// The shape of what a lone mask with `count` true elements selects.
    fn shape_for(&self, mask: &Array, count: Dim) -> Vec<Dim> {
        let mut shape = self.view.shape()[mask.rank()..].to_vec();
        shape.insert(self.position, count);
        shape
    }

    /// Masks on the GPU decide a shape, so the write waits for them in the queue.
    fn write_later(&self, values: &Array, combine: Option<Signature>) -> Result<()> {
        let inputs: Vec<_> = [&self.view, values].into_iter().chain(&self.picks).collect();
        let output = Spec { shape: self.view.shape().to_vec(), dtype: self.view.dtype() };
        let (origins, position) = (self.origins.clone(), self.position);
        self.view.assign(&on_host(&inputs, output, move |inputs| {
            let (view, picks) = (inputs[0].clone(), inputs[2..].to_vec());
            Self { view, picks, origins: origins.clone(), position }.write(&inputs[1], combine)?;
            Ok(inputs[0].clone())
        })?)
    }
}

fn is_mask(pick: &Array) -> bool {
    pick.dtype() == DType::Bool
}

fn position_on_axis(index: Dim, length: Dim, axis: usize) -> Result<Dim> {
    let position = if index.is_negative() { index + length } else { index };
    let is_inside = !position.is_negative() && !(length - position - 1).is_negative();
    ensure!(is_inside, Index, "index {index} is out of bounds for axis {axis} with size {length}");
    Ok(position)
}

/// Checks a mask against the axes from `axis` on. A 0-d mask selects from a new axis of length 1.
fn fit_mask(view: &Array, axis: usize, mask: &Array) -> Result<(Array, Array)> {
    if mask.rank() == 0 {
        return Ok((view.insert_axes(axis, 1)?, mask.ravel()?));
    }
    let (given, own) = (Tuple(mask.shape()), Tuple(&view.shape()[axis..axis + mask.rank()]));
    ensure!(given.0 == own.0, Index, "a mask of shape {given} does not match the axes {own}");
    // One position for each element costs much less than one for each of its axes.
    if mask.rank() > 1 && view.is_contiguous() {
        let (before, after) = (&view.shape()[..axis], &view.shape()[axis + mask.rank()..]);
        let merged = [before, &[mask.size()], after].concat();
        return Ok((view.reshape(&merged)?, beside(&[mask], || mask.ravel())?));
    }
    Ok((view.clone(), mask.clone()))
}
