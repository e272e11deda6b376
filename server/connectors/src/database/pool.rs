//! The sessions of one connection, and the transaction around each statement.

use std::time::Duration;

use bawwab_model::{DatabaseSystem, Driver, Fault};
use parking_lot::Mutex;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};

use super::{
    dial,
    page::Page,
    session::{Access, Error, Session, Statement},
};
use crate::{CallContext, Egress, Failure, Target};

pub const MOST_SESSIONS: u32 = 8;
/// The time for a step that runs nothing of the agent's.
const SHORT: Duration = Duration::from_secs(5);
/// The time for the database to report that it has stopped a statement.
const GRACE: Duration = Duration::from_secs(1);

/// Runs statements on one connection's sessions, and reuses them. A session comes back only once
/// its transaction has ended and it has been reset. Any other is dropped, so that no result is ever
/// drained and no call inherits another's state.
pub struct Pool {
    pub target: Target,
    pub system: DatabaseSystem,
    egress: Egress,
    turns: Semaphore,
    idle: Mutex<Vec<Box<dyn Session>>>,
}

impl Pool {
    pub fn new(target: &Target, system: &DatabaseSystem, egress: &Egress) -> Self {
        Self {
            target: target.clone(),
            system: system.clone(),
            egress: egress.clone(),
            turns: Semaphore::new(MOST_SESSIONS as usize),
            idle: Mutex::default(),
        }
    }

    pub async fn select(
        &self,
        statement: Statement<'_>,
        max_rows: usize,
        context: &CallContext,
    ) -> Result<Page, Error> {
        let _turn = self.turn().await?;
        let mut session = self.begin(Access::Read).await?;
        context.check_still_allowed()?;
        let page = within(self.limit() + GRACE, session.rows(statement, max_rows)).await;
        match &page {
            Ok(Page { truncated: true, .. }) | Err(Error::TimedOut) => stop(session).await,
            Ok(_) => {
                if within(SHORT, session.roll_back()).await.is_ok() {
                    self.give_back(session).await;
                }
            }
            Err(_) => {}
        }
        page
    }

    pub async fn execute(
        &self,
        statement: Statement<'_>,
        context: &CallContext,
    ) -> Result<u64, Error> {
        let _turn = self.turn().await?;
        let mut session = self.begin(Access::Write).await?;
        context.check_still_allowed()?;
        let changed = within(self.limit() + GRACE, session.change(statement)).await;
        let rows_affected = match changed {
            Ok(rows_affected) => rows_affected,
            Err(error) => {
                if matches!(error, Error::TimedOut) {
                    stop(session).await;
                }
                // Nothing was committed, but some of MySQL's engines have no transactions.
                return Err(if self.system.driver == Driver::Mysql {
                    unsure(error)
                } else {
                    error
                });
            }
        };
        within(self.target.timeout, session.commit()).await.map_err(unsure)?;
        self.give_back(session).await;
        Ok(rows_affected)
    }

    async fn give_back(&self, mut session: Box<dyn Session>) {
        if within(SHORT, session.reset()).await.unwrap_or(false) {
            self.idle.lock().push(session);
        }
    }

    fn limit(&self) -> Duration {
        let limit = Duration::from_millis(self.system.statement_timeout_ms.get().into());
        limit.min(self.target.timeout)
    }

    async fn turn(&self) -> Result<SemaphorePermit<'_>, Failure> {
        let turn = timeout(self.target.timeout, self.turns.acquire()).await;
        let busy = || Failure::crowded(format!("all {MOST_SESSIONS} of its sessions are busy"));
        turn.ok().and_then(Result::ok).ok_or_else(busy)
    }

    /// Begins a transaction on an idle or a new session. That also shows whether an idle one still
    /// lives, before a statement is at stake.
    async fn begin(&self, access: Access) -> Result<Box<dyn Session>, Failure> {
        let idle = self.idle.lock().pop();
        if let Some(mut session) = idle
            && within(SHORT, session.begin(access)).await.is_ok()
        {
            return Ok(session);
        }
        let mut session =
            dial::open(&self.egress, &self.target, &self.system, self.limit()).await?;
        let begun = timeout(SHORT, session.begin(access)).await;
        begun.map_err(|_| Failure::new(Fault::Timeout, "it did not begin a transaction"))??;
        Ok(session)
    }
}

async fn within<T>(
    limit: Duration,
    work: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    timeout(limit, work).await.unwrap_or(Err(Error::TimedOut))
}

async fn stop(mut session: Box<dyn Session>) {
    // If this fails, hanging up is all that is left.
    let _ = within(SHORT, session.stop()).await;
}

/// Unless the database said no, the change may have been made.
fn unsure(error: Error) -> Error {
    match error {
        Error::Refused(_) => error,
        _ => Failure::from(error).maybe_ran().into(),
    }
}
