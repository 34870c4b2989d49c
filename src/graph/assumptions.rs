//! What a graph takes for granted of its symbolic sizes, which a program checks when it runs.

use super::Node;
use crate::ensure;
use crate::error::Result;
use crate::layout::{Dim, Sizes};
use std::cell::RefCell;

/// A length that must not be negative, and the function that assumed so.
#[derive(Clone, Copy)]
struct Assumption {
    length: Dim,
    function: &'static str,
}

/// No entry follows from another by a constant, so the list stays short.
#[derive(Clone, Default)]
pub struct Assumptions(Vec<Assumption>);

impl Assumptions {
    /// What the running call has assumed so far.
    pub fn of_call(function: &'static str) -> Self {
        let mut all = Self::default();
        Dim::assumptions().into_iter().for_each(|length| all.add(Assumption { length, function }));
        all
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn add(&mut self, new: Assumption) {
        let margin = |known: &Assumption| new.length.constant_excess_over(known.length);
        match self.0.iter_mut().find_map(|known| Some((margin(known)?, known))) {
            Some((..0, weaker)) => *weaker = new,
            Some(_) => {}
            None => self.0.push(new),
        }
    }

    pub fn extend(&mut self, others: &Self) {
        if self.is_empty() {
            return self.clone_from(others);
        }
        others.0.iter().for_each(|&other| self.add(other));
    }

    pub fn collect_sizes(&self, sizes: &mut Vec<Dim>) {
        self.0.iter().for_each(|assumption| assumption.length.collect_sizes(sizes));
    }

    pub fn check(&self, sizes: &Sizes) -> Result<()> {
        for &Assumption { length, function } in &self.0 {
            let value = length.value(sizes)?;
            ensure!(
                value >= 0,
                Value,
                "the sizes are too small for {function}: it needs {length} >= 0, not {value}"
            );
        }
        Ok(())
    }
}

/// An assumption behind a shape that the user has read. A length that was read is a plain value,
/// which may be in any graph that is made afterwards from the same sizes.
struct Observation {
    assumption: Assumption,
    sizes: Vec<Dim>,
    /// The id of the first node after the read.
    since: u64,
    /// The id of the first node after one of the sizes was declared anew, for other programs.
    until: Option<u64>,
}

thread_local! {
    static OBSERVATIONS: RefCell<Vec<Observation>> = const { RefCell::new(Vec::new()) };
}

/// Notes that the user has read the shape of a node's output.
pub fn observe(node: &Node) {
    OBSERVATIONS.with_borrow_mut(|all| {
        for &assumption in &node.assumptions.0 {
            let is_same = |known: &Observation| {
                known.until.is_none() && known.assumption.length == assumption.length
            };
            if !all.iter().any(is_same) {
                let mut sizes = Vec::new();
                assumption.length.collect_sizes(&mut sizes);
                all.push(Observation { assumption, sizes, since: Node::next_id(), until: None });
            }
        }
    });
}

/// Frees the arrays that are made from here on of what was observed of an earlier `size`.
pub fn declare(size: Dim) {
    OBSERVATIONS.with_borrow_mut(|all| {
        if Node::live() == 0 {
            all.clear();
        }
        for observation in all.iter_mut().filter(|observation| observation.sizes.contains(&size)) {
            observation.until.get_or_insert(Node::next_id());
        }
    });
}

/// What was observed before the node `newest` of these `sizes`, as the node `oldest` knew them.
pub(super) fn observed(sizes: &[Dim], oldest: u64, newest: u64) -> Assumptions {
    let mut found = Assumptions::default();
    OBSERVATIONS.with_borrow(|all| {
        for observation in all {
            if observation.since <= newest
                && observation.until.is_none_or(|until| oldest < until)
                && observation.sizes.iter().all(|size| sizes.contains(size))
            {
                found.add(observation.assumption);
            }
        }
    });
    found
}
