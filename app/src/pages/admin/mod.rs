//! Administration: a tab for each thing that an admin looks after.

mod clients;
mod deliveries;
mod keys;
mod roles;
mod secrets;
mod settings;
mod sign_on;
mod streams;
mod users;
mod webhooks;

use super::prelude::*;

#[derive(Clone, Copy, Default, PartialEq, strum::Display, strum::EnumIter, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Tab {
    #[default]
    Credentials,
    Users,
    #[strum(serialize = "sign-on")]
    SignOn,
    Clients,
    Keys,
    Webhooks,
    Streams,
    Settings,
}

pub fn routes() -> Router {
    Router::new()
        .route("/admin", get(page))
        .merge(clients::routes())
        .merge(deliveries::routes())
        .merge(keys::routes())
        .merge(secrets::routes())
        .merge(settings::routes())
        .merge(sign_on::routes())
        .merge(streams::routes())
        .merge(users::routes())
        .merge(webhooks::routes())
}

async fn page(visit: Visit) -> Answer {
    visit.needs_admin()?;
    let tab: Tab = visit.query.parsed("tab").unwrap_or_default();
    match tab {
        Tab::Credentials => secrets::page(&visit).await,
        Tab::Users => users::page(&visit).await,
        Tab::SignOn => sign_on::page(&visit).await,
        Tab::Clients => clients::page(&visit).await,
        Tab::Keys => keys::page(&visit).await,
        Tab::Webhooks => webhooks::page(&visit).await,
        Tab::Streams => streams::page(&visit).await,
        Tab::Settings => settings::page(&visit).await,
    }
}

impl Tab {
    fn address(self) -> String {
        format!("/admin?tab={self}")
    }

    fn title(self) -> String {
        t!(format!("admin-{self}"))
    }

    fn sheet(self, body: impl IntoView + 'static) -> Sheet {
        let tabs = tabs(Self::iter().map(|tab| (tab.address(), tab.title(), tab == self)));
        let body = view! { <div class="admin">{body}</div> };
        Sheet::new(t!("administration")).note(t!(format!("admin-{self}.note"))).body((tabs, body))
    }
}
