//! What the door made of a call: each check's verdict, and then the answer.

use crate::pages::prelude::*;

pub fn report(trial: &Trial, version: ManifestChoice) -> Html {
    let verdicts: Vec<Html> = trial.verdicts.iter().map(verdict).collect();
    let run =
        trial.run_id.map(|id| row(button_link(format!("/runs/{id}"), t!("playground-see-run"))));
    let answer = (
        trial.problem.as_ref().map(refusal),
        trial.result.as_ref().map(result),
        (version == ManifestChoice::Draft).then(|| soft(t!("playground-nothing-ran"))),
        run,
    );
    card(t!("playground-verdicts"), (verdicts, pad(answer)))
}

fn verdict(verdict: &CheckVerdict) -> Html {
    let CheckVerdict { check, passed, rules } = verdict;
    let mark = match (*check, *passed) {
        (DoorCheck::Approval, _) if !rules.is_empty() => {
            badge(Tone::Wait, Icon::Clock, t!("agent-tool-waits"))
        }
        (_, true) => badge(Tone::Ok, Icon::Check, t!("playground-passed")),
        (_, false) => badge(Tone::Bad, Icon::Cross, t!("playground-refused")),
    };
    let reasons: Vec<Html> = rules.iter().map(|it| soft(rule(it))).collect();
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
    notice(tone, (paragraph(word(problem.code)), errors, technical(&problem.detail), held))
}

fn result(result: &ToolResult) -> Html {
    let title = match result.is_error {
        Some(true) => badge(Tone::Bad, Icon::Alert, t!("playground-tool-error")),
        _ => say!("playground-result"),
    };
    part(title, tool_result(&json!(result)))
}
