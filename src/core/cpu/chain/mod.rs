//! Compiles runs of a lambda's nodes, at run time, to single loops. Their values then stay in
//! registers, and the arithmetic overlaps with the reads from memory.

mod module;

use crate::kernel::{Lambda, Node, NodeId};
use crate::scalar::simd::{Instruction, instructions};
use crate::table::{Key, Table};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Below this many elements, planning takes about as long as it saves.
const FEWEST_ELEMENTS: usize = 1 << 14;
/// Longer runs would not fit the registers anyway.
const MOST_LINKS: usize = 32;
/// None is ever dropped, so that no program can spend its time compiling.
const MOST_MODULES: usize = 1024;

/// A module's function, which takes a list of addresses and a range of bytes.
pub type Function = dyn Fn(*const usize, usize, usize);
/// Instantiates a module over this program's own memory.
pub type Compiler = fn(&[u8]) -> Option<Rc<Function>>;

thread_local! {
    /// Without one, or where the host refuses, each node runs its own loop.
    pub static COMPILER: Cell<Option<Compiler>> = const { Cell::new(None) };
    static COMPILED: RefCell<(Table, Vec<Option<Rc<Function>>>)> = RefCell::default();
}

/// A node, and the code that computes it from its arguments.
type Link = (NodeId, Vec<Instruction>);

pub struct Chain {
    pub links: Vec<NodeId>,
    /// The nodes outside the chain that it reads, and then the links that it writes.
    pub ports: Vec<NodeId>,
    width: usize,
    function: Rc<Function>,
}

impl Chain {
    /// The chains of a lambda over so many elements, in order. Only leaves lie between the links of one.
    pub fn all_of(lambda: &Lambda, elements: usize) -> Vec<Self> {
        let applied = lambda.nodes().iter().filter(|(node, _)| matches!(node, Node::Apply { .. }));
        if elements < FEWEST_ELEMENTS || applied.count() < 2 {
            return Vec::new();
        }
        let (mut chains, mut links, mut width) = (Vec::new(), Vec::new(), None);
        for (id, (node, _)) in lambda.nodes().iter().enumerate() {
            let code = match node {
                Node::Apply { signature, .. } => instructions(*signature),
                _ if node.arguments().is_empty() => continue,
                _ => None,
            };
            let fits = code.as_ref().is_some_and(|(_, own)| own.or(width) == width.or(*own));
            if !fits || links.len() == MOST_LINKS {
                chains.extend(Self::new(lambda, &std::mem::take(&mut links), width.take()));
            }
            if let Some((code, own)) = code {
                links.push((id, code));
                width = width.or(own);
            }
        }
        chains.extend(Self::new(lambda, &links, width));
        chains
    }

    fn new(lambda: &Lambda, links: &[Link], width: Option<usize>) -> Option<Self> {
        let (width, compile) = (width.filter(|_| links.len() > 1)?, COMPILER.get()?);
        let ids: Vec<_> = links.iter().map(|link| link.0).collect();
        let (last, mut ports) = (*ids.last()?, Vec::new());
        for &argument in ids.iter().flat_map(|&id| lambda.nodes()[id].0.arguments()) {
            if !ids.contains(&argument) && !ports.contains(&argument) {
                ports.push(argument);
            }
        }
        let (inputs, later) = (ports.len(), &lambda.nodes()[last + 1..]);
        let is_used = |id: &NodeId| later.iter().any(|(node, _)| node.arguments().contains(id));
        ports.extend(ids.iter().filter(|&id| *id == last || is_used(id)));

        let bytes = module::assemble(lambda, links, &ports, inputs, width);
        let function = COMPILED.with_borrow_mut(|(numbers, functions)| {
            let key = Key::of(&bytes);
            if functions.len() < MOST_MODULES && numbers.get(&key).is_none() {
                numbers.intern(Key::of(&bytes), functions.len());
                functions.push(compile(&bytes));
            }
            functions[numbers.get(&key)?].clone()
        })?;
        Some(Self { links: ids, ports, width, function })
    }

    /// Whether there are enough elements for a vector.
    pub fn can_run(&self, count: usize) -> bool {
        count * self.width >= 16
    }

    /// # Safety
    /// `can_run` must hold. Each port's address must be valid for `count` elements of its dtype,
    /// or a constant's for one vector. Those that are written must overlap no other.
    pub unsafe fn run(&self, addresses: &[usize], count: usize) {
        let bytes = count * self.width;
        (self.function)(addresses.as_ptr(), 0, bytes / 16 * 16);
        // The last vector overlaps the one before.
        if !bytes.is_multiple_of(16) {
            (self.function)(addresses.as_ptr(), bytes - 16, bytes);
        }
    }
}
