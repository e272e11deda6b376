//! An HTTP request in parts. It has no headers and no text that is read as a URL, so a value stays
//! in the part that it was given for.

use bawwab_model::{BaseUrl, HttpMethod};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;
use url::Url;

use crate::Failure;

const LONGEST_URL: usize = 8 * 1024;
const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':').remove(b'@');

/// Describes a request to an HTTP API, relative to its base URL.
#[derive(Debug, Clone, PartialEq)]
pub struct HttpRequest {
    pub method: HttpMethod,
    /// Each is encoded as one segment, whatever it holds.
    pub segments: Vec<String>,
    /// Apart from the segments, so that an empty id cannot turn an item's path into its list's.
    pub trailing_slash: bool,
    pub query: Vec<(String, String)>,
    pub body: Option<HttpBody>,
}

/// A request's body, with its media type.
#[derive(Debug, Clone, PartialEq)]
pub struct HttpBody {
    pub media_type: String,
    pub bytes: Vec<u8>,
}

impl HttpBody {
    /// Writes `value` as `application/json`.
    pub fn json(value: &Value) -> Self {
        Self { media_type: "application/json".to_owned(), bytes: value.to_string().into() }
    }
}

impl HttpRequest {
    /// Builds the request's URL under `base`. It fails if the URL is too long, or could leave its
    /// path.
    pub fn url_under(&self, base: &BaseUrl) -> Result<Url, Failure> {
        let mut path = base.path().to_owned();
        for segment in &self.segments {
            if segment.is_empty() || climbs(segment) {
                return Err(Failure::declined("a part of its path is empty, `.` or `..`"));
            }
            end_with_slash(&mut path);
            path.extend(utf8_percent_encode(segment, ENCODED));
        }
        if self.trailing_slash {
            end_with_slash(&mut path);
        }
        let mut url = Url::clone(base);
        url.set_path(&path);
        if !self.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&self.query);
        }
        match url.as_str().len() {
            ..=LONGEST_URL => Ok(url),
            _ => Err(Failure::declined(format!("its URL is over {LONGEST_URL} characters"))),
        }
    }
}

fn end_with_slash(path: &mut String) {
    if !path.ends_with('/') {
        path.push('/');
    }
}

/// Whether a segment could be read as `.` or `..`. Some servers decode a path, even twice, before
/// they resolve its dots, and some end a segment at a backslash or a semicolon.
fn climbs(segment: &str) -> bool {
    let decoded = percent_decode_str(segment).decode_utf8_lossy();
    decoded.split(['/', '\\', ';']).any(|part| matches!(part.trim(), "." | ".."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(base: &str, segments: &[&str], query: &[(&str, &str)]) -> Result<String, Failure> {
        let request = HttpRequest {
            method: HttpMethod::Get,
            segments: segments.iter().map(|it| (*it).to_owned()).collect(),
            trailing_slash: false,
            query: query.iter().map(|(name, it)| ((*name).to_owned(), (*it).to_owned())).collect(),
            body: None,
        };
        request.url_under(&base.parse().unwrap()).map(String::from)
    }

    #[test]
    fn a_value_stays_within_its_segment_or_its_parameter() {
        for base in ["https://example.com/v1", "https://example.com/v1/"] {
            assert_eq!(
                url(base, &["a b/c", "?d#e", "//f\r\n", ".\t."], &[("q", "1&admin=1#")]).unwrap(),
                "https://example.com/v1/a%20b%2Fc/%3Fd%23e/%2F%2Ff%0D%0A/.%09.?q=1%26admin%3D1%23"
            );
            assert_eq!(url(base, &[], &[]).unwrap(), base);
        }
    }

    #[test]
    fn a_segment_that_could_lead_elsewhere_is_refused() {
        for segment in ["", ".", "..", "../admin", "a/../..", "..\\admin", "..;", "%2e%2E", "..%2f"]
        {
            let failure = url("https://example.com/v1", &["items", segment], &[]).unwrap_err();
            assert!(!failure.may_have_run, "{segment}");
        }
        assert!(url("https://example.com", &["v1..v2", ".profile"], &[]).is_ok());
        assert!(url("https://example.com", &[&"a".repeat(LONGEST_URL)], &[]).is_err());
    }

    #[test]
    fn a_fuzzed_value_stays_one_segment_and_one_parameter() {
        bawwab_fuzz::texts(&["a b/c", "v1..v2", "%2e?d#e"], |value| {
            if let Ok(url) = url("https://example.com/v1", &[value], &[("q", value)]) {
                let url = Url::parse(&url).unwrap();
                let segment = url.path().strip_prefix("/v1/").unwrap();
                assert!(!segment.contains('/'));
                assert_eq!(percent_decode_str(segment).decode_utf8_lossy(), value);
                assert_eq!(url.query_pairs().count(), 1);
            }
        });
    }
}
