//! The log of calls: its checkpoint to keep, and the keys that check receipts.

use crate::pages::prelude::*;

pub async fn page(visit: Visit) -> Answer {
    let log: CallLog = visit.read_call_log().await?;
    show(move || {
        let checkpoint = (
            paragraph(t!("call-log-checkpoint-note", count = log.size as usize)),
            copyable(&log.checkpoint),
            boxed(listing("bawwab audit verify --checkpoint checkpoint.txt")),
        );
        let keys = (
            paragraph(t!("call-log-keys-note")),
            copyable(&log.keys.join("\n")),
            soft(link(log.keys_url.clone(), t!("call-log-keys-link"))),
            boxed(listing("bawwab receipt verify receipt.json --key keys.txt")),
        );
        Sheet::new(t!("call-log")).back("/calls", t!("calls")).note(t!("call-log-note")).body((
            card(t!("call-log-checkpoint"), pad(checkpoint)),
            card(t!("call-log-keys"), pad(keys)),
        ))
    })
}
