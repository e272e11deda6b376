//! The origins that a connector's secrets go to. Its git remote gets a secret of its own, or else
//! the connection's.

use bawwab_model::{Connector, SecretName, System};
use bawwab_store::{Filter, Reader};

use crate::result::Result;

/// Lists the origins that a connection's secret goes to, with the connector's own first.
pub(crate) fn connection_origins(system: &System) -> Vec<String> {
    let sharing = system.git().filter(|git| git.secret.is_none());
    let remote = sharing.map(|git| git.remote.address().origin());
    let mut origins: Vec<String> = [system.origin()].into_iter().chain(remote).collect();
    origins.dedup();
    origins
}

/// Lists the connectors whose git settings name this secret.
pub(super) async fn git_users(reader: &mut Reader, name: &SecretName) -> Result<Vec<Connector>> {
    let mut connectors: Vec<Connector> = reader.all(Filter::all()).await?;
    connectors.retain(|it| it.system.git().is_some_and(|git| git.secret.as_ref() == Some(name)));
    Ok(connectors)
}
