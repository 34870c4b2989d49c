//! A map from any hashable key to a number. Keys are kept as bytes, so that the binary holds one
//! map and not one for each type of key.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

#[derive(Default)]
pub struct Table(HashMap<Key, usize>);

/// All that a value feeds to a hasher, which by the contract of `Hash` tells it from others.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Key(Vec<u8>);

impl Key {
    pub fn of(value: &impl Hash) -> Self {
        let mut key = Self::default();
        value.hash(&mut key);
        key
    }
}

impl Hasher for Key {
    #[inline(never)]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

impl Table {
    pub fn get(&self, key: &Key) -> Option<usize> {
        self.0.get(key).copied()
    }

    /// The key's number, which becomes `number` if it has none.
    pub fn intern(&mut self, key: Key, number: usize) -> usize {
        *self.0.entry(key).or_insert(number)
    }
}
