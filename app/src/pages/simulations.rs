//! Trying a form on past calls before it is saved.

use bawwab_client::Request;
use serde::de::DeserializeOwned;

use super::prelude::*;

/// A longer wait would look like a page that hangs.
const WAIT_SECONDS: u32 = 3;

/// What a simulation on a page of its own has tried.
#[derive(Clone, Copy, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
enum Button {
    DeleteGrant,
    DeletePolicy,
    JoinStanding,
    RevokeStanding,
    Publish,
}

pub fn routes() -> Router {
    Router::new()
        .route("/simulations/{id}", get(page))
        .route("/simulations/{id}/cancel", post(cancel))
}

/// Shows under a form what its requests would have done, and keeps what was typed.
pub async fn try_in_form(visit: &Visit, changes: Vec<ProposedChange>) -> Answer {
    show_once_keeping(start(visit, changes).await?, &visit.typed)
}

/// Sends a form's request and says `done_key`, unless the form asks to try it first.
pub async fn send_or_try<T: DeserializeOwned + Send + 'static>(
    visit: &Visit,
    request: Request<T>,
    done_key: &'static str,
) -> Answer {
    if visit.is_trying() {
        return try_in_form(visit, vec![request.proposed()]).await;
    }
    request.await?;
    done(done_key)
}

/// The same for a button, which has no form to show the answer under.
pub async fn send_or_try_apart<T: DeserializeOwned + Send + 'static>(
    visit: &Visit,
    request: Request<T>,
    done_key: &'static str,
) -> Answer {
    if visit.is_trying() {
        return try_apart(visit, request.proposed()).await;
    }
    request.await?;
    done(done_key)
}

/// Shows on a page of its own what a button would have done.
pub async fn try_apart(visit: &Visit, change: ProposedChange) -> Answer {
    let of = match change.read()? {
        RuleChange::DeleteGrant(_) => Some(Button::DeleteGrant),
        RuleChange::DeletePolicy(_) => Some(Button::DeletePolicy),
        RuleChange::JoinStanding(_) => Some(Button::JoinStanding),
        RuleChange::RevokeStanding(_) => Some(Button::RevokeStanding),
        RuleChange::Publish(..) => Some(Button::Publish),
        _ => None,
    };
    let tried = start(visit, vec![change]).await?;
    let about = visit.typed.only(&["about"]).and("back", visit.typed.get(FORM_PAGE));
    go(of
        .into_iter()
        .fold(about, |it, of| it.and("of", of))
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
    let of: Option<Button> = visit.query.parsed("of");
    let about: Option<Pattern> = visit.query.parsed("about");
    show(move || {
        let tools = about.as_ref().map(|it| (": ", code(it)));
        let what = of.map(|of| paragraph((strong(t!(format!("simulation-of.{of}"))), tools)));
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
                view! { <div class="stack">{what}{simulation(&tried)}{cancel}</div> },
            ))
    })
}

async fn cancel(visit: Visit, Path(id): Path<SimulationId>) -> Answer {
    visit.cancel_simulation(id).await?;
    go(local_or(visit.typed.get(FORM_PAGE), &format!("/simulations/{id}")))
}
