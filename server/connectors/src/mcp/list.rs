//! Reading one of a server's lists, a page at a time.

use bawwab_model::{Fault, MOST_JSON_VALUES, count_values};
use serde_json::{Value, json};

use super::{
    client::RpcClient,
    message::{MOST_BYTES, MOST_MIB, RequestError, unreadable},
};
use crate::Failure;

const MOST_PAGES: usize = 1_000;

/// Asks for every page of a list, and returns the entries under `field`. A list of over `most` is
/// an error.
pub async fn entries(
    client: &RpcClient,
    method: &'static str,
    field: &str,
    most: usize,
) -> Result<Vec<Value>, RequestError> {
    let (mut entries, mut bytes, mut values) = (Vec::new(), 0, 0);
    let mut cursors: Vec<String> = Vec::new();
    loop {
        let asked = cursors.last().map_or(json!({}), |cursor| json!({"cursor": cursor}));
        let mut page = client.ask(method, asked).await.map_err(|failed| match failed {
            // A list that is too large makes the server unusable, as one large result does not.
            RequestError::Failed(failure) if failure.may_have_run => {
                Failure { fault: failure.fault.or(Some(Fault::Malformed)), ..failure }.into()
            }
            other => other,
        })?;
        let text = json!(page).to_string();
        bytes += text.len();
        values += count_values(text.as_bytes());
        let Some(Value::Array(listed)) = page.shift_remove(field) else {
            return Err(unreadable(format!("its `{field}` must be a list")).into());
        };
        entries.extend(listed);
        let broken = |why: String| Err(Failure::new(Fault::Malformed, why).into());
        match page.shift_remove("nextCursor").unwrap_or_default() {
            _ if entries.len() > most || cursors.len() >= MOST_PAGES || bytes > MOST_BYTES => {
                return broken(format!(
                    "it lists over {most} {field}, {MOST_PAGES} pages or {MOST_MIB} MiB"
                ));
            }
            _ if values > MOST_JSON_VALUES => {
                return broken(format!("it lists over {MOST_JSON_VALUES} JSON values"));
            }
            Value::String(cursor) if cursors.contains(&cursor) => {
                return broken(format!("its list of {field} never ends: a cursor came twice"));
            }
            Value::String(cursor) if !cursor.is_empty() => cursors.push(cursor),
            Value::String(_) | Value::Null => return Ok(entries),
            _ => return Err(unreadable("its `nextCursor` must be a string").into()),
        }
    }
}
