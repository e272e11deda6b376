//! Finding a repeated key in JSON text. Parsing keeps the last value, and so hides the repeat.

use std::{collections::HashSet, fmt};

use bawwab_gateway::Caller;
use bawwab_model::trim;
use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, SeqAccess, Visitor},
};

/// Whether an object in the body has a key twice. Only a scope cares, so outside a project it
/// returns `false` without reading the body again.
pub fn repeats_a_key(caller: &Caller, body: &[u8]) -> bool {
    caller.token.project_id.is_some()
        && serde_json::from_str::<Distinct>(trim(&String::from_utf8_lossy(body))).is_err()
}

/// Any JSON value in which no object has a key twice.
struct Distinct;

impl<'de> Deserialize<'de> for Distinct {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($visit:ident($($kind:ty)?)),*) => {
        $(fn $visit<E: Error>(self $(, _: $kind)?) -> Result<Self, E> {
            Ok(self)
        })*
    };
}

impl<'de> Visitor<'de> for Distinct {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    accept!(visit_unit(), visit_bool(bool), visit_str(&str));
    accept!(visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128), visit_f64(f64));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        let mut seen = HashSet::new();
        while let Some((key, _)) = fields.next_entry::<String, Self>()? {
            if !seen.insert(key) {
                return Err(A::Error::custom("a key is repeated"));
            }
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_fuzzed_json_only_a_repeat_is_found() {
        let sample = serde_json::json!({"a": [1, -2.5, null, {"a": true}], "b": {"a": "a"}});
        bawwab_fuzz::documents(&[sample], |value| {
            let is_distinct = |text: String| serde_json::from_str::<Distinct>(&text).is_ok();
            assert!(is_distinct(format!(r#"[{{"a": {value}, "b": {value}}}]"#)));
            assert!(!is_distinct(format!(r#"[{{"a": {value}, "\u0061": {value}}}]"#)));
        });
    }
}
