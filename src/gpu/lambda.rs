//! Prints an index lambda as WGSL.

use super::shader::{Bind, Scratch, Shader};
use super::{Plan, SlotView};
use crate::dtype::{DType, Element};
use crate::kernel::{Expr, ExprId, Lambda};
use crate::layout::{Space, Walk};
use crate::scalar::wgsl::{self, Size};
use std::ops::Range;

/// Keeps a lambda's parameters within the 1023 members that a WGSL struct may have.
const MAX_PARAMETERS: usize = 1000;
/// The time to compile a shader grows faster than its size, so a lambda of more instructions than
/// this runs in stages.
const MAX_STAGE_SIZE: usize = 6000;
/// An operation of more instructions than this has a stage apart from the casts of its operands, so
/// that it is not compiled again for each of their dtypes.
const HEAVIEST_WITH_CASTS: usize = 2000;
/// The most memory that is spent on the values which pass from one stage to the next.
const MAX_CARRIED_BYTES: u64 = 256 << 20;
/// How `value` starts where the twin saves work. It leaves `doubt` false.
const FIRST_ATTEMPT: &str =
    "  let guess = quick_formula(i, 0u);\n  if !doubt { return guess; }\n  doubt = false;\n";

/// Whether there is WGSL for the lambda over `rank` axes.
pub fn is_printable(lambda: &Lambda, rank: usize) -> bool {
    let is_supported = |(node, _): &(Expr, _)| match node {
        Expr::Apply { signature, .. } => wgsl::supports(*signature),
        _ => true,
    };
    lambda.nodes().iter().all(is_supported) && parameters(lambda, rank) <= MAX_PARAMETERS
}

/// An upper bound on the parameters that [`declare`] needs.
fn parameters(lambda: &Lambda, rank: usize) -> usize {
    let count = |(node, _): &(Expr, _)| match node {
        Expr::Constant(element) => element.words().len(),
        Expr::Cast(_) | Expr::Apply { .. } => 0,
        Expr::Load { .. } if lambda.is_general => 3,
        _ => rank + 3 + node.arguments().len(),
    };
    2 * rank + 16 + lambda.nodes().iter().map(count).sum::<usize>()
}

/// What the arguments of `formula(j, k)` mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    /// `j` is its number in C order.
    Whole,
    /// `j + k` is that number, where `j` is a multiple of 4. Inputs that lie as the output does are
    /// read in vectors.
    InFours,
    /// `k` counts through this many leading axes, and `j` through the `p.results` of the rest.
    Split(usize),
}

/// Declares `fn formula(j: u32, k: u32) -> T` for a position in `space`. For the one with C-order
/// number `i`, `fn value(i: u32) -> T` gives the same by way of its twin, and
/// `fn address(i: u32) -> u32` its place in the output, which `Expr::Target` reads as `output`.
pub fn declare(
    plan: &Plan,
    lambda: &Lambda,
    inputs: &[SlotView],
    space: &Space,
    position: Position,
) -> Shader {
    let printer = Printer { lambda, inputs, space };
    let (mut cuts, mut words) = (printer.cuts(), 0);
    for &cut in &cuts {
        words = printer.live_at(cut).iter().map(|&id| printer.words(id)).sum::<usize>().max(words);
    }
    let bytes = 4 * words as u64 * space.size() as u64;
    if bytes > MAX_CARRIED_BYTES.min(plan.limits.buffer_bytes)
        || inputs.len() + 2 > plan.limits.bindings
    {
        cuts.clear();
    }
    let carried = (!cuts.is_empty()).then(|| Scratch::new(plan, bytes as usize / 4, DType::Uint32));
    let mut start = 0;
    for cut in cuts {
        let mut shader = printer.stage(start..cut, carried.as_ref(), Position::Whole);
        shader.run(plan, space.size(), "alias T = u32;\nfn invoke(i: u32) { _ = value(i); }");
        start = cut;
    }
    let mut shader = printer.stage(start..lambda.nodes().len(), carried.as_ref(), position);
    let address = address(&mut shader, "result", &space.walks[lambda.nodes().len()]);
    let coordinates = split_position(space.shape.len(), 0);
    shader.alias("T", lambda.dtype(lambda.result())).declare(format_args!(
        "fn address(i: u32) -> u32 {{\n{coordinates}  return {address};\n}}"
    ));
    shader
}

