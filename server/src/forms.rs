//! The console's memory of the forms that were sent. It is in the store, so that a form acts once
//! whichever instances its repeats come to.

use std::time::Duration;

use bawwab_app::{FormId, FormMemory, Sent};
use bawwab_gateway::Gateway;
use bawwab_model::{Code, Problem};
use bawwab_store::Claim;
use futures::{FutureExt, TryFutureExt, future::BoxFuture};
use serde_json::{Value, json};
use tokio::time::sleep;

/// The pause of a repeat that waits for the first to finish.
const LOOK_AGAIN: Duration = Duration::from_millis(100);

pub struct StoredForms(pub Gateway);

type Kept<'a, T> = BoxFuture<'a, Result<T, Problem>>;

impl FormMemory for StoredForms {
    fn once(&self, form: FormId, action: BoxFuture<'static, Option<Value>>) -> Kept<'_, Sent> {
        async move {
            let (store, tenant) = (self.0.store.clone(), form.tenant);
            let claim = loop {
                match store.claim_key(tenant, &key_of(&form), &Value::Null).await? {
                    Claim::Won(claim) => break claim,
                    Claim::InProgress => sleep(LOOK_AGAIN).await,
                    Claim::Answered(answer) => return Ok(Sent::Before(answer)),
                    _ => {
                        return Err(Code::OutcomeUnknown
                            .because("Bawwab stopped as it acted on this form."));
                    }
                }
            };
            // A browser hangs up on the first half of a double click.
            let acting = async move {
                store.note_sending(tenant, &claim).await?;
                let answer = store.while_claimed(tenant, &claim, action).await;
                if let Err(error) = store.settle_key(tenant, &claim, answer.as_ref()).await {
                    tracing::warn!(%error, "cannot keep the answer to a form");
                }
                Ok(Sent::Now)
            };
            self.0.runtime.run_to_completion(acting).await
        }
        .boxed()
    }

    fn keep_result(&self, form: FormId, result: Value) -> Kept<'_, ()> {
        async move { self.0.store.keep_form_result(form.tenant, &key_of(&form), &result).await }
            .err_into()
            .boxed()
    }

    fn take_result(&self, form: FormId) -> Kept<'_, Option<Value>> {
        async move { self.0.store.take_form_result(form.tenant, &key_of(&form)).await }
            .err_into()
            .boxed()
    }

    fn renew_result(&self, form: FormId) -> Kept<'_, ()> {
        async move { self.0.store.renew_form_result(form.tenant, &key_of(&form)).await }
            .err_into()
            .boxed()
    }
}

fn key_of(form: &FormId) -> Value {
    json!(["form", form.user, form.digest])
}
