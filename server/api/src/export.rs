//! The audit log as a file. It is sent a page at a time, so its size does not matter.

use axum::{
    body::Body,
    http::header,
    response::{IntoResponse, Response},
};
use bawwab_gateway::Person;
use bawwab_http::reply::Done;
use bawwab_model::{
    Actor, AuditEntry, AuditFilter, Code, ExportFormat, Page, PageSize, Paging, Problem, trim,
};
use csv::{QuoteStyle, Terminator, WriterBuilder};
use futures::{StreamExt, stream};
use serde_json::json;

use crate::Api;

/// Without the byte-order mark, Excel reads the file in a local code page and garbles Arabic.
const CSV_HEAD: &str = "\u{feff}sequence,at,action,actor_kind,actor_id,actor_name,api_key_id,\
                        target,comment,before,after,id,hash\r\n";
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Streams the audit log as a download. The first page is read before the response begins, so that
/// its failure is an ordinary problem. A later failure breaks the download, which then cannot pass
/// for the whole log.
pub async fn audit_log(
    api: Api,
    me: Person,
    format: ExportFormat,
    filter: AuditFilter,
) -> Done<Response> {
    let (kind, head) = match format {
        ExportFormat::Jsonl => ("application/jsonl", ""),
        ExportFormat::Csv => ("text/csv; charset=utf-8", CSV_HEAD),
    };
    let day = api.store.clock.now().date_naive();
    let name = format!("attachment; filename=\"audit-log-{day}.{format}\"");
    let headers = [(header::CONTENT_TYPE, kind.to_owned()), (header::CONTENT_DISPOSITION, name)];

    let first = read(api.clone(), me.clone(), filter.clone(), None).await?;
    let opening = stream::iter([Ok(head.as_bytes().to_vec()), encode(format, &first.data)]);
    let rest = stream::try_unfold(first.next_cursor, move |cursor: Option<String>| {
        let (api, me, filter) = (api.clone(), me.clone(), filter.clone());
        async move {
            if cursor.is_none() {
                return Ok(None);
            }
            let page = read(api, me, filter, cursor).await?;
            Ok::<_, Problem>(Some((encode(format, &page.data)?, page.next_cursor)))
        }
    });
    Ok((headers, Body::from_stream(opening.chain(rest))).into_response())
}

async fn read(
    api: Api,
    me: Person,
    filter: AuditFilter,
    cursor: Option<String>,
) -> Result<Page<AuditEntry>, Problem> {
    let paging = Paging { limit: PageSize::LARGEST, cursor };
    me.confirm(&mut api.config.read(&me)).await?;
    api.record.audit_log(&me, filter, &paging).await
}

fn encode(format: ExportFormat, entries: &[AuditEntry]) -> Result<Vec<u8>, Problem> {
    match format {
        ExportFormat::Jsonl => Ok(entries
            .iter()
            .flat_map(|entry| format!("{}\n", json!(entry)).into_bytes())
            .collect()),
        ExportFormat::Csv => table(entries).map_err(|error| {
            Code::Internal.because("The log cannot be written as CSV.").caused_by(error)
        }),
    }
}

fn table(entries: &[AuditEntry]) -> csv::Result<Vec<u8>> {
    let mut writer = WriterBuilder::new()
        .quote_style(QuoteStyle::Always)
        .terminator(Terminator::CRLF)
        .from_writer(Vec::new());
    for entry in entries {
        writer.write_record(cells(entry).map(as_text))?;
    }
    writer.into_inner().map_err(|error| csv::Error::from(error.into_error()))
}

/// In the order of [`CSV_HEAD`].
fn cells(entry: &AuditEntry) -> [String; 13] {
    let (kind, id, name, key) = match &entry.actor {
        Actor::User { id, email, api_key_id } => {
            ("user", id.to_string(), email.to_string(), *api_key_id)
        }
        Actor::Agent { id, name } => ("agent", id.to_string(), name.to_string(), None),
        Actor::Operator => ("operator", String::new(), String::new(), None),
        Actor::System => ("system", String::new(), String::new(), None),
    };
    [
        entry.sequence.to_string(),
        entry.at.to_rfc3339(),
        entry.action.clone(),
        kind.to_owned(),
        id,
        name,
        or_empty(key),
        entry.target.clone(),
        or_empty(entry.comment.as_ref()),
        or_empty(entry.before.as_ref()),
        or_empty(entry.after.as_ref()),
        entry.id.to_string(),
        entry.hash.clone(),
    ]
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// An apostrophe keeps a spreadsheet from running a name or a comment as a formula.
fn as_text(cell: String) -> String {
    if trim(&cell).starts_with(FORMULA_SIGNS) { format!("'{cell}") } else { cell }
}
