//! The credential that is given with a connection, and the secret that keeps it.

use bawwab_model::{
    AuthKind, Connection, ConnectionId, Connector, Credentials, FieldError, Flaw, Name, Password,
    SecretName, SecretValue,
};
use bawwab_store::{Change, Credential, Filter, StoredSecret};

use crate::{config::references::own_secret, result::Result};

/// Deletes a connection's own secret once nothing uses it, so that no credential is left behind
/// unseen.
pub(crate) async fn drop_own_secret(change: &mut Change, connection: ConnectionId) -> Result<()> {
    let name = own_secret(connection)?;
    let connectors = change.all::<Connector>(Filter::all()).await?;
    let is_for_git = connectors.iter().any(|it| it.system.git_secret() == Some(&name));
    if !is_for_git && change.count::<Connection>(Filter::by("secret", &name)).await? == 0 {
        change.delete_all::<StoredSecret>(Filter::by("name", &name)).await?;
    }
    Ok(())
}

/// Picks the one value in `credentials` that the connector's way of authenticating takes.
pub(crate) fn credential_for(
    connector: &Connector,
    credentials: Option<Credentials>,
    secret: Option<&SecretName>,
) -> Result<Option<SecretValue>, FieldError> {
    let auth_kind = connector.system.auth_kind();
    let needless = |field: &str| {
        FieldError::invalid(field, "has no use, since the connector's auth is `none`")
    };
    let Credentials { token, api_key, url, username, password } = match (credentials, secret) {
        (Some(_), Some(_)) => {
            return Err(FieldError::invalid("secret", "cannot be given with `credentials`"));
        }
        (None, Some(_)) if auth_kind == AuthKind::None => return Err(needless("secret")),
        (None, _) => return Ok(None),
        (Some(credentials), None) => credentials,
    };
    let is_login = username.is_some() || password.is_some();
    let value = match (auth_kind, token, api_key, url) {
        (AuthKind::Password, None, None, None) => return login(username, password).map(Some),
        (AuthKind::Password, ..) => {
            return Err(FieldError::invalid(
                "credentials",
                "must hold `username` and `password` alone",
            ));
        }
        _ if is_login => {
            let detail = format!("cannot be a login, since the connector's auth is `{auth_kind}`");
            return Err(FieldError::invalid("credentials", detail));
        }
        (AuthKind::None, None, None, None) => return Ok(None),
        (AuthKind::None, ..) => return Err(needless("credentials")),
        (AuthKind::Bearer | AuthKind::Oauth, Some(value), None, None)
        | (AuthKind::ApiKey, None, Some(value), None) => return Ok(Some(value)),
        (AuthKind::Url, None, None, Some(value)) => value,
        _ => {
            let key = if matches!(auth_kind, AuthKind::Bearer | AuthKind::Oauth) {
                "token".to_owned()
            } else {
                auth_kind.to_string()
            };
            let detail =
                format!("must hold `{key}` alone, since the connector's auth is `{auth_kind}`");
            return Err(FieldError::invalid("credentials", detail));
        }
    };
    let origin = connector.system.origin();
    match Credential::address_in(&value) {
        Ok(address) if address.origin() == origin => Ok(Some(value)),
        Ok(_) => Err(FieldError::invalid("credentials.url", format!("must be on {origin}"))),
        Err(flaw) => Err(flaw.at("credentials.url")),
    }
}

fn login(username: Option<Name>, password: Option<Password>) -> Result<SecretValue, FieldError> {
    let username = username.ok_or(Flaw::Required.at("credentials.username"))?;
    if username.contains(':') {
        return Err(FieldError::invalid("credentials.username", "must not contain a colon"));
    }
    Ok(Credential::login(&username, &password.ok_or(Flaw::Required.at("credentials.password"))?))
}

/// Deletes a connection, and its own secret if nothing else uses that.
pub(super) async fn remove_connection(change: &mut Change, connection: &Connection) -> Result<()> {
    change.revoke_sign_in_later(connection.id, &own_secret(connection.id)?).await?;
    change.delete(connection).await?;
    drop_own_secret(change, connection.id).await
}
