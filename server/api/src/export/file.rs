//! A list as a file of JSON Lines or CSV.

use axum::{
    body::Body,
    http::header,
    response::{IntoResponse, Response},
};
use bawwab_gateway::Person;
use bawwab_http::reply::Done;
use bawwab_model::{Code, ExportFormat, Page, Problem, trim};
use csv::{QuoteStyle, Terminator, WriterBuilder};
use futures::{StreamExt, future::BoxFuture, stream};
use serde::Serialize;

use crate::Api;

/// Without it, Excel reads the file in a local code page and garbles Arabic.
const BYTE_ORDER_MARK: char = '\u{feff}';
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Something that a file has one of on each line.
pub trait Row: Serialize + Send + Sized + 'static {
    /// What narrows its list.
    type Filter: Clone + Send + Sync + 'static;

    /// Starts the file's name.
    const NAME: &str;
    /// The first line in CSV.
    const COLUMNS: &str;

    /// Reads the page that a cursor names, or else the first.
    fn page<'a>(
        api: &'a Api,
        me: &'a Person,
        filter: Self::Filter,
        cursor: Option<String>,
    ) -> BoxFuture<'a, Result<Page<Self>, Problem>>;

    /// Returns its cells, in the order of [`Self::COLUMNS`].
    fn cells(&self) -> Vec<String>;
}

/// Streams a list as a download. The first page is read before the response begins, so that its
/// failure is an ordinary problem. A later failure breaks the download, which then cannot pass for
/// the whole list.
pub async fn download<T: Row>(
    api: Api,
    me: Person,
    format: ExportFormat,
    filter: T::Filter,
) -> Done<Response> {
    let (kind, head) = match format {
        ExportFormat::Jsonl => ("application/jsonl", String::new()),
        ExportFormat::Csv => {
            ("text/csv; charset=utf-8", format!("{BYTE_ORDER_MARK}{}\r\n", T::COLUMNS))
        }
    };
    let day = api.store.clock.now().date_naive();
    let name = format!("attachment; filename=\"{}-{day}.{format}\"", T::NAME);
    let headers = [(header::CONTENT_TYPE, kind.to_owned()), (header::CONTENT_DISPOSITION, name)];

    let first = T::page(&api, &me, filter.clone(), None).await?;
    let opening = stream::iter([Ok(head.into_bytes()), encode(format, &first.data)]);
    let rest = stream::try_unfold(first.next_cursor, move |cursor: Option<String>| {
        let (api, me, filter) = (api.clone(), me.clone(), filter.clone());
        async move {
            if cursor.is_none() {
                return Ok(None);
            }
            me.confirm(&mut api.config.read(&me)).await?;
            let page = T::page(&api, &me, filter, cursor).await?;
            Ok::<_, Problem>(Some((encode(format, &page.data)?, page.next_cursor)))
        }
    });
    Ok((headers, Body::from_stream(opening.chain(rest))).into_response())
}

pub fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn encode<T: Row>(format: ExportFormat, rows: &[T]) -> Result<Vec<u8>, Problem> {
    let written = match format {
        ExportFormat::Jsonl => lines(rows),
        ExportFormat::Csv => table(rows),
    };
    written
        .map_err(|error| Code::Internal.because("The export cannot be written.").caused_by(error))
}

fn lines(rows: &[impl Serialize]) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for row in rows {
        serde_json::to_writer(&mut bytes, row)?;
        bytes.push(b'\n');
    }
    Ok(bytes)
}

fn table<T: Row>(rows: &[T]) -> std::io::Result<Vec<u8>> {
    let mut writer = WriterBuilder::new()
        .quote_style(QuoteStyle::Always)
        .terminator(Terminator::CRLF)
        .from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.cells().into_iter().map(as_text))?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}

/// An apostrophe keeps a spreadsheet from running a name or a comment as a formula.
fn as_text(cell: String) -> String {
    if trim(&cell).starts_with(FORMULA_SIGNS) { format!("'{cell}") } else { cell }
}
