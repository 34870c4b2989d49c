//! Copies WGSL files without what need not be downloaded.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Writes each file to `OUT_DIR/FOLDER/NAME`, where `FOLDER` is the last part of the folder's path.
pub fn copy(folder: &str) -> std::io::Result<()> {
    println!("cargo::rerun-if-changed={folder}");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let copies = out.join(Path::new(folder).file_name().expect("the folder has a name"));
    fs::create_dir_all(&copies)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let text = minify(&fs::read_to_string(entry.path())?);
        fs::write(copies.join(entry.file_name()), text)?;
    }
    Ok(())
}

/// The lines that hold code, without their comments.
fn code_lines(source: &str) -> impl Iterator<Item = &str> {
    let lines = source.lines().map(|line| line.split("//").next().unwrap_or_default().trim_end());
    lines.filter(|code| !code.is_empty())
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$')
}

/// Words, and the runs of punctuation between words and spaces.
fn tokens(code: &str) -> impl Iterator<Item = &str> {
    let runs = code.as_bytes().chunk_by(|&a, &b| is_word(a.into()) == is_word(b.into()));
    runs.flat_map(|run| str::from_utf8(run).expect("code is ASCII").split_whitespace())
}

/// Keeps a space only between two words, or two operators that could be read as one.
fn joined<'a>(tokens: impl Iterator<Item = &'a str>) -> String {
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

/// Gives each function, constant, variable and struct a line of its own, with short names for its locals.
fn minify(source: &str) -> String {
    let mut items: Vec<Vec<&str>> = Vec::new();
    for code in code_lines(source) {
        // An item starts at the margin, where only the last brace of one is besides.
        if code.starts_with(char::is_alphabetic) {
            items.push(Vec::new());
        }
        items.last_mut().expect("a file opens with an item").extend(tokens(code));
    }
    items
        .iter()
        .map(|tokens| joined(with_short_locals(tokens).iter().map(String::as_str)) + "\n")
        .collect()
}

fn with_short_locals(tokens: &[&str]) -> Vec<String> {
    let mut locals = Vec::new();
    for (at, around) in tokens.windows(3).enumerate().filter(|_| tokens[0] == "fn") {
        let is_parameter = around[2] == ":" && !tokens[..at].contains(&"{");
        if (is_parameter || matches!(around[0], "let" | "var")) && !locals.contains(&around[1]) {
            locals.push(around[1]);
        }
    }
    // A letter that is no local's name is something else's.
    let letters = ('a'..='z').chain('A'..='Z').map(String::from);
    let is_free = |name: &String| locals.contains(&&name[..]) || !tokens.contains(&&name[..]);
    let names: Vec<_> = letters.filter(is_free).collect();
    let short = |at: usize| {
        let is_field = at > 0 && tokens[at - 1].ends_with('.');
        let number = locals.iter().position(|&local| local == tokens[at] && !is_field)?;
        Some(names[number].clone())
    };
    (0..tokens.len()).map(|at| short(at).unwrap_or(tokens[at].into())).collect()
}
