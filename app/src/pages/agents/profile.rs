//! What all of an agent's tabs share: its heading, and which of its manifests is meant.

use super::people;
use crate::pages::prelude::*;

#[derive(Clone, Copy, PartialEq, strum::Display, strum::EnumIter, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Tab {
    Systems,
    Manifest,
    Tokens,
    Playground,
    Settings,
}

pub struct Profile {
    pub agent: Agent,
    pub directory: Directory,
    /// Who may use it, if it is for people.
    pub people: Vec<User>,
    /// The one that the URL asks for, if the agent has both.
    pub version: ManifestChoice,
    warnings: Vec<Warning>,
}

impl Profile {
    pub async fn load(visit: &Visit, id: AgentId) -> Result<Self, Problem> {
        let agent: Agent = visit.read_agent(id).await?;
        let version = match (&agent.draft, &agent.published) {
            (None, _) => ManifestChoice::Published,
            (Some(_), None) => ManifestChoice::Draft,
            (Some(_), Some(_)) => visit.query.parsed("version").unwrap_or_default(),
        };
        let people = people::admitted(visit, &agent).await?;
        let (directory, warnings) =
            (Directory::without_agents(visit).await?, visit.warnings(id).await?);
        Ok(Self { agent, people, directory, version, warnings })
    }

    /// Asks what the agent can call, which only an admin may.
    pub fn config(&self, visit: &Visit) -> Request<EffectiveConfig> {
        let query = visit.query.only(&["project_id", "user_id"]).and("version", self.version);
        visit.effective_config(self.agent.id).params(query)
    }

    pub fn has_both_versions(&self) -> bool {
        self.agent.draft.is_some() && self.agent.published.is_some()
    }

    /// The path of one of its forms' actions.
    pub fn path(&self, action: &str) -> String {
        format!("/agents/{}/{action}", self.agent.id)
    }

    pub fn address(&self, tab: Tab) -> String {
        match tab {
            Tab::Playground => self.path("playground"),
            _ => format!("/agents/{}?tab={tab}", self.agent.id),
        }
    }

    pub fn sheet(&self, open: Tab, body: Html) -> Sheet {
        let (agent, is_admin) = (&self.agent, visit().is_admin());
        let offered =
            Tab::iter().filter(|tab| is_admin || !matches!(tab, Tab::Playground | Tab::Settings));
        let links =
            offered.map(|tab| (self.address(tab), t!(format!("agent-tab-{tab}")), tab == open));
        let place = agent
            .node_id
            .map(|id| link(format!("/agents/nodes/{id}"), self.directory.node(Some(id))));
        Sheet::new(&agent.name)
            .back("/agents", t!("agents"))
            .beside(standing(&agent.into()))
            .note(place.unwrap_or_else(|| say!("agent-unplaced")))
            .actions((
                stop_link(Some(agent.id.to_string())),
                calls_link("agent_id", agent.id),
                button_link(format!("/runs?agent_id={}", agent.id), t!("agent-see-runs")),
            ))
            .body((tabs(links), self.reminder(open), likely_mistakes(&self.warnings), body))
    }

    /// Publishing is offered only beside the draft's changes, so this leads there.
    fn reminder(&self, open: Tab) -> Option<Html> {
        let draft =
            self.agent.draft.as_ref().filter(|_| open != Tab::Manifest && visit().is_admin())?;
        let text = paragraph(t!("agent-draft-waits", version = draft.version));
        let review = button_link(self.address(Tab::Manifest), t!("agent-review-draft"));
        Some(notice(Tone::Wait, row((text, end(review)))))
    }
}

/// Its status, and the versions of its manifest.
pub fn standing(agent: &AgentSummary) -> Html {
    let published = match agent.published {
        Some(version) => badge(Tone::Ok, Icon::Check, t!("agent-published", version = version)),
        None => badge(Tone::Plain, Icon::Ring, t!("agent-unpublished")),
    };
    let draft = agent.draft.map(|version| t!("agent-draft", version = version));
    let for_people =
        agent.for_people.then(|| badge(Tone::Plain, Icon::Key, t!("agent-for-people")));
    (
        state(agent.status),
        for_people,
        published,
        draft.map(|label| badge(Tone::Wait, Icon::Ring, label)),
    )
        .into_html()
}

impl State for AgentStatus {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::Active => (Tone::Plain, Icon::Dot),
            Self::Paused => (Tone::Wait, Icon::Off),
        }
    }
}
