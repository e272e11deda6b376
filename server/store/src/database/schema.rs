//! The tables as the database describes them, for work that must miss none.

use std::sync::LazyLock;

use sqlx::{
    SqlSafeStr,
    migrate::{MigrateError, Migration, MigrationType, Migrator},
};

use super::{Access, Database};
use crate::{Column, Result, driver::Row, mapping::column::Cell};

pub(crate) static MIGRATIONS: LazyLock<Migrator> = LazyLock::new(|| {
    let files = include!(concat!(env!("OUT_DIR"), "/migrations.rs"));
    let migration = |(version, about, sql): (i64, &'static str, &'static str)| {
        Migration::new(version, about.into(), MigrationType::Simple, sql.into_sql_str(), false)
    };
    Migrator::with_migrations(files.map(migration).into())
});
pub(crate) const APPLIED_MIGRATIONS: &str = "_sqlx_migrations";

/// A table's name and columns.
#[derive(Default)]
pub(crate) struct Shape {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Clone)]
pub(crate) struct Field {
    pub name: String,
    /// Whether the column is text. Otherwise it is an integer.
    pub is_text: bool,
}

impl Shape {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| field.name.as_str())
    }

    pub fn select(&self) -> String {
        format!(r#"SELECT {} FROM "{}""#, self.list(), self.name)
    }

    /// Takes as many whole rows as that many cells make.
    pub fn insert(&self, cells: usize) -> String {
        let places: Vec<String> = (1..=cells).map(|place| format!("${place}")).collect();
        let rows: Vec<String> = places.chunks(self.fields.len()).map(|it| it.join(", ")).collect();
        format!(r#"INSERT INTO "{}" ({}) VALUES ({})"#, self.name, self.list(), rows.join("), ("))
    }

    pub fn cells(&self, row: &Row) -> sqlx::Result<Vec<Cell>> {
        let cell = |field: &Field| match field.is_text {
            true => Column::read(row, &field.name).map(Cell::Text),
            false => Column::read(row, &field.name).map(Cell::Integer),
        };
        self.fields.iter().map(cell).collect()
    }

    fn list(&self) -> String {
        self.names().map(|name| format!(r#""{name}""#)).collect::<Vec<_>>().join(", ")
    }
}

impl Database {
    /// Lists every table but the record of migrations.
    pub async fn tables(&self, access: &mut Access) -> Result<Vec<Shape>> {
        let mut tables: Vec<Shape> = Vec::new();
        for row in access.fetch(self.dialect.list_columns, vec![]).await? {
            let name: String = Column::read(&row, "table_name")?;
            let kind: String = Column::read(&row, "kind")?;
            let field = Field { name: Column::read(&row, "column_name")?, is_text: kind == "text" };
            match tables.last_mut() {
                Some(table) if table.name == name => table.fields.push(field),
                _ => tables.push(Shape { name, fields: vec![field] }),
            }
        }
        tables.retain(|table| table.name != APPLIED_MIGRATIONS);
        Ok(tables)
    }

    /// Lets a transaction write rows in any order. It must run the returned statements before it
    /// commits, and then fails if a row refers to one that never came.
    pub async fn suspend_foreign_keys(&self, write: &mut Access) -> Result<Vec<String>> {
        let mut resumptions = Vec::new();
        for row in write.fetch(self.dialect.suspend_foreign_keys, vec![]).await? {
            let suspend: String = Column::read(&row, "suspend")?;
            let resume: Option<String> = Column::read(&row, "resume")?;
            write.run(suspend, vec![]).await?;
            resumptions.extend(resume);
        }
        Ok(resumptions)
    }
}

impl Access {
    pub async fn migrate_to(&mut self, version: i64) -> Result<(), MigrateError> {
        match self {
            Self::Pool(pool) => pool.migrate_to(&MIGRATIONS, version).await,
            Self::Transaction { transaction, .. } => {
                transaction.migrate_to(&MIGRATIONS, version).await
            }
        }
    }
}
