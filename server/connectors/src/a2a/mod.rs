//! Remote agents, over the JSON-RPC binding of A2A 0.3 and 1.0.

mod answer;
mod card;
mod rpc;
mod tools;

use std::time::Duration;

use async_trait::async_trait;
use bawwab_model::{Fault, System, ToolDefinition, ToolResult};
use bawwab_store::Recorded;
use tokio::time::{sleep, timeout};

use self::{
    answer::Answer,
    card::{Card, Interface},
    rpc::{Peer, Waiting},
    tools::TaskRequest,
};
use crate::{CallContext, Egress, Failure, Kind, Target, target::as_kind};

const BETWEEN_POLLS: Duration = Duration::from_millis(500);

/// The [`Kind`] of connector that calls remote agents.
pub(crate) struct A2a(pub Egress);

#[async_trait]
impl Kind for A2a {
    async fn tools(&self, target: &Target) -> Result<Vec<ToolDefinition>, Failure> {
        let url = card::location(&as_kind(&*target.opened_system()?, System::a2a)?.card_url);
        let card = self
            .0
            .document("its card", &url, target, target.http_auth(), crate::HttpAnswer::MOST_MIB)
            .await?;
        let card = Card::read(&card)?;
        card.interface.may_serve(target)?;
        self.0.judge_ahead(&card.interface.url).await?;
        Ok(tools::of(&card))
    }

    /// The call goes to the interface that was reviewed, whatever the card says by now.
    async fn call(
        &self,
        target: &Target,
        call: &Recorded,
        context: &CallContext,
    ) -> Result<ToolResult, Failure> {
        let reviewed = &call.call().permitted.tool().definition;
        let task_request = TaskRequest::read(&reviewed.name, &call.call().arguments)?;
        let interface: Interface = tools::interface_of(reviewed)?;
        let peer = Peer::new(&self.0, target, &interface, context.trace.as_ref()).await?;
        context.check_still_allowed()?;
        let done =
            context.unless_cancelled(timeout(target.timeout, run(&peer, task_request))).await;
        let late = |_| {
            let why = format!("it did not finish in {} s", target.timeout.as_secs());
            Failure::new(Fault::Timeout, why).maybe_ran()
        };
        done.map_err(Failure::maybe_ran)?.map_err(late)?.map(Answer::into_result)
    }
}

async fn run(peer: &Peer<'_>, task_request: TaskRequest<'_>) -> Result<Answer, Failure> {
    match task_request {
        TaskRequest::Ask(message) => {
            let mut answer = peer.send(&message, Waiting::ForTheEnd).await?;
            // An agent may answer before it has finished, even when it is asked not to.
            while let Some(task) = answer.unfinished_task().map(str::to_owned) {
                sleep(BETWEEN_POLLS).await;
                answer = peer.get(&task).await.map_err(Failure::maybe_ran)?;
            }
            Ok(answer)
        }
        TaskRequest::Start(message) => peer.send(&message, Waiting::No).await,
        TaskRequest::Follow(task) => peer.get(task).await,
        TaskRequest::Cancel(task) => peer.cancel(task).await,
    }
}
