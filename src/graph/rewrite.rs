//! Copies part of a graph, with changes.

use super::{Array, Node, Numbering, Traced};
use crate::error::{Result, TryVec};
use crate::runtime::Context;
use std::rc::Rc;

pub type Rule<'a> = dyn FnMut(&Rc<Node>, Vec<Array>) -> Result<Vec<Array>> + 'a;

/// The new values of some nodes.
#[derive(Default)]
pub struct Rewritten {
    old: Numbering,
    new: Vec<Array>,
}

impl Rewritten {
    /// Puts `new` in the place of `old`. No rule is given a node whose outputs all have new values.
    pub fn substitute(&mut self, old: &Traced, new: Array) {
        match self.new.get_mut(self.old.add(old.key())) {
            Some(earlier) => *earlier = new,
            None => self.new.push(new),
        }
    }

    /// Gives `rule` each node of a list from `ancestors` in turn, with the new values of its inputs.
    /// What the rule records counts as the work of that node's function.
    pub fn apply(mut self, nodes: &[Rc<Node>], rule: &mut Rule) -> Result<Self> {
        for node in nodes {
            if (0..node.outputs.len()).all(|output| self.old.get((node.id, output)).is_some()) {
                continue;
            }
            let inputs = node.inputs.iter().map(|input| self.get(input)).collect();
            let context = Context { function: node.function, ..Context::current() };
            for (output, new) in (0..node.outputs.len()).zip(context.enter(|| rule(node, inputs))?)
            {
                if self.old.add((node.id, output)) == self.new.len() {
                    self.new.push(new);
                }
            }
        }
        Ok(self)
    }

    /// A value that was not rewritten stays as it is.
    pub fn get(&self, old: &Traced) -> Array {
        self.old.get(old.key()).map_or_else(|| old.clone().into(), |at| self.new[at].clone())
    }
}

pub fn traced(arrays: &[Array]) -> Result<Vec<Traced>> {
    arrays.iter().map(Array::traced).try_vec()
}

pub fn arrays(values: Vec<Traced>) -> Vec<Array> {
    values.into_iter().map(Array::from).collect()
}

/// The first of some outputs.
#[inline(never)]
pub fn first_of<T>(outputs: Result<Vec<T>>) -> Result<T> {
    Ok(outputs?.swap_remove(0))
}

/// A list of one output.
#[inline(never)]
pub fn only<T>(output: Result<T>) -> Result<Vec<T>> {
    Ok(vec![output?])
}

/// The node's own operation on other inputs of the same specs.
pub fn replay(node: &Rc<Node>, inputs: &[Array]) -> Result<Vec<Array>> {
    match node.primitive() {
        Some(primitive) => node.replacement(primitive, traced(inputs)?).map(arrays),
        None => Ok(arrays(node.results())),
    }
}
