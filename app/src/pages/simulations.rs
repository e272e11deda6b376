//! Trying a form on past calls before it is saved.

use super::prelude::*;

/// A longer wait would look like a page that hangs.
const WAIT_SECONDS: u32 = 3;

pub fn routes() -> Router {
    Router::new()
        .route("/simulations/{id}", get(page))
        .route("/simulations/{id}/cancel", post(cancel))
}

/// Shows under a form what its requests would have done, and keeps what was typed.
pub async fn try_in_form(visit: &Visit, changes: Vec<ProposedChange>) -> Answer {
    show_once_keeping(start(visit, changes).await?, &visit.typed)
}

/// Shows on a page of its own what a button would have done.
pub async fn try_apart(visit: &Visit, change: ProposedChange) -> Answer {
    let tried = start(visit, vec![change]).await?;
    go(Params::default()
        .and("back", visit.typed.get(FORM_PAGE))
        .at(&format!("/simulations/{}", tried.id)))
}

/// Its errors name the form's own fields.
async fn start(visit: &Visit, changes: Vec<ProposedChange>) -> Result<Simulation, Problem> {
    let started =
        visit.simulate(body!(NewSimulation { changes, wait_seconds: WAIT_SECONDS })).await;
    started.map_err(Problem::from).map_err(|mut problem| {
        for error in &mut problem.errors {
            error.field =
                error.field.split_once(".body.").map_or(&*error.field, |(_, own)| own).to_owned();
        }
        problem
    })
}

async fn page(visit: Visit, Path(id): Path<SimulationId>) -> Answer {
    let tried: Simulation = visit.read_simulation(id).await?;
    let (address, back) = (visit.address(), local_or(visit.query.get("back"), "/tools?tab=grants"));
    show(move || {
        let cancel = (tried.status == SimulationStatus::Running).then(|| {
            Form::new(format!("/simulations/{id}/cancel"))
                .wrap(button(Weight::Plain, t!("simulation-cancel")))
        });
        Sheet::new(t!("simulation"))
            .back(back.clone(), t!("keep-it"))
            .note(t!("simulation-not-saved"))
            .live_from(address.clone())
            .body(live(
                "simulation",
                view! { <div class="stack">{simulation(&tried)}{cancel}</div> },
            ))
    })
}

async fn cancel(visit: Visit, Path(id): Path<SimulationId>) -> Answer {
    visit.cancel_simulation(id).await?;
    go(local_or(visit.typed.get(FORM_PAGE), &format!("/simulations/{id}")))
}
