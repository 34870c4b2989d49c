//! NumPy's string dtypes: `S` for bytes and `U` for code points, padded with nulls to one length.

use super::header::Header;
use super::reserve;
use crate::error::Result;
use crate::layout::checked_lengths;
use crate::{ensure, error};

/// Each string, and each list of them, becomes a JavaScript object, which takes far more memory
/// than it may take in the file. This is the most that one file can make.
const MAX_OBJECTS: u64 = 1 << 22;
/// Every engine can hold a string of this many characters, even beyond the BMP.
const MAX_LENGTH: u64 = 1 << 27;

/// An array of strings, in C order.
pub struct Strings {
    pub shape: Vec<usize>,
    pub items: Vec<String>,
}

impl Strings {
    /// The length of the `U` dtype that NumPy chooses for these strings, which is never 0.
    pub(super) fn longest(&self) -> usize {
        self.items.iter().map(|item| item.chars().count()).fold(1, usize::max)
    }
}

/// What the bytes of the `S` dtype mean. The file does not say.
#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    Latin1,
}

#[derive(Clone, Copy)]
enum Unit {
    Byte,
    CodePoint { is_big_endian: bool },
}

#[derive(Clone, Copy)]
pub(super) struct StringType {
    unit: Unit,
    length: u64,
}

impl StringType {
    /// Reads a code such as `U12`.
    pub fn parse(code: &[u8], is_big_endian: bool) -> Option<Self> {
        let (unit, digits) = match code {
            [b'S', digits @ ..] => (Unit::Byte, digits),
            [b'U', digits @ ..] => (Unit::CodePoint { is_big_endian }, digits),
            _ => return None,
        };
        Some(Self { unit, length: str::from_utf8(digits).ok()?.parse().ok()? })
    }

    pub fn width(self) -> u64 {
        match self.unit {
            Unit::Byte => self.length,
            Unit::CodePoint { .. } => self.length.saturating_mul(size_of::<char>() as u64),
        }
    }
}

/// Decodes the strings of one file, all of whose members share a limit.
pub struct StringDecoder {
    encoding: Encoding,
    objects_left: u64,
}

impl StringDecoder {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, objects_left: MAX_OBJECTS }
    }

    /// `data` has exactly the elements that the header announces.
    pub(super) fn decode(
        &mut self,
        header: &Header,
        string_type: StringType,
        data: &[u8],
    ) -> Result<Strings> {
        let shape = checked_lengths(&header.shape)?;
        let (mut count, mut objects) = (1, 1);
        for &length in &shape {
            count *= length;
            objects += count as u64;
        }
        ensure!(
            objects <= self.objects_left,
            Memory,
            "{objects} strings and lists exceed what is left of the limit of {MAX_OBJECTS} for \
             one file"
        );
        let StringType { unit, length } = string_type;
        ensure!(
            length <= MAX_LENGTH,
            Memory,
            "strings of {length} characters exceed the limit of {MAX_LENGTH}"
        );
        // Strings that turn out to be unreadable count too, since they take as long.
        self.objects_left -= objects;
        let (width, mut items) = (string_type.width() as usize, Vec::new());
        reserve(&mut items, count)?;
        for index in 0..count {
            let position = if header.is_fortran { fortran_position(index, &shape) } else { index };
            items.push(self.string(&data[position * width..][..width], unit)?);
        }
        Ok(Strings { shape, items })
    }

    fn string(&self, element: &[u8], unit: Unit) -> Result<String> {
        // Nulls at the end are padding, and others belong to the string.
        let used = element.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        match (unit, self.encoding) {
            (Unit::Byte, Encoding::Latin1) => collect(element[..used].iter().map(|&b| b.into())),
            (Unit::Byte, Encoding::Utf8) => {
                let text = str::from_utf8(&element[..used]).map_err(|_| {
                    error!(
                        Value,
                        "the strings are not UTF-8; {{ encoding: 'latin1' }} gives a character \
                         for each byte"
                    )
                })?;
                collect(text.chars().map(u32::from))
            }
            (Unit::CodePoint { is_big_endian }, _) => {
                let read = if is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
                let words = element[..used.next_multiple_of(4)].as_chunks().0;
                collect(words.iter().map(|&word| read(word)))
            }
        }
    }
}

/// The string of these code points.
fn collect(codes: impl Iterator<Item = u32> + Clone) -> Result<String> {
    let mut size = 0;
    for code in codes.clone() {
        let letter = char::from_u32(code).ok_or_else(|| {
            error!(Value, "a string holds U+{code:04X}, which is not a character")
        })?;
        size += letter.len_utf8();
    }
    let mut text = String::new();
    text.try_reserve_exact(size).map_err(|_| error!(Memory, "unable to allocate a string"))?;
    text.extend(codes.filter_map(char::from_u32));
    Ok(text)
}

/// Where Fortran order puts the element that is at `index` in C order.
fn fortran_position(mut index: usize, shape: &[usize]) -> usize {
    let mut position = 0;
    for &length in shape.iter().rev() {
        position = position * length + index % length;
        index /= length;
    }
    position
}
