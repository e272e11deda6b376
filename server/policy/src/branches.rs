//! What a push may do: create or update the allowed branches, and nothing else.

use bawwab_model::{BranchPattern, Push, RefUpdate};

/// Few enough for the push's step to hold them all.
const MOST_REFS: usize = 100;

/// Refuses a push that does anything but create or update allowed branches. One refused ref refuses
/// the whole push.
pub fn check(push: &Push, allowed: &[BranchPattern]) -> Result<(), String> {
    if push.has_options {
        return Err("Push options are not allowed. Push without `-o`.".to_owned());
    } else if push.is_signed {
        return Err("Signed pushes are not allowed. Push without `--signed`.".to_owned());
    }
    push.updates.iter().try_for_each(|update| check_update(update, allowed))?;
    match push.updates.len() {
        ..=MOST_REFS => Ok(()),
        _ => Err(format!("A push may have {MOST_REFS} refs at most.")),
    }
}

/// Refuses a push that rewrites the history of any branch but these.
pub fn check_forced(push: &Push, forceable: &[BranchPattern]) -> Result<(), String> {
    let may_force = |branch: &str| forceable.iter().any(|it| matches(it.as_str(), branch));
    let mut forced = push.updates.iter().filter(|update| update.forced);
    match forced.find(|it| !it.name.strip_prefix("refs/heads/").is_some_and(may_force)) {
        Some(RefUpdate { name, .. }) => Err(format!(
            "This would rewrite the history of `{name}`, so nothing was pushed. Fetch, and push on top of what is there."
        )),
        None => Ok(()),
    }
}

fn check_update(update: &RefUpdate, allowed: &[BranchPattern]) -> Result<(), String> {
    let name = &update.name;
    let fault = match name.strip_prefix("refs/heads/") {
        None => "is not a branch",
        Some(_) if update.new.bytes().all(|digit| digit == b'0') => "may not be deleted",
        Some(branch) if allowed.iter().any(|it| matches(it.as_str(), branch)) => return Ok(()),
        Some(_) => "is not an allowed branch",
    };
    let patterns: Vec<String> = allowed.iter().map(|pattern| format!("`{pattern}`")).collect();
    let patterns = if patterns.is_empty() { "nothing".to_owned() } else { patterns.join(", ") };
    Err(format!("`{name}` {fault}, so nothing was pushed. You may create or update {patterns}."))
}

fn matches(pattern: &str, branch: &str) -> bool {
    let mut pieces = pattern.split('*');
    let rest = pieces.next().and_then(|first| branch.strip_prefix(first));
    let Some(last) = pieces.next_back() else { return rest == Some("") };
    let middle = rest.and_then(|rest| rest.strip_suffix(last));
    middle.and_then(|it| pieces.try_fold(it, |it, piece| Some(it.split_once(piece)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_anything_and_the_rest_must_match_whole() {
        for (pattern, branch) in
            [("agent/*", "agent/a/b"), ("dev", "dev"), ("*", "main"), ("a*b**c", "a/b/bc")]
        {
            assert!(matches(pattern, branch), "{pattern} {branch}");
        }
        for (pattern, branch) in [
            ("agent/*", "agent"),
            ("agent/*", "x/agent/a"),
            ("agent/*", "Agent/a"),
            ("dev", "develop"),
            ("ab*ba", "aba"),
            ("a*b*c", "ac"),
        ] {
            assert!(!matches(pattern, branch), "{pattern} {branch}");
        }
    }
}
