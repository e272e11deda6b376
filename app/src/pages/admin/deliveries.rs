//! What one webhook was sent, and whether it arrived.

use super::{Tab, webhooks};
use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/admin/webhooks/{id}/deliveries", get(page))
        .route("/admin/webhooks/{id}/deliveries/{delivery}/retry", post(retry))
}

async fn page(visit: Visit, Path(id): Path<WebhookId>) -> Answer {
    visit.needs_admin()?;
    let webhook: Webhook = visit.read_webhook(id).await?;
    let page: Page<Delivery> = visit.list_deliveries(id).after(visit.query.get("cursor")).await?;
    let here = visit.address();
    show(move || {
        let headings = [t!("webhook-event"), t!("status"), t!("webhook-attempts"), t!("created")];
        let list = match page.data.is_empty() {
            true => empty(t!("webhook-no-deliveries"), button_link(here.clone(), t!("refresh"))),
            false => table(headings, page.data.iter().map(cells)),
        };
        Sheet::new(webhooks::title(&webhook))
            .back(Tab::Webhooks.address(), Tab::Webhooks.title())
            .note(t!("webhook-deliveries-note"))
            .body((card(t!("webhook-deliveries"), list), pager(page.next_cursor.as_deref())))
    })
}

fn cells(delivery: &Delivery) -> [Html; 4] {
    let event = disclosure(word(delivery.event), fields(&delivery.body));
    let next =
        delivery.next_attempt_at.map(|at| soft(say!("webhook-next-attempt", when = ahead(at))));
    let status = (state(delivery.status), next, delivery.last_error.as_deref().map(technical));
    let retry = (delivery.status != DeliveryStatus::Delivered).then(|| {
        let action =
            format!("/admin/webhooks/{}/deliveries/{}/retry", delivery.webhook_id, delivery.id);
        Form::new(action).wrap(checking_button(Weight::Plain, t!("webhook-retry")))
    });
    let attempts = delivery.attempts.to_string().into_html();
    [event, (status, retry).into_html(), attempts, ago(delivery.created_at)]
}

async fn retry(visit: Visit, Path((webhook, id)): Path<(WebhookId, DeliveryId)>) -> Answer {
    webhooks::attempted(&visit.retry_delivery(webhook, id).await?)
}

impl State for DeliveryStatus {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::Pending => (Tone::Wait, Icon::Clock),
            Self::Delivered => (Tone::Ok, Icon::Check),
            Self::Failed => (Tone::Bad, Icon::Cross),
        }
    }
}
