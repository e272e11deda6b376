//! The settings that make a connector a git remote too.

use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new().route("/connectors/{id}/git", post(save))
}

/// `None` when there is nothing to show, and nothing can be changed.
pub fn settings(connector: &ConnectorReport, git: Option<&GitSettings>) -> Option<Html> {
    let id = connector.id;
    let content = match connector.status {
        ConnectorStatus::Draft => {
            let form = Form::editing(format!("/connectors/{id}/git"), connector.version);
            let controls = controls(&form, git);
            match git {
                Some(_) => form.wrap(controls),
                None => form.folded(t!("git-add"), controls),
            }
        }
        _ => (fixed(git?), soft(t!("git-fixed"))).into_html(),
    };
    Some(card(t!("git"), pad((soft(t!("git-note")), content))))
}

fn controls(form: &Form, git: Option<&GitSettings>) -> Html {
    let field = |name: &str| form.field(name).label(&format!("git-{name}"));
    let branches = git.map_or_else(BranchPattern::usual, |git| git.push_branches.clone());
    let remote = field("remote").optional().values(git.map(|git| &git.remote)).code();
    let style = field("credential_style").values(git.map(|git| &git.credential_style)).code();
    let secret = field("secret").optional().values(git.and_then(|git| git.secret.as_ref())).code();
    let branches = field("push_branches").optional().values(branches).lines();
    let forceable =
        git.map_or_else(BranchPattern::usually_forceable, |git| git.force_branches.clone());
    let forceable = field("force_branches").optional().values(forceable).lines();
    (
        remote,
        columns((style, secret)),
        columns((branches, forceable)),
        button(Weight::Plain, t!("git-save")),
    )
        .into_html()
}

fn fixed(git: &GitSettings) -> Html {
    let branches = match git.push_branches.is_empty() {
        true => say!("git-no-branches"),
        false => listed(git.push_branches.iter().map(code)),
    };
    let always = [
        (t!("git-remote"), code(&git.remote)),
        (t!("git-credential_style"), code(&git.credential_style)),
        (t!("git-push_branches"), branches),
        (
            t!("git-force_branches"),
            if git.force_branches.is_empty() {
                say!("git-no-forcing")
            } else {
                listed(git.force_branches.iter().map(code))
            },
        ),
    ];
    facts(always.into_iter().chain(git.secret.as_ref().map(|it| (t!("git-secret"), code(it)))))
}

async fn save(visit: Visit, Path(id): Path<ConnectorId>) -> Answer {
    let typed = &visit.typed;
    let git = typed.given("remote").map(|remote| {
        body!(GitSettings {
            remote,
            credential_style: typed.get("credential_style"),
            push_branches: typed.lines("push_branches"),
            force_branches: typed.lines("force_branches"),
            secret: typed.given("secret"),
        })
    });
    // A blank remote removes the settings, and is a slip if there are none to remove.
    if git.is_none() && visit.read_integration(id).await?.system.git().is_none() {
        return Err(Flaw::Required.at("remote").into());
    }
    visit.update_mcp_server(id, body!(McpServerPatch { git })).if_match(visit.seen()).await?;
    done("done-saved")
}
