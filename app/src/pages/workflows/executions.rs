//! What became of each event.

use std::collections::HashMap;

use crate::pages::prelude::*;

pub fn latest(page: &Page<Execution>) -> Html {
    let headings = [t!("execution-started"), t!("status"), t!("flow-node"), t!("actions")];
    let content = match page.data.is_empty() {
        true => empty(t!("execution-none"), button_link(visit().address(), t!("refresh"))),
        false => table(headings, page.data.iter().map(cells)),
    };
    (card(t!("executions"), content), pager(page.next_cursor.as_deref())).into_html()
}

/// Finds the newest execution of each workflow that has ended, if there is one lately.
pub async fn last_outcomes(
    visit: &Visit,
    workflows: &[Workflow],
) -> Result<HashMap<WorkflowId, Execution>, Problem> {
    let mut outcomes = HashMap::new();
    for Workflow { id, .. } in workflows {
        let mut newest = visit.list_executions(*id).await?.data.into_iter();
        outcomes.extend(newest.find(|it| it.finished_at.is_some()).map(|it| (*id, it)));
    }
    Ok(outcomes)
}

pub fn last_outcome(execution: &Execution) -> Html {
    let (tone, picture) = execution.status.look();
    badge(tone, picture, t!("execution-last", status = word(execution.status)))
}

fn cells(execution: &Execution) -> [Html; 4] {
    let cause = execution.code.map(|cause| soft(word(cause)));
    let held =
        execution.approval_id.map(|id| link(format!("/approvals/{id}"), t!("execution-held")));
    let run = link(format!("/runs/{}", execution.run_id), t!("audit-open-run"));
    [
        ago(execution.created_at),
        (state(execution.status), cause).into_html(),
        execution.node.as_ref().map(code).into_html(),
        dotted(held.into_iter().chain([run])),
    ]
}

impl State for ExecutionStatus {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::Queued | Self::Running | Self::Waiting => (Tone::Wait, Icon::Clock),
            Self::Succeeded => (Tone::Ok, Icon::Check),
            Self::Failed => (Tone::Bad, Icon::Cross),
            Self::OutcomeUnknown => (Tone::Bad, Icon::Alert),
        }
    }
}
