//! An entry as a sentence.

use super::names::{Names, text_at};
use crate::{pages::prelude::*, translate::has_message};

pub fn of(entry: &AuditEntry, names: &Names) -> Html {
    let named = names.target(entry);
    let case = verdict(entry).unwrap_or(if named.is_some() { "named" } else { "unnamed" });
    let target = named.unwrap_or_else(|| code(&entry.target));
    say!(
        key(&entry.action),
        actor = strong(actor(&entry.actor)),
        target = strong(target),
        action = code(&entry.action),
        case = case.to_owned(),
    )
}

/// An action with no message of its own is told in a general sentence.
fn key(action: &str) -> String {
    let own = format!("audit-{}", action.replace('.', "-"));
    if has_message(&own) { own } else { "audit-other".to_owned() }
}

/// A grant's effect or a held call's latest decision, which is the point of its sentence.
fn verdict(entry: &AuditEntry) -> Option<&str> {
    text_at(entry, "/effect").or_else(|| {
        entry.after.as_ref()?.get("decisions")?.as_array()?.last()?.get("decision")?.as_str()
    })
}

fn actor(actor: &Actor) -> Html {
    match actor {
        Actor::User { email, .. } => name(email),
        Actor::Agent { name: agent, .. } => name(agent),
        Actor::Operator => say!("audit-operator"),
        Actor::System => say!("bawwab"),
    }
}

#[cfg(test)]
mod tests {
    use super::key;

    #[test]
    fn an_action_has_its_own_sentence_or_else_the_general_one() {
        assert_eq!(key("agent.manifest.update"), "audit-agent-manifest-update");
        assert_eq!(key("grant.rename"), "audit-other");
    }
}
