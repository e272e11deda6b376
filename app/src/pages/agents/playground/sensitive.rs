//! Which fields of a tool's form may hold something that the record would redact.

use bawwab_model::{Name, path_keys};

use super::schema::{Argument, Shape};

impl Argument {
    /// Paths are spelled as in a review: `card.number`, `/card/number` or `$.cards[*].number`.
    pub fn redacting(mut self, paths: &[Name]) -> Self {
        for path in paths {
            self.conceal(&path_keys(path));
        }
        self
    }

    /// Marks each field that lies under `path`, or that `path` leads into.
    pub(super) fn conceal(&mut self, path: &[String]) {
        let Shape::Group(members) = &mut self.shape else {
            self.sensitive = true;
            return;
        };
        for member in members {
            if path.first().is_none_or(|key| key == "*") {
                member.conceal(path.get(1..).unwrap_or_default());
            }
            // A name such as `card.number` or `$filter` is read as the path was.
            let keys = path_keys(&member.key);
            if let Some(rest) = path.strip_prefix(keys.as_slice()).filter(|_| !keys.is_empty()) {
                member.conceal(rest);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn concealed(schema: &Value, path: &str) -> Vec<String> {
        let paths: [Name; 1] = [path.parse().unwrap()];
        let whole = Argument::whole(schema.as_object().unwrap()).redacting(&paths);
        let Shape::Group(members) = whole.shape else { panic!("it has no fields") };
        members.into_iter().filter(|it| it.sensitive).map(|it| it.key).collect()
    }

    #[test]
    fn a_name_may_have_the_signs_of_a_path_in_it() {
        for name in ["pin", "card.number", "pins[]", "$filter", "a/b"] {
            let text = json!({"type": "string"});
            let schema = json!({"properties": {name: text, "note": text}});
            assert_eq!(concealed(&schema, name), [name]);
        }
    }

    #[test]
    fn a_mark_is_found_behind_a_percent_encoded_reference() {
        let schema = json!({
            "$defs": {"Secret<Pin>": {"type": "string", "writeOnly": true}},
            "properties": {"pin": {"$ref": "#/$defs/Secret%3CPin%3E"}, "note": {}},
        });
        assert_eq!(concealed(&schema, "other"), ["pin"]);
    }
}
