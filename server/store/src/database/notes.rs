//! A table for the tests of the writer.

use std::path::Path;

use bawwab_model::TenantId;

use super::{Database, Insert};
use crate::mapping::table::{row_of, table};

struct Note {
    id: String,
    text: String,
}

table! { Note, "notes", "note", id: String, text }

pub const TEXT: &str = "what each note says";

pub async fn with_notes(file: &Path) -> Database {
    let database = Database::connect(&format!("sqlite://{}", file.display())).await.unwrap();
    database.maintain("CREATE TABLE notes (tenant_id, id PRIMARY KEY, text)").await.unwrap();
    database
}

pub fn notes(ids: &[&str]) -> Vec<Insert> {
    let notes = ids.iter().map(|id| Note { id: (*id).to_owned(), text: TEXT.to_owned() });
    Insert::of::<Note>(notes.map(|note| row_of(TenantId::generate(), &note)), "")
}
