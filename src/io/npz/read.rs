//! Reads an archive. Damage to the archive fails it whole, while a sound member that cannot be
//! represented fails alone.

use super::{DEFLATED, STORED, is_clutter};
use crate::cpu::{Bytes, crc32};
use crate::error::{Error, ErrorKind, Result};
use crate::io::{Contents, StringDecoder, check_claim, npy, reserve};
use crate::{ensure, error};
use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress};
use rawzip::ZipArchive;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

/// A match of 258 bytes takes at least two bits.
const BEST_RATIO: u64 = 1032;
/// Each member becomes a JavaScript object, even one that has no bytes.
const MAX_ENTRIES: u64 = 1 << 20;
/// The upper half of code page 437, which zip's specification gives to names that are not UTF-8.
const CP437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
                     └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";

/// The members of an archive, in its order, each with a name of its own.
pub struct Archive<'a> {
    members: Vec<Member<'a>>,
}

struct Member<'a> {
    path: String,
    packed: &'a [u8],
    method: u16,
    is_encrypted: bool,
    size: u64,
    crc: u32,
}

fn damaged(_: rawzip::Error) -> Error {
    error!(Value, "the zip archive is truncated or damaged")
}

/// macOS writes UTF-8 without setting the flag for it, so the flag tells nothing.
fn decode_path(bytes: &[u8]) -> String {
    let letter = |&byte: &u8| match byte.checked_sub(0x80) {
        Some(above) => CP437.chars().nth(above.into()).expect("the table has 128 characters"),
        None => byte.into(),
    };
    str::from_utf8(bytes).map_or_else(|_| bytes.iter().map(letter).collect(), String::from)
}

/// The name in a member's own header. `rawzip`'s method for it can panic with the debug form of a
/// string, whose Unicode tables would add 4 kB to the download.
fn local_path(file: &[u8], offset: u64) -> Option<&[u8]> {
    let (&[.., low, high, _, _], rest) = file.get(offset as usize..)?.split_first_chunk::<30>()?;
    rest.get(..u16::from_le_bytes([low, high]).into())
}

impl<'a> Archive<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self> {
        let zip = ZipArchive::from_slice(file).map_err(damaged)?;
        let (mut members, mut positions) = (Vec::<Member>::new(), HashMap::new());
        let mut count = 0;
        for record in zip.entries() {
            let record = record.map_err(damaged)?;
            count += 1;
            ensure!(count <= MAX_ENTRIES, Memory, "the archive has over {MAX_ENTRIES} entries");
            let entry = zip.get_entry(record.wayfinder()).map_err(damaged)?;
            // No CRC covers a name, so its second copy is the only check on it.
            let listed = record.file_path().as_bytes();
            let local = local_path(file, record.local_header_offset()).unwrap_or(&[]);
            let path = decode_path(listed);
            ensure!(
                listed == local,
                Value,
                "the zip archive is damaged: a member is '{path:.60}' in its directory and \
                 '{:.60}' in its own header",
                decode_path(local)
            );
            if is_clutter(&path) {
                continue;
            }
            let (start, end) = entry.compressed_data_range();
            let member = Member {
                path,
                packed: &file[start as usize..end as usize],
                method: record.compression_method().as_u16(),
                is_encrypted: record.flags().is_encrypted(),
                size: record.uncompressed_size_hint(),
                crc: record.crc32(),
            };
            match positions.entry(member.name().to_owned()) {
                Entry::Vacant(vacant) => {
                    vacant.insert(members.len());
                    reserve(&mut members, 1)?;
                    members.push(member);
                }
                // As in NumPy, a later `x.npy` replaces an earlier one, but never a plain `x`.
                Entry::Occupied(taken) if member.path.len() <= members[*taken.get()].path.len() => {
                    members[*taken.get()] = member;
                }
                Entry::Occupied(_) => {}
            }
        }
        ensure!(count >= zip.entries_hint(), Value, "the zip archive has lost members");
        Ok(Self { members })
    }

    /// Drops all members but those named.
    pub fn select(&mut self, names: &[String]) -> Result<()> {
        let mut is_found: HashMap<&str, bool> = names.iter().map(|name| (&**name, false)).collect();
        self.members
            .retain(|member| is_found.get_mut(member.name()).map(|found| *found = true).is_some());
        for name in names {
            ensure!(is_found[&**name], Value, "the archive has no array '{name:.60}'");
        }
        Ok(())
    }

    /// Each member's name, with its contents or the reason why it cannot be represented.
    pub fn read(
        &self,
        limit: u64,
        decoder: &mut StringDecoder,
    ) -> Result<Vec<(&str, Result<Contents>)>> {
        let unpacked = self.members.iter().filter(|member| member.check_supported().is_ok());
        check_claim(unpacked.fold(0, |sum, member| member.size.saturating_add(sum)), limit)?;
        let mut results = Vec::new();
        reserve(&mut results, self.members.len())?;
        for member in &self.members {
            let named = |error: Error| error.in_parameter(&member.path);
            let contents = member.read(limit, decoder).map_err(named)?;
            results.push((member.name(), contents.map_err(named)));
        }
        Ok(results)
    }
}

impl Member<'_> {
    fn name(&self) -> &str {
        self.path.strip_suffix(".npy").unwrap_or(&self.path)
    }

    fn check_supported(&self) -> Result<()> {
        let method = self.method;
        ensure!(!self.is_encrypted, Value, "encrypted members are not supported");
        ensure!(
            matches!(method, STORED | DEFLATED),
            Value,
            "zip compression method {method} is not supported; use deflate"
        );
        Ok(())
    }

    /// The outer error fails the archive, and the inner one only this member.
    fn read(&self, limit: u64, decoder: &mut StringDecoder) -> Result<Result<Contents>> {
        if let Err(error) = self.check_supported() {
            return Ok(Err(error));
        }
        let inflated = (self.method == DEFLATED).then(|| self.inflate()).transpose()?;
        let bytes = inflated.as_ref().map_or(self.packed, |bytes| &bytes[..self.size as usize]);
        if bytes.len() as u64 != self.size || crc32(bytes) != self.crc {
            return Err(Self::mismatch());
        }
        match npy::File::parse(bytes, limit) {
            Ok(file) if file.holds_numbers() => file.read(decoder).map(Ok),
            Ok(file) => Ok(file.read(decoder)),
            Err(over_limit) if over_limit.kind() == ErrorKind::Memory => Err(over_limit),
            Err(error) => Ok(Err(error)),
        }
    }

    fn inflate(&self) -> Result<Bytes> {
        if self.size > self.packed.len() as u64 * BEST_RATIO {
            return Err(Self::mismatch());
        }
        let size = self.size.try_into().unwrap_or(usize::MAX);
        let (mut bytes, mut state) = (Bytes::new(size, 1)?, DecompressorOxide::new());
        let flags = TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
        match decompress(&mut state, self.packed, &mut bytes, 0, flags) {
            (TINFLStatus::Done, _, written) if written == size => Ok(bytes),
            _ => Err(Self::mismatch()),
        }
    }

    fn mismatch() -> Error {
        error!(Value, "the member is damaged: its size or CRC is not as stated")
    }
}
