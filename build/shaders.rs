//! Copies WGSL files without what need not be downloaded.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Writes each file to `OUT_DIR/FOLDER/NAME`, where `FOLDER` is the last part of the folder's path.
pub fn copy(folder: &str, shorten: fn(&str) -> String) -> std::io::Result<()> {
    println!("cargo::rerun-if-changed={folder}");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let copies = out.join(Path::new(folder).file_name().expect("the folder has a name"));
    fs::create_dir_all(&copies)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let text = shorten(&fs::read_to_string(entry.path())?);
        fs::write(copies.join(entry.file_name()), text)?;
    }
    Ok(())
}

/// The lines that hold code, without their comments.
pub fn code_lines(source: &str) -> impl Iterator<Item = &str> {
    let lines = source.lines().map(|line| line.split("//").next().unwrap_or_default().trim_end());
    lines.filter(|code| !code.is_empty())
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$')
}

/// Words, and the runs of punctuation between words and spaces.
pub fn tokens(code: &str) -> impl Iterator<Item = &str> {
    let runs = code.as_bytes().chunk_by(|&a, &b| is_word(a.into()) == is_word(b.into()));
    runs.flat_map(|run| str::from_utf8(run).expect("code is ASCII").split_whitespace())
}

/// Keeps a space only between two words, or two operators that could be read as one.
pub fn joined<'a>(tokens: impl Iterator<Item = &'a str>) -> String {
    let is_operator = |c: char| "+-*/&|<>=".contains(c);
    let mut text = String::new();
    for token in tokens {
        let both = |class: &dyn Fn(char) -> bool| text.ends_with(class) && token.starts_with(class);
        if both(&is_word) || both(&is_operator) {
            text.push(' ');
        }
        text.push_str(token);
    }
    text
}
