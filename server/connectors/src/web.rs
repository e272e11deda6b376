//! What remote agents and imported APIs share: a JSON exchange that may present the credential.

use reqwest::{RequestBuilder, Response, header::ACCEPT};
use serde_json::Value;
use url::Url;

use crate::{Auth, Egress, Failure, HttpAnswer, Target};

impl Egress {
    /// Fetches a document as JSON, or else as text. `what` names it in a failure.
    pub(crate) async fn document(
        &self,
        what: &str,
        url: &Url,
        target: &Target,
        auth: Option<Auth>,
        most_mib: usize,
    ) -> Result<Value, Failure> {
        // An import's credential is bound to its base URL, which a redirect could leave.
        let client = match auth.is_some() && target.system.openapi().is_some() {
            true => self.unredirected_client_for(url).await?,
            false => self.client_for(url).await?,
        };
        let request = client.get(url.clone()).timeout(target.inspection_timeout());
        match HttpAnswer::read(start(request, auth).await?, most_mib).await? {
            HttpAnswer { status: 200, body, .. } => Ok(body),
            HttpAnswer { status, .. } => {
                Err(Failure::of_status(status, format!("it answered HTTP {status} for {what}")))
            }
        }
    }
}

/// Sends the request with the credential. The answer is not masked here: `Connectors` does that.
pub(crate) async fn send(
    request: RequestBuilder,
    auth: Option<Auth>,
) -> Result<HttpAnswer, Failure> {
    HttpAnswer::read(start(request, auth).await?, HttpAnswer::MOST_MIB).await
}

async fn start(request: RequestBuilder, auth: Option<Auth>) -> Result<Response, Failure> {
    let mut request = request.header(ACCEPT, "application/json, */*;q=0.5");
    if let Some(auth) = auth {
        let (name, value) = auth.header()?;
        request = request.header(name, value);
    }
    request.send().await.map_err(|error| Failure::from(&error))
}
