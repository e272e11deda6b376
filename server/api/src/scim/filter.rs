//! Filters, as far as providers use them: comparisons with `eq`, joined by `and`.

use bawwab_model::ScimCondition;
use serde_json::Deserializer;

use super::{error::ScimError, schema::Schema};

const MOST_CONDITIONS: usize = 8;

/// Reads a search's filter.
pub fn conditions(schema: &Schema, filter: &str) -> Result<Vec<ScimCondition>, ScimError> {
    let unread = || {
        let why = "Bawwab filters with `eq` and `and`, on an id, `externalId`, a user's `userName` or email, and a group's `displayName` or members.";
        ScimError::bad("invalidFilter", why)
    };
    let (mut conditions, mut rest) = (Vec::new(), filter.trim());
    while conditions.len() < MOST_CONDITIONS {
        let (condition, after) = condition(schema, rest).ok_or_else(unread)?;
        conditions.push(condition);
        if after.is_empty() {
            return Ok(conditions);
        }
        rest = after_word(after, "and").ok_or_else(unread)?;
    }
    Err(unread())
}

/// Reads `name eq "value"`, and returns the name, the value and what follows.
pub fn comparison(text: &str) -> Option<(&str, String, &str)> {
    let (name, rest) = text.trim_start().split_once(' ')?;
    let rest = after_word(rest, "eq")?;
    let mut values = Deserializer::from_str(rest).into_iter::<String>();
    let value = values.next()?.ok()?;
    Some((name, value, rest.get(values.byte_offset()..)?.trim_start()))
}

fn condition<'a>(schema: &Schema, text: &'a str) -> Option<(ScimCondition, &'a str)> {
    let (name, value, rest) = comparison(schema.unprefixed(text))?;
    let condition = match (schema.name, &*name.to_lowercase()) {
        (_, "id") => ScimCondition::Id(value),
        (_, "externalid") => ScimCondition::ExternalId(value),
        ("User", "username") | ("Group", "displayname") => ScimCondition::Name(value),
        ("User", "emails" | "emails.value") => ScimCondition::Email(value),
        ("Group", "members" | "members.value") => ScimCondition::Member(value),
        ("User", "emails[value") => {
            return Some((ScimCondition::Email(value), rest.strip_prefix(']')?.trim_start()));
        }
        ("Group", "members[value") => {
            return Some((ScimCondition::Member(value), rest.strip_prefix(']')?.trim_start()));
        }
        // A user has one email here, whatever its type.
        ("User", "emails[type") => {
            let (_, email, rest) =
                comparison(rest).filter(|(part, ..)| part.eq_ignore_ascii_case("].value"))?;
            return Some((ScimCondition::Email(email), rest));
        }
        _ => return None,
    };
    Some((condition, rest))
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (first, rest) = text.trim_start().split_once(' ')?;
    first.eq_ignore_ascii_case(word).then(|| rest.trim_start())
}

#[cfg(test)]
mod tests {
    use ScimCondition::*;

    use super::*;
    use crate::scim::schema::{GROUP, USER};

    #[test]
    fn the_filters_of_entra_and_okta_are_read() {
        let read = |schema, filter| conditions(schema, filter).unwrap();
        assert_eq!(read(&USER, r#"userName Eq "a \"and\" b""#), [Name(r#"a "and" b"#.into())]);
        assert_eq!(
            read(&USER, r#"emails[type eq "work"].value eq "a@b.c""#),
            [Email("a@b.c".into())]
        );
        assert_eq!(
            read(&GROUP, r#"id eq "g" and members[value eq "u"]"#),
            [Id("g".into()), Member("u".into())]
        );
    }

    #[test]
    fn any_other_is_refused_and_never_read_as_a_wider_one() {
        for filter in [
            r#"userName co "a""#,
            r#"id eq "a" or id eq "b""#,
            r#"title eq "a""#,
            r#"id eq "a" and"#,
        ] {
            assert!(conditions(&USER, filter).is_err(), "{filter}");
        }
    }

    #[test]
    fn a_fuzzed_filter_has_conditions_or_is_refused_and_any_text_can_be_its_value() {
        bawwab_fuzz::texts(&[r#"id eq "g" and emails[type eq "work"].value eq "a""#], |text| {
            match conditions(&USER, text) {
                Ok(read) => assert!((1..=MOST_CONDITIONS).contains(&read.len())),
                Err(error) => assert_eq!(error.1.status, 400),
            }
            let filter = format!("userName eq {}", serde_json::json!(text));
            assert_eq!(conditions(&USER, &filter).unwrap(), [Name(text.into())]);
        });
    }
}
