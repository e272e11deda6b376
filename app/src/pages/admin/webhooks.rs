//! Webhooks: who is told of what.

use super::Tab;
use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/admin/webhooks", post(add))
        .route("/admin/webhooks/{id}", post(update))
        .route("/admin/webhooks/{id}/delete", post(delete))
        .route("/admin/webhooks/{id}/test", post(test))
        .route("/admin/webhooks/{id}/signing-secret", post(renew))
}

/// A webhook, and what is known of whether it works.
struct Watched {
    webhook: Webhook,
    /// The newest delivery that has had an answer.
    last: Option<Delivery>,
    warnings: Vec<Warning>,
}

pub async fn page(visit: &Visit) -> Answer {
    let page: Page<Webhook> = visit.list_webhooks().after(visit.query.get("cursor")).await?;
    let mut watched = Vec::new();
    for webhook in page.data {
        let mut newest = visit.list_deliveries(webhook.id).await?.data.into_iter();
        let last =
            newest.find(|it| it.status == DeliveryStatus::Delivered || it.last_error.is_some());
        let warnings =
            if webhook.roles.is_empty() { Vec::new() } else { visit.warnings(webhook.id).await? };
        watched.push(Watched { webhook, last, warnings });
    }
    show(move || {
        let entries: Vec<Html> = watched.iter().map(entry).collect();
        let list = card(Tab::Webhooks.title(), (add_form(watched.is_empty()), entries));
        Tab::Webhooks.sheet((signing_secret(), list, pager(page.next_cursor.as_deref())))
    })
}

pub fn title(webhook: &Webhook) -> &str {
    webhook.name.as_deref().unwrap_or(webhook.origin.as_str())
}

fn signing_secret() -> Option<Html> {
    let IssuedWebhook { webhook, signing_secret } = visit().issued::<IssuedWebhook>()?;
    let content = (paragraph(t!("webhook-added-note")), copyable(&signing_secret));
    Some(shown_once(say!("webhook-added", webhook = name(title(&webhook))), content))
}

fn entry(Watched { webhook, last, warnings }: &Watched) -> Html {
    let path = format!("/admin/webhooks/{}", webhook.id);
    let failure = last.as_ref().and_then(|it| it.last_error.as_deref()).filter(|_| webhook.enabled);
    let switch = match last {
        _ if !webhook.enabled => badge(Tone::Plain, Icon::Off, t!("webhook-off")),
        _ if failure.is_some() => badge(Tone::Bad, Icon::Alert, t!("webhook-failing")),
        Some(it) => {
            badge(Tone::Ok, Icon::Check, say!("webhook-delivered", when = ago(it.created_at)))
        }
        None => badge(Tone::Plain, Icon::Ring, t!("webhook-untried")),
    };
    let test =
        Form::new(format!("{path}/test")).wrap(checking_button(Weight::Plain, t!("webhook-test")));
    let renewal = paragraph(say!("webhook-renew-question", webhook = name(title(webhook))));
    let question = paragraph(say!("webhook-delete", webhook = name(title(webhook))));
    let buttons = (
        webhook.enabled.then_some(test),
        Form::new(format!("{path}/signing-secret")).confirmed_calmly(t!("webhook-renew"), renewal),
        button_link(format!("{path}/deliveries"), t!("webhook-deliveries")),
        Form::new(format!("{path}/delete")).confirmed(t!("delete"), question),
    );
    let origin = webhook.name.is_some().then(|| code(&webhook.origin));
    let events = listed(webhook.events.iter().map(|event| word(*event).into_html()));
    let roles = (!webhook.roles.is_empty())
        .then(|| say!("webhook-only-roles", roles = listed(webhook.roles.iter().map(code))));
    let arguments = webhook.include_arguments.then(|| say!("webhook-has-arguments"));
    let about = origin
        .into_iter()
        .chain([word(webhook.format).into_html(), events])
        .chain(roles)
        .chain(arguments);
    let heading = headline(name(title(webhook)), switch, buttons);
    item((
        heading,
        failure.map(passage),
        likely_mistakes(warnings),
        soft(dotted(about)),
        edit_form(webhook),
    ))
}

fn add_form(is_first: bool) -> Html {
    let form = Form::new("/admin/webhooks");
    let controls = (controls(&form, None), button(Weight::Primary, t!("webhook-add")));
    adding(&form, t!("webhook-new"), is_first.then(|| t!("webhook-none")), controls)
}

fn edit_form(webhook: &Webhook) -> Html {
    let form = Form::editing(format!("/admin/webhooks/{}", webhook.id), webhook.version);
    form.folded(t!("edit"), (controls(&form, Some(webhook)), button(Weight::Primary, t!("save"))))
}

fn controls(form: &Form, webhook: Option<&Webhook>) -> Html {
    let url = match webhook {
        Some(_) => form.field("url").label("webhook-new-url").optional(),
        None => form.field("url").label("webhook-url"),
    };
    let events = webhook.map_or_else(Event::choices, |it| it.events.clone());
    let events = form.field("events").label("webhook-events").values(events);
    let format = webhook.map(|it| it.format).unwrap_or_default();
    let format = form.field("format").label("webhook-format").value(format);
    let roles: Vec<&str> = webhook.iter().flat_map(|it| &it.roles).map(|it| &**it).collect();
    let has_arguments = webhook.is_some_and(|it| it.include_arguments);
    let is_on = webhook.is_none_or(|it| it.enabled);
    let controls = (
        form.field("name").optional().values(webhook.and_then(|it| it.name.as_ref())).text(),
        url.secret("new-password"),
        format.radios(choices(WebhookFormat::iter())),
        events.checks(choices(Event::choices())),
        form.field("roles").label("webhook-roles").optional().value(roles.join(", ")).code(),
        form.field("include_arguments").value(has_arguments).check(),
        form.field("enabled").label("webhook-enabled").value(is_on).check(),
    );
    controls.into_html()
}

fn body(typed: &Params) -> Result<Body<(NewWebhook, WebhookPatch)>, FieldError> {
    if !typed.has("events") {
        return Err(Flaw::Required.at("events"));
    }
    Ok(body!((NewWebhook, WebhookPatch) {
        name: typed.given("name"),
        url: typed.given("url"),
        format: typed.get("format"),
        events: typed.all("events"),
        roles: parted(typed.get("roles")).collect::<Vec<_>>(),
        include_arguments: typed.has("include_arguments"),
        enabled: typed.has("enabled"),
    }))
}

async fn add(visit: Visit) -> Answer {
    let body = body(&visit.typed)?;
    show_once(visit.create_webhook(body.for_new()).await?)
}

async fn update(visit: Visit, Path(id): Path<WebhookId>) -> Answer {
    let body = body(&visit.typed)?;
    visit.update_webhook(id, body.for_patch()).if_match(visit.seen()).await?;
    done("done-saved")
}

async fn delete(visit: Visit, Path(id): Path<WebhookId>) -> Answer {
    visit.delete_webhook(id).await?;
    done("done-deleted")
}

async fn test(visit: Visit, Path(id): Path<WebhookId>) -> Answer {
    attempted(&visit.test_webhook(id).await?)
}

pub fn attempted(delivery: &Delivery) -> Answer {
    match delivery.status {
        DeliveryStatus::Delivered => done("done-delivered"),
        DeliveryStatus::Pending | DeliveryStatus::Failed => done("done-but-undelivered"),
    }
}

async fn renew(visit: Visit, Path(id): Path<WebhookId>) -> Answer {
    show_once(visit.renew_signing_secret(id).await?)
}
