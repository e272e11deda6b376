//! Signing on: the way to the organisation's provider, and the way back.

use super::{
    prelude::*,
    signed_out::{landing, sheet},
};

const PAGE: &str = "/sign-on";

pub fn routes() -> Router {
    Router::new().route(PAGE, get(page).post(submit)).route(SIGN_ON_CALLBACK, get(finish))
}

/// A link, since the policy that keeps forms to this site also stops the redirect that answers one.
pub fn entrance() -> Html {
    button_link(visit().query.only(&["next"]).at(PAGE), t!("sign-on-enter"))
}

/// With one tenant there is nothing to ask.
async fn page(visit: Visit) -> Answer {
    let offer: SignOnOffer = visit.read_sign_on_offer().await?;
    let query = visit.query.clone();
    if !offer.needs_tenant {
        // The provider's own portal may link here. Beginning gives another site nothing.
        let body = body!(BeginSignOn { return_to: query.given("next") });
        return match visit.without_origin().begin_sign_on(body).await {
            Ok(begun) => go(begun.authorization_url.to_string()),
            Err(problem) => refused(problem.into()),
        };
    }
    show(move || {
        let form = Form::new(PAGE);
        let controls = (
            carry(&query.only(&["next"])),
            form.field("tenant").values(query.given("tenant")).text(),
            button(Weight::Primary, t!("continue")),
        );
        sheet(t!("sign-on"), t!("sign-on-note"), form.wrap(controls))
    })
}

/// Answers with a link too, and says where it leads, since any tenant chooses its own provider.
async fn submit(visit: Visit) -> Answer {
    let body = body!(BeginSignOn {
        tenant: visit.typed.given("tenant"),
        return_to: visit.typed.given("next"),
    });
    let begun: BegunSignOn = visit.begin_sign_on(body).await?;
    show(move || {
        let url = &begun.authorization_url;
        let onwards = primary_link(url.to_string(), t!("continue"));
        let ways = row((button_link("/sign-in", t!("back")), end(onwards)));
        let leaving = paragraph(say!("sign-on-leaving", provider = code(url.origin())));
        Sheet::new(t!("sign-on")).narrow().body(bare_card(pad((leaving, ways))))
    })
}

async fn finish(visit: Visit) -> Answer {
    // It always comes from another site. What shows that it was asked for is its `state`.
    match visit
        .without_origin()
        .finish_sign_on(super::connectors::oauth::callback(&visit.query))
        .await
    {
        Ok(SignedOn { session, return_to }) => {
            go(landing(&session, &return_to.unwrap_or_default()))
        }
        Err(problem) => refused(problem.into()),
    }
}

fn refused(problem: Problem) -> Answer {
    show(move || {
        let why = summary(&problem, &Fields::default());
        Sheet::new(t!("sign-on")).narrow().body((why, row(button_link("/sign-in", t!("back")))))
    })
}
