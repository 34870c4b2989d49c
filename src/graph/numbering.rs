//! The one kind of hash table for a graph's values, since each further kind adds to the download.

use super::Traced;
use rustc_hash::FxHashMap;

/// Numbers keys, such as [`Traced::key`], from 0 in the order in which they are first added.
#[derive(Default)]
pub struct Numbering(FxHashMap<(u64, usize), usize>);

impl Numbering {
    pub fn of(values: &[Traced]) -> Self {
        let mut numbering = Self::default();
        values.iter().for_each(|value| _ = numbering.add(value.key()));
        numbering
    }

    #[inline(never)]
    pub fn get(&self, key: (u64, usize)) -> Option<usize> {
        self.0.get(&key).copied()
    }

    pub fn has(&self, value: &Traced) -> bool {
        self.get(value.key()).is_some()
    }

    /// The key's number.
    #[inline(never)]
    pub fn add(&mut self, key: (u64, usize)) -> usize {
        let next = self.0.len();
        *self.0.entry(key).or_insert(next)
    }
}
