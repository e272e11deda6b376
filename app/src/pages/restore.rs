//! The review that unlocks a restored tenant. Its link is its only credential.

use super::prelude::*;

pub fn routes() -> Router {
    Router::new().route("/restore/{token}", get(page).post(resume))
}

/// Opening it uses nothing up, since chat apps open links to make previews.
async fn page(visit: Visit, Path(token): Path<String>) -> Answer {
    let review: RestoreReview =
        visit.without_origin().review_restore(body!(RestoreLink { token })).await?;
    show(move || {
        let form = Form::new(&visit.path);
        let ticks = |field: &str, offered: Vec<(String, Html)>| {
            (!offered.is_empty())
                .then(|| form.field(field).label(&format!("restore-{field}")).checks(offered))
        };
        let users = review.users.iter().map(|user| {
            let roles = user.roles.0.iter().map(code);
            (
                user.id.to_string(),
                dotted([name(&user.name), code(&user.email)].into_iter().chain(roles)),
            )
        });
        let keys = review.api_keys.iter().map(|key| {
            let owner =
                review.users.iter().find(|it| it.id == key.owner_id).map(|it| code(&it.email));
            (
                key.id.to_string(),
                dotted([name(&key.name), ago(key.created_at)].into_iter().chain(owner)),
            )
        });
        let tokens = review.tokens.iter().map(|token| {
            let agent =
                review.agents.iter().find(|it| it.id == token.agent_id).map(|it| name(&it.name));
            (
                token.id.to_string(),
                dotted(agent.into_iter().chain([code(token.id), ago(token.created_at)])),
            )
        });
        let receiver = |named: Option<&str>, origin: &str| {
            dotted(named.map(name).into_iter().chain([code(origin)]))
        };
        let webhooks = review
            .webhooks
            .iter()
            .map(|it| (it.id.to_string(), receiver(it.name.as_deref(), &it.origin)));
        let streams = review
            .streams
            .iter()
            .map(|it| (it.id.to_string(), receiver(it.name.as_deref(), &it.origin)));
        let triggers = review.triggers.iter().map(|it| (it.id.to_string(), name(&it.name)));
        let controls = (
            ticks("suspend_users", users.collect()),
            ticks("revoke_api_keys", keys.collect()),
            ticks("revoke_tokens", tokens.collect()),
            ticks("delete_webhooks", webhooks.collect()),
            ticks("delete_streams", streams.collect()),
            ticks("delete_triggers", triggers.collect()),
            (review.open_approvals > 0).then(|| {
                notice(Tone::Wait, t!("restore-open-approvals", count = review.open_approvals))
            }),
            form.field("keep_stopped").label("restore-keep-stopped").value(true).check(),
            hidden("stop_reason", t!("restore-stop-reason")),
            button(Weight::Primary, t!("restore-resume")),
        );
        let note = say!(
            "restore-note",
            tenant = name(&review.tenant_name),
            when = ago(review.backup_made_at)
        );
        Sheet::new(t!("restore")).note(note).body(bare_card(pad(form.wrap(controls))))
    })
}

async fn resume(visit: Visit, Path(token): Path<String>) -> Answer {
    let typed = &visit.typed;
    let body = body!(Resumption {
        token,
        suspend_users: typed.all("suspend_users"),
        revoke_api_keys: typed.all("revoke_api_keys"),
        revoke_tokens: typed.all("revoke_tokens"),
        delete_webhooks: typed.all("delete_webhooks"),
        delete_streams: typed.all("delete_streams"),
        delete_triggers: typed.all("delete_triggers"),
        stop_reason: typed.given("stop_reason").filter(|_| typed.has("keep_stopped")),
    });
    visit.resume(body).await?;
    done_at("/sign-in", "done-resumed")
}
