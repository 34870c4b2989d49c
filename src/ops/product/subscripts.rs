//! The two notations of `einsum`, read into a label for each axis.

use super::without_whole_numbers;
use crate::array::{Array, Operand};
use crate::error::Result;
use crate::layout::{MAX_RANK, Tuple};
use crate::value::{FromValue, Value};
use crate::{ensure, fail};

/// A letter's label is its ASCII code. The axes under an ellipsis count down from here.
pub const LABELS: usize = LETTERS + MAX_RANK;
const LETTERS: usize = 128;

pub type Labels = Vec<usize>;

/// Subscripts, an operand or a list of labels; its position says which.
pub struct EinsumArgument(Value);

impl FromValue for EinsumArgument {
    fn from_value(value: Value) -> Result<Self> {
        Ok(Self(value))
    }
}

pub struct Subscripts {
    pub arrays: Vec<Array>,
    /// The whole numbers that the sum is yet to be multiplied by.
    pub numbers: Vec<Operand>,
    pub inputs: Vec<Labels>,
    /// Distinct labels, each of which an input has.
    pub output: Labels,
}

impl Subscripts {
    pub fn read(first: EinsumArgument, others: Vec<EinsumArgument>) -> Result<Self> {
        let (mut operands, mut text) = (Vec::new(), String::new());
        let (count, mut has_lists) = (others.len(), true);
        ensure!(count > 0, Value, "needs subscripts and at least one operand");
        match first.0 {
            Value::Text(given) => (text, has_lists) = (given, false),
            operand => operands.push(Operand::from_value(operand)?),
        }
        for (at, EinsumArgument(value)) in others.into_iter().enumerate() {
            if has_lists && at % 2 == 0 {
                text.push_str(if at == 0 { "" } else { "," });
                spell(value, &mut text)?;
            } else if has_lists && at + 1 == count {
                text.push_str("->");
                spell(value, &mut text)?;
            } else {
                operands.push(Operand::from_value(value)?);
            }
        }
        let (arrays, numbers) = without_whole_numbers(operands)?;
        Ok(Self { numbers, ..Self::parse(&text, arrays)? })
    }

    fn parse(text: &str, arrays: Vec<Array>) -> Result<Self> {
        let (mut rest, mut inputs) = (text.as_bytes(), Vec::new());
        let (mut uses, mut broadcast) = ([0u8; LABELS], 0);
        for array in &arrays {
            let (has_term, count) = (inputs.is_empty() || skip(&mut rest, b","), arrays.len());
            ensure!(has_term, Value, "'{text:.60}' is not valid for {count} operands");
            let (mut labels, ellipsis) = term(&mut rest);
            let unnamed = array.rank().saturating_sub(labels.len());
            expand(&mut labels, ellipsis, unnamed);
            let (at, shape) = (inputs.len(), Tuple(array.shape()));
            ensure!(
                labels.len() == array.rank(),
                Value,
                "term {at} of '{text:.60}' is not valid for shape {shape}"
            );
            labels.iter().for_each(|&label| uses[label] = uses[label].saturating_add(1));
            broadcast = broadcast.max(unnamed);
            inputs.push(labels);
        }
        let (mut output, ellipsis) = match skip(&mut rest, b"->") {
            true => term(&mut rest),
            false => ((0..LETTERS).filter(|&label| uses[label] == 1).collect(), Some(0)),
        };
        ensure!(rest.is_empty(), Value, "'{text:.60}' is not valid for {} operands", arrays.len());
        ensure!(
            broadcast == 0 || ellipsis.is_some(),
            Value,
            "the output of '{text:.60}' needs '...'"
        );
        for &label in &output {
            if std::mem::take(&mut uses[label]) == 0 {
                let letter = char::from(label as u8);
                fail!(Value, "the output's label '{letter}' is repeated, or is in no input");
            }
        }
        expand(&mut output, ellipsis, broadcast);
        Ok(Self { arrays, numbers: Vec::new(), inputs, output })
    }
}

/// Writes a list of labels as letters that sort in the same order.
fn spell(list: Value, text: &mut String) -> Result<()> {
    for label in Vec::<Value>::from_value(list)? {
        if matches!(&label, Value::Text(dots) if dots == "...") {
            text.push_str("...");
            continue;
        }
        text.push(char::from(match i64::from_value(label)? {
            number @ 0..26 => b'A' + number as u8,
            number @ 26..52 => b'a' + (number as u8 - 26),
            number => fail!(Value, "the label {number} is not between 0 and 51"),
        }));
    }
    Ok(())
}

fn skip(rest: &mut &[u8], token: &[u8]) -> bool {
    rest.strip_prefix(token).map(|after| *rest = after).is_some()
}

/// Reads letters, and the position among them of at most one ellipsis.
fn term(rest: &mut &[u8]) -> (Labels, Option<usize>) {
    let (mut labels, mut ellipsis) = (Vec::new(), None);
    loop {
        if let Some(&letter) = rest.first().filter(|letter| letter.is_ascii_alphabetic()) {
            labels.push(letter.into());
            *rest = &rest[1..];
        } else if ellipsis.is_none() && skip(rest, b"...") {
            ellipsis = Some(labels.len());
        } else if !skip(rest, b" ") {
            return (labels, ellipsis);
        }
    }
}

/// Puts the labels of the last `count` broadcast axes where the ellipsis stands.
fn expand(labels: &mut Labels, ellipsis: Option<usize>, count: usize) {
    if let Some(at) = ellipsis {
        (1..=count).for_each(|from_end| labels.insert(at, LABELS - from_end));
    }
}
