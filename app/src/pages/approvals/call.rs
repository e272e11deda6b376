//! One held call, for someone who has ten seconds to understand it.

use super::{decide, queue, several, standing};
use crate::pages::prelude::*;

/// `listed` are the calls beside it. One that was asked for by its address takes the focus.
pub fn card(
    approval: &Approval,
    listed: &[Approval],
    projects: &[Project],
    has_focus: bool,
) -> Html {
    let progress =
        (columns((why(approval), decisions(approval))), earlier(approval), outcome(approval));
    let story = (
        live("heading", (heading(approval, projects), warnings(approval))),
        asked(approval),
        live("progress", progress),
    );
    view! {
        <article class="card" tabindex="-1" autofocus=has_focus>
            {pad(story)}
            {live("decide", decide::controls(approval))}
            {live("footer", footer(approval, listed))}
        </article>
    }
    .into_html()
}

fn heading(approval: &Approval, projects: &[Project]) -> Html {
    let Approval { status, agent_name, connector_name, .. } = approval;
    let is_pending = *status == ApprovalStatus::Pending;
    let tool = code(approval.tool.split_once('.').map_or(&*approval.tool, |(_, own)| own));
    let title = match is_pending {
        true => say!("approval-title", agent = name(agent_name), tool = tool),
        false => say!("approval-title-past", agent = name(agent_name), tool = tool),
    };
    let facts = [
        say!("on-connector", connector = name(connector_name)),
        say!("asked", when = ago(approval.created_at)),
    ];
    let asked = if approval.user_id.is_some() { "asked-for" } else { "asked-by" };
    let asker = approval.requested_by.as_ref().map(|it| say!(asked, person = code(&it.email)));
    let project = projects.iter().find(|it| Some(it.id) == approval.project_id);
    let project = project.map(|it| say!("in-project", project = name(&it.name)));
    let due = (is_pending && !approval.paused).then(|| say!("due", when = ahead(approval.due_at)));
    view! {
        <div class="row" data-status=status.to_string()>
            <h2>{title}</h2>
            {end((access(approval.read_only), (!is_pending).then(|| state(*status))))}
        </div>
        {soft(dotted(facts.into_iter().chain(asker).chain(project).chain(due)))}
    }
    .into_html()
}

fn warnings(approval: &Approval) -> Html {
    let may_have_run = approval.may_have_run && approval.status != ApprovalStatus::Succeeded;
    let restored = may_have_run.then(|| notice(Tone::Bad, t!("may-have-run")));
    let stopped = approval.paused.then(|| notice(Tone::Wait, t!("approval-paused")));
    let obstacle = approval.obstacle.map(|it| notice(Tone::Bad, word(it)));
    let is_untold = approval.status == ApprovalStatus::Pending && !approval.agent_was_told;
    let untold = is_untold.then(|| notice(Tone::Wait, t!("agent-not-told")));
    let spent = standing::over_budget(approval);
    view! { <div class="warnings">{restored}{stopped}{obstacle}{spent}{untold}</div> }.into_html()
}

fn asked(approval: &Approval) -> Html {
    let Some(arguments) = &approval.arguments else { return soft(t!("arguments-withheld")) };
    let reason = approval.reason.as_ref().map(|reason| part(t!("agents-reason"), quoted(reason)));
    let title = match approval.status.is_live() {
        true => t!("what-will-be-sent"),
        false => t!("what-was-asked"),
    };
    let action = format!("/approvals/{}/reveal", approval.id);
    let shown = match visit().shown(&action) {
        Some(exact) => (call_arguments(&approval.tool, exact), soft(t!("revealed"))).into_html(),
        None => {
            let reveal = approval.redacted.then(|| decide::reveal_button(approval));
            let each = approval
                .hidden
                .iter()
                .map(|it| dotted([code(&it.argument), word(it.kind).into_html()]));
            let hidden =
                (!approval.hidden.is_empty()).then(|| (soft(t!("what-is-hidden")), bullets(each)));
            (call_arguments(&approval.tool, arguments), hidden, reveal).into_html()
        }
    };
    (part(live("sent", title), shown), reason).into_html()
}

fn why(approval: &Approval) -> Html {
    let reasons = approval.requirements.iter().map(|open| {
        let escalate_to_role = &open.requirement.escalate_to_role;
        let second = escalate_to_role.as_ref().filter(|_| open.escalated);
        let second = second.map(|role| (" ", say!("escalated-to", role = code(role))));
        paragraph((requirement(&open.requirement), second))
    });
    let title = if approval.status.is_live() { t!("why-it-waits") } else { t!("why-it-waited") };
    part(title, reasons.collect_view())
}

fn decisions(approval: &Approval) -> Html {
    let (needed, lacking) = (approval.approvals_required, approval.approvals_needed);
    let each = approval.decisions.iter().map(
        |Decision {
             decision,
             email,
             comment,
             at,
             own_call,
             by_requester,
             standing_approval_id,
             ..
         }| {
            let own = (*own_call || *by_requester).then(|| soft(t!("decided-own-call")));
            let standing = standing_approval_id
                .map(|id| link(format!("/approvals/standing/{id}"), t!("decided-in-advance")));
            let comment = comment.as_ref().map(|it| quoted(it));
            (row((state(*decision), code(email), soft(ago(*at)), own, standing)), comment)
        },
    );
    let none = approval.decisions.is_empty().then(|| soft(t!("no-decisions")));
    let title = t!("decisions", given = needed.saturating_sub(lacking), needed = needed);
    part(title, (each.collect_view(), none))
}

fn earlier(approval: &Approval) -> Option<Html> {
    let EarlierCall { id, status, created_at } = approval.earlier.clone()?;
    let call = link(format!("/approvals/{id}"), say!("earlier-call", when = ago(created_at)));
    Some(row((call, state(status))))
}

fn outcome(approval: &Approval) -> Option<Html> {
    let content = match (approval.status, &approval.result, approval.code) {
        (ApprovalStatus::Approved, ..) if approval.paused => return None,
        (ApprovalStatus::Approved | ApprovalStatus::Running, ..) => {
            paragraph((t!("running-now"), " ", link(queue::address(approval.id), t!("refresh"))))
        }
        (_, Some(result), _) => tool_result(result),
        (ApprovalStatus::Rejected, _, Some(code)) => {
            let suggested = approval.suggested_arguments.as_ref();
            (paragraph(word(code)), suggested.map(|it| (soft(t!("correction-given")), fields(it))))
                .into_html()
        }
        (_, _, Some(code)) => {
            (paragraph(word(code)), approval.detail.as_deref().map(technical)).into_html()
        }
        _ => return None,
    };
    Some(part(t!("outcome"), content))
}

fn footer(approval: &Approval, listed: &[Approval]) -> Html {
    let cancel = approval.can_cancel.then(|| {
        let question =
            say!("confirm-cancel", agent = name(&approval.agent_name), tool = code(&approval.tool));
        end(decide::form(approval, "cancel").confirmed(t!("cancel-call"), paragraph(question)))
    });
    let links = [
        link(format!("/agents/{}", approval.agent_id), t!("see-agent")),
        link(format!("/runs/{}", approval.run_id), t!("see-run")),
        link(format!("/calls/{}", approval.call_id), t!("see-record")),
    ];
    item(row((soft(dotted(several::like(approval, listed).into_iter().chain(links))), cancel)))
}
