//! Any text as the header of a `.npy` file. What is accepted must be readable.
#![no_main]

use ndweb::io::npy;

const LIMIT: u64 = 1 << 16;

libfuzzer_sys::fuzz_target!(|header: &[u8]| {
    let length = (header.len() as u32).to_le_bytes();
    let file = [npy::MAGIC, &[2, 0], &length, header, &[1; 4096]].concat();
    if let Ok(array) = npy::read(&file, LIMIT) {
        assert!(array.read_now().is_ok_and(|values| values.bytes().len() <= 4096));
    }
    // The version and the length are parsed too.
    drop(npy::read(&[npy::MAGIC, header].concat(), LIMIT));
});
