//! Starting a simulation, following it and cancelling it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use bawwab_model::{Code, FieldError, NewSimulation, Simulation, SimulationId, SimulationStatus};
use chrono::{DateTime, TimeDelta, Utc};
use tokio::{sync::watch, time::timeout};

use super::{Simulations, replay::Replay, trial::Trial};
use crate::{identity::Person, record::sight::Sight, result::Result};

const USUAL_SPAN: TimeDelta = TimeDelta::days(30);
const USUAL_WAIT: u32 = 10;
const MOST_CALLS: usize = 20_000_000;
const REPORT_EVERY: Duration = Duration::from_millis(500);

/// A simulation's latest report. It is `None` until its calls have been counted.
type Latest = Option<Result<Simulation>>;

impl Simulations {
    /// Starts a simulation, and returns it once it has ended or the wait is over.
    pub async fn start(
        self: &Arc<Self>,
        person: &Person,
        new: NewSimulation,
    ) -> Result<Simulation> {
        let since = new.since.unwrap_or(self.store.now() - USUAL_SPAN);
        if since > self.store.now() {
            return Err(FieldError::invalid("since", "must be in the past").into());
        }
        let slot = self.take_slot(person.tenant)?;
        let trial = self.try_changes(person, &new.changes).await?;

        let (reports, mut latest) = watch::channel::<Latest>(None);
        let (this, person) = (self.clone(), person.clone());
        self.runtime.spawn_until_stopping(async move {
            let ended = this.run(&person, trial, since, &reports).await;
            // Before the answer, so that whoever has it can start the next.
            drop(slot);
            reports.send_replace(Some(ended));
        });
        let has_ended = |it: &Latest| {
            it.as_ref().is_some_and(|it| {
                !it.as_ref().is_ok_and(|it| it.status == SimulationStatus::Running)
            })
        };
        let wait = Duration::from_secs(new.wait_seconds.map_or(USUAL_WAIT, |it| it.get()).into());
        let _ = timeout(wait, latest.wait_for(has_ended)).await;
        let report = latest.wait_for(Option::is_some).await.ok().and_then(|it| it.clone());
        report
            .unwrap_or_else(|| Err(Code::Busy.because("This instance is stopping.").retry_after(5)))
    }

    /// Returns one of this person's simulations of the last hour.
    pub async fn get(&self, person: &Person, id: SimulationId) -> Result<Simulation> {
        Ok(self.store.simulation(person.tenant, person.user.id, id).await?)
    }

    /// Cancels one of this person's simulations. One that has ended stays as it is.
    pub async fn cancel(&self, person: &Person, id: SimulationId) -> Result<Simulation> {
        let simulation = self.get(person, id).await?;
        if simulation.status == SimulationStatus::Running {
            let cancelled = Simulation { status: SimulationStatus::Cancelled, ..simulation };
            self.store.put_simulation(person.tenant, person.user.id, cancelled).await?;
        }
        self.get(person, id).await
    }

    async fn run(
        &self,
        person: &Person,
        trial: Trial,
        since: DateTime<Utc>,
        reports: &watch::Sender<Latest>,
    ) -> Result<Simulation> {
        let query = Sight::of(person, &trial.before.config).values;
        let starting = Replay::start(&self.store, person, &query, trial, since, MOST_CALLS);
        let mut replay = self.in_turn(starting).await?;
        loop {
            let report = replay.report();
            if !self.store.put_simulation(person.tenant, person.user.id, report.clone()).await? {
                return self.get(person, report.id).await;
            } else if report.status != SimulationStatus::Running {
                return Ok(report);
            }
            reports.send_replace(Some(Ok(report.clone())));
            if let Err(problem) = self.in_turn(advance_a_while(&mut replay)).await {
                self.runtime.note_failed_job("finish a simulation", &problem);
                let failed = Simulation { status: SimulationStatus::Failed, ..report };
                self.store.put_simulation(person.tenant, person.user.id, failed).await?;
                return Err(problem);
            }
        }
    }
}

async fn advance_a_while(replay: &mut Replay<'_>) -> Result<()> {
    let began = Instant::now();
    while replay.advance().await? && began.elapsed() < REPORT_EVERY {}
    Ok(())
}
