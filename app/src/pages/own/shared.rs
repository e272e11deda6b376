//! What a person's own page shares with the consent page.

use crate::pages::prelude::*;

/// The value by which a form's field `use` names an agent in a project.
pub fn key_of(agent: &UsableAgent) -> String {
    format!("{} {}", agent.agent_id, agent.project_id.map(|id| id.to_string()).unwrap_or_default())
}

/// Reads that field.
pub fn chosen(typed: &Params) -> Result<(AgentId, Option<ProjectId>), FieldError> {
    let mut ids = typed.get("use").split(' ');
    let agent = ids.next().and_then(|id| id.parse().ok()).ok_or(Flaw::Required.at("use"))?;
    Ok((agent, ids.next().and_then(|id| id.parse().ok())))
}

pub fn sign_on_again() -> Html {
    let to = Params::default().and("next", visit().address()).at("/sign-on");
    notice(
        Tone::Wait,
        row((paragraph(word(Code::SignOnNeeded)), end(primary_link(to, t!("sign-on-enter"))))),
    )
}
