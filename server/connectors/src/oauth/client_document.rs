//! Fetching the metadata document of a client that signs in to Bawwab.

use bawwab_model::{Address, JsonObject};

use super::{Answer, PATIENCE};
use crate::{Egress, Failure};

impl Egress {
    /// Fetches a client's document. It follows no redirect, since the URL is the client's identity.
    pub async fn client_document(&self, url: &Address) -> Result<JsonObject, Failure> {
        let request = self.unredirected_client_for(url).await?.get(url.as_str()).timeout(PATIENCE);
        match Answer::to(request).await? {
            Answer { status, body } if status == 200 => Ok(body),
            Answer { status, .. } => Err(Failure::declined(format!("it answered HTTP {status}"))),
        }
    }
}
