//! One org node: what is in it, its rules, and where it sits.

use super::{dependents::Dependents, tree::outline};
use crate::pages::{hitl, prelude::*};

pub async fn page(visit: Visit, Path(id): Path<NodeId>) -> Answer {
    let node: OrgNode = visit.read_org_node(id).await?;
    let directory = Directory::under(&visit, id).await?;
    let dependents = Dependents::of_org_unit(&visit, &directory, id).await?;
    let (warnings, is_admin) = (visit.warnings(id).await?, visit.is_admin());
    show(move || {
        let content = outline(&directory, Some(id)).unwrap_or_else(|| empty(t!("org-empty"), ()));
        let sheet = Sheet::new(&node.name)
            .back("/agents", t!("agents"))
            .beside(badge(Tone::Plain, Icon::Dot, word(node.kind)))
            .note(directory.node(node.parent_id));
        match is_admin {
            true => {
                let forms =
                    (rules_form(&node), settings(&node, &directory), removal(&node, &dependents));
                sheet.actions(additions(&node)).body((likely_mistakes(&warnings), content, forms))
            }
            false => sheet.body((content, rules_list(&node))),
        }
    })
}

pub async fn save(visit: Visit, Path(id): Path<NodeId>) -> Answer {
    let body = body!(OrgNodePatch {
        name: visit.typed.get("name"),
        parent_id: visit.typed.given("parent_id"),
    });
    visit.update_org_node(id, body).if_match(visit.seen()).await?;
    done("done-saved")
}

pub async fn save_rules(visit: Visit, Path(id): Path<NodeId>) -> Answer {
    let body = body!(OrgNodePatch { hitl_rules: hitl::typed(&visit.typed) });
    let saved = visit.update_org_node(id, body).if_match(visit.seen()).await;
    saved.map_err(|problem| hitl::locate(problem.into(), &visit.typed))?;
    done("done-saved")
}

pub async fn delete(visit: Visit, Path(id): Path<NodeId>) -> Answer {
    visit.delete_org_node(id).await?;
    done_at("/agents", "done-deleted")
}

pub fn nodes_of_kind(directory: &Directory, kinds: &[NodeKind]) -> Vec<Choice> {
    let fitting = directory.nodes.iter().filter(|node| kinds.contains(&node.kind));
    let ids: Vec<String> = fitting.map(|node| node.id.to_string()).collect();
    directory.org_unit_choices().into_iter().filter(|(id, _)| ids.contains(id)).collect()
}

fn additions(node: &OrgNode) -> Html {
    let label = match node.kind {
        NodeKind::Department => Some(t!("org-new-section")),
        NodeKind::Section => Some(t!("org-new-unit")),
        NodeKind::Unit => None,
    };
    let child = label.map(|it| button_link(format!("/agents/nodes/new?parent_id={}", node.id), it));
    (child, primary_link(format!("/agents/new?node_id={}", node.id), t!("agent-new"))).into_html()
}

fn rules_form(node: &OrgNode) -> Html {
    let form = Form::editing(format!("/agents/nodes/{}/rules", node.id), node.version);
    let controls = (
        paragraph(t!("org-rules-note")),
        hitl::editor(&form, &node.hitl_rules),
        button(Weight::Primary, t!("org-save-rules")),
    );
    card(t!("hitl-rules"), pad(form.wrap(controls)))
}

fn rules_list(node: &OrgNode) -> Option<Html> {
    let rules = bullets(node.hitl_rules.iter().map(hitl::describe));
    (!node.hitl_rules.is_empty()).then(|| card(t!("hitl-rules"), pad(rules)))
}

fn settings(node: &OrgNode, directory: &Directory) -> Html {
    let form = Form::editing(format!("/agents/nodes/{}", node.id), node.version);
    let parent = node.kind.parent().map(|kind| {
        let field = form.field("parent_id").label("org-move").values(node.parent_id);
        field.select(nodes_of_kind(directory, &[kind]))
    });
    let inputs = columns((form.field("name").value(&node.name).text(), parent));
    card(t!("org-settings"), pad(form.wrap((inputs, button(Weight::Plain, t!("save"))))))
}

/// The API keeps a node that anything depends on, so then there is no button.
fn removal(node: &OrgNode, dependents: &Dependents) -> Html {
    let content = match dependents.tally() {
        Some(tally) => (paragraph(t!("org-in-use")), tally).into_html(),
        None => {
            let form = Form::new(format!("/agents/nodes/{}/delete", node.id));
            let question = paragraph(say!("org-delete-question", node = name(&node.name)));
            row((paragraph(t!("org-unused")), end(form.confirmed(t!("delete"), question))))
        }
    };
    card(t!("org-delete"), pad(content))
}
