//! Giving a standing approval, from nothing or from a call that waits.

use chrono::TimeDelta;

use super::standing;
use crate::pages::{
    conditions::{self, Argument},
    connectors::by_slug,
    prelude::*,
    rules::with_subject,
};

pub const PAGE: &str = "/approvals/standing/new";
const HOUR: u32 = 3600;
const DAY: u32 = 24 * HOUR;
const FIRST_BUDGET: u32 = 10;

pub fn routes() -> Router {
    Router::new().route(PAGE, get(page).post(give))
}

/// The way here from a call, if a standing approval of this person's could cover calls like it.
pub fn entrance(call: &Approval) -> Option<Html> {
    let is_own = call.requested_by.as_ref().map(|it| it.user_id) == visit().user_id();
    let needs_a_person =
        |rule: &Rule| matches!(rule, Rule::ForcedGate | Rule::Credential | Rule::Repeat);
    let is_coverable = !call.requirements.iter().any(|it| needs_a_person(&it.requirement.rule));
    let to = format!("{PAGE}?approval={}", call.id);
    (is_coverable && !is_own && call.obstacle.is_none())
        .then(|| paragraph(link(to, t!("approve-and-allow"))))
}

async fn page(visit: Visit) -> Answer {
    let call: Option<Approval> = match visit.query.parsed("approval") {
        Some(id) => Some(visit.read_approval(id).await?),
        None => None,
    };
    let full_name = call.as_ref().map_or(visit.query.get("tool"), |it| &it.tool).to_owned();
    let Some((slug, own)) = full_name.split_once('.') else { return choose_tool(&visit).await };
    let tools = visit.reviewed_tools(by_slug(&visit, slug).await?.id).await?;
    let tool = tools.iter().find(|it| it.definition.name == own).ok_or_else(not_found)?;
    let arguments = conditions::arguments_of(&tool.definition);
    let directory = Directory::load(&visit).await?;
    let people: Vec<User> = match directory.agents.iter().any(|it| it.for_people) {
        true => visit.list_users().all().await?,
        false => Vec::new(),
    };
    let in_force = visit.list_standing_approvals().param("active", true).param("tool", &full_name);
    let others: Page<StandingApprovalReport> = in_force.param("limit", 1).await?;
    show(move || {
        let form = Form::new(PAGE).keeping();
        let subject = form.field("subject").values(call.as_ref().map(|it| it.agent_id));
        let person =
            form.field("user_id").label("person").values(call.as_ref().and_then(|it| it.user_id));
        let whose = columns((
            subject.select(or_none(t!("choose-subject"), directory.subject_choices())),
            (!people.is_empty())
                .then(|| person.select(or_none(t!("anyone"), user_choices(&people)))),
        ));
        let when = call.as_ref().map(|it| conditions_like(it, &arguments)).unwrap_or_default();
        let life = form.field("expires_at").label("standing-life").value(DAY);
        let controls = (
            no_default_button(),
            hidden("tool", &full_name),
            call.as_ref().map(|it| hidden("approval", it.id)),
            card(
                t!("standing-which"),
                pad((
                    whose,
                    conditions::editor(&form, &arguments, &when),
                    warning(t!("standing-other-arguments")),
                )),
            ),
            card(t!("budget"), pad(budget(&form, &arguments))),
            columns((
                life.select(spans(&[HOUR, DAY, 7 * DAY, 30 * DAY, 90 * DAY])),
                form.field("comment").label("standing-comment").optional().text(),
            )),
            save_or_try(if call.is_some() {
                t!("standing-give-and-approve")
            } else {
                t!("standing-give")
            }),
        );
        let top = match &call {
            Some(call) => card(
                say!("approval-title", agent = name(&call.agent_name), tool = code(&call.tool)),
                pad(call.arguments.as_ref().map(|it| call_arguments(&call.tool, it))),
            ),
            None => chosen(code(&full_name), "tool"),
        };
        let others = (!others.data.is_empty()).then(|| {
            let see = link(standing::PAGE, t!("standing-in-force"));
            notice(Tone::Wait, paragraph((t!("standing-adds-up"), " ", see)))
        });
        sheet().watching_session().body((top, others, form.wrap(controls)))
    })
}

