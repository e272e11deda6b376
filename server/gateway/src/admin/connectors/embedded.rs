//! Sealing the credentials that are typed into a connector's headers or addresses.

use std::sync::Arc;

use bawwab_model::{Actor, Connector, ConnectorId, FieldError, System};
use bawwab_policy::embedded::{self, Embedded, PLACEHOLDER};
use bawwab_store::{Change, EmbeddedCredentials, Filter};

use crate::{config::ConfigService, result::Result};

/// What is to be sealed for a connector whose definition has been typed anew.
pub(crate) struct Resealing {
    values: Embedded,
    exposed: Vec<String>,
}

impl Resealing {
    /// Seals the values and stores them for the connector.
    pub async fn store(self, change: &mut Change, id: ConnectorId) -> Result<()> {
        Ok(change.set_embedded(id, &self.values, self.exposed).await?)
    }
}

/// Takes the credentials out of `system`. A placeholder keeps what `before` had in its place,
/// unless that would go to another origin. Returns `None` if nothing was entered or dropped.
pub(super) async fn take_embedded(
    config: &Arc<ConfigService>,
    change: &mut Change,
    system: &mut System,
    before: Option<&Connector>,
) -> Result<Option<Resealing>> {
    let stored: Option<EmbeddedCredentials> =
        change.first(Filter::by("id", &before.map(|it| it.id))).await?;
    let opened =
        stored.as_ref().map(|it| config.store.embedded(change.tenant(), it).open_embedded());
    let kept = opened.transpose()?.unwrap_or_default();
    let mut values = embedded::take_out(system);
    let is_entered = values.values().any(|value| value != PLACEHOLDER);
    for (place, value) in values.iter_mut().filter(|(_, value)| *value == PLACEHOLDER) {
        let stays = before.is_some_and(|it| {
            embedded::origin_of(&it.system, place) == embedded::origin_of(system, place)
        });
        let Some(kept) = kept.get(place).filter(|_| stays) else {
            let field = place.split(['?', '/']).next().unwrap_or_default();
            let detail =
                format!("has `{PLACEHOLDER}` for a credential, which must be entered again");
            return Err(FieldError::invalid(field, detail).into());
        };
        value.clone_from(kept);
    }
    let mut exposed = stored.map(|it| it.exposed).unwrap_or_default();
    exposed.retain(|place| values.get(place) == kept.get(place));
    Ok((is_entered || values != kept).then_some(Resealing { values, exposed }))
}

/// Seals what connectors still keep in the clear, and marks it to be rotated.
pub(crate) async fn seal_exposed_credentials(config: &Arc<ConfigService>) -> Result<()> {
    let in_the_clear = |system: &System| {
        let taken = embedded::take_out(&mut system.clone()).into_iter();
        taken.filter(|(_, value)| value != PLACEHOLDER).map(|(place, _)| place).collect::<Vec<_>>()
    };
    for (tenant, found) in config.store.locate::<Connector>(Filter::all()).await? {
        if in_the_clear(&found.system).is_empty() {
            continue;
        }
        let mut change = config.store.change(tenant, Actor::System).await?;
        let Some(before) = change.find::<Connector>(&found.id).await? else { continue };
        let (mut connector, exposed) = (before.clone(), in_the_clear(&before.system));
        let taken =
            take_embedded(config, &mut change, &mut connector.system, Some(&before)).await?;
        let Some(mut resealing) = taken else { continue };
        tracing::warn!(%tenant, connector = %connector.slug, places = ?exposed, "rotate these credentials, which members could read");
        resealing.exposed.extend(exposed);
        resealing.store(&mut change, connector.id).await?;
        change.replace_exposing(&connector).await?;
        config.apply(change).await?;
    }
    Ok(())
}
