//! Issuing a call's receipt, and checking one.

use bawwab_model::{CallReceipt, Code, Problem, TenantId};
use serde_json::Value;
use tlog_tiles::{Hash, check_record, prove_record, record_hash};

use super::{
    checkpoint::{Unproven, open_checkpoint},
    head::Logs,
    statement::{FORMAT, Statement, Statements, digest_of},
};
use crate::{Error, Query, Result, Span, Store, StoredCall, Walk, record::head::Head};

/// What a valid receipt proves.
#[derive(Debug)]
pub struct Proven {
    pub statement: Value,
    /// The name of the log that has it.
    pub origin: String,
}

impl Store {
    /// Issues the receipt of a call that has ended, with all of its values.
    pub async fn receipt(
        &self,
        tenant: TenantId,
        call: &StoredCall,
    ) -> Result<CallReceipt, Problem> {
        if call.record.ended_at.is_none() {
            return Err(
                Code::WrongStatus.because("This call has not ended, so it has no receipt yet.")
            );
        }
        self.log_calls(tenant).await?;

        let (any, started_at) = (Query::All(Vec::new()), Some(call.record.started_at));
        let span = Span { since: started_at, until: started_at, cursor: None };
        let mut walk =
            Walk::start(self.read_at_once(tenant).await?, &any, span, Vec::new()).await?;
        let doc = walk.take(usize::MAX).await?.into_iter().find(|doc| doc.id == call.record.id);
        let (mut reader, damaged) = (walk.reader, || Error::Damaged(Logs::NAME));
        let logs: Logs = reader.head().await?;
        let (log, index) = logs.locate(doc.ok_or_else(damaged)?.position)?;

        let Statement { text, values: [arguments, result, detail] } =
            Statements::new(&reader)?.of(call)?;
        let proof = reader.with_tree(log, |hashes| prove_record(log.size, index, hashes)).await?;
        check_record(&proof, log.size, log.root(), index, record_hash(text.as_bytes()))
            .map_err(|_| damaged())?;
        let (proof, checkpoint) =
            (proof.iter().map(Hash::to_string).collect(), reader.sign(&logs, log, "")?);
        Ok(CallReceipt { statement: text, arguments, result, detail, index, proof, checkpoint })
    }
}

/// Checks a receipt against the log's public keys. It needs nothing else.
pub fn check_receipt(receipt: &CallReceipt, keys: &[String]) -> Result<Proven, Unproven> {
    let checkpoint = open_checkpoint(&receipt.checkpoint, keys)?;
    let proof =
        receipt.proof.iter().map(|hash| Hash::parse_hash(hash)).collect::<Result<Vec<_>, _>>();
    let leaf = record_hash(receipt.statement.as_bytes());
    proof
        .and_then(|proof| {
            check_record(&proof, checkpoint.size(), *checkpoint.hash(), receipt.index, leaf)
        })
        .map_err(|_| Unproven::NotInLog)?;

    let statement: Value = serde_json::from_str(&receipt.statement).unwrap_or_default();
    let field = |name: &str| statement.get(name).and_then(Value::as_str);
    if field("format") != Some(FORMAT) {
        return Err(Unproven::UnknownFormat);
    }
    for (name, value) in [
        ("arguments", &receipt.arguments),
        ("result", &receipt.result),
        ("detail", &receipt.detail),
    ] {
        let is_stated = |value| digest_of(value).is_some_and(|digest| field(name) == Some(&digest));
        if !value.as_ref().is_none_or(is_stated) {
            return Err(Unproven::OtherValue(name));
        }
    }
    Ok(Proven { statement, origin: checkpoint.origin().to_owned() })
}

#[cfg(test)]
mod tests {
    use bawwab_model::SaltedValue;
    use ed25519_dalek::{Signer as _, SigningKey};
    use serde_json::json;
    use signed_note::{Note, Signature, StandardVerifier, Verifier as _, new_ed25519_verifier_key};
    use tlog_tiles::{Checkpoint, node_hash};

    use super::*;

    /// The receipt of the first of a log's two calls, and the log's key.
    fn signed() -> (CallReceipt, [String; 1]) {
        let arguments = SaltedValue { salt: format!("{}=", "A".repeat(43)), json: "{}".into() };
        let statement = json!({"format": FORMAT, "arguments": digest_of(&arguments)}).to_string();
        let (origin, other) = ("bawwab/acme/1", record_hash(b"other"));
        let root = node_hash(record_hash(statement.as_bytes()), other);
        let text = Checkpoint::new(origin, 2, root, "").unwrap().to_bytes();
        let key = SigningKey::from_bytes(&[7; 32]);
        let public = new_ed25519_verifier_key(origin, &key.verifying_key());
        let id = StandardVerifier::new(&public).unwrap().key_id();
        let signature = Signature::new(origin.to_owned(), id, key.sign(&text).to_vec()).unwrap();
        let note = Note::new(&text, &[signature]).unwrap().to_bytes();
        let receipt = CallReceipt {
            statement,
            arguments: Some(arguments),
            result: None,
            detail: None,
            index: 0,
            proof: vec![other.to_string()],
            checkpoint: String::from_utf8(note).unwrap(),
        };
        (receipt, [public])
    }

    #[test]
    fn a_fuzzed_checkpoint_opens_only_as_what_was_signed() {
        let (receipt, keys) = signed();
        let original = open_checkpoint(&receipt.checkpoint, &keys).unwrap();
        bawwab_fuzz::texts(&[&receipt.checkpoint], |note| {
            if let Ok(opened) = open_checkpoint(note, &keys) {
                assert_eq!(opened, original);
            }
        });
    }

    #[test]
    fn a_fuzzed_receipt_proves_only_its_own_statement_and_values() {
        let (original, keys) = signed();
        check_receipt(&original, &keys).unwrap();
        bawwab_fuzz::documents(&[json!(original)], |document| {
            let Ok(receipt) = serde_json::from_value::<CallReceipt>(document.clone()) else {
                return;
            };
            if check_receipt(&receipt, &keys).is_ok() {
                assert_eq!((&receipt.statement, receipt.index), (&original.statement, 0));
                assert!(receipt.arguments.is_none_or(|it| it.json == "{}"));
                assert!(receipt.result.is_none() && receipt.detail.is_none());
            }
        });
    }
}
