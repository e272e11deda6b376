//! The signature of an event that a system sends to a trigger.

use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_model::{Code, Problem, SecretValue, SignatureScheme};
use bawwab_store::Credential;
use bytes::Bytes;
use chrono::{DateTime, Utc};
use hmac::{Hmac, KeyInit, Mac};
use http::HeaderMap;
use secrecy::{ExposeSecret, SecretString};
use sha2::Sha256;

const WINDOW_SECONDS: u64 = 300;
const SHORTEST_KEY: usize = 16;

/// An event as it arrived at a trigger, before its signature is verified.
pub struct SignedEvent {
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl SignedEvent {
    /// Verifies the signature, and returns what each delivery of this event has in common. Only
    /// signed bytes go into that.
    pub fn verify(
        &self,
        scheme: SignatureScheme,
        secret: &Credential,
        now: DateTime<Utc>,
    ) -> Result<String, Problem> {
        let signer = signer(scheme, &secret.open()?).ok_or_else(mismatch)?;
        match scheme {
            SignatureScheme::Standard => self.verify_standard(signer, now),
            SignatureScheme::Github => self.verify_github(signer),
        }
    }

    fn verify_standard(&self, signer: Hmac<Sha256>, now: DateTime<Utc>) -> Result<String, Problem> {
        let (id, timestamp) = (self.header("webhook-id")?, self.header("webhook-timestamp")?);
        let signed = signer.chain_update(format!("{id}.{timestamp}.")).chain_update(&self.body);
        // A sender that is changing its secret signs with both.
        let is_signed = self
            .header("webhook-signature")?
            .split(' ')
            .filter_map(|it| BASE64_STANDARD.decode(it.strip_prefix("v1,")?).ok())
            .any(|signature| signed.clone().verify_slice(&signature).is_ok());
        let age = timestamp.parse::<i64>().map(|sent| sent.abs_diff(now.timestamp()));
        match age {
            _ if !is_signed => Err(mismatch()),
            Ok(..=WINDOW_SECONDS) => Ok(id.to_owned()),
            _ => Err(Code::BadSignature.because(format!(
                "`webhook-timestamp` must be within {WINDOW_SECONDS} seconds of now."
            ))),
        }
    }

    /// GitHub signs neither a time nor its delivery's id, so an event is known by its body.
    fn verify_github(&self, signer: Hmac<Sha256>) -> Result<String, Problem> {
        let digits = self.header("x-hub-signature-256")?.strip_prefix("sha256=");
        let signature = digits.and_then(|it| hex::decode(it).ok()).ok_or_else(mismatch)?;
        signer.chain_update(&self.body).verify_slice(&signature).map_err(|_| mismatch())?;
        Ok(String::from_utf8_lossy(&self.body).into_owned())
    }

    fn header(&self, name: &str) -> Result<&str, Problem> {
        let value = self.headers.get(name).and_then(|value| value.to_str().ok());
        let missing = || Code::BadSignature.because(format!("The header `{name}` is missing."));
        value.filter(|value| !value.is_empty()).ok_or_else(missing)
    }
}

/// Whether the secret has the scheme's form, and is too long to guess.
pub fn can_sign(scheme: SignatureScheme, secret: &SecretValue) -> bool {
    signer(scheme, &secret.0).is_some()
}

#[expect(clippy::disallowed_methods, reason = "the secret is opened to check a signature")]
fn signer(scheme: SignatureScheme, secret: &SecretString) -> Option<Hmac<Sha256>> {
    let secret = secret.expose_secret();
    let key = match scheme {
        SignatureScheme::Standard => {
            BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap_or(secret)).ok()?
        }
        SignatureScheme::Github => secret.as_bytes().to_vec(),
    };
    Hmac::new_from_slice(&key).ok().filter(|_| key.len() >= SHORTEST_KEY)
}

fn mismatch() -> Problem {
    Code::BadSignature.because("The signature does not match this body and the trigger's secret.")
}

#[cfg(test)]
mod tests {
    use http::{HeaderName, HeaderValue};

    use super::*;

    fn event(headers: &[(&'static str, &'static str)], body: &'static str) -> SignedEvent {
        let headers = headers
            .iter()
            .map(|&(name, it)| (HeaderName::from_static(name), HeaderValue::from_static(it)));
        SignedEvent { headers: headers.collect(), body: Bytes::from_static(body.as_bytes()) }
    }

    #[test]
    fn the_example_of_standard_webhooks_verifies_within_its_window() {
        let secret = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw".into();
        let signer = signer(SignatureScheme::Standard, &secret).unwrap();
        let headers = [
            ("webhook-id", "msg_p5jXN8AQM9LWM0D4loKWxJek"),
            ("webhook-timestamp", "1614265330"),
            ("webhook-signature", "v1,AAAA v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="),
        ];
        let event = event(&headers, r#"{"test": 2432232314}"#);
        for (later, is_taken) in [(0, true), (300, true), (301, false), (-301, false)] {
            let now = DateTime::from_timestamp(1_614_265_330 + later, 0).unwrap();
            assert_eq!(event.verify_standard(signer.clone(), now).is_ok(), is_taken, "{later}");
        }
    }

    #[test]
    fn the_example_of_github_verifies_for_its_body_alone() {
        let signer = signer(SignatureScheme::Github, &"It's a Secret to Everybody".into()).unwrap();
        let signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
        let headers = [("x-hub-signature-256", signature)];
        assert!(event(&headers, "Hello, World!").verify_github(signer.clone()).is_ok());
        assert!(event(&headers, "Hello, World?").verify_github(signer).is_err());
    }

    #[test]
    fn a_fuzzed_header_verifies_only_while_it_holds_the_signature() {
        let signer = signer(SignatureScheme::Github, &"a key of the test's own".into()).unwrap();
        let sign = |text: &str| signer.clone().chain_update(text).finalize().into_bytes().to_vec();
        let standard = format!("v1,{}", BASE64_STANDARD.encode(sign("id.0.{}")));
        let github = format!("sha256={}", hex::encode(sign("{}")));
        bawwab_fuzz::texts(&[format!("v1,AAAA {standard}"), github.clone()], |sent| {
            let Ok(value) = HeaderValue::from_str(sent) else { return };
            let mut event = event(&[("webhook-id", "id"), ("webhook-timestamp", "0")], "{}");
            event.headers.insert("webhook-signature", value.clone());
            event.headers.insert("x-hub-signature-256", value);
            let is_signed = sent.is_ascii() && sent.split(' ').any(|word| word == standard);
            let verified = event.verify_standard(signer.clone(), DateTime::UNIX_EPOCH);
            assert_eq!(verified.is_ok(), is_signed);
            assert_eq!(event.verify_github(signer.clone()).is_ok(), sent == github);
        });
    }
}
