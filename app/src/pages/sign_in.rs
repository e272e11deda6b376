//! The ways in: a password, an invitation, or the link that makes the first admin.

use super::{
    prelude::*,
    sign_on,
    signed_out::{landing, sheet},
};

pub fn routes() -> Router {
    Router::new()
        .route("/sign-in", get(sign_in_page).post(sign_in))
        .route("/sign-out", post(sign_out))
        .route("/invite/{token}", get(invitation_page).post(accept_invitation))
        .route("/setup/{token}", get(setup_page).post(set_up))
}

async fn sign_in_page(visit: Visit) -> Answer {
    let next = visit.query.local_path("next");
    let refusal = visit.outcome.as_ref().and_then(|outcome| outcome.result.as_ref().err());
    // Asked for only when the email and password fit several tenants.
    let asks_tenant = visit.typed.has("tenant")
        || refusal.is_some_and(|it| it.errors.iter().any(|error| error.field == "tenant"));
    let offer: SignOnOffer = visit.read_sign_on_offer().await?;
    let reset: PasswordResetOffer = visit.read_password_reset_offer().await?;
    show(move || {
        let form = Form::new("/sign-in");
        let lost = match reset.offered {
            true => link("/lost-password", t!("lost-password-link")),
            false => say!("lost-password"),
        };
        let controls = (
            next.as_ref().map(|next| hidden("next", next)),
            form.field("email").email("username"),
            form.field("password").secret("current-password"),
            asks_tenant.then(|| form.field("tenant").text()),
            button(Weight::Primary, t!("sign-in")),
            offer.offered.then(sign_on::entrance),
            soft(lost),
        );
        sheet(t!("sign-in"), t!("sign-in-note"), form.wrap(controls))
    })
}

async fn sign_in(visit: Visit) -> Answer {
    let typed = &visit.typed;
    let body = body!(SignIn {
        email: typed.get("email"),
        password: typed.get("password"),
        tenant: typed.given("tenant"),
    });
    go(landing(&visit.sign_in(body).await?, typed.get("next")))
}

async fn sign_out(visit: Visit) -> Answer {
    visit.sign_out().await?;
    go("/sign-in")
}

/// Ends in a page that says so if the link no longer works. Opening a link uses nothing up, since
/// chat apps open links to make previews.
async fn check_link(visit: &Visit, token: String) -> Result<(), Reply> {
    let checked = visit.without_origin().check_link(body!(OpenedLink { token })).await;
    match checked.map_err(Problem::from) {
        Err(problem) if matches!(problem.code, Code::LinkInvalid | Code::InvalidInput) => {
            let sign_in = || primary_link("/sign-in", t!("sign-in"));
            Err(show(move || sheet(t!("link-used"), word(Code::LinkInvalid), sign_in()))?)
        }
        other => Ok(other?),
    }
}

async fn invitation_page(opened: Visit, Path(token): Path<String>) -> Answer {
    check_link(&opened, token).await?;
    show(|| {
        let form = Form::new(&visit().path);
        let controls = (new_password(&form), button(Weight::Primary, t!("invitation-accept")));
        sheet(t!("invitation"), t!("invitation-note"), form.wrap(controls))
    })
}

async fn accept_invitation(visit: Visit, Path(token): Path<String>) -> Answer {
    let body = body!(AcceptInvitation { token, password: visit.typed.get("password") });
    go(landing(&visit.accept_invitation(body).await?, ""))
}

async fn setup_page(opened: Visit, Path(token): Path<String>) -> Answer {
    check_link(&opened, token).await?;
    show(|| {
        let form = Form::new(&visit().path);
        let controls = (
            form.field("tenant").text(),
            form.field("name").label("field-your-name").optional().text(),
            form.field("email").email("username"),
            new_password(&form),
            button(Weight::Primary, t!("setup-finish")),
        );
        sheet(t!("setup"), t!("setup-note"), form.wrap(controls))
    })
}

async fn set_up(visit: Visit, Path(token): Path<String>) -> Answer {
    let typed = &visit.typed;
    let body = body!(Setup {
        token,
        tenant: typed.get("tenant"),
        name: typed.given("name"),
        email: typed.get("email"),
        password: typed.get("password"),
    });
    visit.set_up(body).await?;
    go("/")
}

fn new_password(form: &Form) -> Html {
    form.field("password").label("field-new-password").secret("new-password")
}
