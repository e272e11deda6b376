//! Approval policies: which calls wait, and for whom.

use std::collections::HashSet;

use super::{Rules, pattern_fields, with_subject};
use crate::pages::{conditions, prelude::*};

struct Policies {
    rules: Rules<ApprovalPolicyReport>,
    /// The tools that the page's conditions may be about, under their full names. None is blocked.
    tools: Vec<(String, ToolDefinition)>,
}

pub fn routes() -> Router {
    Router::new()
        .route("/policies", post(create))
        .route("/policies/{id}", post(update))
        .route("/policies/{id}/delete", post(delete))
}

pub async fn tab(visit: Visit) -> Answer {
    let only = visit.query.parsed("id").map(|id| visit.read_approval_policy(id));
    let rules = Rules::load(&visit, visit.list_approval_policies(), only).await?;
    let page = Policies { tools: tools_with_conditions(&visit, &rules).await?, rules };
    show(move || {
        let (form, rules) = (Form::new("/policies").keeping(), &page.rules);
        let controls =
            (rules.subject_field(&form), fields(&form, &page, None), save_or_try(t!("save")));
        let add = form.folded(t!("add-policy"), controls);
        rules.sheet("policies", |report| entry(report, &page), add)
    })
}

/// Reads the definitions of the connectors that a policy with conditions, or the form that was just
/// sent, has a tool of.
async fn tools_with_conditions(
    visit: &Visit,
    rules: &Rules<ApprovalPolicyReport>,
) -> Result<Vec<(String, ToolDefinition)>, Problem> {
    let typed = visit.typed.parsed::<Pattern>("tool_pattern");
    let shown = rules.page.data.iter().map(|it| &it.policy).filter(|it| !it.when.is_empty());
    let patterns: Vec<&Pattern> = shown.map(|it| &it.tool_pattern).chain(&typed).collect();
    let named = rules.tools.iter().filter(|tool| patterns.iter().any(|it| fits(it, &tool.name)));
    let ids: HashSet<ConnectorId> = named.map(|tool| tool.connector_id).collect();
    let mut tools = Vec::new();
    for ConnectorReport { id, slug, .. } in
        rules.connectors.iter().filter(|it| ids.contains(&it.id))
    {
        let reviewed = visit.reviewed_tools(*id).await?.into_iter();
        let usable = reviewed.filter(|it| it.policy != ToolPolicy::Block).map(|it| it.definition);
        tools.extend(usable.map(|it| (format!("{slug}.{}", it.name), it)));
    }
    Ok(tools)
}

/// A pattern matches a tool with its connector's slug, or without it.
fn fits(pattern: &Pattern, full_name: &str) -> bool {
    pattern.matches(full_name)
        || full_name.split_once('.').is_some_and(|(_, own)| pattern.matches(own))
}

fn entry(report: &ApprovalPolicyReport, page: &Policies) -> Html {
    let policy = &report.policy;
    let subject = || page.rules.directory.subject(policy.agent_id, policy.node_id);
    let facts = [
        Some(subject()),
        policy.source.map(|source| say!("only-source", source = word(source))),
        policy.role.as_ref().map(|role| say!("only-role", role = code(role))),
    ];
    let deadline = policy.sla_seconds.map(|sla| {
        let span = exact_span(sla.get());
        match &policy.escalate_to_role {
            Some(role) => say!("policy-escalates", span = span, role = code(role)),
            None => say!("policy-expires", span = span),
        }
    });
    let (path, is_admin) = (format!("/policies/{}", policy.id), visit().is_admin());
    let delete = is_admin.then(|| {
        let question = say!(
            "confirm-delete-policy",
            pattern = code(&policy.tool_pattern),
            subject = subject()
        );
        end(Form::new(format!("{path}/delete")).confirmed_or_tried(
            t!("delete"),
            &policy.tool_pattern,
            paragraph(question),
        ))
    });
    let edit = is_admin.then(|| {
        let form = Form::editing(&path, policy.version).keeping();
        form.folded(t!("edit"), (fields(&form, page, Some(policy)), save_or_try(t!("save"))))
    });
    let when = (!policy.when.is_empty())
        .then(|| (say!("policy-when", when = conditions(&policy.when)), " "));
    let needs = match policy.confirm_by_requester {
        true => say!("needs-requester"),
        false => quorum(policy.min_approvers, policy.approver_role.as_ref()),
    };
    item((
        row((state(policy.risk_tier), code(&policy.tool_pattern), delete)),
        paragraph((when, needs, " ", deadline)),
        soft(dotted(facts.into_iter().flatten())),
        likely_mistakes(&report.warnings),
        edit,
    ))
}

