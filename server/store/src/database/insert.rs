//! A statement that inserts several rows.

use std::fmt::Write;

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

    pub(super) fn rows(&self) -> &[Vec<Cell>] {
        &self.rows
    }

    /// Returns how many bytes its texts have.
    pub(super) fn size(&self) -> usize {
        let length = |cell: &Cell| if let Cell::Text(Some(text)) = cell { text.len() } else { 0 };
        self.rows.iter().flatten().map(length).sum()
    }

    /// Returns SQLite's statement for any one of its rows.
    pub(super) fn of_one_row(&self) -> String {
        [&self.start(), "(?", &",?".repeat(self.columns.len()), ") ", self.ending].concat()
    }

    /// Returns its SQL, and adds its values to `cells`.
    pub fn write(self, cells: &mut Vec<Cell>) -> String {
        let mut sql = self.start();
        cells.reserve(self.rows.len() * (self.columns.len() + 1));
        let mut before = "(";
        for row in self.rows {
            for cell in row {
                cells.push(cell);
                let _ = write!(sql, "{}${}", std::mem::replace(&mut before, ","), cells.len());
            }
            before = "), (";
        }
        sql + ") " + self.ending
    }

    fn start(&self) -> String {
        ["INSERT INTO ", self.table, " (tenant_id, ", &self.columns.join(", "), ") VALUES "]
            .concat()
    }
}
