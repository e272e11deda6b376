//! A sign-on that is under way. Only its browser keeps it, so a stranger who begins one stores
//! nothing, and any instance can finish it.

use bawwab_model::{SignOn, TenantId, UserId};
use bawwab_store::Store;
use chrono::{DateTime, TimeDelta, Utc};
use serde_json::json;
use url::form_urlencoded::{Serializer, byte_serialize, parse};

use crate::result::Result;

/// How long a person has to come back from the provider.
pub const TIME_TO_SIGN_ON: TimeDelta = TimeDelta::minutes(10);
/// Once escaped. The cookie then stays within the 4 KiB that browsers keep.
const LONGEST_RETURN: usize = 3600;

/// The value of the browser's cookie. Believe none of it until its `state` has matched.
pub(super) struct Attempt(pub String);

/// Keyed hashes of an attempt, which nobody can make for another.
pub(super) struct Proofs {
    pub state: String,
    pub verifier: String,
    pub nonce: String,
}

impl Attempt {
    /// Starts an attempt, and drops a `return_to` that is too long for the cookie. `linking` is
    /// the signed-in user whose identity it is to become.
    pub fn begin(
        store: &Store,
        tenant: TenantId,
        return_to: Option<&str>,
        linking: Option<UserId>,
    ) -> Result<Self> {
        let return_to = return_to.filter(|path| {
            byte_serialize(path.as_bytes()).map(str::len).sum::<usize>() <= LONGEST_RETURN
        });
        let cookie = Serializer::new(String::new())
            .append_pair("tenant", &tenant.to_string())
            .append_pair("ends", &(store.clock.now() + TIME_TO_SIGN_ON).timestamp().to_string())
            .append_pair("random", &store.new_oauth_state()?)
            .extend_pairs(return_to.map(|path| ("return_to", path)))
            .extend_pairs(linking.map(|user| ("linking", user.to_string())))
            .finish();
        Ok(Self(cookie))
    }

    /// Returns the tenant that the attempt is for, or `None` once its time is up.
    pub fn tenant(&self, now: DateTime<Utc>) -> Option<TenantId> {
        let ends: i64 = self.field("ends")?.parse().ok()?;
        self.field("tenant").filter(|_| now.timestamp() < ends)?.parse().ok()
    }

    /// Returns the page that the person was on their way to.
    pub fn return_to(&self) -> Option<String> {
        self.field("return_to")
    }

    /// Returns the user who began it to link their identity, if one did.
    pub fn linking(&self) -> Option<UserId> {
        self.field("linking")?.parse().ok()
    }

    /// Derives the attempt's proofs. They cover the provider too, so that one provider's code never
    /// goes to the next.
    pub fn proofs(&self, store: &Store, sign_on: &SignOn) -> Proofs {
        let covered = json!([self.0, sign_on.issuer, sign_on.client_id]);
        let [state, verifier, nonce] = ["sign-on state", "sign-on verifier", "sign-on nonce"]
            .map(|purpose| store.keyring.hash(purpose, &covered));
        Proofs { state, verifier, nonce }
    }

    fn field(&self, name: &str) -> Option<String> {
        parse(self.0.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }
}
