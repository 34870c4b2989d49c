//! Lays out the words of an array in brackets and lines.

use super::options::Style;
use super::words::{width_of, words};
use crate::error::Result;
use crate::layout::Dim;
use crate::runtime::HostArray;

pub struct Lines<'a> {
    /// Starts with the prefix.
    pub text: String,
    style: &'a Style,
    separator: &'a str,
    column: usize,
    indent: usize,
    width: i64,
}

impl<'a> Lines<'a> {
    pub fn new(style: &'a Style, separator: &'a str, prefix: &str, suffix: &str) -> Self {
        let (indent, width) = (width_of(prefix), style.line_width - width_of(suffix) as i64);
        Self { text: prefix.into(), style, separator, column: indent, indent, width }
    }

    #[inline(never)]
    pub fn push(&mut self, word: &str) {
        self.text += word;
        self.column += width_of(word);
    }

    /// Ends the line, and goes `count` lines down, to the inside of `depth` brackets.
    fn break_line(&mut self, count: usize, depth: usize) {
        self.column = self.indent + depth;
        self.text += &format!("{:\n<count$}{:2$}", "", "", self.column);
    }

    /// Starts a new line for the word if it would leave fewer than `margin` columns.
    pub fn push_wrapped(&mut self, word: &str, margin: usize, depth: usize) {
        let end = self.column + width_of(word) + margin;
        if end as i64 > self.width && self.column > self.indent + depth {
            self.text.truncate(self.text.trim_ascii_end().len());
            self.break_line(1, depth);
        }
        self.push(word);
    }

    /// `values` have the shape `shown`, and stand for an array of the shape `full`.
    pub fn write(&mut self, values: &HostArray, shown: &[Dim], full: &[Dim]) -> Result<()> {
        let scalars: Vec<_> = values.scalars().collect();
        if scalars.is_empty() {
            self.push("[]");
            return Ok(());
        }
        self.write_axes(&words(&scalars, values.dtype, shown.len(), self.style), shown, full, 0)
    }

    /// Writes the axes from `axis` on, with an ellipsis in each that was shortened.
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn write_axes(
        &mut self,
        words: &[String],
        shown: &[Dim],
        full: &[Dim],
        axis: usize,
    ) -> Result<()> {
        if axis == shown.len() {
            self.push_entry(&words[0], axis, 0);
            return Ok(());
        }
        let inner = shown.len() - axis - 1;
        let separate = |lines: &mut Self| {
            lines.push(if inner == 0 { lines.separator } else { lines.separator.trim_ascii_end() });
            if inner > 0 {
                lines.break_line(inner, axis + 1);
            }
        };
        self.push("[");
        for (position, entry) in
            words.chunks(words.len() / shown[axis].known()? as usize).enumerate()
        {
            if position > 0 {
                separate(self);
            }
            if position as i64 == self.style.edge_items && shown[axis] != full[axis] {
                self.push_entry("...", axis + 1, inner);
                separate(self);
            }
            self.write_axes(entry, shown, full, axis + 1)?;
        }
        self.push("]");
        Ok(())
    }

    /// An entry of the last axis leaves room for the closing brackets, or for its separator.
    fn push_entry(&mut self, word: &str, depth: usize, inner: usize) {
        let after = width_of(self.separator.trim_ascii_end()).max(1);
        if inner > 0 { self.push(word) } else { self.push_wrapped(word, depth + after - 1, depth) }
    }
}
