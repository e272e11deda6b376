//! What a server asks for in `WWW-Authenticate`.

use http::{HeaderMap, header::WWW_AUTHENTICATE};

const MOST_SCOPES: usize = 32;
const LONGEST_SCOPE: usize = 200;

/// The lines of the header, joined. It is empty if the server asks for nothing.
pub(crate) struct Challenge(String);

impl Challenge {
    pub fn of(headers: &HeaderMap) -> Self {
        let lines = headers.get_all(WWW_AUTHENTICATE).into_iter();
        Self(lines.filter_map(|line| line.to_str().ok()).collect::<Vec<_>>().join(","))
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        let mut is_quoted = false;
        let mut words = self.0.split(|c: char| {
            is_quoted ^= c == '"';
            !is_quoted && matches!(c, ',' | ' ')
        });
        words.find_map(|word| {
            let (key, value) = word.split_once('=')?;
            Some(value.trim_matches('"'))
                .filter(|it| key.eq_ignore_ascii_case(name) && !it.is_empty())
        })
    }

    /// Returns the scopes that it asks for, if it refuses a token for lack of one.
    pub fn missing_scopes(&self) -> Vec<String> {
        let is_lacking = self.parameter("error") == Some("insufficient_scope");
        let scopes = self.parameter("scope").filter(|_| is_lacking).unwrap_or_default();
        let scopes = scopes.split_whitespace().filter(|scope| scope.len() <= LONGEST_SCOPE);
        scopes.take(MOST_SCOPES).map(str::to_owned).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parameter_is_found_quoted_or_bare_and_never_inside_another() {
        let challenge = r#"Bearer error_description="no, scope=admin", Scope="a b",realm=shop"#;
        let challenge = Challenge(challenge.to_owned());
        assert_eq!(challenge.parameter("scope"), Some("a b"));
        assert_eq!(challenge.parameter("realm"), Some("shop"));
        assert_eq!(challenge.parameter("error"), None);
    }

    #[test]
    fn a_fuzzed_description_neither_hides_a_parameter_nor_makes_one() {
        bawwab_fuzz::texts(&[r#"no, scope=admin realm="shop""#], |text| {
            assert_ne!(Challenge(text.to_owned()).parameter("realm"), Some(""));
            let challenge = format!(r#"Bearer error="{}", scope=read"#, text.replace('"', ""));
            assert_eq!(Challenge(challenge).parameter("scope"), Some("read"));
        });
    }
}
