//! What an agent is told when a system gives no result.

use bawwab_connectors::Failure;
use bawwab_model::{Code, Fault, Problem};
use bawwab_policy::{LastInspection, Permitted};

/// Returns the stored health of the connection that a call uses.
pub(super) fn last_inspection(permitted: &Permitted) -> Option<&LastInspection> {
    permitted.owner().connection(permitted.connection_id())?.last_inspection.as_ref()
}

/// Turns a failure into what the agent is told, including whether the call may have run.
pub(crate) fn explain(failure: &Failure) -> Problem {
    const UNSURE: &str = "It may have run. Do not repeat it before you have checked what happened.";
    if let Some(why) = &failure.withheld {
        return Problem::clone(why);
    }
    let page = failure.page.as_ref().map(|url| format!(" The page is {url}")).unwrap_or_default();
    match (failure.may_have_run, failure.fault) {
        (true, Some(Fault::Timeout)) => {
            Code::UpstreamTimeout.because(format!("The system was too slow: {failure}. {UNSURE}"))
        }
        (true, _) => {
            Code::OutcomeUnknown.because(format!("The call was sent, but {failure}. {UNSURE}"))
        }
        (false, _) => Problem {
            retry_after_seconds: failure.retry_after,
            url: failure.page.clone(),
            ..Code::UpstreamError.because(format!("The system gave no result: {failure}.{page}"))
        },
    }
}

/// Returns a page's address for the record. Its query may be a one-time secret.
pub(super) fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or_default()
}

/// Makes the refusal for a call that needs a new inspection of its server, and cannot have one.
pub(crate) fn upstream_error(permitted: &Permitted) -> Problem {
    let cause = last_inspection(permitted).and_then(|inspection| inspection.error.as_deref());
    Code::UpstreamError.because(format!(
        "The system could not be checked, so the call was not sent: {}. Try again later.",
        cause.unwrap_or("its settings changed meanwhile")
    ))
}
