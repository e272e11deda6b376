//! Putting a server's questions to the client of one call, and recording the answers.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use bawwab_connectors::Asker;
use bawwab_model::{
    Actor, Answers, CallRecord, Code, ElicitResult, Elicitation, ElicitationModes, Principal,
    Questions, Run, Step, StepType,
};
use bawwab_policy::{Call, Redactor, check_question};
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{
    Upstream,
    failure::without_query,
    open_calls::{OpenState, pauses},
};
use crate::{dialog::Dialog, result::Result};

/// How long a person has to answer. The server is then told that they dismissed the question.
const LONGEST_WAIT: Duration = Duration::from_secs(600);
const MOST_ROUNDS: u32 = 20;
const MOST_QUESTIONS: usize = 16;
const MOST_BYTES: usize = 64 << 10;

/// The [`Asker`] of one call.
pub(super) struct Elicitor {
    pub upstream: Arc<Upstream>,
    pub dialog: Arc<Dialog>,
    pub principal: Principal,
    pub run: Run,
    pub call: Call,
    pub record: CallRecord,
    /// The call's own, so that what it takes out of an answer is hidden in the result too.
    pub redactor: Arc<Mutex<Redactor>>,
}

#[async_trait]
impl Asker for Elicitor {
    fn modes(&self) -> ElicitationModes {
        self.dialog.modes
    }

    async fn ask(&self, questions: Questions) -> Result<Answers, String> {
        self.answers_to(questions)
            .await
            .map_err(|problem| problem.detail.trim_end_matches('.').to_owned())
    }

    async fn note_task(&self) {
        if self.dialog.takes_task
            && let Err(error) = self.open(|state| state.is_task = true).await
        {
            tracing::warn!(%error, "cannot store a server's task");
        }
    }
}

impl Elicitor {
    async fn answers_to(&self, questions: Questions) -> Result<Answers> {
        let refused = |why: &str| Err(Code::UpstreamError.because(why));
        if questions.len() > MOST_QUESTIONS || json!(questions).to_string().len() > MOST_BYTES {
            return refused("it is too large to show");
        }
        for question in questions.values() {
            let checked = match self.dialog.modes.take(question) {
                true => check_question(self.record.approval_id.is_some(), question),
                false => refused(ElicitationModes::UNDECLARED).map(drop),
            };
            if checked.is_err() {
                self.note(question, None, &checked).await?;
            }
            checked?;
        }
        let mut given = std::mem::take(&mut *self.dialog.given.lock());
        given.retain(|key, _| questions.contains_key(key));
        if given.len() < questions.len() {
            given = self.put(&questions, given).await?;
        }

        let mut answers = Answers::new();
        for (key, question) in questions {
            let answer = question.fitted(given.remove(&key).unwrap_or_default());
            let snapshot = self.upstream.config.snapshot(self.principal.tenant).await?;
            let content = answer.content.clone().unwrap_or_default();
            let checked = snapshot.config.check_answer(self.principal, &self.call, &content);
            self.note(&question, Some(&answer), &checked).await?;
            checked?;
            answers.insert(key, answer);
        }
        Ok(answers)
    }

    /// Stores the questions that have no answer yet, and returns the answers that come in time.
    async fn put(&self, questions: &Questions, given: Answers) -> Result<Answers> {
        let name = &self.call.permitted.owner().connector.slug;
        let signed = |(key, question): (&String, &Elicitation)| {
            let message = format!("[{name}] {}", question.message);
            (key.clone(), Elicitation { message, ..question.clone() })
        };
        let open =
            questions.iter().filter(|(key, _)| !given.contains_key(*key)).map(signed).collect();
        let round = self.open(|state| {
            (state.round, state.questions, state.answers) = (state.round + 1, open, given);
            state.questions.retain(|_, _| state.round <= MOST_ROUNDS);
            state.round
        });
        if round.await? > MOST_ROUNDS {
            return Err(Code::UpstreamError.because(format!("it has asked {MOST_ROUNDS} times")));
        }

        let Upstream { store, runtime, .. } = &*self.upstream;
        let (tenant, id, began) = (self.principal.tenant, &self.dialog.id, Instant::now());
        for pause in pauses().take_while(|_| began.elapsed() < LONGEST_WAIT) {
            let is_stopping = runtime.stopping.run_until_cancelled(sleep(pause)).await.is_none();
            // A store that is out of reach for a moment must not lose a person's answer.
            let state = self.upstream.open_state(&mut store.read(tenant), id).await;
            if is_stopping || state.is_ok_and(|it| it.is_none_or(|it| it.questions.is_empty())) {
                break;
            }
        }
        let close = |state: &mut OpenState| {
            state.questions.clear();
            std::mem::take(&mut state.answers)
        };
        self.upstream.edit_open_state(tenant, id, close).await
    }

    /// Stores the call as open, and tells whoever waits for it.
    async fn open<T>(&self, edit: impl FnOnce(&mut OpenState) -> T) -> Result<T> {
        let (upstream, id) = (&self.upstream, &self.dialog.id);
        let mut change = upstream.store.change(self.principal.tenant, Actor::System).await?;
        let connector = self.call.permitted.owner().connector.slug.clone();
        let stored = upstream.open_state(&mut change, id).await?;
        let mut state =
            stored.unwrap_or_else(|| OpenState::new(self.principal, connector, change.now));
        let edited = edit(&mut state);
        upstream.put_open_state(&mut change, id, state).await?;
        if let Some(approval) = self.record.approval_id {
            let about = json!({"tool": self.record.tool});
            change.audit("approval.ask", &approval, None, Some(about)).await?;
            change.signal().await?;
        }
        change.commit().await?;
        self.dialog.opened.cancel();
        Ok(edited)
    }

    /// Records a question with its answer, before the server has that.
    async fn note(
        &self,
        question: &Elicitation,
        answer: Option<&ElicitResult>,
        checked: &Result<()>,
    ) -> Result<()> {
        let store = &self.upstream.store;
        let (arguments, detail) = {
            let mut redactor = self.redactor.lock();
            let shown = answer.map(|ElicitResult { action, content }| {
                let form = question.requested_schema.as_ref();
                match content {
                    Some(it) => json!({"action": action, "content": redactor.answer(form, it)}),
                    None => json!({"action": action}),
                }
            });
            let page = question.url.as_deref().map(without_query);
            let words = [Some(question.message.as_str()), page].into_iter().flatten();
            (shown, redactor.text(words.collect::<Vec<_>>().join("\n")))
        };
        let step = Step {
            call_id: Some(self.record.id),
            approval_id: self.record.approval_id,
            account_id: self.record.account_id,
            code: checked.as_ref().err().map(|problem| problem.code),
            arguments,
            detail: Some(detail),
            ..Step::new(self.run.id, StepType::ToolAsked, &self.record.tool, store.now())
        };
        Ok(store.record_step(self.principal.tenant, &self.run, step).await?)
    }
}
