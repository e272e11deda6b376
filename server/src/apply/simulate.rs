//! What a plan would have done to past calls.

use std::time::Duration;

use anstream::{eprintln, println};
use anyhow::{Result, bail};
use bawwab_client::{Client, Error, body};
use bawwab_model::{Differences, NewSimulation, ProposedChange, Simulation, SimulationStatus};
use chrono::{DateTime, Utc};
use tokio::{signal::ctrl_c, time::timeout};

const PAUSE: Duration = Duration::from_secs(2);

/// Simulates those of a plan's requests that change a rule, and prints the answer.
pub async fn show(
    client: &Client,
    requests: Vec<Option<ProposedChange>>,
    since: Option<DateTime<Utc>>,
) -> Result<()> {
    let planned = requests.len();
    let changes: Vec<ProposedChange> =
        requests.into_iter().flatten().filter(|it| it.read().is_ok()).collect();
    if changes.is_empty() {
        return Ok(());
    }
    let simulation =
        match client.simulate(body!(NewSimulation { changes, since, wait_seconds: 2 })).await {
            // The plan still stands, and may make what the simulation misses.
            Err(Error::Refused(problem)) => {
                println!("! The plan cannot be tried on past calls: {}", problem.detail);
                return Ok(());
            }
            started => follow(client, started?).await?,
        };
    let Simulation { calls, since, differences, .. } = &simulation;
    println!("Of {calls} calls since {}: {}.", since.format("%F %R UTC"), counts(differences));
    for agent in &simulation.agents {
        println!("  {}: {}", agent.name, counts(&agent.differences));
    }
    if simulation.status == SimulationStatus::Stopped {
        println!("! There were too many calls, so earlier ones were not tried.");
    }
    if planned > changes.len() {
        println!(
            "! That is only for the grants, policies, manifests and tool policies of what exists already."
        );
    }
    Ok(())
}

/// Reports progress until the simulation ends. Ctrl-C cancels it.
async fn follow(client: &Client, mut simulation: Simulation) -> Result<Simulation> {
    while simulation.status == SimulationStatus::Running {
        eprintln!("Tried {} of {} calls.", simulation.calls, simulation.total);
        simulation = match timeout(PAUSE, ctrl_c()).await {
            Ok(_) => client.cancel_simulation(simulation.id).await?,
            Err(_) => client.read_simulation(simulation.id).await?,
        };
    }
    match simulation.status {
        SimulationStatus::Done | SimulationStatus::Stopped => Ok(simulation),
        status => bail!(
            "the simulation ended as `{status}`, after {} of {} calls",
            simulation.calls,
            simulation.total
        ),
    }
}

fn counts(
    Differences { newly_refused, newly_held, newly_allowed, undecidable }: &Differences,
) -> String {
    format!(
        "{newly_refused} newly refused, {newly_held} newly held, {newly_allowed} newly allowed, {undecidable} undecidable"
    )
}
