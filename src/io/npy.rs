//! The `.npy` format: a magic string, a version, a Python dictionary and the elements.

use super::{check_claim, reserve};
use crate::array::Array;
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::{Dim, MAX_RANK, Tuple};
use crate::{ensure, error, fail};

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// The elements start at a multiple of this.
const ALIGNMENT: usize = 64;
/// NumPy leaves room for the slowest axis to grow to this many digits.
const GROWTH_DIGITS: usize = 21;

/// A dtype as the header spells it after the byte order, such as `f8`.
fn code(dtype: DType) -> String {
    format!("{}{}", b"buifc"[dtype.kind() as usize] as char, dtype.width())
}

fn transposed(array: &Array) -> Result<Array> {
    array.permute(&(0..array.rank()).rev().collect::<Vec<_>>())
}

/// The bytes that `numpy.save` writes.
pub async fn write(array: &Array) -> Result<Vec<u8>> {
    let (turned, dtype) = (transposed(array)?, array.dtype());
    let is_fortran = !array.is_empty() && !array.is_contiguous() && turned.is_contiguous();
    let stored = if is_fortran { &turned } else { array };
    let values = stored.read().await?;
    let header = format!(
        "{{'descr': '{}{}', 'fortran_order': {}, 'shape': {}, }}",
        if dtype.width() == 1 { "|" } else { "<" },
        code(dtype),
        if is_fortran { "True" } else { "False" },
        Tuple(array.shape()),
    );
    let growth = stored.shape().first().map_or(0, |dim| GROWTH_DIGITS - format!("{dim}").len());
    let start = (10 + header.len() + growth + 2).next_multiple_of(ALIGNMENT);
    let mut file = Vec::new();
    reserve(&mut file, start + values.bytes().len())?;
    for part in [MAGIC, &[1, 0], &(start as u16 - 10).to_le_bytes(), header.as_bytes()] {
        file.extend_from_slice(part);
    }
    file.resize(start - 1, b' ');
    file.push(b'\n');
    file.extend_from_slice(values.bytes());
    Ok(file)
}

/// The first array in a file. As in NumPy, what follows it is ignored.
pub fn read(file: &[u8], limit: u64) -> Result<Array> {
    ensure!(file.starts_with(MAGIC), Value, "not a .npy file: the magic string is missing");
    let truncated = || error!(Value, "the file is truncated in its header");
    let (length, rest) = match &file[MAGIC.len()..] {
        [1, 0, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        [2 | 3, 0, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        [1..=3, 0, ..] | [] | [_] => return Err(truncated()),
        [major, minor, ..] => fail!(Value, ".npy version {major}.{minor} is not supported"),
    };
    check_claim(length.into(), limit)?;
    let (text, data) = rest.split_at_checked(length as usize).ok_or_else(truncated)?;
    let Header { descr, is_fortran, mut shape } = Parser(text).header().ok_or_else(|| {
        let text = str::from_utf8(text).unwrap_or_default();
        error!(Value, "the .npy header is malformed: {text:.200}")
    })?;
    let dtype = dtype_of(descr)?;
    let mut size = dtype.width() as u64;
    for dim in &shape {
        size = size.saturating_mul(dim.known()? as u64);
    }
    check_claim(size.saturating_add((file.len() - data.len()) as u64), limit)?;
    let held = data.len() as u64;
    ensure!(size <= held, Value, "the file is truncated: it has {held} of {size} bytes of data");
    if is_fortran {
        shape.reverse();
    }
    let array = Array::filled(&shape, dtype, &mut |own| {
        own.copy_from_slice(&data[..own.len()]);
        if dtype == DType::Bool {
            // Kernels rely on a boolean's byte being 0 or 1.
            own.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        } else if descr.starts_with(b">") {
            own.chunks_exact_mut(dtype.real().width()).for_each(<[u8]>::reverse);
        }
        Ok(())
    })?;
    if is_fortran { transposed(&array) } else { Ok(array) }
}

fn dtype_of(descr: &[u8]) -> Result<DType> {
    let bare = if let [b'<' | b'>' | b'|' | b'=', bare @ ..] = descr { bare } else { descr };
    let is_named = |&dtype: &DType| code(dtype).as_bytes() == bare;
    DType::ALL.into_iter().find(is_named).ok_or_else(|| {
        let kind = match bare {
            [b'O', ..] => "object (pickled) ",
            [b'S' | b'U', ..] => "string ",
            [b'V' | b'[', ..] => "structured ",
            [b'M' | b'm', ..] => "datetime ",
            _ => "",
        };
        let descr = str::from_utf8(descr).unwrap_or_default();
        error!(Value, "the {kind}dtype '{descr:.60}' is not supported")
    })
}

#[derive(Default)]
struct Header<'a> {
    descr: &'a [u8],
    is_fortran: bool,
    shape: Vec<Dim>,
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
