//! The draft against the published manifest, and publishing it.

use super::profile::Profile;
use crate::pages::{hitl, prelude::*};

pub fn changes(profile: &Profile) -> Option<Html> {
    let draft = profile.agent.draft.as_ref()?;
    let before = profile.agent.published.as_ref();
    let note = match before {
        Some(it) if it.manifest == draft.manifest => t!("manifest-unchanged"),
        Some(it) => t!("manifest-against", version = it.version),
        None => t!("manifest-first"),
    };
    let publishing = visit().is_admin().then(|| {
        let form = Form::new(profile.path("publish"));
        let publish = form.wrap((seen(draft), save_or_try(t!("manifest-publish"))));
        pad(row((soft(t!("manifest-publish-note")), end(publish))))
    });
    let diff = compared(before.map(|it| &it.manifest), &draft.manifest);
    Some(card(t!("agent-draft", version = draft.version), (pad((soft(note), diff)), publishing)))
}

/// For those who may only read it.
pub fn published(agent: &Agent) -> Html {
    match &agent.published {
        Some(ManifestVersion { version, manifest }) => {
            card(t!("agent-published", version = *version), pad(compared(Some(manifest), manifest)))
        }
        None => empty(t!("manifest-none"), ()),
    }
}

pub async fn publish(visit: Visit, Path(id): Path<AgentId>) -> Answer {
    if visit.is_trying() {
        return try_apart(&visit, visit.publish(id, Body::default()).proposed()).await;
    }
    publish_seen(&visit, id).await?;
    done("done-agent-published")
}

/// Tries a change of the draft as it will work once it is published.
pub async fn try_published(visit: &Visit, id: AgentId, change: ProposedChange) -> Answer {
    try_in_form(visit, vec![change, visit.publish(id, Body::default()).proposed()]).await
}

/// For a form that publishes: the draft as its page has it.
pub fn seen(draft: &ManifestVersion) -> Html {
    hidden("manifest", json!(draft.manifest))
}

/// The API refuses if the draft is no longer the one that the form has `seen`.
pub async fn publish_seen(visit: &Visit, id: AgentId) -> Result<(), Problem> {
    let manifest: Manifest = serde_json::from_str(visit.typed.get("manifest"))
        .map_err(|_| Flaw::Required.at("manifest"))?;
    visit.publish(id, body!(Publication { manifest })).await?;
    Ok(())
}

fn compared(before: Option<&Manifest>, after: &Manifest) -> Html {
    let old_default = before.map(|it| it.hitl.default);
    let old = before.cloned().unwrap_or_default();
    let tools = marks(&old.tools.allow, &after.tools.allow, |it| code(it));
    let builtins = marks(&old.tools.builtin, &after.tools.builtin, |it| code(it));
    let pinned = marks(&old.tools.pinned, &after.tools.pinned, |it| code(it));
    let rules = marks(&old.hitl.rules, &after.hitl.rules, hitl::describe);
    let default = marks(old_default.as_slice(), &[after.hitl.default], |it| word(*it).into_html());
    facts([
        (t!("manifest-tools"), tools.map_or_else(nothing, listed)),
        (t!("manifest-builtins"), builtins.map_or_else(nothing, listed)),
        (t!("manifest-pinned"), pinned.map_or_else(nothing, listed)),
        (t!("hitl-rules"), rules.map_or_else(nothing, bullets)),
        (t!("manifest-default"), default.map_or_else(nothing, row)),
    ])
}

/// The entries of both lists, marked where they are in only one. `None` if there are none.
fn marks<T: PartialEq>(before: &[T], after: &[T], shown: impl Fn(&T) -> Html) -> Option<Vec<Html>> {
    let gone = before.iter().filter(|it| !after.contains(it)).map(|it| removed(shown(it)));
    let present =
        after.iter().map(|it| if before.contains(it) { shown(it) } else { added(shown(it)) });
    Some(gone.chain(present).collect::<Vec<_>>()).filter(|all| !all.is_empty())
}

fn nothing() -> Html {
    soft(t!("manifest-nothing"))
}
