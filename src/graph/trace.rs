//! The functions that are being traced, innermost last.

use super::Node;
use std::cell::RefCell;

thread_local! {
    /// For each, the id of the first node that it made.
    static STARTS: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

pub fn enter() {
    // An id is left out, so that an array made just before the trace counts as older.
    STARTS.with_borrow_mut(|starts| starts.push(Node::take_id() + 1));
}

/// Ends the innermost trace, and gives its start.
pub fn leave() -> u64 {
    STARTS.with_borrow_mut(Vec::pop).unwrap_or_default()
}

/// The id of the first node of the innermost trace, if there is one.
pub fn start() -> Option<u64> {
    STARTS.with_borrow(|starts| starts.last().copied())
}
