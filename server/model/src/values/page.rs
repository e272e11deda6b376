//! Lists, a page at a time.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::PageSize;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Page<T> {
    pub data: Vec<T>,
    /// Pass it as `cursor` to get the next page. `null` on the last.
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    /// The first page of `rows`, which must hold at least one more if there is a next page.
    pub fn cut(mut rows: Vec<T>, paging: &Paging, cursor: impl Fn(&T) -> String) -> Self {
        let size = paging.limit.get() as usize;
        let has_more = rows.len() > size;
        rows.truncate(size);
        Self { next_cursor: rows.last().filter(|_| has_more).map(cursor), data: rows }
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { data: self.data.into_iter().map(convert).collect(), next_cursor: self.next_cursor }
    }

    pub fn try_map<U, E>(self, convert: impl FnMut(T) -> Result<U, E>) -> Result<Page<U>, E> {
        let data = self.data.into_iter().map(convert).collect::<Result<_, E>>()?;
        Ok(Page { data, next_cursor: self.next_cursor })
    }
}

#[derive(Debug, Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// From 1 to 200; 50 if left out.
    #[param(value_type = Option<u32>, minimum = 1, maximum = 200)]
    #[serde(default)]
    pub limit: PageSize,
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
}

/// A list that takes no filter.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoFilter {}
