//! Makes each form act once, however often a double click or a reload sends it.
//!
//! A form that has acted is answered with a redirect, so that Back and reload send nothing. The
//! redirect is remembered, and a repeat gets it again.

use std::sync::Arc;

use bawwab_model::{Code, Problem, TenantId, UserId};
use chrono::{DateTime, TimeDelta, Utc};
use futures::{channel::oneshot, future::BoxFuture};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    params::Params,
    reply::{Reply, Shown},
    ui::FORM_KEY,
    visit::{Outcome, Visit},
};

/// The parameter of a page's address that names the form whose result it shows.
const SHOWN: &str = "shown";
/// The notice that tells a repeat that it did nothing.
const SENT_BEFORE: &str = "done-but-sent-before";
/// A repeat this soon is part of the same press. A later one is told that it did nothing.
const SAME_PRESS: TimeDelta = TimeDelta::seconds(5);

/// One person's sending of one form with the same values.
#[derive(Clone)]
pub struct FormId {
    pub tenant: TenantId,
    pub user: UserId,
    pub digest: String,
}

/// When a form acted.
pub enum Sent {
    Now,
    /// It had been sent before, and this answer was kept.
    Before(Value),
}

/// Where the console remembers forms. Every instance must see the same.
pub trait FormMemory: Send + Sync {
    /// Runs `action` to its end and keeps the answer that it gives, unless an answer is kept
    /// already. It waits while the same form's action is running.
    fn once(
        &self,
        form: FormId,
        action: BoxFuture<'static, Option<Value>>,
    ) -> BoxFuture<'_, Result<Sent, Problem>>;

    /// Keeps a form's result briefly.
    fn keep_result(&self, form: FormId, result: Value) -> BoxFuture<'_, Result<(), Problem>>;

    /// Gives a form's result once.
    fn take_result(&self, form: FormId) -> BoxFuture<'_, Result<Option<Value>, Problem>>;

    /// Lets a form's result be taken once more.
    fn renew_result(&self, form: FormId) -> BoxFuture<'_, Result<(), Problem>>;
}

/// The redirect that a form was answered with.
#[derive(Serialize, Deserialize)]
struct Answered {
    to: Option<String>,
    notice: Option<String>,
    at: DateTime<Utc>,
}

/// Runs a form's action, unless that form has acted already. `page` is the one that it is on.
pub async fn act(
    memory: &Arc<dyn FormMemory>,
    visit: &Visit,
    page: String,
    action: impl Future<Output = Reply> + Send + 'static,
) -> Result<Reply, Problem> {
    let digest = hex::encode(Sha256::digest(visit.typed.at(&visit.path)));
    let Some(form) = form_of(visit, digest).filter(|_| visit.typed.has(FORM_KEY)) else {
        return Ok(action.await);
    };
    let (tell, told) = oneshot::channel();
    let acting = {
        let (memory, form, visit) = (memory.clone(), form.clone(), visit.clone());
        let began = tokio::time::Instant::now();
        async move {
            let reply = match action.await {
                Reply::Shown(shown) => redirect_to(&*memory, form, &visit.path, page, shown).await,
                other => other,
            };
            // A refusal changed nothing, and a repeat could not be given the cookies.
            let answered = match &reply {
                Reply::Redirect(to, notice) if visit.transport.cookies().is_empty() => {
                    let at = visit.now + began.elapsed();
                    Some(json!(Answered { to: to.clone(), notice: notice.clone(), at }))
                }
                Reply::Shown(_) => {
                    let notice = Some(SENT_BEFORE.to_owned());
                    Some(json!(Answered { to: None, notice, at: visit.now }))
                }
                _ => None,
            };
            let _ = tell.send(reply);
            answered
        }
    };
    match memory.once(form.clone(), Box::pin(acting)).await? {
        Sent::Now => told.await.map_err(lost),
        Sent::Before(answered) => {
            let Answered { to, notice, at } = serde_json::from_value(answered).map_err(lost)?;
            if visit.now - at > SAME_PRESS {
                return Ok(Reply::Redirect(to, Some(SENT_BEFORE.to_owned())));
            }
            memory.renew_result(form).await?;
            Ok(Reply::Redirect(to, notice))
        }
    }
}

/// Gives the visit the result that its address names, or else a notice that it has been shown.
pub async fn take_result(memory: &dyn FormMemory, visit: &mut Visit) -> Result<(), Problem> {
    let form = visit.query.given(SHOWN).and_then(|digest| form_of(visit, digest.to_owned()));
    visit.query = visit.query.without(&[SHOWN]);
    let Some(form) = form else { return Ok(()) };
    match memory.take_result(form).await? {
        Some(kept) => {
            let (action, Shown { result, typed, .. }) =
                serde_json::from_value(kept).map_err(lost)?;
            (visit.outcome, visit.typed) =
                (Some(Arc::new(Outcome { action, result: Ok(result) })), typed);
        }
        None => visit.notice = Some("done-but-shown-before"),
    }
    Ok(())
}

/// Keeps a result for the page that shows it. If that fails, it is shown in answer to the form.
async fn redirect_to(
    memory: &dyn FormMemory,
    form: FormId,
    action: &str,
    page: String,
    shown: Shown,
) -> Reply {
    let page = shown.page.as_deref().unwrap_or(&page);
    let (path, query) = page.split_once('?').unwrap_or((page, ""));
    let to = Params::parse(query.as_bytes()).with(SHOWN, &form.digest).at(path);
    match memory.keep_result(form, json!((action, &shown))).await {
        Ok(()) => Reply::Redirect(Some(to), None),
        Err(problem) => {
            tracing::warn!(error = format!("{problem:#}"), "cannot keep a form's result");
            Reply::Shown(shown)
        }
    }
}

fn form_of(visit: &Visit, digest: String) -> Option<FormId> {
    let session = visit.session.as_ref()?;
    Some(FormId { tenant: session.tenant_id, user: session.user.id, digest })
}

fn lost(cause: impl std::error::Error + Send + Sync + 'static) -> Problem {
    Code::Internal.because("The answer to the form was lost.").caused_by(cause)
}
