//! The rules that make a call wait, as a manifest, an org node and the tenant each have them.

use super::prelude::*;

/// A row for each rule, and a blank one for the next.
pub fn editor(form: &Form, rules: &[HitlRule]) -> Html {
    let rows = rules.iter().map(Some).chain([None]).enumerate();
    let rows: Vec<Html> = rows.map(|(at, rule)| controls(form, at, rule)).collect();
    (soft(say!("hitl-note")), rows).into_html()
}

/// What was typed into the editor, as the API's list.
pub fn typed(typed: &Params) -> Vec<Body<HitlRule>> {
    let rule_in = |at: usize| {
        let given = |member: &str| typed.given(&field_name(at, member));
        body!(HitlRule {
            // As text even when blank, so that the API says that it is required.
            tool_pattern: typed.get(&field_name(at, "tool_pattern")),
            action: given("action"),
            approver_role: given("approver_role"),
            sla_seconds: given("sla_seconds"),
            on_timeout: given("on_timeout"),
        })
    };
    filled_rows(typed).into_iter().map(rule_in).collect()
}

/// Points the API's errors at the editor's rows, of which the removed ones were not sent.
pub fn locate(mut problem: Problem, typed: &Params) -> Problem {
    let rows = filled_rows(typed);
    for error in &mut problem.errors {
        if let Some(field) = typed_as(&error.field, &rows) {
            error.field = field;
        }
    }
    problem
}

/// One rule, for reading.
pub fn describe(rule: &HitlRule) -> Html {
    let role = rule.approver_role.as_ref().map(|role| say!("hitl-by-role", role = code(role)));
    let deadline = rule.sla_seconds.map(|sla| {
        let within = exact_span(sla.get());
        match rule.on_timeout {
            OnTimeout::Reject => say!("hitl-expires", span = within),
            OnTimeout::Escalate => say!("hitl-escalates", span = within),
        }
    });
    let what = [code(&rule.tool_pattern), word(rule.action).into_html()];
    dotted(what.into_iter().chain(role).chain(deadline))
}

fn controls(form: &Form, at: usize, rule: Option<&HitlRule>) -> Html {
    let field = |member: &str| form.field(&field_name(at, member));
    let pattern = field("tool_pattern").values(rule.map(|it| &it.tool_pattern));
    let action = field("action").value(rule.map_or(HitlAction::RequireApproval, |it| it.action));
    let role = field("approver_role").values(rule.and_then(|it| it.approver_role.as_ref()));
    let sla = field("sla_seconds").values(rule.and_then(|it| it.sla_seconds));
    let on_timeout = field("on_timeout").values(rule.map(|it| it.on_timeout));
    let inputs = (
        pattern.label("hitl-pattern").optional().code(),
        action.label("hitl-action").select(choices(HitlAction::iter())),
        role.label("hitl-role").optional().code(),
        sla.label("hitl-sla").optional().number(),
        on_timeout.label("hitl-on-timeout").select(choices(OnTimeout::iter())),
    );
    let remove = rule.map(|_| field("remove").label("hitl-remove").check());
    let stored = rule.map(|_| hidden(&field_name(at, "stored"), true));
    let title = match rule {
        Some(_) => t!("hitl-rule", number = at + 1),
        None => t!("hitl-new-rule"),
    };
    view! { <fieldset class="boxed"><legend>{title}</legend>{columns(inputs)}{remove}{stored}</fieldset> }
        .into_html()
}

fn field_name(at: usize, member: &str) -> String {
    format!("hitl_rules[{at}].{member}")
}

/// Every row sends its action, so the first that does not is past the end.
fn filled_rows(typed: &Params) -> Vec<usize> {
    let rows = (0..).take_while(|at| typed.has(&field_name(*at, "action")));
    rows.filter(|at| !typed.has(&field_name(*at, "remove")) && !is_untouched(typed, *at)).collect()
}

/// Whether it is the blank row for a new rule, as it was shown.
fn is_untouched(typed: &Params, at: usize) -> bool {
    let name = |member: &str| field_name(at, member);
    ["stored", "tool_pattern", "approver_role", "sla_seconds"]
        .iter()
        .all(|it| !typed.has(&name(it)))
        && typed.parsed(&name("action")) == Some(HitlAction::RequireApproval)
        && typed
            .parsed::<OnTimeout>(&name("on_timeout"))
            .is_none_or(|it| it == OnTimeout::default())
}

fn typed_as(path: &str, rows: &[usize]) -> Option<String> {
    let (sent, member) = path.split_once("rules[")?.1.split_once("].")?;
    Some(field_name(*rows.get(sent.parse::<usize>().ok()?)?, member))
}

#[cfg(test)]
mod tests {
    use bawwab_model::HitlAction;

    use super::{Flaw, Params, Problem, field_name, json, locate, typed};

    fn sent(patterns: [&str; 3]) -> Params {
        patterns.into_iter().enumerate().fold(Params::default(), |form, (at, pattern)| {
            form.and(&field_name(at, "tool_pattern"), pattern)
                .and(&field_name(at, "action"), "block")
                .and(&field_name(at, "on_timeout"), "reject")
        })
    }

    #[test]
    fn a_rule_goes_only_when_it_is_ticked_for_removal() {
        let kept = json!({
            "tool_pattern": "shop.*",
            "action": "block",
            "approver_role": null,
            "sla_seconds": null,
            "on_timeout": "reject",
        });
        let form = sent(["old.*", "shop.*", " "]).and(&field_name(0, "remove"), true);
        let mut blank = kept.clone();
        blank["tool_pattern"] = json!(" ");
        assert_eq!(json!(typed(&form)), json!([kept, blank]));
        let untouched = form.with(&field_name(2, "action"), HitlAction::RequireApproval);
        assert_eq!(json!(typed(&untouched)), json!([kept]));
    }

    #[test]
    fn an_error_finds_its_row_past_a_removed_one() {
        let refusal = Problem::from(Flaw::NotAPattern.at("hitl.rules[0].tool_pattern"));
        let located =
            locate(refusal, &sent(["old.*", "a*b", ""]).and(&field_name(0, "remove"), true));
        assert_eq!(located.errors[0].field, "hitl_rules[1].tool_pattern");
    }
}
