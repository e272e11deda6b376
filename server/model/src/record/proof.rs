//! The Merkle log of calls, and what it proves.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

/// The tenant's log of calls, as it is now.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct CallLog {
    /// The log's name. A restore starts a log with a new one.
    pub origin: String,
    /// How many entries it has.
    pub size: u64,
    /// A signed checkpoint, in the C2SP format. Keep it elsewhere, to show later that the log was
    /// not put back.
    pub checkpoint: String,
    /// Every public key that has signed one of the tenant's logs, with the current one first.
    pub keys: Vec<String>,
    /// Where anyone can fetch `keys`, one on each line.
    pub keys_url: String,
}

/// Which two sizes of the current log to prove consistent.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ConsistencyQuery {
    /// The size in the older checkpoint.
    pub from: u64,
    /// The size in the newer one.
    pub to: u64,
}

/// RFC 9162's proof that one checkpoint extends another.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ConsistencyProof {
    /// Hashes in base64.
    pub proof: Vec<String>,
}

/// Proof that a call is in the log. It can be checked offline, with only the log's public key.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CallReceipt {
    /// The log's leaf: JSON text that describes the call, and has a digest of each of its values.
    pub statement: String,
    /// This, `result` and `detail` are `null` if the call has none, or you may not read it.
    pub arguments: Option<SaltedValue>,
    pub result: Option<SaltedValue>,
    pub detail: Option<SaltedValue>,
    /// The leaf's place in the log, from 0.
    pub index: u64,
    /// RFC 9162's inclusion proof, as hashes in base64.
    pub proof: Vec<String>,
    /// The signed checkpoint that the proof leads to.
    pub checkpoint: String,
}

/// A value that a statement has only the digest of.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SaltedValue {
    /// 32 bytes in base64. The digest is the SHA-256 of these and then `json`.
    pub salt: String,
    /// The value, as JSON text.
    pub json: String,
}
