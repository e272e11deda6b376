//! An entry as a sentence.

use super::names::{Names, text_at};
use crate::{pages::prelude::*, translate::has_message};

pub fn of(entry: &AuditEntry, names: &Names) -> Html {
    let named = names.target(entry);
    let case = verdict(entry).unwrap_or(if named.is_some() { "named" } else { "unnamed" });
    let target = || names.target(entry).unwrap_or_else(|| code(&entry.target));
    let access = entry.action.starts_with("user.").then(|| of_access(entry, target)).flatten();
    let general = (access.is_none() || entry.action != "user.update").then(|| {
        say!(
            key(&entry.action),
            actor = strong(actor(&entry.actor)),
            target = strong(target()),
            action = code(&entry.action),
            case = case.to_owned(),
        )
    });
    joined(general.into_iter().chain(access), " ".to_owned())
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

/// Says what a change did to a user's access: their status, or the roles that they gained and lost.
fn of_access(entry: &AuditEntry, target: impl Fn() -> Html) -> Option<Html> {
    let user = |side: &Option<Value>| {
        let field = |name: &str| side.as_ref()?.get(name).cloned();
        let roles: Vec<String> = serde_json::from_value(field("roles")?).ok()?;
        Some((field("status"), roles))
    };
    let ((was, before), (status, after)) = user(&entry.before).zip(user(&entry.after))?;
    let (by, target) = (|| strong(actor(&entry.actor)), || strong(target()));
    let only_in = |one: &[String], other: &[String]| {
        let roles: Vec<Html> = one.iter().filter(|it| !other.contains(it)).map(code).collect();
        (!roles.is_empty()).then(|| listed(roles))
    };
    let status = status.filter(|now| was.is_some_and(|was| was != *now));
    let status = status.and_then(|it| serde_json::from_value::<UserStatus>(it).ok());
    let lost = only_in(&before, &after).filter(|_| status.is_none());
    let sentences = [
        status.map(|it| say!(format!("audit-user-{it}"), actor = by(), target = target())),
        only_in(&after, &before)
            .map(|roles| say!("audit-roles-given", actor = by(), target = target(), roles = roles)),
        lost.map(|roles| say!("audit-roles-taken", actor = by(), target = target(), roles = roles)),
    ];
    let sentences: Vec<Html> = sentences.into_iter().flatten().collect();
    (!sentences.is_empty()).then(|| joined(sentences, " ".to_owned()))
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
