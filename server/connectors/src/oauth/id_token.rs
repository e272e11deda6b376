//! Whether an ID token is the provider's, for this client and this attempt, and still good.

use bawwab_model::{JsonObject, SecretValue};
use bawwab_store::OauthClient;
use jsonwebtoken::{
    AlgorithmFamily, DecodingKey, Header, Validation, decode, decode_header,
    errors::{Error, ErrorKind},
    jwk::Jwk,
};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::Value;

const UNSIGNED: &str = "it is not signed with a key that the provider publishes";

/// Verifies an ID token, and returns its claims or why it is refused. One that came with a refresh
/// has no `nonce` to check.
pub fn verify(
    token: &SecretValue,
    published: &JsonObject,
    client: &OauthClient,
    nonce: Option<&str>,
) -> Result<JsonObject, String> {
    let (_, claims) = verify_signed(token, published, &client.issuer, &[&client.id])?;
    let text = |name: &str| claims.get(name).and_then(Value::as_str);
    if nonce.is_some() && text("nonce") != nonce {
        return Err("its nonce is not this attempt's".to_owned());
    } else if text("azp").is_some_and(|party| party != client.id) {
        return Err("it was issued to another client".to_owned());
    }
    Ok(claims)
}

/// Verifies a token's signature, issuer, audience and times.
#[expect(clippy::disallowed_methods, reason = "the token is opened to be verified")]
pub fn verify_signed(
    token: &SecretValue,
    published: &JsonObject,
    issuer: &str,
    audiences: &[&str],
) -> Result<(Header, JsonObject), String> {
    let token = token.0.expose_secret();
    let header = decode_header(token).map_err(|_| UNSIGNED)?;
    let mut validation = Validation::new(header.alg);
    validation.set_required_spec_claims(&["iss", "sub", "aud", "exp"]);
    validation.set_issuer(&[issuer]);
    validation.set_audience(audiences);
    validation.validate_nbf = true;

    let is_forged = |error: &Error| matches!(error.kind(), ErrorKind::InvalidSignature);
    let keys = keys_for(&header, published);
    let mut readings = keys.iter().map(|key| decode::<JsonObject>(token, key, &validation));
    let reading = readings.find(|reading| !reading.as_ref().is_err_and(is_forged));
    Ok((header, reading.ok_or(UNSIGNED)?.map_err(explain)?.claims))
}

/// Never a symmetric key: anyone could sign with one that is published.
fn keys_for(header: &Header, published: &JsonObject) -> Vec<DecodingKey> {
    let listed = published.get("keys").and_then(Value::as_array).into_iter().flatten();
    listed
        .filter_map(|key| Jwk::deserialize(key).ok())
        .filter(|key| header.kid.is_none() || key.common.key_id == header.kid)
        .filter_map(|key| DecodingKey::from_jwk(&key).ok())
        .filter(|key| key.family() == header.alg.family() && key.family() != AlgorithmFamily::Hmac)
        .collect()
}

fn explain(error: Error) -> String {
    match error.kind() {
        ErrorKind::ExpiredSignature => "it has expired".to_owned(),
        ErrorKind::ImmatureSignature => "it is not valid yet".to_owned(),
        ErrorKind::InvalidIssuer => "it is another issuer's".to_owned(),
        ErrorKind::InvalidAudience => "it is meant for another client".to_owned(),
        ErrorKind::MissingRequiredClaim(claim) => format!("it has no `{claim}`"),
        _ => format!("it cannot be read ({error})"),
    }
}
