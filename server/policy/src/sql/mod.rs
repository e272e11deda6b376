//! The SQL guard: which statements may be sent to a database, and in what words.
//!
//! `text` splits a statement into tokens, and `walk` checks the tree that they parse to. What is
//! sent is those same tokens with every table named in full, so the engine has no comment to read
//! differently and no search path to follow.

mod columns;
mod names;
mod refused;
mod scope;
mod shape;
mod simplify;
mod text;
mod token;
mod walk;
mod words;

#[cfg(test)]
mod tests;

use bawwab_model::{
    DatabaseSystem, Driver, JsonObject, QUERY_EXECUTE, QUERY_SELECT, TABLE_DESCRIBE,
};
use serde_json::Value;
use sqlparser::ast::{Ident, Statement};

pub use self::refused::Refused;
use self::{refused::Reason, text::Text};

/// What one connection allows. Names are spelled as the database's catalogue spells them.
#[derive(Debug, Clone, Copy)]
pub struct Guard<'a> {
    pub driver: Driver,
    /// A table named without a schema is in the first.
    pub schemas: &'a [String],
    /// Each is `schema.table`. Empty means every table of the schemas.
    pub tables: &'a [String],
    /// Functions and types beyond the built-in pure ones, each as `name` or `schema.name`.
    pub functions: &'a [String],
}

/// A statement that the guard has passed.
#[derive(Debug)]
pub struct Checked(String);

impl Checked {
    /// Returns the text to send, in place of the caller's.
    pub fn sql(&self) -> &str {
        &self.0
    }
}

impl<'a> Guard<'a> {
    /// Makes the guard for a database connector's allowed schemas, tables and functions.
    pub fn of(database: &'a DatabaseSystem) -> Self {
        Self {
            driver: database.driver,
            schemas: &database.allowed_schemas,
            tables: &database.allowed_tables,
            functions: &database.allowed_functions,
        }
    }

    /// Validates the SQL or the table's name in a call of one of the database's tools.
    pub fn call(&self, tool: &str, arguments: &JsonObject) -> Result<(), Refused> {
        let text = |name: &str| arguments.get(name).and_then(Value::as_str).unwrap_or_default();
        match tool {
            TABLE_DESCRIBE => self.tables(text("table")).map(drop),
            QUERY_SELECT => self.select(text("sql")).map(drop),
            QUERY_EXECUTE => self.execute(text("sql")).map(drop),
            _ => Ok(()),
        }
    }

    /// Passes one query that only reads.
    pub fn select(&self, sql: &str) -> Result<Checked, Refused> {
        self.check(sql, |statement| match statement {
            Statement::Query(_) => Ok(()),
            _ => Err(Reason::NotAQuery),
        })
    }

    /// Passes one `INSERT`, `UPDATE`, `DELETE` or `MERGE`.
    pub fn execute(&self, sql: &str) -> Result<Checked, Refused> {
        self.check(sql, |statement| match statement {
            Statement::Insert(_)
            | Statement::Update(_)
            | Statement::Delete(_)
            | Statement::Merge(_) => Ok(()),
            _ => Err(Reason::NotAWrite),
        })
    }

    /// Lists the allowed schemas and tables that `name` may mean, as the catalogue spells them.
    /// First come those that `schema.list` gives as `name`, and then the one that it means in a query.
    pub fn tables(&self, name: &str) -> Result<Vec<(String, String)>, Refused> {
        let in_a_query = Text::split(self.driver, name).and_then(|text| {
            text.parse(|parser| parser.parse_object_name(false), |name| self.resolve(name))
        });
        let mut meant = self.spelt_as(name.trim());
        match in_a_query {
            Err(reason) if meant.is_empty() => return Err(reason.into()),
            found => meant.extend(found.ok().filter(|it| !meant.contains(it))),
        }
        Ok(meant)
    }

    /// Returns a name of the catalogue in quotes, if a query needs them to mean it.
    pub fn quoted_if_needed(&self, name: &str) -> Option<String> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let is_bare = name.chars().all(is_plain)
            && !name.starts_with(|c: char| c.is_ascii_digit())
            && self.fold(&Ident::new(name)) == name;
        (!is_bare).then(|| self.quote(name))
    }

    /// Whether a table that the catalogue lists is allowed.
    pub fn allows(&self, schema: &str, table: &str) -> bool {
        self.listed(schema, table).is_some()
    }

    fn check(
        &self,
        sql: &str,
        check_kind: impl FnOnce(&Statement) -> Result<(), Reason>,
    ) -> Result<Checked, Refused> {
        let text = Text::split(self.driver, sql)?;
        let edits = text.parse(
            |parser| parser.parse_statement(),
            |statement| check_kind(statement).and_then(|()| walk::check(*self, statement)),
        )?;
        Ok(Checked(text.join(edits)?))
    }
}
