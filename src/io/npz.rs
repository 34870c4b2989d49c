//! The `.npz` format: a zip archive with a `.npy` file for each array.
//!
//! `rawzip` reads archives. Its writer and its CRC tables would add 25 kB to the download, so the
//! one layout that NumPy writes is spelt out here.

use super::deflate::deflate;
use super::{check_claim, npy, reserve};
use crate::array::Array;
use crate::cpu::Bytes;
use crate::error::{Error, Result};
use crate::{ensure, error, fail};
use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress};
use rawzip::{ZipArchive, ZipFileHeaderRecord};

pub const MAGIC: &[u8] = b"PK";
const STORED: u16 = 0;
const DEFLATED: u16 = 8;
/// A match of 258 bytes takes at least two bits.
const BEST_RATIO: u64 = 1032;
/// The most members, and the longest name, that fit their fields.
const MAX_COUNT: usize = 0xfffe;

fn damaged(_: rawzip::Error) -> Error {
    error!(Value, "the zip archive is truncated or damaged")
}

fn crc32(bytes: &[u8]) -> u32 {
    let mut table = [0u32; 256];
    for (byte, entry) in (0u32..).zip(&mut table) {
        *entry = (0..8).fold(byte, |crc, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320));
    }
    !bytes.iter().fold(!0u32, |crc, &byte| (crc >> 8) ^ table[usize::from(crc as u8 ^ byte)])
}

/// Gives `found` each array whose name is `wanted`, in the archive's order.
pub fn read(
    file: &[u8],
    limit: u64,
    wanted: &dyn Fn(&str) -> bool,
    found: &mut dyn FnMut(&str, Array),
) -> Result<()> {
    let archive = ZipArchive::from_slice(file).map_err(damaged)?;
    // The first pass only adds up the claims.
    for unpacks in [false, true] {
        let (mut claimed, mut count) = (0u64, 0u64);
        for record in archive.entries() {
            let record = record.map_err(damaged)?;
            let path = record.file_path();
            let path = str::from_utf8(path.as_ref())
                .map_err(|_| error!(Value, "a member's name is not UTF-8"))?;
            let name = path.strip_suffix(".npy").unwrap_or(path);
            count += 1;
            if record.is_dir() || !wanted(name) {
                continue;
            }
            claimed = claimed.saturating_add(record.uncompressed_size_hint());
            check_claim(claimed, limit)?;
            if unpacks {
                let entry = archive.get_entry(record.wayfinder()).map_err(damaged)?;
                let array = unpack(&record, entry.data(), limit);
                found(name, array.map_err(|error| error.in_parameter(path))?);
            }
        }
        ensure!(count >= archive.entries_hint(), Value, "the zip archive has lost members");
    }
    Ok(())
}

fn unpack(record: &ZipFileHeaderRecord, packed: &[u8], limit: u64) -> Result<Array> {
    ensure!(!record.flags().is_encrypted(), Value, "encrypted members are not supported");
    let size = record.uncompressed_size_hint();
    let wrong = || error!(Value, "the member is damaged: its size or CRC is not as stated");
    let mut inflated;
    let member = match record.compression_method().as_u16() {
        STORED => packed,
        DEFLATED if size > packed.len() as u64 * BEST_RATIO => return Err(wrong()),
        DEFLATED => {
            let size = size.try_into().unwrap_or(usize::MAX);
            inflated = Bytes::new(size, 1)?;
            let (mut state, flags) =
                (DecompressorOxide::new(), TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF);
            match decompress(&mut state, packed, &mut inflated, 0, flags) {
                (TINFLStatus::Done, _, written) => &inflated[..written],
                _ => return Err(wrong()),
            }
        }
        method => fail!(Value, "zip compression method {method} is not supported; use deflate"),
    };
    if member.len() as u64 != size || crc32(member) != record.crc32() {
        return Err(wrong());
    }
    npy::read(member, limit)
}

/// Appends little-endian 32-bit words.
fn put(bytes: &mut Vec<u8>, words: &[u32]) {
    words.iter().for_each(|word| bytes.extend_from_slice(&word.to_le_bytes()));
}

/// An archive that is being written. No file reaches 2 GiB, so every size fits 32 bits.
#[derive(Default)]
pub struct Writer {
    file: Vec<u8>,
    directory: Vec<u8>,
    count: usize,
}

impl Writer {
    pub fn add(&mut self, name: &str, member: &[u8], compress: bool) -> Result<()> {
        const ZIP64_VERSION: u32 = 45;
        const MADE_ON_UNIX: u32 = 3 << 8;
        const NEW_YEAR_1980: u32 = 0x21 << 16;
        const UTF8_NAME: u32 = 1 << 11;
        const OWNER_ONLY: u32 = 0o600 << 16;
        const ZIP64_FIELD: u32 = 1 | (16 << 16);

        let path = format!("{name}.npy");
        // Python's zipfile cuts a name at a null, and on Windows changes its backslashes.
        let is_fit = path.len() <= MAX_COUNT && !path.bytes().any(|b| b == 0 || b == b'\\');
        ensure!(is_fit, Value, "'{name:.60}' cannot be the name of a member");
        self.count += 1;
        ensure!(self.count <= MAX_COUNT, Value, "an archive holds at most {MAX_COUNT} arrays");
        let deflated = if compress { deflate(member)? } else { Vec::new() };
        let (method, packed) = if compress { (DEFLATED, &*deflated) } else { (STORED, member) };
        let how = if path.is_ascii() { 0 } else { UTF8_NAME } | (u32::from(method) << 16);
        let [length, packed_size, size, offset] =
            [path.len(), packed.len(), member.len(), self.file.len()].map(|size| size as u32);
        let crc = crc32(member);

        let Self { file, directory, .. } = self;
        reserve(file, 50 + path.len() + packed.len())?;
        file.extend_from_slice(&[b'P', b'K', 3, 4, ZIP64_VERSION as u8, 0]);
        put(file, &[how, NEW_YEAR_1980, crc, !0, !0, length | (20 << 16)]);
        file.extend_from_slice(path.as_bytes());
        put(file, &[ZIP64_FIELD, size, 0, packed_size, 0]);
        file.extend_from_slice(packed);

        reserve(directory, 46 + path.len())?;
        let versions = MADE_ON_UNIX | ZIP64_VERSION | (ZIP64_VERSION << 16);
        put(
            directory,
            &[0x0201_4b50, versions, how, NEW_YEAR_1980, crc, packed_size, size, length],
        );
        // There is no comment, no other disk and no internal attribute.
        directory.extend_from_slice(&[0; 6]);
        put(directory, &[OWNER_ONLY, offset]);
        directory.extend_from_slice(path.as_bytes());
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        let Self { mut file, directory, count } = self;
        let [count, size, offset] = [count, directory.len(), file.len()].map(|size| size as u32);
        reserve(&mut file, directory.len() + 22)?;
        file.extend_from_slice(&directory);
        put(&mut file, &[0x0605_4b50, 0, count | (count << 16), size, offset]);
        file.extend_from_slice(&[0; 2]);
        Ok(file)
    }
}
