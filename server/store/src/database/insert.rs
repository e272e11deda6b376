//! A statement that inserts several rows.

use super::Dialect;
use crate::{Table, mapping::column::Cell};

/// Each number of rows is a prepared statement of its own, and a connection keeps a hundred.
const ROWS_AT_ONCE: usize = 32;

#[derive(Clone)]
pub(crate) struct Insert {
    table: &'static str,
    columns: &'static [&'static str],
    rows: Vec<Vec<Cell>>,
    ending: &'static str,
}

impl Insert {
    /// Makes as many statements as the rows need. `ending` follows each, to say what happens on a
    /// conflict.
    pub fn of<T: Table>(
        rows: impl IntoIterator<Item = Vec<Cell>>,
        ending: &'static str,
    ) -> Vec<Self> {
        let (mut rows, mut all) = (rows.into_iter().peekable(), Vec::new());
        while rows.peek().is_some() {
            let rows = rows.by_ref().take(ROWS_AT_ONCE).collect();
            all.push(Self { table: T::NAME, columns: T::COLUMNS, rows, ending });
        }
        all
    }

    /// Returns its SQL, and adds its values to `cells`.
    pub fn write(self, dialect: &Dialect, cells: &mut Vec<Cell>) -> String {
        let (table, columns) = (self.table, self.columns.join(", "));
        let mut sql = format!("INSERT INTO {table} (tenant_id, {columns}) VALUES ");
        cells.reserve(self.rows.len() * (self.columns.len() + 1));
        let mut before = "(";
        for row in self.rows {
            for cell in row {
                cells.push(cell);
                sql.push_str(std::mem::replace(&mut before, ","));
                (dialect.parameter)(&mut sql, cells.len());
            }
            before = "), (";
        }
        sql + ") " + self.ending
    }
}