/// Whether a lambda's twin has at most this many instructions.
pub fn is_within(lambda: &Lambda, most: usize) -> bool {
    let mut total = 0;
    (0..lambda.nodes().len()).all(|id| {
        total += size(lambda, id).quick;
        total <= most
    })
}

fn size(lambda: &Lambda, id: ExprId) -> Size {
    let arguments = &["a"; 3][..lambda.nodes()[id].0.arguments().len().min(3)];
    wgsl::size(&arithmetic(lambda, id, arguments).unwrap_or_default())
}

/// The expression of a cast or an operation.
fn arithmetic(lambda: &Lambda, id: ExprId, arguments: &[&str]) -> Option<String> {
    match &lambda.nodes()[id] {
        (Expr::Cast(from), to) => Some(wgsl::cast(lambda.dtype(*from), *to, arguments[0])),
        (Expr::Apply { signature, .. }, _) => Some(wgsl::apply(*signature, arguments)),
        _ => None,
    }
}

struct Printer<'a> {
    lambda: &'a Lambda,
    inputs: &'a [SlotView<'a>],
    space: &'a Space,
}

impl Printer<'_> {
    /// The nodes at which a new stage starts.
    fn cuts(&self) -> Vec<usize> {
        let (mut cuts, mut total, mut has_casts) = (Vec::new(), Size::default(), false);
        for (id, (node, _)) in self.lambda.nodes().iter().enumerate() {
            // Only the last stage has the output.
            if *node == Expr::Target {
                return Vec::new();
            }
            if !self.lambda.is_general {
                if has_casts && size(self.lambda, id).quick > HEAVIEST_WITH_CASTS {
                    cuts.push(id);
                }
                has_casts |= matches!(node, Expr::Cast(_));
                continue;
            }
            let (size, before) = (size(self.lambda, id), total.careful);
            total += size;
            if before > 0 && size.careful > 0 && total.compiled() > MAX_STAGE_SIZE {
                cuts.push(id);
                total = size;
            }
        }
        cuts
    }

    /// The nodes before `cut` whose values are used after it.
    fn live_at(&self, cut: usize) -> Vec<usize> {
        let mut is_used = vec![false; self.lambda.nodes().len()];
        for (node, _) in self.lambda.nodes().iter().skip(cut).filter(|_| cut > 0) {
            node.arguments().iter().for_each(|&id| is_used[id] = true);
        }
        (0..cut).filter(|&id| is_used[id]).collect()
    }

    fn words(&self, id: usize) -> usize {
        self.lambda.dtype(id).width().div_ceil(4)
    }

    /// Whether every read of an input is of the word at the position's own number, from the start of
    /// a vector on.
    fn lies_in_fours(&self, wanted: usize) -> bool {
        let Self { lambda, space, .. } = *self;
        let output = &space.walks[lambda.nodes().len()];
        lambda.nodes().iter().zip(&space.walks).all(|((node, dtype), walk)| match node {
            Expr::Load { input, at } if *input == wanted => {
                let is_in_order = lambda.inputs_in_order.contains(input)
                    || at.is_empty() && walk.strides == output.strides;
                is_in_order && dtype.width() == 4 && walk.offset % 4 == 0
            }
            _ => true,
        })
    }

    /// Declares `formula` and `value` for some nodes. Names count from the start of the stage,
    /// so that the stages of an unrolled loop share a pipeline. Each position has a column of words
    /// in `carried`, which a stage reads at its start and writes at its end.
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn stage(&self, nodes: Range<usize>, carried: Option<&Scratch>, position: Position) -> Shader {
        let Self { lambda, inputs, space } = *self;
        let mut shader = Shader::default();
        coordinates(&mut shader, &space.shape);
        let (split, step) = match position {
            Position::Split(axes) => (axes, "p.results"),
            _ => (0, "1u"),
        };
        let mut lines =
            format!("  let i = j + k * {step};\n{}", split_position(space.rank(), split));
        let (mut names, mut bound) = (vec![String::new(); nodes.end], Vec::new());
        if let Some(carried) = carried {
            shader.write("carried", carried.port()).parameter("positions", space.size());
        }
        let mut row = 0;
        for id in self.live_at(nodes.start) {
            names[id] = format!("u{row}");
            lines += &format!("  let u{row} = {}(", wgsl::value_type(lambda.dtype(id)));
            for _ in 0..self.words(id) {
                lines += &format!("carried({row}u * p.positions + i), ");
                row += 1;
            }
            lines += ");\n";
        }
        for id in nodes.clone() {
            let ((node, dtype), name) = (&lambda.nodes()[id], format!("v{}", id - nodes.start));
            let arguments: Vec<_> = node.arguments().iter().map(|&id| &*names[id]).collect();
            let value = match node {
                Expr::Coordinate(_) => address(&mut shader, &name, &space.walks[id]),
                Expr::Constant(_) | Expr::Size(_) => {
                    let value = if let Expr::Constant(value) = node {
                        *value
                    } else {
                        Element::zero(*dtype)
                    };
                    shader.constant(&format!("constant_{name}"), value);
                    format!("constant_{name}()")
                }
                Expr::Load { input, .. } => {
                    let number =
                        bound.iter().position(|known| known == input).unwrap_or(bound.len());
                    let in_fours = position == Position::InFours && self.lies_in_fours(*input);
                    if number == bound.len() {
                        let name = &format!("input{number}");
                        match in_fours {
                            true => shader.fours(name, &inputs[*input], "read"),
                            false => shader.read(name, inputs[*input].storage()),
                        };
                        bound.push(*input);
                    }
                    let (strides, mut walk) =
                        (&inputs[*input].layout.strides, space.walks[id].clone());
                    if !strides.is_empty() && arguments.len() == strides.len() {
                        walk.strides.clear();
                    }
                    let mut at = address(&mut shader, &name, &walk);
                    for (axis, (position, &stride)) in arguments.iter().zip(strides).enumerate() {
                        shader.parameter(&format!("{name}_indexed{axis}"), stride as usize);
                        at += &format!(" + {position} * p.{name}_indexed{axis}");
                    }
                    match in_fours {
                        true => format!("input{number}_data[(p.{name}_start + j) / 4u][k]"),
                        false => format!("input{number}({at})"),
                    }
                }
                Expr::Target => "output(address(i))".into(),
                Expr::Cast(_) | Expr::Apply { .. } => {
                    arithmetic(lambda, id, &arguments).expect("it is arithmetic")
                }
            };
            shader.weigh(&value);
            lines += &format!("  let {name} = {value};\n");
            names[id] = name;
        }
        let is_last = nodes.end == lambda.nodes().len();
        if !is_last {
            // A second try must find what the first did.
            lines += "  if doubt { return 0u; }\n";
        }
        let mut row = 0;
        for id in self.live_at(nodes.end) {
            for word in 0..self.words(id) {
                let part = if self.words(id) == 1 { "" } else { [".x", ".y", ".z", ".w"][word] };
                lines +=
                    &format!("  set_carried({row}u * p.positions + i, {}{part});\n", names[id]);
                row += 1;
            }
        }
        let result = if is_last { &names[lambda.result()] } else { "0u" };
        let attempt = if shader.is_quick() { FIRST_ATTEMPT } else { "" };
        shader.declare(format_args!(
            "fn formula(j: u32, k: u32) -> T {{\n{lines}  return {result};\n}}\n\
             fn value(i: u32) -> T {{\n{attempt}  return formula(i, 0u);\n}}"
        ));
        shader
    }
}

