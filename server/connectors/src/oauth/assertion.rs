//! Identity assertions (ID-JAG): a provider's word that a client may act for a person at Bawwab.

use bawwab_model::{Code, Problem, SecretValue};
use chrono::{DateTime, Utc};
use serde_json::Value;

use super::id_token::verify_signed;
use crate::Egress;

const TYPE: &str = "oauth-id-jag+jwt";

/// What a verified assertion says.
pub struct Assertion {
    pub id: String,
    pub subject: String,
    pub client_id: String,
    /// Empty if it names none.
    pub resources: Vec<String>,
    pub expires_at: DateTime<Utc>,
}

impl Egress {
    /// Verifies that `issuer` made an assertion for `audience` alone.
    pub async fn verify_assertion(
        &self,
        token: &SecretValue,
        issuer: &str,
        audience: &str,
    ) -> Result<Assertion, Problem> {
        let refused =
            |why: &str| Code::SignOnDenied.because(format!("The assertion was refused: {why}."));
        let keys = self.published_keys(&self.discover_openid(issuer).await?).await?;
        // Clients take the audience from our metadata, and some add a slash to a bare origin.
        let audiences = [audience, &format!("{audience}/")];
        let (header, claims) =
            verify_signed(token, &keys, issuer, &audiences).map_err(|why| refused(&why))?;
        let kind = header.typ.unwrap_or_default().to_ascii_lowercase();
        let lacks = |name: &str| refused(&format!("it has no `{name}`"));
        let text = |name: &str| {
            claims.get(name).and_then(Value::as_str).map(str::to_owned).ok_or_else(|| lacks(name))
        };
        let time = |name: &str| {
            let seconds = claims.get(name).and_then(Value::as_i64);
            seconds.and_then(DateTime::from_timestamp_secs).ok_or_else(|| lacks(name))
        };
        if kind.trim_start_matches("application/") != TYPE {
            return Err(refused(&format!("its type is not `{TYPE}`")));
        } else if texts(claims.get("aud")).len() != 1 {
            return Err(refused("it is meant for others too"));
        }
        time("iat")?;
        Ok(Assertion {
            id: text("jti")?,
            subject: text("sub")?,
            client_id: text("client_id")?,
            resources: texts(claims.get("resource")),
            expires_at: time("exp")?,
        })
    }
}

fn texts(claim: Option<&Value>) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    match claim {
        Some(Value::Array(values)) => values.iter().map(text).collect(),
        one => one.map(text).into_iter().collect(),
    }
}
