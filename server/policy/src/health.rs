//! Health: one word for a connection, and one for a connector's connections together.

use std::cmp::Reverse;

use bawwab_model::{ConnectorStatus, Fault, Health, HealthBasis, HealthReport};
use chrono::{DateTime, TimeDelta, Utc};

use crate::{ConnectionState, ConnectorState, LastInspection};

/// The time before which an inspection counts as stale.
#[derive(Debug, Clone, Copy)]
pub struct StaleBefore(DateTime<Utc>);

impl StaleBefore {
    /// Makes an inspection stale once it is three sweep intervals old.
    pub fn new(now: DateTime<Utc>, sweep_interval: TimeDelta) -> Self {
        Self(now - sweep_interval * 3)
    }
}

impl LastInspection {
    /// Returns the health that it shows.
    pub fn health(&self) -> Health {
        match self.fault {
            None if self.basis == HealthBasis::Document => Health::NeverChecked,
            None => Health::Connected,
            Some(Fault::CredentialRejected | Fault::CredentialUnusable) => Health::NeedsReauth,
            Some(_) => Health::Broken,
        }
    }
}

impl ConnectorState {
    /// Reports one connection's health, from its settings and its latest inspection.
    pub fn health_of(&self, state: &ConnectionState, stale: StaleBefore) -> HealthReport {
        let inspection = state.last_inspection.as_ref();
        let last_checked_at = inspection.map(|inspection| inspection.checked_at);
        if !state.connection.enabled {
            return HealthReport { last_checked_at, ..unchecked(Health::Disabled) };
        }
        let report = match inspection {
            _ if !self.has_credential(state) => unchecked(Health::NeedsCredentials),
            None => unchecked(Health::NeverChecked),
            Some(it) if it.health() == Health::NeverChecked => unchecked(Health::NeverChecked),
            Some(inspection) => HealthReport {
                health: inspection.health(),
                stale: inspection.checked_at <= stale.0,
                last_checked_at,
                last_error: inspection.error.clone(),
                last_error_code: inspection.fault,
            },
        };
        // It can still be checked, so that nobody enables it to learn that it is broken.
        match self.connector.status {
            ConnectorStatus::Disabled => {
                HealthReport { health: Health::Disabled, stale: false, ..report }
            }
            _ => report,
        }
    }

    /// Reports the connector's health: of its connections', the one that comes first in [`Health`].
    /// It is stale if any connection's is.
    pub fn health(&self, stale: StaleBefore) -> HealthReport {
        let reports = self.connections.iter().map(|state| self.health_of(state, stale));
        let any_stale = reports.clone().any(|report| report.stale);
        match reports.min_by_key(|it| (it.health, it.last_error_code.is_none(), Reverse(it.stale)))
        {
            Some(report) => HealthReport { stale: any_stale, ..report },
            None if self.connector.status == ConnectorStatus::Disabled => {
                unchecked(Health::Disabled)
            }
            None => unchecked(Health::NeedsCredentials),
        }
    }
}

fn unchecked(health: Health) -> HealthReport {
    HealthReport {
        health,
        stale: false,
        last_checked_at: None,
        last_error: None,
        last_error_code: None,
    }
}
