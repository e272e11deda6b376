//! What a name means to each engine, and whether it is on the connection's lists.

use bawwab_model::Driver::{Mssql, Mysql, Oracle, Postgres};
use sqlparser::ast::{ArrayElemTypeDef, DataType, Ident, ObjectName};

use super::{Guard, refused::Reason, words::List};

/// How many allowed names a refusal shows.
const SHOWN: usize = 30;
/// In bytes. No engine takes a longer schema and table.
const LONGEST_NAME: usize = 1024;

/// The parts of a dotted name, or none if one of them is not a word.
pub(super) fn parts(name: &ObjectName) -> Vec<&Ident> {
    let parts = name.0.iter().map(|part| part.as_ident().filter(|id| id.quote_style != Some('\'')));
    parts.collect::<Option<_>>().unwrap_or_default()
}

impl Guard<'_> {
    /// A name as the engine looks it up.
    pub(super) fn fold(&self, name: &Ident) -> String {
        match (self.driver, name.quote_style) {
            (Postgres, None) => name.value.to_ascii_lowercase(),
            (Oracle, None) => name.value.to_uppercase(),
            _ => name.value.clone(),
        }
    }

    /// Whether two folded names are one. SQL Server's usual collations ignore case; on the others
    /// it is still safe to, because the name that is sent is the one on the list.
    pub(super) fn same(&self, one: &str, other: &str) -> bool {
        if self.driver == Mssql { one.eq_ignore_ascii_case(other) } else { one == other }
    }

    pub(super) fn quote(&self, name: &str) -> String {
        match self.driver {
            Postgres | Oracle => format!("\"{}\"", name.replace('"', "\"\"")),
            Mysql => format!("`{}`", name.replace('`', "``")),
            Mssql => format!("[{}]", name.replace(']', "]]")),
        }
    }

    /// The allowed schema and table that a name means.
    pub(super) fn resolve(&self, name: &ObjectName) -> Result<(String, String), Reason> {
        let found = match parts(name).as_slice() {
            [table] => self
                .schemas
                .first()
                .and_then(|schema| self.listed(&self.entry(schema), &self.fold(table))),
            [schema, table] => self.listed(&self.fold(schema), &self.fold(table)),
            _ => None,
        };
        found.ok_or_else(|| Reason::Table { name: name.to_string(), allowed: self.allowed() })
    }

    /// Whether a schema that the catalogue lists is allowed.
    pub fn allows_schema(&self, schema: &str) -> bool {
        self.schemas.iter().any(|entry| self.same(&self.entry(entry), schema))
    }

    /// The allowed tables that are spelled exactly so, alone or after their schema and a dot.
    pub(super) fn spelt_as(&self, name: &str) -> Vec<(String, String)> {
        if name.is_empty() || name.len() > LONGEST_NAME || name.contains(['"', '`', '[', '\0']) {
            return Vec::new();
        }
        match name.split_once('.') {
            Some((schema, table)) => {
                Vec::from_iter(self.listed(schema, table).filter(|_| !table.contains('.')))
            }
            None => {
                self.schemas.iter().filter_map(|it| self.listed(&self.entry(it), name)).collect()
            }
        }
    }

    /// The lists' own spelling of a table, if it is allowed.
    pub(super) fn listed(&self, schema: &str, table: &str) -> Option<(String, String)> {
        let mut schemas = self.schemas.iter().map(|entry| self.entry(entry));
        let schema = schemas.find(|entry| self.same(entry, schema))?;
        if self.tables.is_empty() {
            // SQL Server ignores the schema of a temporary table.
            let temporary = self.driver == Mssql && table.starts_with('#');
            return (!temporary).then(|| (schema, table.to_owned()));
        }
        let table = self.tables.iter().find_map(|entry| {
            let (within, name) = entry.split_once('.')?;
            let name = self.entry(name);
            (self.same(&self.entry(within), &schema) && self.same(&name, table)).then_some(name)
        })?;
        Some((schema, table))
    }

    /// Passes a function that is on the engine's list `pure`, or on the connection's.
    pub(super) fn function(&self, name: &ObjectName, pure: List) -> Result<(), Reason> {
        if self.is_built_in(name, pure) || self.is_added(name) {
            Ok(())
        } else {
            Err(Reason::Function(name.to_string()))
        }
    }

    /// In PostgreSQL every table is a type, and a cast to a domain runs the domain's checks.
    pub(super) fn data_type(&self, mut data_type: &DataType) -> Result<(), Reason> {
        while let DataType::Array(
            ArrayElemTypeDef::SquareBracket(element, _) | ArrayElemTypeDef::Qualified(element, _),
        )
        | DataType::Collate(element, _) = data_type
        {
            data_type = element.as_ref();
        }
        match data_type {
            DataType::Custom(name, _)
                if self.driver == Postgres
                    && !self.is_built_in(name, List::Types)
                    && !self.is_added(name) =>
            {
                Err(Reason::Type(name.to_string()))
            }
            _ => Ok(()),
        }
    }

    fn is_built_in(&self, name: &ObjectName, list: List) -> bool {
        let postgres = self.driver == Postgres;
        let name = match parts(name).as_slice() {
            [name] => *name,
            [schema, name] if postgres && self.fold(schema) == "pg_catalog" => *name,
            _ => return false,
        };
        // Otherwise, quotes can turn a built-in's name into that of someone's own function.
        let unchanged = name.quote_style.is_none()
            || (postgres && name.value == name.value.to_ascii_lowercase());
        unchanged && list.has(self.driver, &name.value)
    }

    fn is_added(&self, name: &ObjectName) -> bool {
        let written: Vec<String> = parts(name).into_iter().map(|part| self.fold(part)).collect();
        self.functions.iter().any(|entry| {
            let listed: Vec<String> = entry.split('.').map(|part| self.entry(part)).collect();
            listed.len() == written.len()
                && listed.iter().zip(&written).all(|(one, other)| self.same(one, other))
        })
    }

    /// A name on a list. People write Oracle's in lower case, and mean upper.
    fn entry(&self, name: &str) -> String {
        let name = name.trim();
        if self.driver == Oracle && !name.contains(char::is_uppercase) {
            name.to_uppercase()
        } else {
            name.to_owned()
        }
    }

    fn allowed(&self) -> String {
        let (lead, names) = match (self.schemas, self.tables) {
            ([], _) => return "no table".to_owned(),
            (schemas, []) => ("the tables of ", schemas),
            (_, tables) => ("", tables),
        };
        let shown: Vec<&str> = names.iter().take(SHOWN).map(String::as_str).collect();
        let more = if names.len() > SHOWN { ", and the rest that schema.list gives" } else { "" };
        format!("{lead}{}{more}", shown.join(", "))
    }
}
