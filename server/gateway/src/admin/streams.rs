//! Streams: who is sent the record.

use std::sync::Arc;

use bawwab_connectors::is_auth_header;
use bawwab_model::{
    FieldError, Flaw, IssuedStream, Name, NewStream, Page, Paging, Stream, StreamFormat, StreamId,
    StreamPatch, StreamReport,
};
use bawwab_store::{Filter, Reader, StreamCursor};

use super::{edit::set, webhooks::origin_of};
use crate::{
    config::ConfigService,
    identity::{Admin, Person},
    result::Result,
};

const USUAL_HEADER: &str = "Authorization";

/// Lists streams, each with how far it has come.
pub async fn list_streams(
    config: &Arc<ConfigService>,
    person: &Person,
    paging: &Paging,
) -> Result<Page<StreamReport>> {
    let mut reader = config.read(person);
    let (Page { data: streams, next_cursor }, mut data) =
        (reader.page(Filter::all(), paging).await?, Vec::new());
    for stream in streams {
        data.push(report(&mut reader, stream).await?);
    }
    Ok(Page { data, next_cursor })
}

/// Returns a stream, with how far it has come.
pub async fn get_stream(
    config: &Arc<ConfigService>,
    person: &Person,
    id: StreamId,
) -> Result<StreamReport> {
    let mut reader = config.read(person);
    let stream = reader.get(&id).await?;
    report(&mut reader, stream).await
}

/// Creates a stream. Only this response has its signing secret.
pub async fn create_stream(
    config: &Arc<ConfigService>,
    admin: &Admin,
    new: NewStream,
) -> Result<IssuedStream> {
    // So that one which starts now is not sent the calls of a moment ago.
    config.store.log_calls(admin.tenant).await?;
    let mut change = config.change(admin).await?;
    let (id, now) = (StreamId::generate(), change.now);
    let (next_position, audit_sequence) = match new.from_start {
        true => (0, 0),
        false => (change.log_end().await?, change.audit_end().await?),
    };
    let stream = Stream {
        id,
        name: new.name,
        origin: origin_of(&new.url)?,
        format: new.format,
        auth_header: auth_header(new.auth_header, new.auth_value.is_some())?,
        include_payloads: new.include_payloads,
        enabled: true,
        created_at: now,
        version: 1,
    };
    change.create(&stream).await?;
    let secret = change.create_stream_secrets(id, &new.url).await?;
    change.set_stream_secrets(id, None, Some(new.auth_value.as_ref())).await?;
    change
        .put(&StreamCursor {
            id,
            next_position,
            audit_sequence,
            failures: 0,
            last_error: None,
            last_sent_at: None,
            due_at: now,
        })
        .await?;
    let report = report(&mut change, stream).await?;
    change.commit().await?;
    Ok(IssuedStream {
        report,
        signing_secret: (new.format == StreamFormat::Signed).then_some(secret),
    })
}

/// Changes a stream. It goes on from where it was, and at once if it was failing.
pub async fn update_stream(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: StreamId,
    patch: StreamPatch,
) -> Result<StreamReport> {
    let mut change = config.change(admin).await?;
    let mut stream: Stream = change.get(&id).await?;
    let has_value = patch.auth_value.as_ref().map_or(stream.auth_header.is_some(), Option::is_some);
    if let Some(origin) = patch.url.as_ref().map(origin_of).transpose()? {
        if origin != stream.origin && has_value && patch.auth_value.is_none() {
            return Err(FieldError::invalid(
                "auth_value",
                "must be given again for another origin",
            )
            .into());
        }
        stream.origin = origin;
    }
    stream.auth_header =
        auth_header(patch.auth_header.or(stream.auth_header.filter(|_| has_value)), has_value)?;
    set(&mut stream.name, patch.name);
    set(&mut stream.include_payloads, patch.include_payloads);
    set(&mut stream.enabled, patch.enabled);
    change
        .set_stream_secrets(id, patch.url.as_ref(), patch.auth_value.as_ref().map(Option::as_ref))
        .await?;
    change.retry_stream(id).await?;
    change.update(&mut stream).await?;
    let report = report(&mut change, stream).await?;
    change.commit().await?;
    Ok(report)
}

/// Deletes a stream.
pub async fn delete_stream(config: &Arc<ConfigService>, admin: &Admin, id: StreamId) -> Result<()> {
    let mut change = config.change(admin).await?;
    change.delete_by_id::<Stream>(&id).await?;
    Ok(change.commit().await?)
}

fn auth_header(given: Option<Name>, has_value: bool) -> Result<Option<Name>, FieldError> {
    match given {
        Some(_) if !has_value => Err(Flaw::Required.at("auth_value")),
        Some(name) if !is_auth_header(&name) => Err(FieldError::invalid(
            "auth_header",
            "must be the name of a header that can carry a credential",
        )),
        Some(name) => Ok(Some(name)),
        None => Ok(USUAL_HEADER.parse().ok().filter(|_| has_value)),
    }
}

async fn report(reader: &mut Reader, stream: Stream) -> Result<StreamReport> {
    let cursor: StreamCursor = reader.get(&stream.id).await?;
    let behind = reader.unsent(&cursor).await?;
    Ok(StreamReport {
        stream,
        behind,
        last_sent_at: cursor.last_sent_at,
        last_error: cursor.last_error,
    })
}
