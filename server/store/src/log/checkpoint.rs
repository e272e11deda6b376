//! Checkpoints, in the C2SP formats `tlog-checkpoint` and `signed-note`.
//!
//! The signing key is derived from the current secret key, so a rotation replaces it. Earlier keys
//! stay published, and what they signed stays valid.

use bawwab_model::{ConsistencyProof, ConsistencyQuery, FieldError, Problem, TenantId, trim};
use ed25519_dalek::{Signer as _, SigningKey};
use signed_note::{
    Note, Signature, StandardVerifier, Verifier, VerifierList, new_ed25519_verifier_key,
};
use tlog_tiles::{Checkpoint, Hash, prove_tree};

use super::head::{Log, Logs};
use crate::{Error, Reader, Result, Store, keys::secret_key::SecretKey};

/// Starts the line that has the length and the last hash of the tenant's audit log.
pub(super) const AUDIT: &str = "audit ";

/// Why a checkpoint or a receipt proves nothing.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unproven {
    #[error("the key is not of the form `name+hash+key`")]
    MalformedKey,
    #[error("its checkpoint is malformed")]
    MalformedCheckpoint,
    #[error("its checkpoint is not signed by any of the log's keys")]
    NotSigned,
    #[error("its statement is not in the log that the checkpoint describes")]
    NotInLog,
    #[error("its statement is of a format that this release does not know")]
    UnknownFormat,
    #[error("its `{0}` is not what the statement has a digest of")]
    OtherValue(&'static str),
}

/// The current log's name and size, with its signed checkpoint.
pub struct SignedLog {
    pub origin: String,
    pub size: u64,
    pub checkpoint: String,
}

impl Store {
    /// Signs a checkpoint of the current log. It also names the end of the audit log, so that one
    /// kept checkpoint shows if either was put back.
    pub async fn checkpoint(&self, tenant: TenantId) -> Result<SignedLog> {
        self.log_calls(tenant).await?;
        let mut reader = self.read_at_once(tenant).await?;
        let (logs, audit) =
            (reader.head::<Logs>().await?, self.read_head(&mut reader.access, tenant).await?);
        let more = format!("{AUDIT}{} {}\n", audit.sequence, audit.hash);
        let checkpoint = reader.sign(&logs, &logs.current, &more)?;
        Ok(SignedLog { origin: logs.current.origin, size: logs.current.size, checkpoint })
    }

    /// Lists the public keys of every tenant's logs, in a store that may be only inspected.
    pub async fn all_log_keys(&self) -> Result<Vec<String>> {
        self.read_record_secret().await?;
        let mut keys = Vec::new();
        for (tenant, _) in self.tenant_names().await? {
            keys.extend(self.read(tenant).log_keys().await?);
        }
        Ok(keys)
    }
}

impl Reader {
    /// Lists the public keys of the tenant's logs, with the one that signs now first.
    pub async fn log_keys(&mut self) -> Result<Vec<String>> {
        let (logs, keys) = (self.head::<Logs>().await?, self.keyring.keys());
        let mut all = Vec::new();
        for log in logs.all().rev() {
            for key in
                [&keys.current].into_iter().chain(&keys.coming).chain(keys.retired.iter().rev())
            {
                all.push(new_ed25519_verifier_key(
                    &log.origin,
                    &self.signing_key(key)?.verifying_key(),
                ));
            }
        }
        Ok(all)
    }

    /// Proves that the current log at one size extends itself at a smaller one.
    pub async fn prove_consistency(
        &mut self,
        ConsistencyQuery { from, to }: ConsistencyQuery,
    ) -> Result<ConsistencyProof, Problem> {
        let log = self.head::<Logs>().await?.current;
        if to > log.size {
            return Err(FieldError::invalid(
                "to",
                format!("is beyond the log's {} entries", log.size),
            )
            .into());
        } else if !(1..=to).contains(&from) {
            return Err(FieldError::invalid("from", "must be from 1 to `to`").into());
        }
        let proof = self.with_tree(&log, |hashes| prove_tree(to, from, hashes)).await?;
        Ok(ConsistencyProof { proof: proof.iter().map(Hash::to_string).collect() })
    }

    /// Signs a log's checkpoint. `more` is whole lines to end it with.
    pub(super) fn sign(&self, logs: &Logs, log: &Log, more: &str) -> Result<String> {
        let previous = logs.all().find(|it| it.number + 1 == log.number);
        let previous = previous.map(|it| format!("previous {}\n", summary(it))).unwrap_or_default();
        let checkpoint = Checkpoint::new(&log.origin, log.size, log.root(), &(previous + more));
        let text = checkpoint.map_err(|error| Error::cryptography(error.to_string()))?.to_bytes();

        let key = self.signing_key(&self.keyring.keys().current)?;
        let public =
            StandardVerifier::new(&new_ed25519_verifier_key(&log.origin, &key.verifying_key()));
        let id = public.map_err(Error::cryptography)?.key_id();
        let note = Signature::new(log.origin.clone(), id, key.sign(&text).to_vec())
            .and_then(|signature| Note::new(&text, &[signature]));
        String::from_utf8(note.map_err(Error::cryptography)?.to_bytes())
            .map_err(Error::cryptography)
    }

    fn signing_key(&self, key: &SecretKey) -> Result<SigningKey> {
        Ok(SigningKey::from_bytes(&self.keyring.derive(key, self.tenant, "checkpoints")?))
    }
}

/// Names a log's last checkpoint on one line.
pub(super) fn summary(log: &Log) -> String {
    format!("{} {} {}", log.origin, log.size, log.root())
}

/// Returns the tenant that a checkpoint claims to be of, without checking its signature.
pub fn tenant_of_checkpoint(note: &str) -> Option<TenantId> {
    parse_checkpoint(note).ok()?.1.origin().split('/').nth(1)?.parse().ok()
}

/// Reads a signed checkpoint, however an editor has saved it.
fn parse_checkpoint(note: &str) -> Result<(Note, Checkpoint), Unproven> {
    let note: String = trim(note).lines().flat_map(|line| [trim(line), "\n"]).collect();
    let note = Note::from_bytes(note.as_bytes()).map_err(|_| Unproven::MalformedCheckpoint)?;
    let checkpoint = Checkpoint::from_bytes(note.text());
    Ok((note, checkpoint.map_err(|_| Unproven::MalformedCheckpoint)?))
}

/// Reads a signed checkpoint, if one of `keys` has signed it.
pub(super) fn open_checkpoint(note: &str, keys: &[String]) -> Result<Checkpoint, Unproven> {
    let verifier =
        |key: &String| StandardVerifier::new(trim(key)).map(|it| Box::new(it) as Box<dyn Verifier>);
    let known =
        keys.iter().map(verifier).collect::<Result<_, _>>().map_err(|_| Unproven::MalformedKey)?;
    let (note, checkpoint) = parse_checkpoint(note)?;
    let (signatures, _) =
        note.verify(&VerifierList::new(known)).map_err(|_| Unproven::NotSigned)?;
    // Otherwise one tenant's key would vouch for another's log.
    match signatures.iter().any(|it| it.name() == checkpoint.origin()) {
        true => Ok(checkpoint),
        false => Err(Unproven::NotSigned),
    }
}
