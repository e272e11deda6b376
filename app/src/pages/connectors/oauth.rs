//! Signing a connection in to its server: the form, the way to the provider, and the way back.

use crate::pages::prelude::*;

const ELSEWHERE: &str = "/tools";
const LEAVING: &str = "/oauth/leaving";

pub fn routes() -> Router {
    Router::new()
        .route(LEAVING, get(leaving))
        .route("/connections/{id}/sign-in", post(submit))
        .route(OAUTH_CALLBACK, get(finish))
}

/// The fields and the button, for a form whose action goes on to [`begin`].
pub fn controls(form: &Form) -> Html {
    let back = code(visit().public_url.link(OAUTH_CALLBACK));
    let id = form.field("client_id").label("oauth-client-id").optional();
    let secret = form.field("client_secret").label("oauth-client-secret").optional();
    let client = columns((
        id.hint(say!("oauth-client-advice", address = back)).code(),
        secret.secret("new-password"),
    ));
    let scopes = form.field("scopes").label("oauth-scopes").optional().code();
    let press = row(choice(Weight::Plain, "intent", "sign_in", t!("sign-in")));
    let alone = form.field("as_client").label("oauth-as-client").check();
    view! { <div class="part">{client}{scopes}{alone}{press}</div> }.into_html()
}

/// On a connection.
pub fn form(id: ConnectionId) -> Html {
    let form = Form::new(format!("/connections/{id}/sign-in"));
    form.folded(t!("oauth-sign-in"), controls(&form))
}

/// A fact about a connection.
pub fn signed_in(report: &OauthReport) -> Html {
    let scopes = &report.missing_scopes;
    let lacking = (!scopes.is_empty())
        .then(|| (" · ", say!("account-lacks", scopes = listed(scopes.iter().map(code)))));
    (say!("oauth-signed-in", provider = code(&report.issuer)), lacking).into_html()
}

/// Shows a link to the provider. A redirect would break the policy that keeps forms to this site,
/// and the server chose the provider, so the admin should see which it is.
pub async fn begin(visit: &Visit, id: ConnectionId, return_to: String) -> Answer {
    let typed = &visit.typed;
    if typed.has("as_client") {
        let given = body!(ClientCredentials {
            client_id: typed.get("client_id"),
            client_secret: typed.get("client_secret"),
            scopes: typed.given("scopes"),
        });
        visit.sign_in_as_client(id, given).await?;
        return done_at(return_to, "done-oauth");
    }
    let new = body!(NewOauthSignIn {
        client_id: typed.given("client_id"),
        client_secret: typed.given("client_secret"),
        scopes: typed.given("scopes"),
        return_to,
    });
    leave(visit.begin_oauth(id, new).await?, &return_to)
}

/// Shows the link to the provider at which a sign-in that has begun goes on.
pub fn leave(begun: OauthSignIn, back: &str) -> Answer {
    show_once_at(Params::default().and("back", back).at(LEAVING), begun)
}

async fn leaving(visit: Visit) -> Answer {
    let return_to = local_or(visit.query.get("back"), ELSEWHERE);
    let Some(begun) = visit.issued::<OauthSignIn>() else { return go(return_to) };
    show(move || {
        let (url, scopes) = (&begun.authorization_url, &begun.scopes);
        let asked = (!scopes.is_empty())
            .then(|| paragraph(say!("oauth-asks", scopes = listed(scopes.iter().map(code)))));
        let ways = row((
            button_link(return_to.clone(), t!("back")),
            end(primary_link(url.to_string(), t!("continue"))),
        ));
        let leaving = paragraph(say!("oauth-leaving", provider = code(url.origin())));
        Sheet::new(t!("oauth-sign-in"))
            .body(card(t!("oauth-provider"), pad((leaving, asked, ways))))
    })
}

async fn submit(visit: Visit, Path(id): Path<ConnectionId>) -> Answer {
    begin(&visit, id, local_or(visit.typed.get(FORM_PAGE), ELSEWHERE)).await
}

async fn finish(visit: Visit) -> Answer {
    // It always comes from another site. What shows that it was asked for is its `state`.
    let rest = visit.without_origin();
    let (outcome, notice) = match visit.query.get("state").starts_with(PERSONAL_STATE) {
        true => (rest.finish_account_oauth(callback(&visit.query)).await?, "done-account"),
        false => (rest.finish_oauth(callback(&visit.query)).await?, "done-oauth"),
    };
    let back = local_or(outcome.return_to.as_deref().unwrap_or_default(), ELSEWHERE);
    let Some(problem) = outcome.problem else { return done_at(back, notice) };
    show(move || {
        let why = summary(&problem, &Fields::default());
        Sheet::new(t!("oauth-sign-in")).body((why, row(button_link(back.clone(), t!("back")))))
    })
}

/// Reads what a provider sent the browser back with.
pub fn callback(query: &Params) -> Body<OauthCallback> {
    body!(OauthCallback {
        state: query.get("state"),
        code: query.given("code"),
        iss: query.given("iss"),
        error: query.given("error"),
        error_description: query.given("error_description"),
    })
}
