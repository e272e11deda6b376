//! Where the secret key is kept: a file that only its owner reads, unless the environment gives it.

use std::{
    fs::{self, DirBuilder, File},
    io::{self, ErrorKind, Write},
    os::unix::fs::{DirBuilderExt, MetadataExt, chown},
    path::{Path, PathBuf},
};

use secrecy::ExposeSecret;
use tempfile::NamedTempFile;

use super::secret_key::SecretKey;
use crate::{Location, OpenError};

const KEY_FILE: &str = "secret_key";

impl Location {
    /// Returns the path of the secret key's file.
    pub fn key_file(&self) -> PathBuf {
        self.data.join(KEY_FILE)
    }

    /// Returns the path where a rotation leaves the key that it replaced.
    pub fn retired_key_file(&self, id: &str) -> PathBuf {
        self.data.join(format!("{KEY_FILE}.{id}"))
    }

    pub(crate) fn key(&self) -> Result<SecretKey, OpenError> {
        let file = self.key_file();
        let key = match &self.secret_key {
            Some(key) => key.clone(),
            None if !file.exists() => return Err(OpenError::KeyMissing(file)),
            None => fs::read_to_string(&file).map_err(|error| OpenError::File(file, error))?.into(),
        };
        SecretKey::parse(&key).ok_or(OpenError::KeyMalformed)
    }

    /// For an empty database, which takes the key that is there or else a new one.
    pub(crate) fn first_key(&self) -> Result<SecretKey, OpenError> {
        if let Err(OpenError::KeyMissing(file)) = self.key() {
            let created = create_private(&file, &line_of(&SecretKey::generate()?));
            created.map_err(|error| OpenError::File(file, error))?;
        }
        self.key()
    }

    /// Puts `new` in the key's file, and keeps what was there for the backups that need it.
    pub(crate) fn replace_key(&self, new: &SecretKey) -> Result<(), OpenError> {
        let (old, file) = (self.key()?, self.key_file());
        if old == *new {
            return Ok(());
        }
        let replace = || {
            // The file may be a link, and root may be doing this for the server's user.
            let (target, owner) = (file.canonicalize()?, file.metadata()?.uid());
            write_whole(&self.retired_key_file(&old.id), &old, owner)?;
            write_whole(&target, new, owner)
        };
        replace().map_err(|error| OpenError::File(file, error))
    }
}

#[expect(clippy::disallowed_methods, reason = "the key goes to its file")]
fn line_of(key: &SecretKey) -> String {
    format!("{}\n", key.digits.expose_secret())
}

/// Whenever the process is killed, the file is as it was or has the whole key.
fn write_whole(file: &Path, key: &SecretKey, owner: u32) -> io::Result<()> {
    let draft = draft_of(file, &line_of(key))?;
    chown(&draft, Some(owner), None)?;
    draft.persist(file)?;
    File::open(folder_of(file))?.sync_all()
}

/// The file appears whole. If another process makes it first, theirs stays.
pub(crate) fn create_private(file: &Path, content: &str) -> io::Result<()> {
    match draft_of(file, content)?.persist_noclobber(file) {
        Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => Err(failed.error),
        _ => File::open(folder_of(file))?.sync_all(),
    }
}

/// On disk beside `file`, with mode 0600.
fn draft_of(file: &Path, content: &str) -> io::Result<NamedTempFile> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder_of(file))?;
    let mut draft = NamedTempFile::new_in(folder_of(file))?;
    draft.write_all(content.as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
