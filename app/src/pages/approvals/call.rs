//! One held call, for someone who has ten seconds to understand it.

use crate::pages::prelude::*;

pub fn card(approval: &Approval) -> Html {
    let progress =
        (columns((why(approval), decisions(approval))), earlier(approval), outcome(approval));
    let story = (
        live("heading", (heading(approval), warnings(approval))),
        asked(approval),
        live("progress", progress),
    );
    view! { <article class="card">{pad(story)}{live("decide", decide(approval))}{live("footer", footer(approval))}</article> }.into_html()
}

/// Never `/approvals`, where another call may be the open one by then.
fn address(approval: &Approval) -> String {
    visit().query.only(&["history", "cursor"]).at(&format!("/approvals/{}", approval.id))
}

fn form(approval: &Approval, action: &str) -> Form {
    Form::new(format!("/approvals/{}/{action}", approval.id)).returning_to(address(approval))
}

fn heading(approval: &Approval) -> Html {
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
    let due = (is_pending && !approval.paused).then(|| say!("due", when = ahead(approval.due_at)));
    view! {
        <div class="row" data-status=status.to_string()>
            <h2>{title}</h2>
            {end((access(approval.read_only), (!is_pending).then(|| state(*status))))}
        </div>
        {soft(dotted(facts.into_iter().chain(asker).chain(due)))}
    }
    .into_html()
}

fn warnings(approval: &Approval) -> Html {
    let may_have_run = approval.may_have_run && approval.status != ApprovalStatus::Succeeded;
    let restored = may_have_run.then(|| notice(Tone::Bad, t!("may-have-run")));
    let stopped = approval.paused.then(|| notice(Tone::Wait, t!("approval-paused")));
    view! { <div class="warnings">{restored}{stopped}</div> }.into_html()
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
            let reveal = approval.redacted.then(|| {
                form(approval, "reveal")
                    .wrap(row((button(Weight::Plain, t!("reveal")), soft(t!("reveal-note")))))
            });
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
        let Requirement { approvers, role, escalate_to_role, .. } = &open.requirement;
        let needs = quorum(*approvers, role.as_ref());
        let second = escalate_to_role.as_ref().filter(|_| open.escalated);
        let second = second.map(|role| (" ", say!("escalated-to", role = code(role))));
        paragraph((rule(&open.requirement.rule), " ", needs, second))
    });
    let title = if approval.status.is_live() { t!("why-it-waits") } else { t!("why-it-waited") };
    part(title, reasons.collect_view())
}

fn decisions(approval: &Approval) -> Html {
    let (needed, lacking) = (approval.approvals_required, approval.approvals_needed);
    let each = approval.decisions.iter().map(
        |Decision { decision, email, comment, at, own_call, .. }| {
            let own = own_call.then(|| soft(t!("decided-own-call")));
            let comment = comment.as_ref().map(|it| quoted(it));
            (row((state(*decision), code(email), soft(ago(*at)), own)), comment)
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
            paragraph((t!("running-now"), " ", link(address(approval), t!("refresh"))))
        }
        (_, Some(result), _) => tool_result(result),
        (ApprovalStatus::Rejected, _, Some(code)) => paragraph(word(code)),
        (_, _, Some(code)) => {
            (paragraph(word(code)), approval.detail.as_deref().map(technical)).into_html()
        }
        _ => return None,
    };
    Some(part(t!("outcome"), content))
}

fn decide(approval: &Approval) -> Option<Html> {
    if approval.status != ApprovalStatus::Pending {
        return None;
    }
    let me = visit().user_id();
    let has_decided = approval.decisions.iter().any(|decision| Some(decision.user_id) == me);
    if !approval.can_decide {
        let why = match approval.requested_by.as_ref().map(|it| it.user_id) == me {
            _ if has_decided => t!("you-have-decided"),
            true => t!("your-own-call"),
            false => t!("not-yours"),
        };
        return Some(pad(soft(why)));
    }
    let form = form(approval, "decide");
    let approve = if approval.completes_quorum && !approval.paused {
        t!("approve-and-run")
    } else {
        t!("approve")
    };
    let controls = inline((
        form.field("comment").label("field-decision-comment").optional().text(),
        choice(Weight::Plain, "decision", Verdict::Reject, t!("reject")),
        choice(Weight::Primary, "decision", Verdict::Approve, approve),
    ));
    Some(pad(form.wrap((no_default_button(), controls))))
}

fn footer(approval: &Approval) -> Html {
    let cancel = approval.can_cancel.then(|| {
        let question =
            say!("confirm-cancel", agent = name(&approval.agent_name), tool = code(&approval.tool));
        end(form(approval, "cancel").confirmed(t!("cancel-call"), paragraph(question)))
    });
    let links = [
        link(format!("/agents/{}", approval.agent_id), t!("see-agent")),
        link(format!("/runs/{}", approval.run_id), t!("see-run")),
    ];
    item(row((soft(dotted(links)), cancel)))
}
