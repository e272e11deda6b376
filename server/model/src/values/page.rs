//! Paging for lists.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::PageSize;

/// One page of a list.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Page<T> {
    pub data: Vec<T>,
    /// The `cursor` that gets the next page. `null` on the last page.
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    /// Cuts `rows` down to one page. Fetch one row more than the limit, since that is how it knows
    /// that there is a next page.
    pub fn cut(mut rows: Vec<T>, paging: &Paging, cursor: impl Fn(&T) -> String) -> Self {
        let size = paging.limit.get() as usize;
        let has_more = rows.len() > size;
        rows.truncate(size);
        Self { next_cursor: rows.last().filter(|_| has_more).map(cursor), data: rows }
    }

    /// Converts each item, and keeps the cursor.
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { data: self.data.into_iter().map(convert).collect(), next_cursor: self.next_cursor }
    }

    /// Converts each item and keeps the cursor, or returns the first error.
    pub fn try_map<U, E>(self, convert: impl FnMut(T) -> Result<U, E>) -> Result<Page<U>, E> {
        let data = self.data.into_iter().map(convert).collect::<Result<_, E>>()?;
        Ok(Page { data, next_cursor: self.next_cursor })
    }
}

/// The query parameters that choose a page of a list.
#[derive(Debug, Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The most items to return, from 1 to 200. 50 if left out.
    #[param(value_type = Option<u32>, minimum = 1, maximum = 200)]
    #[serde(default)]
    pub limit: PageSize,
    /// The `next_cursor` of the previous page.
    pub cursor: Option<String>,
}

/// The filter of a list that has none. It refuses every parameter.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoFilter {}
