//! Loading one connector into a snapshot: its tools, its connections, and the target of each.

use std::{sync::Arc, time::Duration};

use bawwab_connectors::Target;
use bawwab_model::{AuthKind, Connection, Connector, ConnectorId, SecretName};
use bawwab_policy::{ConnectionState, ConnectorState, LastInspection};
use bawwab_store::{
    EmbeddedCredentials, Filter, OauthSession, PastedDocument, Reader, Store, StoredSecret,
};

use super::{oauth::OauthState, snapshot::Snapshot};
use crate::result::Result;

impl Snapshot {
    /// Lists the connectors that take a credential from this secret.
    pub fn users_of(&self, secret: &SecretName) -> Vec<&Connector> {
        let users = self.config.connectors().filter(|state| {
            state.connector.system.git_secret() == Some(secret)
                || state.connections.iter().any(|it| it.connection.secret.as_ref() == Some(secret))
        });
        users.map(|state| &state.connector).collect()
    }

    /// Reloads one connector, or removes it if it was deleted.
    pub(super) async fn read_connector(
        &mut self,
        store: &Store,
        reader: &mut Reader,
        id: ConnectorId,
    ) -> Result<()> {
        self.exposed.remove_mut(&id);
        if let Some(known) = self.config.connector(id) {
            for state in &known.connections {
                self.targets.remove_mut(&state.connection.id);
                self.sign_ins.remove_mut(&state.connection.id);
            }
        }
        match reader.journaled_by::<Connector>("id", &id).await? {
            Some(connector) => self.put_connector(store, reader, connector).await?,
            None => self.config.remove_connector(id),
        }
        Ok(())
    }

    /// Loads a connector's tools, connections and credentials into the snapshot.
    pub(super) async fn put_connector(
        &mut self,
        store: &Store,
        reader: &mut Reader,
        connector: Connector,
    ) -> Result<()> {
        let own = Filter::by("connector_id", &connector.id);
        let tools = reader.journaled(own.clone()).await?;
        let document = reader.journaled_by::<PastedDocument>("id", &connector.id).await?;
        let document: Option<Arc<str>> = document.map(|it| it.source.into());
        let sealed = reader.journaled_by::<EmbeddedCredentials>("id", &connector.id).await?;
        let embedded = sealed.as_ref().map(|it| store.embedded(reader.tenant(), it));
        if let Some(sealed) = sealed {
            self.exposed.insert_mut(connector.id, sealed.exposed);
        }
        let mut owner = ConnectorState { connector, tools, connections: Vec::new() };
        for connection in reader.journaled::<Connection>(own).await? {
            let id = connection.id;
            let (state, target) = way_through(store, reader, &owner.connector, connection).await?;
            if owner.is_usable(&state) {
                let (document, embedded) = (document.clone(), embedded.clone());
                self.targets.insert_mut(id, Arc::new(Target { document, embedded, ..target }));
            }
            if let Some(session) = reader.journaled_by::<OauthSession>("id", &id).await? {
                self.sign_ins.insert_mut(id, OauthState::new(session));
            }
            owner.connections.push(state);
        }
        self.config.put_connector(owner);
        Ok(())
    }
}

/// Loads a connection's state, and the target that its calls are sent to.
async fn way_through(
    store: &Store,
    reader: &mut Reader,
    connector: &Connector,
    connection: Connection,
) -> Result<(ConnectionState, Target)> {
    let (tenant, system) = (reader.tenant(), &connector.system);
    let name = connection.secret.as_ref().filter(|_| system.auth_kind() != AuthKind::None);
    let secret = secret_named(reader, name).await?;
    let git_secret = match system.git_secret() {
        Some(own) => secret_named(reader, Some(own)).await?,
        None => secret.clone(),
    };
    let last_inspection = reader.journaled_by::<LastInspection>("id", &connection.id).await?;

    let credential = secret.as_ref().and_then(|it| store.credential(tenant, it, &system.origin()));
    let credential_set_at = credential.as_ref().and(secret).and_then(|it| it.set_at);
    let git_credential = system.git().zip(git_secret).and_then(|(git, secret)| {
        store.credential(tenant, &secret, &git.remote.address().origin())
    });
    let serves_git = git_credential.is_some() || system.has_anonymous_git();
    let target = Target {
        tenant,
        connector_id: connector.id,
        connection_id: connection.id,
        system: system.clone(),
        timeout: Duration::from_secs(connector.timeout_seconds.get().into()),
        max_concurrent_calls: connector.max_concurrent_calls,
        credential,
        document: None,
        embedded: None,
        git_credential,
        mask: Default::default(),
        account: None,
    };
    Ok((ConnectionState { connection, credential_set_at, serves_git, last_inspection }, target))
}

async fn secret_named(
    reader: &mut Reader,
    name: Option<&SecretName>,
) -> Result<Option<StoredSecret>> {
    let Some(name) = name else { return Ok(None) };
    Ok(reader.journaled_by::<StoredSecret>("name", name).await?)
}
