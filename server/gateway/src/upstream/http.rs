//! The HTTP APIs that workflows' requests go to.

use std::time::Duration;

use bawwab_connectors::{Auth, HttpApi};
use bawwab_model::{Code, HttpCredential, HttpCredentialId};
use bawwab_store::{Filter, Reader, StoredSecret};

use super::{Upstream, failure::explain};
use crate::result::Result;

impl Upstream {
    /// Loads the API that an HTTP credential is for. The credential's value stays sealed.
    pub(crate) async fn http_api(
        &self,
        reader: &mut Reader,
        id: HttpCredentialId,
        timeout: Duration,
    ) -> Result<HttpApi> {
        let unusable =
            || Code::NoConnection.because("The HTTP credential is gone, or has no value.");
        let HttpCredential {
            kind, auth_header: header, auth_prefix: prefix, base_url, secret, ..
        } = reader.find::<HttpCredential>(&id).await?.ok_or_else(unusable)?;
        let secret: StoredSecret = reader.one(Filter::by("name", &secret)).await?;
        let credential = self.store.credential(reader.tenant(), &secret, &base_url.origin());
        let credential = self.connectors.vault.fetch(credential.ok_or_else(unusable)?).await;
        let auth =
            Auth { kind, header, prefix, credential: credential.map_err(|it| explain(&it))? };
        Ok(HttpApi { base_url, auth: Some(auth), timeout })
    }
}