async fn choose_tool(visit: &Visit) -> Answer {
    let tools = visit.list_tool_summaries().await?.data;
    show(move || {
        let form = Form::filter();
        let usable = tools.iter().filter(|it| it.policy != ToolPolicy::Block);
        let usable = usable.map(|it| (it.name.clone(), plain(&it.name))).collect();
        let tool = form.field("tool").label("tool").select(or_none(t!("choose-subject"), usable));
        sheet().body(form.wrap(inline((tool, button(Weight::Primary, t!("continue"))))))
    })
}

fn sheet() -> Sheet {
    Sheet::new(t!("standing-give"))
        .back(standing::PAGE, t!("standing-tab"))
        .note(t!("standing-note"))
}

/// A start for "like this": the same choices, and numbers that are no larger and still above zero.
fn conditions_like(call: &Approval, arguments: &[Argument]) -> Vec<Condition> {
    let like = |it: &Argument| {
        let value =
            it.path.split('.').try_fold(call.arguments.as_ref()?, |within, key| within.get(key))?;
        let is_positive = Amount::of(value).is_some_and(|it| it.is_positive());
        let bounds = match value {
            Value::String(text) if it.choices.is_empty() || text.contains("[redacted]") => vec![],
            Value::Number(_) if it.choices.is_empty() && is_positive => {
                vec![(Operator::Greater, json!(0)), (Operator::AtMost, value.clone())]
            }
            Value::String(_) | Value::Number(_) | Value::Bool(_) => {
                vec![(Operator::Equal, value.clone())]
            }
            _ => vec![],
        };
        let argument: Name = it.path.parse().ok()?;
        let condition = move |(op, value)| Condition { argument: argument.clone(), op, value };
        Some(bounds.into_iter().map(condition))
    };
    arguments.iter().filter_map(like).flatten().collect()
}

fn budget(form: &Form, arguments: &[Argument]) -> Html {
    let field = |name: &str| form.field(&format!("budget.{name}")).label(&format!("budget-{name}"));
    let offered = |fits: fn(&&Argument) -> bool| {
        arguments.iter().filter(fits).map(|it| (it.path.clone(), plain(&it.path))).collect()
    };
    let total = columns((
        field("sum").select(or_none(t!("budget-count"), offered(|it| it.is_number))),
        field("max").value(FIRST_BUDGET).number(),
        field("period_seconds")
            .select(or_none(t!("budget-whole-life"), spans(&[HOUR, DAY, 7 * DAY, 30 * DAY]))),
    ));
    let each = columns((
        field("per")
            .optional()
            .select(or_none(t!("budget-no-each"), offered(|it| !it.path.contains('*')))),
        field("max_each").optional().number(),
    ));
    (total, each, soft(t!("budget-note"))).into_html()
}

fn spans(seconds: &[u32]) -> Vec<Choice> {
    seconds.iter().map(|it| (it.to_string(), t!(format!("length-{it}")))).collect()
}

async fn give(visit: Visit) -> Answer {
    let typed = &visit.typed;
    if conditions::wants_another(typed) {
        return show_once_keeping((), typed);
    }
    let limit = |name: &str| typed.given(&format!("budget.{name}"));
    let budget = body!(Budget {
        sum: limit("sum"),
        max: limit("max").ok_or(Flaw::Required.at("budget.max"))?,
        per: limit("per"),
        max_each: limit("max_each"),
        period_seconds: limit("period_seconds"),
    });
    let life = typed.parsed::<u32>("expires_at").ok_or(Flaw::Required.at("expires_at"))?;
    let new = body!(NewStandingApproval {
        tool: typed.get("tool"),
        user_id: typed.given("user_id"),
        when: conditions::typed(typed)?,
        budget,
        expires_at: visit.now + TimeDelta::seconds(life.into()),
        comment: typed.given("comment"),
    });
    let request = visit.give_standing_approval(with_subject(new, typed)?);
    if visit.is_trying() {
        return try_in_form(&visit, vec![request.proposed()]).await;
    }
    let given = request.await?;
    let page = format!("{}/{}", standing::PAGE, given.standing.id);
    let Some(id) = typed.parsed("approval") else { return done_at(page, "done-saved") };
    match visit.decide(id, body!(NewDecision { decision: Verdict::Approve })).await {
        Ok(_) => done_at(page, "done-approved-and-allowed"),
        Err(_) => done_at(page, "done-but-not-approved"),
    }
}
