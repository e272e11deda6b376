//! Reading a file into its entries.

use std::{collections::HashSet, fmt::Display, path::Path};

use anyhow::{Error, Result, bail};
use bawwab_model::{FieldError, Flaw, JsonObject, Name};
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::{
    entry::Entry,
    field::plain,
    kinds::Kind,
    source::{Source, within},
};
use crate::text;

/// Everything that a file declares.
pub struct File {
    /// The name under which `apply` remembers what the file made.
    pub name: String,
    /// The kinds that it has a section for, even an empty one.
    pub sections: HashSet<Kind>,
    entries: Vec<Entry>,
    source: Source,
}

impl File {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &text::read(path)?)
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        let (source, mut document) = Source::parse(path.display().to_string(), text)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = document.shift_remove("name").unwrap_or(json!(name));
        let (sections, entries) = (HashSet::new(), Vec::new());
        let mut file = Self { name: String::new(), sections, entries, source };
        let name = plain::<Name>("name").clean(name).map_err(|error| file.wrong("", error))?;
        file.name = name.as_str().unwrap_or_default().to_owned();
        if document.is_empty() {
            bail!("{} is empty. To remove all that it made, write `grants = []`", path.display());
        }
        for (section, given) in document {
            let kind = Kind::iter().find(|it| it.section() == section && *it != Kind::Engagements);
            let kind = kind.ok_or_else(|| file.wrong("", Flaw::UnknownField.at(&section)))?;
            file.sections.insert(kind);
            for (place, fields) in file.tables(kind, "", given)? {
                file.add(kind, place, fields, path)?;
            }
        }
        file.check_each_is_given_once().and(Ok(file))
    }

    /// Lists the entries of one kind, in the file's order.
    pub fn entries(&self, kind: Kind) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.kind == kind)
    }

    /// Makes an error about an entry as a whole.
    pub fn mistake(&self, entry: &Entry, what: impl Display) -> Error {
        self.source.mistake(&entry.place, what)
    }

    /// Makes an error about a field of whatever is at `place`.
    pub fn wrong(&self, place: &str, FieldError { field, detail, .. }: FieldError) -> Error {
        self.source.mistake(&within(place, &field), format!("`{field}` {detail}"))
    }

    /// Makes an error about one of an entry's fields. `detail` follows the field's name.
    pub fn invalid(&self, entry: &Entry, field: &str, detail: impl Into<String>) -> Error {
        self.wrong(&entry.place, FieldError::invalid(field, detail))
    }

    /// Takes a section apart into its tables, each with its place.
    fn tables(&self, kind: Kind, holder: &str, given: Value) -> Result<Vec<(String, JsonObject)>> {
        let section = kind.section();
        let place = within(holder, section);
        let tables = match given {
            Value::Object(only) if kind.is_single() => Some(vec![(place, only)]),
            Value::Array(items) if !kind.is_single() => {
                let placed = |(at, item): (usize, &Value)| {
                    Some((format!("{place}[{at}]"), item.as_object()?.clone()))
                };
                items.iter().enumerate().map(placed).collect()
            }
            _ => None,
        };
        let header = if kind.is_single() { "one pair" } else { "two pairs" };
        let detail = format!("must be a heading in {header} of square brackets");
        tables.ok_or_else(|| self.wrong(holder, FieldError::invalid(section, detail)))
    }

    /// Adds an entry, and those that are written inside it.
    fn add(&mut self, kind: Kind, place: String, mut given: JsonObject, path: &Path) -> Result<()> {
        let mut take = |of: Kind, name: &str| (kind == of).then(|| given.shift_remove(name))?;
        let engagements = take(Kind::Projects, "engagements");
        let credentials = take(Kind::Connectors, "credentials");
        if let Some(spec) = take(Kind::Connectors, "spec_file") {
            let spec = text::read(&path.with_file_name(spec.as_str().unwrap_or_default()));
            let unread = |why| FieldError::invalid("spec_file", format!("is unusable: {why:#}"));
            let spec = spec.map_err(|why| self.wrong(&place, unread(why)))?;
            given.insert("spec".to_owned(), spec.into());
        }
        let entry = Entry::read(kind, place.clone(), given).map_err(|it| self.wrong(&place, it))?;
        let key = entry.key();
        self.entries.push(entry);

        if let Some(credentials) = credentials {
            let pairs = [("connector".to_owned(), key), ("credentials".to_owned(), credentials)];
            return self.add(Kind::Connections, place, JsonObject::from_iter(pairs), path);
        }
        let engagements = self.tables(Kind::Engagements, &place, engagements.unwrap_or(json!([])));
        for (place, mut given) in engagements? {
            given.insert("project".to_owned(), key.clone());
            self.add(Kind::Engagements, place, given, path)?;
        }
        Ok(())
    }

    /// Refuses two entries for one thing, which would undo each other on every run.
    fn check_each_is_given_once(&self) -> Result<()> {
        let mut seen = HashSet::new();
        for entry in &self.entries {
            let about =
                if entry.kind.repeats() { entry.with_defaults().into() } else { entry.key() };
            if !seen.insert((entry.kind, about)) {
                let what = format!("an earlier entry is also about the {}", entry.label());
                return Err(self.mistake(entry, what));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_in_a_fuzzed_file_is_given_one_of_its_lines() {
        bawwab_fuzz::bytes(&[include_str!("../../../examples/coding-agent.toml")], |bytes| {
            let text = String::from_utf8_lossy(bytes);
            let Err(mistake) = File::parse(Path::new("file"), &text) else { return };
            let mistake = mistake.to_string();
            match mistake.strip_prefix("file, line ").and_then(|it| it.split_once(':')) {
                Some((line, _)) => {
                    let lines = 1..=text.split('\n').count();
                    assert!(lines.contains(&line.parse().unwrap()), "{mistake}");
                }
                None => assert!(mistake.starts_with("file is empty"), "{mistake}"),
            }
        });
    }

    #[test]
    fn a_mistake_names_its_line_and_its_field() {
        for (text, said) in [
            ("# Nothing yet.\n", "file is empty"),
            ("\n[[agents]]\nname = ' '", "line 3: `name` is required"),
            ("\n[[grants]]\neffect = 'deny'", "line 2: `tool_pattern` is required"),
            ("[grants]\neffect = 'deny'", "line 1: `grants` must be a heading in two pairs"),
            ("[[agent]]\nname = 'A'", "line 1: `agent` is not a known field"),
            ("[[agents]]\nname = 'A'\nhitl.default = 'x'", "line 3: `hitl.default` must be"),
            ("[[connectors]]\nslug = 'a'\nhost = 'b'", "line 3: `host` is not a known field"),
            ("[[connectors]]\nslug = 'a'\ntools.b.policy = 1", "line 3: `tools.b.policy`"),
            ("[[webhooks]]\nurl = 'https://a/b'", "line 2: `url` is a credential"),
            ("[[projects]]\nname = 'A'\n[[projects]]\nname = ' A'", "line 3: an earlier entry"),
        ] {
            let mistake = File::parse(Path::new("file"), text).err().unwrap().to_string();
            assert!(mistake.contains(said), "{mistake}");
        }
    }
}
