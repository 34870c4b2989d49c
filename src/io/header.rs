//! The Python dictionary at the start of a `.npy` file.

use crate::error;
use crate::error::Result;
use crate::layout::{Dim, MAX_RANK};

#[derive(Default)]
pub struct Header<'a> {
    pub descr: &'a [u8],
    pub is_fortran: bool,
    pub shape: Vec<Dim>,
}

impl<'a> Header<'a> {
    pub fn parse(text: &'a [u8]) -> Result<Self> {
        Parser(text).header().ok_or_else(|| {
            let start = String::from_utf8_lossy(&text[..text.len().min(200)]);
            error!(Value, "the .npy header is malformed: {start}")
        })
    }
}

/// What is left to read of a Python literal.
struct Parser<'a>(&'a [u8]);

impl<'a> Parser<'a> {
    /// Passes white space, and then the token if it comes next.
    fn eat(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_ascii_start();
        self.0.strip_prefix(token.as_bytes()).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn string(&mut self) -> Option<&'a [u8]> {
        // Python 2 marks Unicode strings.
        self.eat("u");
        let [quote @ (b'\'' | b'"'), rest @ ..] = self.0 else { return None };
        let end = rest.iter().position(|letter| letter == quote)?;
        self.0 = &rest[end + 1..];
        Some(&rest[..end])
    }

    fn length(&mut self) -> Option<i64> {
        let mut length = None;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.0 {
            let tens = length.unwrap_or(0i64).saturating_mul(10);
            length = Some(tens.saturating_add((digit - b'0').into()));
            self.0 = rest;
        }
        // Python 2 marks long integers.
        self.eat("L");
        length
    }

    fn shape(&mut self) -> Option<Vec<Dim>> {
        let mut shape = Vec::new();
        self.expect("(")?;
        while !self.eat(")") {
            shape.push(self.length()?.into());
            if !self.eat(",") || shape.len() > MAX_RANK {
                // Without its comma, `(3)` is a number.
                return (shape.len() > 1 && self.eat(")")).then_some(shape);
            }
        }
        Some(shape)
    }

    fn header(mut self) -> Option<Header<'a>> {
        let (mut descr, mut is_fortran, mut shape) = (None, None, None);
        self.expect("{")?;
        while !self.eat("}") {
            let key = self.string()?;
            self.expect(":")?;
            match key {
                // A list of fields is refused whatever else the header says.
                b"descr" if self.eat("[") => {
                    return Some(Header { descr: b"[...]", ..Header::default() });
                }
                b"descr" => descr = Some(self.string()?),
                b"fortran_order" if self.eat("True") => is_fortran = Some(true),
                b"fortran_order" if self.eat("False") => is_fortran = Some(false),
                b"shape" => shape = Some(self.shape()?),
                _ => return None,
            }
            if !self.eat(",") {
                self.expect("}")?;
                break;
            }
        }
        let header = Header { descr: descr?, is_fortran: is_fortran?, shape: shape? };
        self.0.trim_ascii_start().is_empty().then_some(header)
    }
}
