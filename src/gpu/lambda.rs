//! Prints an index lambda as WGSL.

use super::shader::{Bind, Binding, Shader};
use crate::dtype::Element;
use crate::kernel::{Expr, Lambda};
use crate::layout::{Space, Walk};
use crate::scalar::wgsl;

/// Keeps a lambda's parameters within the 1023 members that a WGSL struct may have.
const MAX_PARAMETERS: usize = 1000;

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

/// Declares, for the position with C-order number `i` in `space`, `fn value(i: u32) -> T` and
/// `fn address(i: u32) -> u32` in the output, which `Expr::Target` reads as `output`.
pub fn declare<'a>(
    shader: &mut Shader<'a>,
    lambda: &Lambda,
    inputs: &[Binding<'a>],
    space: &Space,
) {
    let coordinates = coordinates(shader, &space.shape);
    let mut bound = vec![false; inputs.len()];
    let mut lines = String::new();
    for (id, (node, dtype)) in lambda.nodes().iter().enumerate() {
        let name = format!("v{id}");
        let arguments: Vec<_> = node.arguments().iter().map(|id| format!("v{id}")).collect();
        let value = match node {
            Expr::Coordinate(_) => address(shader, &name, &space.walks[id]),
            Expr::Constant(_) | Expr::Size(_) => {
                let value =
                    if let Expr::Constant(value) = node { *value } else { Element::zero(*dtype) };
                shader.constant(&format!("constant{id}"), value);
                format!("constant{id}()")
            }
            Expr::Load { input, .. } => {
                if !std::mem::replace(&mut bound[*input], true) {
                    shader.read(&format!("input{input}"), inputs[*input].storage());
                }
                let (strides, mut walk) = (&inputs[*input].layout.strides, space.walks[id].clone());
                if lambda.is_general {
                    walk.strides.clear();
                }
                let mut at = address(shader, &name, &walk);
                for (axis, (position, &stride)) in arguments.iter().zip(strides).enumerate() {
                    shader.parameter(&format!("{name}_indexed{axis}"), stride as usize);
                    at += &format!(" + {position} * p.{name}_indexed{axis}");
                }
                format!("input{input}({at})")
            }
            Expr::Target => "output(address(i))".into(),
            Expr::Cast(from) => wgsl::cast(lambda.dtype(*from), *dtype, &arguments[0]),
            Expr::Apply { signature, .. } => {
                wgsl::apply(*signature, &arguments.iter().map(String::as_str).collect::<Vec<_>>())
            }
        };
        lines += &format!("  let {name} = {value};\n");
    }
    let result = lambda.result();
    let address = address(shader, "result", &space.walks[result + 1]);
    shader.alias("T", lambda.dtype(result)).declare(format_args!(
        "fn address(i: u32) -> u32 {{\n{coordinates}  return {address};\n}}\n\
         fn value(i: u32) -> T {{\n{coordinates}{lines}  return v{result};\n}}"
    ));
}

/// Statements that split `i` into the coordinates `c0`, `c1` and so on.
pub fn coordinates(shader: &mut Shader, shape: &[usize]) -> String {
    let mut lines = String::from("  var rest = i;\n");
    for axis in (1..shape.len()).rev() {
        shader.parameter(&format!("length{axis}"), shape[axis]);
        lines += &format!("  let c{axis} = rest % p.length{axis}; rest /= p.length{axis};\n");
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
