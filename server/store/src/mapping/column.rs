//! How a value is kept in a column. There are two kinds, text and 64-bit integers, because both
//! databases treat those alike.

use bawwab_model::*;
use chrono::{DateTime, Utc};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use sqlx::{Decode, Postgres, Sqlite, Type, error::BoxDynError};

use crate::driver::Row;

pub use crate::driver::Cell;

pub trait Raw:
    Sized + Type<Sqlite> + for<'r> Decode<'r, Sqlite> + Type<Postgres> + for<'r> Decode<'r, Postgres>
{
    fn cell(raw: Option<Self>) -> Cell;
}

impl Raw for String {
    /// PostgreSQL refuses a NUL in text, and an agent must not be able to fail a shared commit.
    fn cell(raw: Option<Self>) -> Cell {
        Cell::Text(
            raw.map(|text| if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text }),
        )
    }
}

impl Raw for i64 {
    fn cell(raw: Option<Self>) -> Cell {
        Cell::Integer(raw)
    }
}

/// A value that is never null.
pub trait Stored: Sized {
    type Raw: Raw;

    fn to_raw(&self) -> Self::Raw;
    fn from_raw(raw: Self::Raw) -> Result<Self, BoxDynError>;
}

/// A value that a column can hold: a [`Stored`] value, or an `Option` of one.
pub trait Column: Sized {
    /// Converts the value for binding to a query.
    fn cell(&self) -> Cell;
    /// Reads the value from the column `name` of a row.
    fn read(row: &Row, name: &str) -> sqlx::Result<Self>;
}

impl<T: Stored> Column for T {
    fn cell(&self) -> Cell {
        Raw::cell(Some(self.to_raw()))
    }

    fn read(row: &Row, name: &str) -> sqlx::Result<Self> {
        Option::read(row, name)?.ok_or_else(|| unreadable(name, "it is null".into()))
    }
}

impl<T: Stored> Column for Option<T> {
    fn cell(&self) -> Cell {
        Raw::cell(self.as_ref().map(T::to_raw))
    }

    fn read(row: &Row, name: &str) -> sqlx::Result<Self> {
        let raw: Option<T::Raw> = row.get(name)?;
        raw.map(T::from_raw).transpose().map_err(|source| unreadable(name, source))
    }
}

fn unreadable(name: &str, source: BoxDynError) -> sqlx::Error {
    sqlx::Error::ColumnDecode { index: name.to_owned(), source }
}

macro_rules! stored {
    ($raw:ty, $to_raw:expr, $from_raw:expr; $($name:ty),* $(,)?) => {$(
        impl $crate::mapping::column::Stored for $name {
            type Raw = $raw;

            fn to_raw(&self) -> $raw {
                let to_raw: fn(&Self) -> $raw = $to_raw;
                to_raw(self)
            }

            fn from_raw(raw: $raw) -> Result<Self, sqlx::error::BoxDynError> {
                let from_raw: fn($raw) -> Result<Self, sqlx::error::BoxDynError> = $from_raw;
                from_raw(raw)
            }
        }
    )*};
}
pub(crate) use stored;

stored!(String, |value| value.to_string(), |text| Ok(text.parse()?);
    String, Value, AuthHeader, AuthPrefix, BaseUrl, Comment, Email, Name, Pattern, Role, SecretName, Slug,

    AccountId, ClientId, GroupId, AgentId, ApiKeyId, ApprovalId, ApprovalPolicyId, AuditId, CallId, ConnectionId, ConnectorId, DeliveryId,
    EmailId, EngagementId, ExecutionId, GrantId, HttpCredentialId, NodeId, ProjectId, QuestionId, RunId,
    SecretId, SimulationId, StandingApprovalId, StepId, StopId, StreamId, TenantId, TokenId, ToolId, TriggerId, UserId, WebhookId, WorkflowId,

    AccountStatus, AgentStatus, ApprovalStatus, Code, ConnectorStatus, DeliveryStatus, Effect, Event, HealthBasis,
    ExecutionStatus, Fault, Hold, HttpAuthKind, Language, NodeKind, QuestionStatus, RecordedOutcome,
    RiskTier,
    SignatureScheme, Source, StandingStatus, StepType, StreamFormat, ToolPolicy, UserStatus, WebhookFormat,
);

stored!(String, |value| json!(value).to_string(), |text| Ok(serde_json::from_str(&text)?);
    JsonObject, Actor, Budget, EarlierCall, ElicitationModes, ManifestVersion, People, Requester, Roles, Rule, ScimUser,
    SignedInClient, Simulation, System, ToolDefinition, Trace, VaultReference,
);

impl<T: Serialize + DeserializeOwned> Stored for Vec<T> {
    type Raw = String;

    fn to_raw(&self) -> String {
        json!(self).to_string()
    }

    fn from_raw(text: String) -> Result<Self, BoxDynError> {
        Ok(serde_json::from_str(&text)?)
    }
}

stored!(i64, |number| number.get().into(), |number| Ok(number.to_string().parse()?);
    CallsPerMinute, ConcurrentCalls, HoldSeconds, Quorum, RetentionDays, SlaSeconds, TimeoutSeconds,
);
stored!(i64, |number| *number, Ok; i64);
stored!(i64, |number| (*number).into(), |number| Ok(number.try_into()?); u32);
stored!(i64, |flag| (*flag).into(), |number| Ok(number != 0); bool);
stored!(i64, DateTime::timestamp_micros, |micros| {
    Ok(DateTime::from_timestamp_micros(micros).ok_or("the time is out of range")?)
}; DateTime<Utc>);
