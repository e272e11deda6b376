//! The tenant's own settings.

use super::Tab;
use crate::pages::{hitl, prelude::*};

pub fn routes() -> Router {
    Router::new().route("/admin/settings", post(save))
}

pub async fn page(visit: &Visit) -> Answer {
    let settings: Settings = visit.read_settings().await?;
    let warnings = visit.list_warnings().await?.data;
    show(move || {
        let id = (soft(say!("settings-tenant-id-note")), copyable(&settings.tenant_id.to_string()));
        let id = card(t!("settings-tenant-id"), pad(id));
        Tab::Settings.sheet((
            likely_mistakes(&warnings),
            card(Tab::Settings.title(), pad(form(&settings))),
            id,
        ))
    })
}

fn form(settings: &Settings) -> Html {
    let form = Form::editing("/admin/settings", settings.version);
    let review = form.field("two_person_review").label("settings-two-person-review");
    let retention = form.field("retention_days").label("settings-retention");
    let rules = (soft(t!("settings-rules-note")), hitl::editor(&form, &settings.hitl_rules));
    form.wrap((
        form.field("name").label("settings-name").value(&settings.name).text(),
        review.value(settings.two_person_review).check(),
        form.field("arguments_in_email").value(settings.arguments_in_email).check(),
        retention.values(settings.retention_days).optional().number(),
        form.field("auditor_role").values(settings.auditor_role.as_ref()).optional().code(),
        part(t!("settings-rules"), rules),
        button(Weight::Primary, t!("save")),
    ))
}

async fn save(visit: Visit) -> Answer {
    let body = body!(SettingsPatch {
        name: visit.typed.get("name"),
        two_person_review: visit.typed.has("two_person_review"),
        arguments_in_email: visit.typed.has("arguments_in_email"),
        retention_days: visit.typed.given("retention_days"),
        auditor_role: visit.typed.given("auditor_role"),
        hitl_rules: hitl::typed(&visit.typed),
    });
    visit
        .update_settings(body)
        .if_match(visit.seen())
        .await
        .map_err(|it| hitl::locate(it.into(), &visit.typed))?;
    done("done-saved")
}
