//! Making an agent or an org node. The URL may say where it goes.

use super::node::nodes_of_kind;
use super::people;
use crate::pages::prelude::*;

pub async fn agent_page(visit: Visit) -> Answer {
    visit.needs_admin()?;
    let (directory, place) =
        (Directory::without_agents(&visit).await?, visit.query.parsed::<NodeId>("node_id"));
    show(move || {
        let form = Form::new("/agents/new");
        let nodes = or_none(t!("agent-unplaced"), directory.org_unit_choices());
        let node = form.field("node_id").label("agent-node").values(place);
        let controls = (
            form.field("name").text(),
            people::field(&form, None),
            (!directory.nodes.is_empty()).then(|| node.select(nodes)),
            button(Weight::Primary, t!("agent-create")),
        );
        sheet(t!("agent-new"), t!("agent-new-note"), form.wrap(controls))
    })
}

/// It gets no draft yet, since one would keep the wizard from publishing for it.
pub async fn create_agent(visit: Visit) -> Answer {
    let body = body!(NewAgent {
        name: visit.typed.get("name"),
        people: people::typed(&visit.typed),
        node_id: visit.typed.given("node_id")
    });
    let agent: Agent = visit.create_agent(body).await?;
    done_at(format!("/agents/{}", agent.id), "done-agent-created")
}

pub async fn org_unit_page(visit: Visit) -> Answer {
    visit.needs_admin()?;
    let (directory, place) =
        (Directory::without_agents(&visit).await?, visit.query.parsed::<NodeId>("parent_id"));
    show(move || {
        let form = Form::new("/agents/nodes/new");
        let parents = nodes_of_kind(&directory, &[NodeKind::Department, NodeKind::Section]);
        let parent = form.field("parent_id").label("org-parent").values(place);
        let controls = (
            form.field("name").text(),
            parent.select(or_none(t!("whole-tenant"), parents)),
            button(Weight::Primary, t!("org-create")),
        );
        sheet(t!("org-new"), t!("org-new-note"), form.wrap(controls))
    })
}

/// Its kind follows from where it goes.
pub async fn create_org_unit(visit: Visit) -> Answer {
    let parent_id: Option<NodeId> = visit.typed.parsed("parent_id");
    let nodes: Vec<OrgNode> = visit.list_org_nodes().all().await?;
    let above = nodes.iter().find(|node| Some(node.id) == parent_id).map(|node| node.kind);
    let kind = NodeKind::iter().find(|kind| kind.parent() == above).unwrap_or(NodeKind::Unit);
    let body = body!(NewOrgNode { kind, name: visit.typed.get("name"), parent_id });
    visit.create_org_node(body).await?;
    done_at("/agents", "done-org-created")
}

fn sheet(title: String, note: String, form: Html) -> Sheet {
    let body = bare_card(pad(form));
    Sheet::new(title).back("/agents", t!("agents")).note(note).narrow().body(body)
}
