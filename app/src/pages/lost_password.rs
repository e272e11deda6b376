//! Asking for a link at which to choose a new password.

use super::{prelude::*, signed_out::sheet};

pub fn routes() -> Router {
    Router::new().route("/lost-password", get(page).post(send))
}

async fn page() -> Answer {
    show(|| {
        let form = Form::new("/lost-password");
        let controls = (
            form.field("email").email("username"),
            button(Weight::Primary, t!("lost-password-send")),
        );
        sheet(t!("lost-password-link"), t!("lost-password-note"), form.wrap(controls))
    })
}

async fn send(visit: Visit) -> Answer {
    visit.send_password_link(body!(LostPassword { email: visit.typed.get("email") })).await?;
    done_at("/sign-in", "done-password-link")
}
