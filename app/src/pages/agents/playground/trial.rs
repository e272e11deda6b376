//! What the door made of a call: the outcome, and then each check's verdict.

use crate::pages::prelude::*;

pub fn report(trial: &Trial, agent: AgentId) -> Html {
    let is_telling = |it: &&CheckVerdict| !it.passed || is_hold(it);
    let telling = trial.verdicts.iter().filter(is_telling).map(|it| verdict(it, agent));
    let would_run =
        trial.run_id.is_none() && trial.problem.is_none() && !trial.verdicts.iter().any(is_hold);
    let run =
        trial.run_id.map(|id| row(button_link(format!("/runs/{id}"), t!("playground-see-run"))));
    let answer = (
        would_run.then(|| notice(Tone::Ok, t!("playground-would-run"))),
        trial.problem.as_ref().map(refusal),
        trial.result.as_ref().map(result),
        trial.run_id.is_none().then(|| soft(t!("playground-nothing-ran"))),
        run,
    );
    let all = trial.verdicts.iter().map(|it| verdict(it, agent)).collect_view();
    let checks = pad(disclosure(t!("playground-verdicts"), list(all)));
    card(t!("playground-outcome"), (telling.collect_view(), pad(answer), checks))
}

fn is_hold(verdict: &CheckVerdict) -> bool {
    verdict.check == DoorCheck::Approval && !verdict.rules.is_empty()
}

fn verdict(verdict: &CheckVerdict, agent: AgentId) -> Html {
    let CheckVerdict { check, passed, rules } = verdict;
    let mark = match passed {
        _ if is_hold(verdict) => badge(Tone::Wait, Icon::Clock, t!("agent-tool-waits")),
        true => badge(Tone::Ok, Icon::Check, t!("playground-passed")),
        false => badge(Tone::Bad, Icon::Cross, t!("playground-refused")),
    };
    let reasons: Vec<Html> = rules.iter().map(|it| soft(linked_rule(it, !passed, agent))).collect();
    item((row((paragraph(word(*check)), end(mark))), reasons))
}

fn refusal(problem: &Problem) -> Html {
    let tone = if problem.code == Code::ApprovalPending { Tone::Wait } else { Tone::Bad };
    let held = problem
        .approval_id
        .map(|id| row(primary_link(format!("/approvals/{id}"), t!("playground-see-held"))));
    // These quote the server's schema, so they are not our own words.
    let errors = problem.errors.iter().map(|it| dotted([code(&it.field), name(&it.detail)]));
    let errors = (!problem.errors.is_empty()).then(|| bullets(errors));
    // Only the system's own words say why it failed.
    let detail = match problem.code {
        Code::UpstreamError | Code::UpstreamTimeout | Code::OutcomeUnknown => {
            passage(&problem.detail)
        }
        _ => technical(&problem.detail),
    };
    notice(tone, (paragraph(word(problem.code)), errors, detail, held))
}

fn result(result: &ToolResult) -> Html {
    let title = match result.is_error {
        Some(true) => badge(Tone::Bad, Icon::Alert, t!("playground-tool-error")),
        _ => say!("playground-result"),
    };
    part(title, tool_result(&json!(result)))
}
