//! Reading one tenant's rows.

use std::{any::Any, str::FromStr, sync::Arc};

use bawwab_model::{FieldError, Page, Paging, Problem, TenantId};
use chrono::{DateTime, Utc};

use crate::{Column, Error, Filter, Keyring, Result, Store, Table, database::Access};

/// Reads one tenant's rows, and no other's.
pub struct Reader {
    pub(crate) tenant: TenantId,
    pub(crate) access: Access,
    pub(crate) keyring: Arc<Keyring>,
    /// What its user last made of this transaction's own changes, to build on.
    pub previewed: Option<Arc<dyn Any + Send + Sync>>,
}

impl Store {
    /// Returns a reader whose every query sees the latest commits.
    pub fn read(&self, tenant: TenantId) -> Reader {
        self.reader(tenant, self.database.read())
    }

    /// Returns a reader that sees the tenant at one moment, however many queries it makes.
    pub async fn read_at_once(&self, tenant: TenantId) -> Result<Reader> {
        Ok(self.reader(tenant, self.database.snapshot().await?))
    }

    pub(crate) fn reader(&self, tenant: TenantId, access: Access) -> Reader {
        Reader { tenant, access, keyring: self.keyring.clone(), previewed: None }
    }

    /// Reads across tenants, for when the tenant is the question: whose session this is,
    /// or who has work that is due.
    pub async fn locate<T: Table>(&self, filter: Filter) -> Result<Vec<(TenantId, T)>> {
        let (sql, cells) = filter.select::<T>();
        let rows = self.database.read().fetch(sql, cells).await?;
        let located =
            rows.iter().map(|row| Ok((Column::read(row, "tenant_id")?, T::from_row(row)?)));
        located.collect()
    }

    /// Counts the rows that match in all tenants, for the operator's metrics.
    pub async fn count_across_tenants<T: Table>(&self, filter: Filter) -> Result<u32> {
        let (sql, cells) = filter.count::<T>();
        Ok(self.database.read().value(sql, cells).await?.unwrap_or(0))
    }
}

impl Reader {
    /// Returns the tenant whose rows it reads.
    pub fn tenant(&self) -> TenantId {
        self.tenant
    }

    /// Reads every row that matches.
    pub async fn all<T: Table>(&mut self, filter: Filter) -> Result<Vec<T>> {
        let (sql, cells) = self.own(filter).select::<T>();
        let rows = self.access.fetch(sql, cells).await?;
        Ok(rows.iter().map(T::from_row).collect::<sqlx::Result<_>>()?)
    }

    /// Reads the first row that matches, if any does.
    pub async fn first<T: Table>(&mut self, filter: Filter) -> Result<Option<T>> {
        Ok(self.all(filter.limit(1)).await?.pop())
    }

    /// Reads the first row that matches, or fails with [`Error::NotFound`].
    pub async fn one<T: Table>(&mut self, filter: Filter) -> Result<T> {
        self.first(filter).await?.ok_or(Error::NotFound(T::NOUN))
    }

    /// Reads the row with this id, if there is one.
    pub async fn find<T: Table>(&mut self, id: &T::Id) -> Result<Option<T>> {
        self.first(Filter::by("id", id)).await
    }

    /// Reads the row with this id, or fails with [`Error::NotFound`].
    pub async fn get<T: Table>(&mut self, id: &T::Id) -> Result<T> {
        self.one(Filter::by("id", id)).await
    }

    /// Counts the rows that match.
    pub async fn count<T: Table>(&mut self, filter: Filter) -> Result<u32> {
        let (sql, cells) = self.own(filter).count::<T>();
        Ok(self.access.value(sql, cells).await?.unwrap_or(0))
    }

    /// Reads one page of the rows that match. Its cursor is a row's id.
    pub async fn page<T>(&mut self, filter: Filter, paging: &Paging) -> Result<Page<T>, Problem>
    where
        T: Table<Id: FromStr + Clone>,
    {
        self.page_by(filter, paging, |row: &T| row.id().clone()).await
    }

    /// `key` gives the value that `filter` orders by, which also serves as the cursor.
    pub(crate) async fn page_by<T: Table, K: Column + FromStr + ToString>(
        &mut self,
        mut filter: Filter,
        paging: &Paging,
        key: impl Fn(&T) -> K,
    ) -> Result<Page<T>, Problem> {
        if let Some(cursor) = &paging.cursor {
            filter = filter.past(&cursor.parse::<K>().map_err(|_| foreign_cursor())?);
        }
        let rows = self.all(filter.limit(paging.limit.get() + 1)).await?;
        Ok(Page::cut(rows, paging, |row| key(row).to_string()))
    }

    /// For a `filter` that orders by a time, and then by what tells apart the rows of one instant.
    pub(crate) async fn page_by_time<T: Table, K: Column + FromStr + ToString>(
        &mut self,
        mut filter: Filter,
        paging: &Paging,
        key: fn(&T) -> (DateTime<Utc>, K),
    ) -> Result<Page<T>, Problem> {
        if let Some(cursor) = &paging.cursor {
            let (micros, rest) = parse_time_cursor::<K>(cursor)?;
            filter = filter.past_all(vec![micros.cell(), rest.cell()]);
        }
        let rows: Vec<T> = self.all(filter.limit(paging.limit.get() + 1)).await?;
        Ok(Page::cut(rows, paging, |row| {
            let (at, rest) = key(row);
            time_cursor(at, rest)
        }))
    }

    pub(crate) fn own(&self, filter: Filter) -> Filter {
        filter.and("tenant_id", &self.tenant)
    }
}

/// Returns the error for a cursor that another list gave.
pub fn foreign_cursor() -> FieldError {
    FieldError::invalid("cursor", "did not come from this list")
}

pub(crate) fn time_cursor(at: DateTime<Utc>, rest: impl ToString) -> String {
    [at.timestamp_micros().to_string(), rest.to_string()].join("-")
}

pub(crate) fn parse_time_cursor<K: FromStr>(cursor: &str) -> Result<(i64, K), FieldError> {
    let (micros, rest) = cursor.split_once('-').ok_or_else(foreign_cursor)?;
    micros.parse().ok().zip(rest.parse().ok()).ok_or_else(foreign_cursor)
}
