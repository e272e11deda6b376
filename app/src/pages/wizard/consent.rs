//! The two boxes that ask for consent. Each sends a digest of the list beside it, so a tick counts
//! for that list and no other.

use sha2::{Digest, Sha256};

use crate::pages::prelude::*;

pub const DENIES: &str = "override_denies";
pub const GAINS: &str = "allow_immediate";

/// The answers, less any consent that was given for something other than this dry run lists.
pub fn still_given(answers: &Params, attached: &Attached) -> Params {
    let is_stale = |field: &&str| answers.get(field) != digest(field, attached);
    answers.without(&[DENIES, GAINS].into_iter().filter(is_stale).collect::<Vec<_>>())
}

pub fn ask(field: &str, form: &Form, answers: &Params, attached: &Attached) -> Html {
    let control = form.field(field).label(&format!("wizard-{field}")).values(answers.all(field));
    control.check_sending(digest(field, attached))
}

fn digest(field: &str, attached: &Attached) -> String {
    let list = match field {
        DENIES => json!(attached.overridden_denies),
        _ => json!(attached.immediate_gains),
    };
    format!("{:.32}", hex::encode(Sha256::digest(list.to_string())))
}
