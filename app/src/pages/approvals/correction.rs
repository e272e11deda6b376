//! Rejecting a call, and suggesting other arguments.

use super::decide;
use crate::pages::prelude::*;

/// Larger arguments are no work for a form.
const LARGEST: usize = 16 * 1024;
const MOST_FIELDS: usize = 50;
const REASON: &str = "correction_comment";

pub fn routes() -> Router {
    Router::new().route("/approvals/{id}/correct", post(correct))
}

/// A field for each argument, filled with the agent's value.
pub fn form(approval: &Approval) -> Option<Html> {
    let arguments = approval.arguments.as_ref()?.as_object()?;
    if !(1..=MOST_FIELDS).contains(&arguments.len()) || json_length(arguments) > LARGEST {
        return None;
    }
    let form = decide::form(approval, "correct");
    let one = |(place, (name, value)): (usize, (&String, &Value))| {
        let field = form.field(&field_of(place)).titled(name).value(written(value));
        match value {
            Value::String(_) => field.prose(),
            Value::Array(_) | Value::Object(_) => field.lines(),
            _ => field.code(),
        }
    };
    let controls = (
        soft(t!("correction-note")),
        arguments.iter().enumerate().map(one).collect_view(),
        form.field(REASON).label("field-decision-comment").optional().text(),
        button(Weight::Plain, t!("correction-send")),
    );
    Some(form.folded(t!("correction"), controls))
}

async fn correct(visit: Visit, Path(id): Path<ApprovalId>) -> Answer {
    let approval: Approval = visit.read_approval(id).await?;
    let asked = approval.arguments.as_ref().and_then(Value::as_object).into_iter().flatten();
    let mut arguments = JsonObject::new();
    for (place, (name, was)) in asked.enumerate() {
        let typed = visit.typed.get(&field_of(place));
        let value = match was {
            _ if typed == written(was) => was.clone(),
            _ if trim(typed).is_empty() => continue,
            Value::String(_) => typed.into(),
            _ => decimal(typed)
                .map(Value::Number)
                .or_else(|| parse_json(typed).ok())
                .ok_or(Flaw::Invalid.at(field_of(place)))?,
        };
        arguments.insert(name.clone(), value);
    }
    let comment = visit.typed.given(REASON);
    decide::send(&visit, id, body!(NewDecision { decision: Verdict::Reject, comment, arguments }))
        .await
}

/// By its place, since an argument's name may be any text.
fn field_of(place: usize) -> String {
    format!("argument:{place}")
}

/// A value as its field holds it. A browser sends back each kind of line break alike.
fn written(value: &Value) -> String {
    match value {
        Value::String(text) => text.replace("\r\n", "\n").replace('\r', "\n"),
        other => format!("{other:#}"),
    }
}
