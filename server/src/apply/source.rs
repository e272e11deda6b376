//! A TOML text as JSON, with the line of each value, so that a mistake can name its place.

use std::{collections::HashMap, fmt::Display};

use anyhow::{Error, Result, anyhow};
use bawwab_model::JsonObject;
use serde_json::Value;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

/// Knows where each value of a file is. A place is a path, such as `grants[2].effect`.
pub struct Source {
    path: String,
    line_ends: Vec<usize>,
    offsets: HashMap<String, usize>,
}

impl Source {
    /// Parses the text of the file at `path`.
    pub fn parse(path: String, text: &str) -> Result<(Self, JsonObject)> {
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        let mut source = Self { path, line_ends, offsets: HashMap::new() };
        let table = DeTable::parse(text).map_err(|error| {
            source.at_offset(error.span().map_or(0, |span| span.start), error.message())
        })?;
        let document = source.object("", table.into_inner())?;
        Ok((source, document))
    }

    /// Makes an error that names the line of `place`, or of the nearest thing that holds it. The
    /// line is never quoted, in case it has a secret.
    pub fn mistake(&self, place: &str, what: impl Display) -> Error {
        let holders = place.rmatch_indices(['.', '[']).filter_map(|(end, _)| place.get(..end));
        let offset = [place].into_iter().chain(holders).find_map(|it| self.offsets.get(it));
        self.at_offset(offset.copied().unwrap_or(0), what)
    }

    fn at_offset(&self, offset: usize, what: impl Display) -> Error {
        let line = self.line_ends.partition_point(|end| *end < offset) + 1;
        anyhow!("{}, line {line}: {what}", self.path)
    }

    fn object(&mut self, place: &str, table: DeTable<'_>) -> Result<JsonObject> {
        let mut pairs: Vec<_> = table.into_iter().collect();
        pairs.sort_by_key(|(key, _)| key.span().start);
        let converted = pairs.into_iter().map(|(key, value)| {
            let key = key.into_inner().into_owned();
            let value = self.value(within(place, &key), value)?;
            Ok((key, value))
        });
        converted.collect()
    }

    fn value(&mut self, place: String, value: Spanned<DeValue<'_>>) -> Result<Value> {
        self.offsets.insert(place.clone(), value.span().start);
        // A decimal number keeps its digits, as it does over REST.
        let number = match value.into_inner() {
            DeValue::String(text) => return Ok(text.into()),
            DeValue::Boolean(truth) => return Ok(truth.into()),
            DeValue::Datetime(time) => return Ok(time.to_string().into()),
            DeValue::Table(table) => return Ok(self.object(&place, table)?.into()),
            DeValue::Array(items) => {
                let items = items.into_iter().enumerate();
                return items.map(|(at, it)| self.value(format!("{place}[{at}]"), it)).collect();
            }
            DeValue::Integer(it) if it.radix() != 10 => {
                u64::from_str_radix(it.as_str(), it.radix()).ok().map(Into::into)
            }
            DeValue::Integer(it) => it.as_str().trim_start_matches('+').parse().ok(),
            DeValue::Float(it) => it.as_str().trim_start_matches('+').parse().ok(),
        };
        let unfit = || self.mistake(&place, format!("`{place}` must be a finite number"));
        number.map(Value::Number).ok_or_else(unfit)
    }
}

/// Returns the place of a field.
pub fn within(place: &str, field: &str) -> String {
    if place.is_empty() { field.to_owned() } else { format!("{place}.{field}") }
}
