//! Users: inviting them, their roles, and letting them go.

use std::collections::HashSet;

use super::{Tab, roles};
use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/admin/users", post(invite))
        .route("/admin/users/{id}", post(update))
        .route("/admin/users/{id}/invite", post(invite_again))
        .route("/admin/users/{id}/suspend", post(suspend))
        .route("/admin/users/{id}/restore", post(restore))
        .route("/admin/users/{id}/delete", post(delete))
}

pub async fn page(visit: &Visit) -> Answer {
    let page: Page<User> = visit.list_users().after(visit.query.get("cursor")).await?;
    let keys: Vec<ApiKey> = visit.list_api_keys().all().await?;
    let directory = Directory::load(visit).await?;
    let invited = visit.list_users().param("invited", true).all().await?;
    let invited: HashSet<UserId> = invited.iter().map(|user| user.id).collect();
    show(move || {
        let entries =
            page.data.iter().map(|it| entry(it, invited.contains(&it.id), &keys, &directory));
        let entries: Vec<Html> = entries.collect();
        let list = card(Tab::Users.title(), (invite_form(), entries));
        Tab::Users.sheet((invitation(), list, pager(page.next_cursor.as_deref())))
    })
}

fn invitation() -> Option<Html> {
    let InvitedUser { user, invite_url, emailed } = visit().issued::<InvitedUser>()?;
    let title = match emailed {
        true => say!("user-emailed", user = name(&user.email)),
        false => say!("user-invited", user = name(&user.email)),
    };
    Some(shown_once(title, (paragraph(t!("user-invited-note")), copyable(&invite_url))))
}

fn entry(user: &User, is_invited: bool, keys: &[ApiKey], directory: &Directory) -> Html {
    let is_me = visit().user_id() == Some(user.id);
    let supervised = directory.agents.iter().filter(|agent| agent.supervisor_id == user.id);
    let supervised: Vec<Html> = supervised.map(|agent| directory.agent(agent.id)).collect();
    // The API keeps a supervisor, and the last admin can only be the one who is looking.
    let delete = (!is_me && supervised.is_empty()).then(|| delete_form(user, keys));
    let suspend = (!is_me && user.status != UserStatus::Suspended).then(|| suspend_form(user));
    let press = |action: &str, label: String| {
        Form::new(format!("/admin/users/{}/{action}", user.id)).wrap(button(Weight::Plain, label))
    };
    let (badges, let_in) = match user.is_active() {
        true => {
            let mut badges = roles::badges(&user.roles);
            badges
                .extend(is_invited.then(|| badge(Tone::Wait, Icon::Clock, t!("user-not-in-yet"))));
            (badges, press("invite", t!("user-invite-again")))
        }
        false => {
            let status = badge(Tone::Plain, Icon::Off, word(user.status));
            (vec![status], press("restore", t!("user-restore")))
        }
    };
    let about = [code(&user.email)].into_iter().chain(is_me.then(|| say!("user-you")));
    let supervises = (!supervised.is_empty())
        .then(|| soft(say!("user-supervises", agents = listed(supervised))));
    let heading = headline(
        name(&user.name),
        badges,
        (calls_link("user_id", user.id), let_in, suspend, delete),
    );
    item((heading, soft(dotted(about)), supervises, user.is_active().then(|| edit_form(user))))
}

fn invite_form() -> Html {
    let form = Form::new("/admin/users");
    let controls = (
        form.field("email").email("off"),
        form.field("name").optional().text(),
        roles::controls(&form, "user-roles", &Roles::default()),
        button(Weight::Primary, t!("user-create")),
    );
    adding(&form, t!("user-invite"), None, controls)
}

fn edit_form(user: &User) -> Html {
    let form = Form::editing(format!("/admin/users/{}", user.id), user.version);
    let controls = (
        form.field("name").value(&user.name).text(),
        roles::controls(&form, "user-roles", &user.roles),
        button(Weight::Primary, t!("save")),
    );
    form.folded(t!("edit"), controls)
}

fn suspend_form(user: &User) -> Html {
    let question = paragraph(say!("user-suspend-question", user = name(&user.email)));
    Form::new(format!("/admin/users/{}/suspend", user.id)).confirmed(t!("user-suspend"), question)
}

fn delete_form(user: &User, keys: &[ApiKey]) -> Html {
    let owned = keys.iter().filter(|key| key.owner_id == user.id);
    let owned: Vec<Html> = owned.map(|key| name(&key.name)).collect();
    let lost = (!owned.is_empty()).then(|| (paragraph(t!("user-delete-keys")), bullets(owned)));
    let question = paragraph(say!("user-delete", user = name(&user.email)));
    Form::new(format!("/admin/users/{}/delete", user.id)).confirmed(t!("delete"), (question, lost))
}

async fn invite(visit: Visit) -> Answer {
    let (typed, roles) = (&visit.typed, roles::typed(&visit.typed)?);
    let body = body!(NewUser { email: typed.get("email"), name: typed.given("name"), roles });
    show_once(visit.create_user(body).await?)
}

async fn invite_again(visit: Visit, Path(id): Path<UserId>) -> Answer {
    show_once(visit.invite_again(id).await?)
}

async fn update(visit: Visit, Path(id): Path<UserId>) -> Answer {
    let roles = roles::typed(&visit.typed)?;
    let body = body!(UserPatch { name: visit.typed.get("name"), roles });
    visit.update_user(id, body).if_match(visit.seen()).await?;
    done("done-saved")
}

async fn suspend(visit: Visit, Path(id): Path<UserId>) -> Answer {
    visit.update_user(id, body!(UserPatch { status: UserStatus::Suspended })).await?;
    done("done-user-suspended")
}

async fn restore(visit: Visit, Path(id): Path<UserId>) -> Answer {
    visit.update_user(id, body!(UserPatch { status: UserStatus::Active })).await?;
    done("done-user-restored")
}

async fn delete(visit: Visit, Path(id): Path<UserId>) -> Answer {
    visit.delete_user(id).await?;
    done("done-user-deleted")
}