/// Statements that split `i` into the coordinates `c0`, `c1` and so on.
pub fn coordinates(shader: &mut Shader, shape: &[usize]) -> String {
    for (axis, &length) in shape.iter().enumerate().skip(1) {
        shader.parameter(&format!("length{axis}"), length);
    }
    split_position(shape.len(), 0)
}

/// Where `split` is not 0, that many leading coordinates come from `k`, and the others from `j`.
fn split_position(rank: usize, split: usize) -> String {
    let mut lines =
        String::from(if split == 0 { "  var rest = i;\n" } else { "  var rest = j;\n" });
    for axis in (1..rank).rev() {
        lines += &match axis == split {
            true => format!("  let c{axis} = rest; rest = k;\n"),
            false => format!("  let c{axis} = rest % p.length{axis}; rest /= p.length{axis};\n"),
        };
    }
    lines + "  let c0 = rest;\n"
}

/// A walk's address. Unsigned arithmetic wraps, which serves negative strides too.
pub fn address(shader: &mut Shader, name: &str, walk: &Walk) -> String {
    shader.parameter(&format!("{name}_start"), walk.offset as usize);
    let mut sum = format!("p.{name}_start");
    for (axis, &stride) in walk.strides.iter().enumerate() {
        shader.parameter(&format!("{name}_stride{axis}"), stride as usize);
        sum += &format!(" + c{axis} * p.{name}_stride{axis}");
    }
    sum
}
