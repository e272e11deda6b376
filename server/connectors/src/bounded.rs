//! Reads the body of an HTTP answer, and never more of it than a limit.

use reqwest::Response;

use crate::{Failure, budget};

/// Memory for more is taken only as the bytes come, and so within the budget.
const MOST_RESERVED: usize = 128 * 1024;

/// Reads the body within the response budget. Returns `None` as soon as it proves longer than
/// `most_bytes`.
pub async fn read(mut response: Response, most_bytes: usize) -> Result<Option<Vec<u8>>, Failure> {
    let stated = response.content_length().and_then(|it| usize::try_from(it).ok());
    let mut body = Vec::with_capacity(stated.unwrap_or(0).min(MOST_RESERVED));
    while let Some(chunk) = response.chunk().await.map_err(|error| Failure::from(&error))? {
        if body.len() + chunk.len() > most_bytes {
            return Ok(None);
        }
        budget::make_for(&chunk).await;
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}
