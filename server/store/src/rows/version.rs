//! The versions of the rows that people edit.

use std::str::FromStr;

use bawwab_model::*;

use crate::{Column, Reader, Result, Table, workflows::StoredTrigger};

/// A row whose version rises with each change.
pub trait Versioned: Table {
    /// Returns the version, to read or to set.
    fn version_mut(&mut self) -> &mut u32;
}

/// Names one versioned row of a tenant's.
#[derive(Debug, Clone)]
pub enum RowName {
    Settings,
    SignOn,
    Other { table: &'static str, id: String },
}

macro_rules! versioned {
    ($($row:ty),*) => {
        $(impl Versioned for $row {
            fn version_mut(&mut self) -> &mut u32 {
                &mut self.version
            }
        })*

        impl RowName {
            /// Names the row that has this id, if rows of its kind have versions.
            pub fn of_id(id: &str) -> Option<Self> {
                None$(.or_else(|| Self::among::<$row>(id)))*
            }
        }
    };
}

versioned!(
    Agent,
    ApiKey,
    ApprovalPolicy,
    Connection,
    Connector,
    Engagement,
    Grant,
    HttpCredential,
    OrgNode,
    Project,
    RegisteredClient,
    SignOn,
    StoredTrigger,
    Stream,
    User,
    Webhook,
    Workflow
);

impl RowName {
    fn among<T: Table<Id: FromStr>>(id: &str) -> Option<Self> {
        id.parse::<T::Id>().ok().map(|id| Self::Other { table: T::NAME, id: id.to_string() })
    }
}

impl Reader {
    /// Reads a row's version, if there is such a row. A sign-on that is not set up has version 0.
    pub async fn version_of(&mut self, row: &RowName) -> Result<Option<u32>> {
        let tenant = self.tenant;
        match row {
            RowName::Settings => Ok(Some(self.settings().await?.version)),
            RowName::SignOn => {
                Ok(Some(self.find::<SignOn>(&tenant).await?.map_or(0, |it| it.version)))
            }
            RowName::Other { table, id } => {
                let sql = format!(
                    "SELECT version AS value FROM {table} WHERE tenant_id = $1 AND id = $2"
                );
                self.access.value(sql, vec![tenant.cell(), id.cell()]).await
            }
        }
    }
}