fn fields(form: &Form, page: &Policies, known: Option<&ApprovalPolicy>) -> Html {
    let can_wait = Source::iter().filter(|source| *source != Source::Builtin);
    let pattern = pattern_fields(
        form,
        known.map(|it| &it.tool_pattern),
        known.and_then(|it| it.source),
        known.and_then(|it| it.role.as_ref()),
        can_wait,
    );
    let risk = form.field("risk_tier").value(known.map(|it| it.risk_tier).unwrap_or_default());
    let approvers =
        form.field("min_approvers").value(known.map(|it| it.min_approvers).unwrap_or_default());
    let role = form
        .field("approver_role")
        .optional()
        .values(known.and_then(|it| it.approver_role.as_ref()));
    let sla = form.field("sla_seconds").optional().values(known.and_then(|it| it.sla_seconds));
    let second = form.field("escalate_to_role").optional();
    let second = second.values(known.and_then(|it| it.escalate_to_role.as_ref()));
    let who = columns((risk.select(choices(RiskTier::iter())), approvers.number(), role.code()));
    let confirm =
        form.field("confirm_by_requester").value(known.is_some_and(|it| it.confirm_by_requester));
    let when = when(form, page, known);
    (default_button(), pattern, when, who, confirm.check(), columns((sla.number(), second.code())))
        .into_html()
}

/// The conditions, on the arguments that all the tools of the form's pattern have.
fn when(form: &Form, page: &Policies, known: Option<&ApprovalPolicy>) -> Html {
    let pattern = match form.typed() {
        Some(typed) => typed.parsed::<Pattern>("tool_pattern"),
        None => known.filter(|it| !it.when.is_empty()).map(|it| it.tool_pattern.clone()),
    };
    let tools = page.tools.iter().filter(|(name, _)| pattern.iter().any(|it| fits(it, name)));
    let arguments = conditions::shared_arguments(tools.map(|(_, tool)| tool));
    conditions::editor(form, &arguments, known.map_or(&[], |it| &it.when))
}

fn body(typed: &Params) -> Result<Body<(NewApprovalPolicy, ApprovalPolicyPatch)>, FieldError> {
    Ok(body!((NewApprovalPolicy, ApprovalPolicyPatch) {
        tool_pattern: typed.get("tool_pattern"),
        source: typed.given("source"),
        role: typed.given("role"),
        when: conditions::typed(typed)?,
        confirm_by_requester: typed.has("confirm_by_requester"),
        risk_tier: typed.given("risk_tier"),
        min_approvers: typed.get("min_approvers"),
        approver_role: typed.given("approver_role"),
        sla_seconds: typed.given("sla_seconds"),
        escalate_to_role: typed.given("escalate_to_role"),
    }))
}

async fn create(visit: Visit) -> Answer {
    if conditions::wants_another(&visit.typed) {
        return show_once_keeping((), &visit.typed);
    }
    let body = with_subject(body(&visit.typed)?.for_new(), &visit.typed)?;
    save(&visit, visit.create_approval_policy(body)).await
}

async fn update(visit: Visit, Path(id): Path<ApprovalPolicyId>) -> Answer {
    if conditions::wants_another(&visit.typed) {
        return show_once_keeping((), &visit.typed);
    }
    let request = visit.update_approval_policy(id, body(&visit.typed)?.for_patch());
    save(&visit, request.if_match(visit.seen())).await
}

async fn save(visit: &Visit, request: Request<ApprovalPolicyReport>) -> Answer {
    if visit.is_trying() {
        return try_in_form(visit, vec![request.proposed()]).await;
    }
    let ApprovalPolicyReport { policy, warnings } = request.await?;
    match warnings.iter().all(|it| it.code == WarningCode::TooFewApprovers) {
        true => done("done-saved"),
        false => done_at(rule_address("policies", policy.id), "done-but-idle"),
    }
}

async fn delete(visit: Visit, Path(id): Path<ApprovalPolicyId>) -> Answer {
    send_or_try_apart(&visit, visit.delete_approval_policy(id), "done-deleted").await
}
