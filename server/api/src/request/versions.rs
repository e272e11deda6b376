//! Rows' versions over HTTP: `ETag` gives one, and `If-Match` asks for one.

use axum::{
    extract::Request,
    http::{HeaderMap, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use bawwab_gateway::{Identity, Precondition};
use bawwab_http::reply::{Done, Json, Refusal};
use bawwab_model::*;
use bawwab_store::RowName;
use serde::Serialize;

/// The paths that name a row by no id.
pub const SINGLE_ROWS: [(&str, RowName); 2] =
    [("/v1/settings", RowName::Settings), ("/v1/sign-on", RowName::SignOn)];

/// Hands a request's `If-Match` to the operation, which checks it under the tenant's lock. It is
/// about the last row in the path that has a version.
pub async fn read_if_match(mut request: Request, next: Next) -> Done<Response> {
    let versions = asked(request.headers()).filter(|_| !request.method().is_safe());
    if let Some(versions) = versions
        && let Some(sender) = request.extensions_mut().remove::<Identity>()
    {
        let path = request.uri().path();
        let single = SINGLE_ROWS.into_iter().find(|(own, _)| *own == path).map(|(_, row)| row);
        // A secret has no version, though its name may be its connection's id.
        let mut parts = path.rsplit('/').filter(|_| !path.starts_with("/v1/secrets/"));
        let row = single.or_else(|| parts.find_map(RowName::of_id));
        let (Some(row), Identity::Person(person)) = (row, sender) else {
            let why = "This path names nothing that has a version. Leave `If-Match` out.";
            return Err(Code::VersionOutdated.because(why).into());
        };
        let precondition = Precondition::new(row, versions?);
        request.extensions_mut().insert(Identity::Person(person.expecting(precondition)));
    }
    Ok(next.run(request).await)
}

/// Reads the versions in `If-Match`, unless it is absent or `*`. A proxy that compresses may have
/// made a tag weak, and a person may leave its quotes out.
fn asked(headers: &HeaderMap) -> Option<Result<Vec<u32>, FieldError>> {
    let lines = headers.get_all(header::IF_MATCH).iter().map(|it| it.to_str().unwrap_or_default());
    let tags: Vec<&str> = lines.flat_map(|line| line.split(',')).map(str::trim).collect();
    let version = |tag: &&str| tag.trim_start_matches("W/").trim_matches('"').parse().ok();
    let unread = || FieldError::invalid("If-Match", "must be a `version` in quotes, such as \"3\"");
    (!tags.is_empty() && tags != ["*"])
        .then(|| tags.iter().map(version).collect::<Option<_>>().ok_or_else(unread))
}

/// A 200 with a row as its body and the row's version as its `ETag`, or a refusal.
pub type Tagged<T> = Done<WithTag<T>>;

pub fn tagged<T>(done: Result<T, impl Into<Refusal>>) -> Tagged<T> {
    done.map(WithTag).map_err(Into::into)
}

/// A row that is sent with its `ETag`.
pub struct WithTag<T>(T);

impl<T: HasVersion + Serialize> IntoResponse for WithTag<T> {
    fn into_response(self) -> Response {
        ([(header::ETAG, format!("\"{}\"", self.0.version()))], Json(self.0)).into_response()
    }
}

/// An answer that shows one versioned row.
pub trait HasVersion {
    fn version(&self) -> u32;
}

macro_rules! has_version {
    ($($answer:ty $(: $row:ident)?),*) => {$(
        impl HasVersion for $answer {
            fn version(&self) -> u32 {
                self$(.$row)?.version
            }
        }
    )*};
}

has_version!(
    Agent, ApiKey, ApprovalPolicyReport: policy, ConnectionReport: connection, ConnectorReport,
    Engagement, GrantReport: grant, HttpCredential, OrgNode, Project, RegisteredClient, Settings, StreamReport: stream, Trigger, User,
    Webhook, Workflow
);

impl HasVersion for SignOnReport {
    fn version(&self) -> u32 {
        self.sign_on.as_ref().map_or(0, |it| it.version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fuzzed_precondition_is_waived_only_by_a_star() {
        bawwab_fuzz::texts(&[r#""3", W/"4", 5"#, "*"], |text| {
            let Ok(value) = text.parse() else { return };
            let mut headers = HeaderMap::new();
            headers.insert(header::IF_MATCH, value);
            match asked(&headers) {
                None => assert_eq!(text.trim(), "*"),
                Some(Ok(versions)) => assert_eq!(versions.len(), text.split(',').count()),
                Some(Err(_)) => {}
            }
        });
    }
}
