//! Standing approvals, with what is left of each.

use super::{standing_form, tabs_with};
use crate::pages::prelude::*;

pub const PAGE: &str = "/approvals/standing";

pub fn routes() -> Router {
    Router::new()
        .route(PAGE, get(list))
        .route("/approvals/standing/{id}", get(one))
        .route("/approvals/standing/{id}/join", post(join))
        .route("/approvals/standing/{id}/revoke", post(revoke))
}

async fn list(visit: Visit) -> Answer {
    let has_ended = visit.query.has("ended");
    let asked = visit.list_standing_approvals().param("active", !has_ended);
    let page: Page<StandingApprovalReport> = asked.after(visit.query.get("cursor")).await?;
    let people: Vec<UserId> = page.data.iter().filter_map(|it| it.standing.user_id).collect();
    let agents = page.data.iter().filter_map(|it| it.standing.agent_id).collect();
    let directory = Directory::naming(&visit, agents).await?.with_people(&visit, people).await?;
    show(move || {
        let (title, other) = match has_ended {
            true => (t!("standing-ended"), link(PAGE, t!("standing-in-force"))),
            false => {
                (t!("standing-in-force"), link(format!("{PAGE}?ended=true"), t!("standing-ended")))
            }
        };
        let entries = match page.data.is_empty() {
            true => empty(t!("standing-none"), ()),
            false => page.data.iter().map(|it| entry(it, &directory)).collect_view().into_html(),
        };
        Sheet::new(t!("approvals"))
            .note(t!("standing-note"))
            .actions(primary_link(standing_form::PAGE, t!("standing-give")))
            .body((
                tabs_with("standing-tab"),
                card(title, entries),
                pager(page.next_cursor.as_deref()),
                paragraph(other),
            ))
    })
}

async fn one(visit: Visit, Path(id): Path<StandingApprovalId>) -> Answer {
    let report: StandingApprovalReport = visit.read_standing_approval(id).await?;
    let directory = Directory::naming(&visit, report.standing.agent_id.into_iter().collect());
    let directory = directory.await?.with_people(&visit, report.standing.user_id).await?;
    show(move || {
        let history = link(format!("/audit?target={id}"), t!("audit-history"));
        Sheet::new(t!("standing-approval"))
            .back(PAGE, t!("standing-tab"))
            .body((bare_card(entry(&report, &directory)), paragraph(history)))
    })
}

fn entry(report: &StandingApprovalReport, directory: &Directory) -> Html {
    let standing = &report.standing;
    let form = |action: &str| Form::new(format!("{PAGE}/{}/{action}", standing.id));
    let join = report.can_join.then(|| {
        form("join").wrap(row((button(Weight::Plain, t!("standing-join")), try_button())))
    });
    let revoke = report.can_revoke.then(|| {
        let question = say!("standing-revoke-question", tool = code(&standing.tool));
        form("revoke").confirmed_or_tried(
            t!("standing-revoke"),
            &standing.tool,
            paragraph(question),
        )
    });
    let left = report.left.as_ref().map(|left| {
        let tone = if left.is_positive() { Tone::Plain } else { Tone::Wait };
        badge(
            tone,
            Icon::Dot,
            say!("standing-left", left = code(left), max = code(&standing.budget.max)),
        )
    });
    let covers = match standing.when.is_empty() {
        true => say!("standing-covers-all"),
        false => say!("standing-covers", when = conditions(&standing.when)),
    };
    let time = match standing.ended_at {
        Some(at) => say!("standing-ended-at", when = ago(at)),
        None => say!("standing-ends", when = ahead(standing.expires_at)),
    };
    let facts = [
        Some(directory.subject(standing.agent_id, standing.node_id)),
        standing.user_id.map(|id| directory.person(id)),
        Some(say!(
            "standing-givers",
            people = listed(standing.givers.iter().map(|it| code(&it.email)))
        )),
        Some(say!("standing-calls", count = standing.calls)),
        Some(time),
    ];
    let unmet = (!report.unmet.is_empty()).then(|| {
        notice(
            Tone::Plain,
            (paragraph(t!("standing-unmet")), bullets(report.unmet.iter().map(requirement))),
        )
    });
    item((
        headline(code(&standing.tool), (state(standing.status), left), (join, revoke)),
        paragraph((covers, " ", budget(&standing.budget))),
        standing.comment.as_ref().map(|it| quoted(it)),
        soft(dotted(facts.into_iter().flatten())),
        unmet,
    ))
}

fn budget(Budget { sum, max, per, max_each, period_seconds }: &Budget) -> Html {
    let total = match sum {
        Some(sum) => say!("budget-of-sum", sum = code(sum), max = code(max)),
        None => say!("budget-of-calls", max = code(max)),
    };
    let each = per.as_ref().zip(max_each.as_ref());
    let each = each.map(|(per, max)| say!("budget-of-each", per = code(per), max = code(max)));
    let period = period_seconds.map(|it| say!("budget-of-period", span = exact_span(it.get())));
    joined([Some(total), each, period].into_iter().flatten(), " ".to_owned())
}

async fn join(visit: Visit, Path(id): Path<StandingApprovalId>) -> Answer {
    send_or_try_apart(&visit, visit.join_standing_approval(id), "done-saved").await
}

async fn revoke(visit: Visit, Path(id): Path<StandingApprovalId>) -> Answer {
    send_or_try_apart(&visit, visit.revoke_standing_approval(id), "done-standing-revoked").await
}

impl State for StandingStatus {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::Active => (Tone::Plain, Icon::Check),
            _ => (Tone::Plain, Icon::Off),
        }
    }
}

/// Tells approvers that a call is not one of the small ones that were meant to pass.
pub fn over_budget(call: &Approval) -> Option<Html> {
    let id = call.over_budget_of.filter(|_| call.status == ApprovalStatus::Pending)?;
    let see = link(format!("{PAGE}/{id}"), t!("over-budget-see"));
    Some(notice(Tone::Wait, paragraph((t!("over-budget"), " ", see))))
}
