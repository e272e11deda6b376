//! Reading the text files that people give to commands, and writing those that hold secrets.

use std::{
    fs::{self, File},
    os::unix::fs::OpenOptionsExt,
    path::Path,
};

use anyhow::{Context, Result, ensure};

/// Reads a file as UTF-8, or as whatever its byte-order mark says. Lines end in `\n` alone.
pub fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let line = text.lines().take_while(|it| !it.contains(char::REPLACEMENT_CHARACTER)).count() + 1;
    let path = path.display();
    ensure!(!is_malformed, "{path}, line {line}: this is not UTF-8; save the file as UTF-8");
    Ok(text.replace("\r\n", "\n"))
}

/// Opens a file to add to. If it is new, only its owner can read it.
pub fn append_privately(path: &Path) -> Result<File> {
    let opened = File::options().create(true).append(true).mode(0o600).open(path);
    opened.with_context(|| format!("cannot write {}", path.display()))
}

/// Checks that a page of the manual is as the code generates it. With `BAWWAB_WRITE_DOCS` set, it
/// writes the page first.
#[cfg(test)]
pub fn assert_generated(page: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/reference").join(page);
    if std::env::var_os("BAWWAB_WRITE_DOCS").is_some() {
        assert!(fs::write(&path, generated).is_ok());
    }
    assert!(read(&path).is_ok_and(|text| text == generated), "run `make docs` to renew {page}");
}
