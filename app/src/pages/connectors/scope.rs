//! A connector's scope settings, and the tools that may be called with no scope argument.

use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/connectors/{id}/scope", post(save))
        .route("/connectors/{id}/unscoped", post(mark))
}

pub fn tab(connector: &ConnectorReport, tools: &[ReviewedTool]) -> Html {
    let scope = connector.system.scope();
    let settings = match connector.status {
        ConnectorStatus::Draft => editor(connector, scope),
        _ => (scope.map_or_else(|| paragraph(t!("scope-off")), fixed), soft(t!("scope-fixed")))
            .into_html(),
    };
    let settings = card(t!("connector-scope"), pad((soft(t!("scope-note")), settings)));
    (settings, scope.and_then(|scope| exceptions(connector, scope, tools))).into_html()
}

/// What the review says of a tool that could reach anywhere.
pub fn note(connector: &ConnectorReport, tool: &ReviewedTool) -> Option<Html> {
    let is_confined = connector.system.scope()?.confines(&tool.definition.input_schema);
    match (tool.unscoped, is_confined) {
        (true, _) => Some(say!("tool-unscoped")),
        (false, false) => Some(badge(Tone::Wait, Icon::Alert, t!("tool-no-scope-argument"))),
        (false, true) => None,
    }
}

fn editor(connector: &ConnectorReport, scope: Option<&ScopeSettings>) -> Html {
    let form = Form::editing(format!("/connectors/{}/scope", connector.id), connector.version);
    let discovery = scope.and_then(|it| it.discovery.as_ref());
    let arguments = form.field("arguments").label("scope-arguments").optional();
    let hint = form.field("hint").label("scope-hint").optional();
    let case = form.field("ignore_case").label("scope-ignore-case");
    let tool = form.field("tool").label("scope-discovery-tool").optional();
    let path = form.field("path").label("scope-discovery-path").optional();
    form.wrap((
        arguments.values(scope.into_iter().flat_map(|it| &it.arguments)).lines(),
        hint.values(scope.and_then(|it| it.hint.as_ref())).code(),
        case.value(scope.is_some_and(|it| it.ignore_case)).check(),
        columns((
            tool.values(discovery.map(|it| &it.tool)).code(),
            path.values(discovery.map(|it| &it.path)).code(),
        )),
        button(Weight::Primary, t!("save")),
    ))
}

fn fixed(scope: &ScopeSettings) -> Html {
    let rows = [
        Some((t!("scope-arguments"), listed(scope.arguments.iter().map(code)))),
        scope.hint.as_ref().map(|hint| (t!("scope-hint"), code(hint))),
        scope.discovery.as_ref().map(|it| (t!("scope-discovery-tool"), code(&it.tool))),
    ];
    let case = scope.ignore_case.then(|| paragraph(t!("scope-ignore-case")));
    (facts(rows.into_iter().flatten()), case).into_html()
}

/// A held tool is left out, since saving it would lift the hold.
fn exceptions(
    connector: &ConnectorReport,
    scope: &ScopeSettings,
    tools: &[ReviewedTool],
) -> Option<Html> {
    let is_loose = |tool: &&ReviewedTool| {
        tool.held.is_none() && (tool.unscoped || !scope.confines(&tool.definition.input_schema))
    };
    let loose: Vec<&ReviewedTool> = tools.iter().filter(is_loose).collect();
    let offered: Vec<(String, Html)> =
        loose.iter().map(|it| (it.fingerprint.clone(), code(&it.definition.name))).collect();
    let marked = loose.iter().filter(|it| it.unscoped).map(|it| &it.fingerprint);
    let form = Form::editing(format!("/connectors/{}/unscoped", connector.id), connector.version);
    let ticks = form.field("unscoped").label("scope-unscoped").values(marked).checks(offered);
    let content = form.wrap((ticks, save_or_try(t!("save"))));
    (!loose.is_empty()).then(|| card(t!("scope-loose-tools"), pad(content)))
}

/// The discovery tool keeps the arguments that it was given through the API.
async fn save(visit: Visit, Path(id): Path<ConnectorId>) -> Answer {
    let typed = &visit.typed;
    let connector: ConnectorReport = visit.read_integration(id).await?;
    let earlier = connector.system.scope().and_then(|scope| scope.discovery.clone());
    let kept = earlier.filter(|it| &*it.tool == trim(typed.get("tool"))).map(|it| it.arguments);
    if typed.has("path") && !typed.has("tool") {
        return Err(Flaw::Required.at("tool").into());
    }
    let discovery = typed.given("tool").map(|tool| {
        body!(ScopeDiscovery { tool, arguments: kept.unwrap_or_default(), path: typed.get("path") })
    });
    let is_scoped = ["arguments", "hint", "tool"].iter().any(|field| typed.has(field));
    let scope = is_scoped.then(|| {
        body!(ScopeSettings {
            arguments: typed.lines("arguments"),
            hint: typed.given("hint"),
            ignore_case: typed.has("ignore_case"),
            discovery,
        })
    });
    visit.update_mcp_server(id, body!(McpServerPatch { scope })).if_match(visit.seen()).await?;
    done("done-saved")
}

async fn mark(visit: Visit, Path(id): Path<ConnectorId>) -> Answer {
    let reviewed = visit.reviewed_tools(id).await?;
    let ticked = visit.typed.all("unscoped");
    let mut tools = Vec::new();
    for ReviewedTool { definition, fingerprint, policy, unscoped, held, .. } in &reviewed {
        let is_ticked = ticked.contains(&fingerprint.as_str());
        if held.is_none() && is_ticked != *unscoped {
            let name = &definition.name;
            tools.push(body!(ToolReview { name, fingerprint, policy, unscoped: is_ticked }));
        }
    }
    if tools.is_empty() {
        return done("done-nothing");
    }
    send_or_try(
        &visit,
        visit.review_integration_tools(id, body!(Review { tools })).if_match(visit.seen()),
        "done-review",
    )
    .await
}
