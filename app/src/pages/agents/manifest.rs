//! The manifest as a form. Saving it writes the draft.

use std::collections::HashMap;

use super::{
    draft,
    profile::{Profile, Tab},
};
use crate::pages::{hitl, prelude::*};

/// Starts the name of each field whose boxes are patterns.
const TICKS: &str = "ticked-";

/// A connector, and a pattern for each of its reviewed tools.
struct Shelf {
    connector: ConnectorReport,
    tools: Vec<Pattern>,
}

pub async fn page(visit: &Visit, profile: Profile) -> Answer {
    let shelves = if visit.is_admin() { Some(load_shelves(visit).await?) } else { None };
    show(move || {
        let rest = match &shelves {
            Some(shelves) => editor(&profile, shelves),
            None => draft::published(&profile.agent),
        };
        profile.sheet(Tab::Manifest, (draft::changes(&profile), rest).into_html())
    })
}

pub async fn save(visit: Visit, Path(id): Path<AgentId>) -> Answer {
    let typed = &visit.typed;
    let tools = body!(ManifestTools {
        allow: typed_patterns(typed),
        builtin: typed.all("builtin"),
        pinned: typed.lines("pinned")
    });
    let hitl = body!(Hitl { default: typed.get("default"), rules: hitl::typed(typed) });
    let body = body!(Manifest { tools, hitl });
    let request = visit.write_manifest(id, body);
    if visit.is_trying() {
        return draft::try_published(&visit, id, request.proposed()).await;
    }
    let saved = request.if_match(visit.seen()).await;
    saved.map_err(|problem| hitl::locate(problem.into(), typed))?;
    done("done-manifest-saved")
}

async fn load_shelves(visit: &Visit) -> Result<Vec<Shelf>, Problem> {
    let connectors: Vec<ConnectorReport> = visit.list_integrations().all().await?;
    let mut tools = HashMap::<ConnectorId, Vec<Pattern>>::new();
    for tool in visit.list_tool_summaries().await?.data {
        tools.entry(tool.connector_id).or_default().push(Pattern::Exact(tool.name));
    }
    let shelf = |connector: ConnectorReport| Shelf {
        tools: tools.remove(&connector.id).unwrap_or_default(),
        connector,
    };
    Ok(connectors.into_iter().map(shelf).collect())
}

fn editor(profile: &Profile, shelves: &[Shelf]) -> Html {
    let latest = profile.agent.manifest(ManifestChoice::Draft);
    let manifest = latest.map_or_else(Manifest::first, |it| it.manifest.clone());
    let (form, allowed) =
        (Form::editing(profile.path("manifest"), profile.agent.version), &manifest.tools.allow);
    let default = form.field("default").label("manifest-default").value(manifest.hitl.default);
    let controls = (
        soft(t!("manifest-note")),
        (!shelves.is_empty()).then(|| whole_connectors(&form, shelves, allowed)),
        single_tools(&form, shelves, allowed),
        other_patterns(&form, shelves, allowed),
        builtins(&form, &manifest.tools.builtin),
        form.field("pinned")
            .label("manifest-pinned")
            .optional()
            .values(&manifest.tools.pinned)
            .lines(),
        part(t!("hitl-rules"), hitl::editor(&form, &manifest.hitl.rules)),
        default.radios(choices(HitlDefault::iter())),
        save_or_try(t!("manifest-save")),
    );
    card(t!("manifest-edit"), pad(form.wrap(controls)))
}

fn whole_connectors(form: &Form, shelves: &[Shelf], allowed: &[Pattern]) -> Html {
    let boxes = shelves.iter().map(|shelf| {
        let whole = Pattern::whole_connector(&shelf.connector.slug);
        (whole.to_string(), dotted([name(&shelf.connector.name), code(&whole)]))
    });
    let boxes: Vec<(String, Html)> = boxes.collect();
    form.field(&format!("{TICKS}connectors"))
        .label("manifest-connectors")
        .values(allowed)
        .checks(boxes)
}

fn single_tools(form: &Form, shelves: &[Shelf], allowed: &[Pattern]) -> Option<Html> {
    let folds =
        shelves.iter().filter(|it| !it.tools.is_empty()).map(|Shelf { connector, tools }| {
            let ticked: Vec<&Pattern> =
                tools.iter().filter(|tool| allowed.contains(tool)).collect();
            let tally = say!("manifest-ticked", ticked = ticked.len(), all = tools.len());
            let boxes: Vec<(String, Html)> =
                tools.iter().map(|it| (it.to_string(), code(it))).collect();
            let field =
                form.field(&format!("{TICKS}tools-{}", connector.slug)).titled(&connector.name);
            disclosure(dotted([name(&connector.name), tally]), field.values(ticked).checks(boxes))
        });
    let folds: Vec<Html> = folds.collect();
    (!folds.is_empty()).then(|| part(t!("manifest-single-tools"), folds))
}

/// Whatever no box stands for, so that saving loses nothing.
fn other_patterns(form: &Form, shelves: &[Shelf], allowed: &[Pattern]) -> Html {
    let others =
        allowed.iter().filter(|pattern| !shelves.iter().any(|shelf| shelf.offers(pattern)));
    form.field("allow").label("manifest-patterns").optional().values(others).lines()
}

fn builtins(form: &Form, listed: &[Builtin]) -> Html {
    let boxes = Builtin::iter().map(|builtin| {
        let purpose = match builtin {
            Builtin::ToolsSearch => say!("manifest-tools-search"),
            Builtin::ToolsCall => say!("manifest-tools-call"),
            Builtin::RunNote => say!("manifest-run-note"),
        };
        (builtin.to_string(), dotted([code(builtin), purpose]))
    });
    let boxes: Vec<(String, Html)> = boxes.collect();
    form.field("builtin").label("manifest-builtins").values(listed).checks(boxes)
}

fn typed_patterns(typed: &Params) -> Vec<&str> {
    let ticked = typed.0.iter().filter(|(field, _)| field.starts_with(TICKS));
    let mut patterns: Vec<&str> =
        ticked.map(|(_, it)| it.as_str()).chain(typed.lines("allow")).collect();
    patterns.sort_unstable();
    patterns.dedup();
    patterns
}

impl Shelf {
    fn offers(&self, pattern: &Pattern) -> bool {
        *pattern == Pattern::whole_connector(&self.connector.slug) || self.tools.contains(pattern)
    }
}
