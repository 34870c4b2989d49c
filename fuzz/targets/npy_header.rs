//! Any text as the header of a `.npy` file. What is accepted must be readable.
#![no_main]

use ndweb::error::Result;
use ndweb::io::{Contents, Encoding, StringDecoder, npy};

const LIMIT: u64 = 1 << 16;

fn read(file: &[u8]) -> Result<Contents> {
    npy::File::parse(file, LIMIT)?.read(&mut StringDecoder::new(Encoding::Utf8))
}

libfuzzer_sys::fuzz_target!(|header: &[u8]| {
    let length = (header.len() as u32).to_le_bytes();
    let file = [npy::MAGIC, &[2, 0], &length, header, &[1; 4096]].concat();
    match read(&file) {
        Ok(Contents::Numbers(array)) => {
            assert!(array.read_now().is_ok_and(|values| values.bytes().len() <= 4096));
        }
        Ok(Contents::Strings(strings)) => {
            assert_eq!(strings.items.len(), strings.shape.iter().product());
        }
        Err(_) => {}
    }
    // The version and the length are parsed too.
    drop(read(&[npy::MAGIC, header].concat()));
});
