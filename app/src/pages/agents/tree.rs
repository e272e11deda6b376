//! The org tree, with each agent where it sits.

use super::{paged, profile::standing};
use crate::pages::prelude::*;

enum Entry<'a> {
    Node(&'a OrgNode),
    Agent(&'a AgentSummary),
}

pub async fn page(visit: Visit) -> Answer {
    let (directory, is_admin) = (Directory::load(&visit).await?, visit.is_admin());
    show(move || {
        let new_agent = || is_admin.then(|| primary_link("/agents/new", t!("agent-new")));
        let new_node = is_admin.then(|| button_link("/agents/nodes/new", t!("org-new")));
        let sheet = Sheet::new(t!("agents")).note(t!("agents-note"));
        match outline(&directory, None) {
            Some(tree) => sheet.actions((new_node, new_agent())).body(tree),
            None => sheet.actions(new_node).body(empty(t!("agents-none"), new_agent())),
        }
    })
}

/// All that is under `top`, or `None` if nothing is.
pub fn outline(directory: &Directory, top: Option<NodeId>) -> Option<Html> {
    let entries = under(directory, top, 0);
    let (shown, pages) = paged(&entries);
    let lines: Vec<Html> = shown.iter().map(|(depth, entry)| line(*depth, entry)).collect();
    (!entries.is_empty()).then(|| view! { <div class="card org">{lines}</div>{pages} }.into_html())
}

/// In reading order, each with its depth.
fn under(directory: &Directory, top: Option<NodeId>, depth: usize) -> Vec<(usize, Entry<'_>)> {
    let agents = directory.agents.iter().filter(|agent| agent.node_id == top);
    let mut entries: Vec<_> = agents.map(|agent| (depth, Entry::Agent(agent))).collect();
    let mut nodes: Vec<&OrgNode> =
        directory.nodes.iter().filter(|it| it.parent_id == top).collect();
    nodes.sort_by_key(|node| node.name.to_lowercase());
    for node in nodes {
        entries.push((depth, Entry::Node(node)));
        entries.extend(under(directory, Some(node.id), depth + 1));
    }
    entries
}

fn line(depth: usize, entry: &Entry<'_>) -> Html {
    let (kind, to, content) = match entry {
        Entry::Node(node) => {
            let content = row((name(&node.name), soft(word(node.kind))));
            ("node", format!("/agents/nodes/{}", node.id), content)
        }
        Entry::Agent(agent) => {
            let content = row((name(&agent.name), end(standing(agent))));
            ("agent", format!("/agents/{}", agent.id), content)
        }
    };
    let class = format!("item {kind} depth-{depth}");
    view! { <a class=class href=to>{content}</a> }.into_html()
}
