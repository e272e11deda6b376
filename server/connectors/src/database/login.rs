//! What a driver is given to connect with.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use bawwab_model::{DatabaseSystem, Fault};
use secrecy::{ExposeSecret, SecretString};

use crate::{failure::Failure, target::Target};

pub const LONGEST_CONNECT: Duration = Duration::from_secs(10);

/// A database's user name and password, opened from the connection's credential.
pub struct Login {
    pub username: String,
    password: SecretString,
}

#[expect(clippy::disallowed_methods, reason = "the login is opened to be sent to its database")]
impl Login {
    pub fn of(target: &Target) -> Result<Self, Failure> {
        let unusable =
            || Failure::new(Fault::CredentialUnusable, "it needs a user name and a password");
        let login = target.credential.as_ref().ok_or_else(unusable)?.open_login()?;
        let (username, password) = login.ok_or_else(unusable)?;
        Ok(Self { username, password })
    }

    pub fn password(&self) -> &str {
        self.password.expose_secret()
    }
}

/// All that a driver needs to open a session.
pub struct Dial<'a> {
    pub system: &'a DatabaseSystem,
    /// The system's own, or the one that it redirected to.
    pub host: &'a str,
    pub address: SocketAddr,
    pub login: &'a Login,
    pub private_ca: Option<Arc<[u8]>>,
    /// The first allowed schema.
    pub schema: &'a str,
    pub statement_timeout: Duration,
}
