//! A backup is JSON Lines: a header, each table followed by its rows, and a checksum of all that.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Write},
    path::Path,
};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::BackupError;

/// The version of the file's layout. The tables' own version is the header's `migration`.
pub(super) const FORMAT: u64 = 1;
/// Another kind of file may have no line's end at all.
const LONGEST_HEADER: u64 = 64 * 1024;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub bawwab_backup: u64,
    pub migration: i64,
    /// The check values of the keys that open the data.
    pub key_checks: Vec<String>,
    pub made_at: DateTime<Utc>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Line {
    Table { name: String, columns: Vec<String> },
    Row(Vec<Value>),
    Sha256(String),
}

pub(super) struct Writer<W> {
    file: W,
    digest: Sha256,
}

impl<W: Write> Writer<W> {
    pub fn start(file: W, header: &Header) -> io::Result<Self> {
        let mut writer = Self { file, digest: Sha256::new() };
        writer.write(header)?;
        Ok(writer)
    }

    pub fn write(&mut self, line: &impl Serialize) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(line)?;
        bytes.push(b'\n');
        self.digest.update(&bytes);
        self.file.write_all(&bytes)
    }

    pub fn end(mut self) -> io::Result<()> {
        let checksum = Line::Sha256(hex::encode(self.digest.clone().finalize()));
        self.write(&checksum)?;
        self.file.flush()
    }
}

pub(super) struct Reader {
    file: BufReader<File>,
    digest: Sha256,
}

impl Reader {
    pub fn open(path: &Path) -> Result<(Header, Self), BackupError> {
        if !path.metadata()?.is_file() {
            return Err(BackupError::NotAFile);
        }
        let mut file = BufReader::new(File::open(path)?);
        let bytes = next_line((&mut file).take(LONGEST_HEADER))?;
        let loose: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let format = loose.get("bawwab_backup").and_then(Value::as_u64);
        if format.ok_or(BackupError::Foreign)? > FORMAT {
            return Err(BackupError::Newer);
        }
        let header = serde_json::from_slice(&bytes).map_err(|_| BackupError::Damaged)?;
        Ok((header, Self { file, digest: Sha256::new_with_prefix(&bytes) }))
    }

    /// Reads the next line. Returns the checksum only if it is right and nothing follows it.
    pub fn read(&mut self) -> Result<Line, BackupError> {
        let bytes = next_line(&mut self.file)?;
        let line: Line = serde_json::from_slice(&bytes).map_err(|_| BackupError::Damaged)?;
        if let Line::Sha256(stated) = &line {
            let is_right = *stated == hex::encode(self.digest.clone().finalize());
            if !is_right || !next_line(&mut self.file)?.is_empty() {
                return Err(BackupError::Damaged);
            }
        }
        self.digest.update(&bytes);
        Ok(line)
    }
}

/// The next line as it was written, whatever an editor or a transfer has put around it. Empty at
/// the file's end.
fn next_line(file: impl BufRead) -> io::Result<Vec<u8>> {
    for line in file.split(b'\n') {
        let line = line?;
        let bare = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        if !bare.is_empty() {
            return Ok([bare, b"\n"].concat());
        }
    }
    Ok(Vec::new())
}
