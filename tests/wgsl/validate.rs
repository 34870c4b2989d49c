//! Validates each shader in a folder with naga, the WGSL compiler of Firefox and of native wgpu.
#![cfg_attr(target_arch = "wasm32", no_main)]
#![cfg(not(target_arch = "wasm32"))]

use naga::front::wgsl;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io, thread};

const COMPLAINTS_SHOWN: usize = 5;

fn complaint(file: &Path) -> Option<String> {
    let source = fs::read_to_string(file).expect("a shader can be read");
    let name = file.display().to_string();
    match wgsl::parse_str(&source) {
        Ok(module) => Validator::new(ValidationFlags::all(), Capabilities::empty())
            .validate(&module)
            .err()
            .map(|error| error.emit_to_string_with_path(&source, &name)),
        Err(error) => Some(error.emit_to_string_with_path(&source, &name)),
    }
}

fn main() -> io::Result<ExitCode> {
    let folder = env::args().nth(1).expect("the argument is a folder of shaders");
    let files = fs::read_dir(&folder)?.map(|entry| Ok(entry?.path()));
    let files = files.collect::<io::Result<Vec<_>>>()?;
    assert!(!files.is_empty(), "{folder} holds no shader: run some WebGPU tests first");

    let share = files.len().div_ceil(thread::available_parallelism()?.get());
    let complaints: Vec<String> = thread::scope(|scope| {
        let check =
            |files: &[PathBuf]| files.iter().filter_map(|file| complaint(file)).collect::<Vec<_>>();
        let threads: Vec<_> =
            files.chunks(share).map(|own| scope.spawn(move || check(own))).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("naga panicked")).collect()
    });
    complaints.iter().take(COMPLAINTS_SHOWN).for_each(|text| eprintln!("{text}"));
    println!("naga refuses {} of {} shaders", complaints.len(), files.len());
    Ok(if complaints.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
