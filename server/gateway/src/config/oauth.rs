//! What a snapshot knows of a connection's OAuth token.

use bawwab_connectors::Failure;
use bawwab_model::{Fault, OauthReport};
use bawwab_store::OauthSession;
use chrono::{DateTime, TimeDelta, Utc};

/// The longest time before a token's expiry at which it falls due for a refresh.
pub(crate) const LONGEST_MARGIN: TimeDelta = TimeDelta::seconds(60);

/// Returns when to refresh a token that is issued now and lasts for `life`.
pub(crate) fn refresh_time(now: DateTime<Utc>, life: Option<TimeDelta>) -> Option<DateTime<Utc>> {
    life.map(|life| now + life - (life / 10).min(LONGEST_MARGIN))
}

/// A connection's OAuth sign-in, as a snapshot keeps it.
pub(crate) struct OauthState {
    pub session: OauthSession,
    /// Calls queue here, so that only the first asks the database for the claim.
    pub turn: tokio::sync::Mutex<()>,
}

impl OauthState {
    pub fn new(session: OauthSession) -> Self {
        Self { session, turn: tokio::sync::Mutex::default() }
    }

    /// Describes the sign-in for REST, without its tokens.
    pub fn report(&self) -> OauthReport {
        let OauthSession { client, issued_at, missing_scopes, .. } = &self.session;
        OauthReport {
            issuer: client.issuer.clone(),
            client_id: client.id.clone(),
            issued_at: *issued_at,
            refreshable: self.session.is_renewable(),
            missing_scopes: missing_scopes.clone(),
        }
    }

    /// Returns the reason why no refresh is worth trying now, if there is one.
    pub fn obstacle(&self, now: DateTime<Utc>) -> Option<Failure> {
        let OauthSession { busy_until, fault, error, .. } = &self.session;
        let fault = match self.session.is_renewable() {
            true => fault.filter(|_| Some(now) < *busy_until)?,
            false => Fault::CredentialRejected,
        };
        let why = error.as_deref().unwrap_or("it gave no refresh token");
        Some(Failure::new(fault, format!("its OAuth provider did not renew the token: {why}")))
    }
}
