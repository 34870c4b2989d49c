//! The `.npy` format: a magic string, a version, a Python dictionary and the elements.

use super::header::Header;
use super::strings::StringType;
use super::{Contents, StringDecoder, Strings, check_claim, reserve};
use crate::array::Array;
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::{Dim, Tuple};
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

fn descr(dtype: DType) -> String {
    format!("{}{}", if dtype.width() == 1 { "|" } else { "<" }, code(dtype))
}

/// What precedes elements that are in C order.
pub fn start(shape: &[usize], dtype: DType) -> Result<Vec<u8>> {
    start_file(&descr(dtype), false, shape, 0)
}

fn transposed(array: &Array) -> Result<Array> {
    array.permute(&(0..array.rank()).rev().collect::<Vec<_>>())
}

/// The bytes that `numpy.save` writes.
pub async fn write(contents: &Contents) -> Result<Vec<u8>> {
    match contents {
        Contents::Numbers(array) => write_numbers(array).await,
        Contents::Strings(strings) => write_strings(strings),
    }
}

async fn write_numbers(array: &Array) -> Result<Vec<u8>> {
    let (turned, dtype) = (transposed(array)?, array.dtype());
    let is_fortran = !array.is_empty() && !array.is_contiguous() && turned.is_contiguous();
    let values = if is_fortran { &turned } else { array }.read().await?;
    let mut file = start_file(&descr(dtype), is_fortran, values.shape(), values.bytes().len())?;
    file.extend_from_slice(values.bytes());
    Ok(file)
}

fn write_strings(strings: &Strings) -> Result<Vec<u8>> {
    let length = strings.longest();
    let size = strings.items.len().saturating_mul(length).saturating_mul(size_of::<char>());
    let mut file = start_file(&format!("<U{length}"), false, &strings.shape, size)?;
    for item in &strings.items {
        let padded = item.chars().chain(std::iter::repeat('\0')).take(length);
        file.extend(padded.flat_map(|letter| u32::from(letter).to_le_bytes()));
    }
    Ok(file)
}

/// A file up to its elements, with room for their `size` bytes. `stored` has the lengths of the
/// axes from the slowest to the fastest.
fn start_file(descr: &str, is_fortran: bool, stored: &[usize], size: usize) -> Result<Vec<u8>> {
    let mut shape = stored.to_vec();
    if is_fortran {
        shape.reverse();
    }
    let header = format!(
        "{{'descr': '{descr}', 'fortran_order': {}, 'shape': {}, }}",
        if is_fortran { "True" } else { "False" },
        Tuple(&shape),
    );
    let growth = stored.first().map_or(0, |length| GROWTH_DIGITS - length.to_string().len());
    let start = (10 + header.len() + growth + 2).next_multiple_of(ALIGNMENT);
    let mut file = Vec::new();
    reserve(&mut file, start.saturating_add(size))?;
    for part in [MAGIC, &[1, 0], &(start as u16 - 10).to_le_bytes(), header.as_bytes()] {
        file.extend_from_slice(part);
    }
    file.resize(start - 1, b' ');
    file.push(b'\n');
    Ok(file)
}

#[derive(Clone, Copy)]
enum ElementType {
    Number(DType),
    String(StringType),
}

impl ElementType {
    fn parse(descr: &[u8]) -> Result<Self> {
        let bare = if let [b'<' | b'>' | b'|' | b'=', bare @ ..] = descr { bare } else { descr };
        if let Some(dtype) = DType::ALL.into_iter().find(|&dtype| code(dtype).as_bytes() == bare) {
            return Ok(Self::Number(dtype));
        }
        if let Some(string_type) = StringType::parse(bare, descr.starts_with(b">")) {
            return Ok(Self::String(string_type));
        }
        let kind = match bare {
            [b'O', ..] => "object (pickled) ",
            [b'V' | b'[', ..] => "structured ",
            [b'M' | b'm', ..] => "datetime ",
            _ => "",
        };
        let descr = String::from_utf8_lossy(&descr[..descr.len().min(60)]);
        fail!(Value, "the {kind}dtype '{descr}' is not supported")
    }

    fn width(self) -> u64 {
        match self {
            Self::Number(dtype) => dtype.width() as u64,
            Self::String(string_type) => string_type.width(),
        }
    }
}

/// A file whose header has been read, and whose elements are all there.
pub struct File<'a> {
    header: Header<'a>,
    element_type: ElementType,
    data: &'a [u8],
}

impl<'a> File<'a> {
    /// The first array in a file. As in NumPy, what follows it is ignored.
    pub fn parse(file: &'a [u8], limit: u64) -> Result<Self> {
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
        let header = Header::parse(text)?;
        let element_type = ElementType::parse(header.descr)?;
        let mut size = element_type.width();
        for dim in &header.shape {
            size = size.saturating_mul(dim.known()? as u64);
        }
        check_claim(size.saturating_add((file.len() - data.len()) as u64), limit)?;
        let held = data.len() as u64;
        ensure!(
            size <= held,
            Value,
            "the file is truncated: it has {held} of {size} bytes of data"
        );
        Ok(Self { header, element_type, data: &data[..size as usize] })
    }

    pub fn holds_numbers(&self) -> bool {
        matches!(self.element_type, ElementType::Number(_))
    }

    pub fn read(&self, decoder: &mut StringDecoder) -> Result<Contents> {
        match self.element_type {
            ElementType::Number(dtype) => self.numbers(dtype).map(Contents::Numbers),
            ElementType::String(string_type) => {
                decoder.decode(&self.header, string_type, self.data).map(Contents::Strings)
            }
        }
    }

    fn numbers(&self, dtype: DType) -> Result<Array> {
        let Header { descr, is_fortran, ref shape } = self.header;
        let mut stored: Vec<Dim> = shape.clone();
        if is_fortran {
            stored.reverse();
        }
        let array = Array::filled(&stored, dtype, &mut |own| {
            own.copy_from_slice(self.data);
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
}
