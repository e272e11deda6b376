//! The part of a query's result that Bawwab keeps.

use serde::Serialize;
use serde_json::Value;

pub const MOST_BYTES: usize = 1 << 20;

/// The first rows of a result, up to `max_rows` and [`MOST_BYTES`].
#[derive(Serialize)]
pub struct Page {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    pub truncated: bool,
    #[serde(skip)]
    max_rows: usize,
    #[serde(skip)]
    bytes: usize,
}

impl Page {
    pub fn new(columns: Vec<String>, max_rows: usize) -> Self {
        Self { columns, rows: Vec::new(), truncated: false, max_rows, bytes: 0 }
    }

    /// Keeps the row if it fits, and otherwise marks the page as truncated.
    pub fn offer(&mut self, row: Vec<Value>) {
        self.bytes += row.iter().map(|value| value.to_string().len() + 1).sum::<usize>();
        self.truncated = self.rows.len() == self.max_rows || self.bytes > MOST_BYTES;
        if !self.truncated {
            self.rows.push(row);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_row_that_is_left_out_truncates() {
        let mut page = Page::new(Vec::new(), 1);
        page.offer(vec![1.into()]);
        assert!(!page.truncated);
        page.offer(vec![2.into()]);
        assert_eq!((page.rows.len(), page.truncated), (1, true));
    }

    #[test]
    fn wide_rows_fill_a_page_early() {
        let mut page = Page::new(Vec::new(), 10);
        page.offer(vec!["x".repeat(MOST_BYTES / 2).into()]);
        page.offer(vec!["x".repeat(MOST_BYTES / 2).into()]);
        assert_eq!((page.rows.len(), page.truncated), (1, true));
    }
}
