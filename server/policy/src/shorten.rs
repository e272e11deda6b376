//! Fitting a call's arguments or result into the record. Long values are cut and every field is
//! kept, so that an agent cannot hide a field behind padding.

use bawwab_model::json_length;
use serde_json::Value;

/// The size that a value is cut to, in bytes of JSON.
const LARGEST: usize = 64 * 1024;
/// No value is cut below this, however many fields lie beside it.
const LEAST: usize = 256;
const ELLIPSIS: &str = "…";
/// The size of the ellipsis as a JSON string, with a comma.
const ELLIPSIS_SIZE: usize = ELLIPSIS.len() + 3;

/// Cuts the longest texts and lists in a value until it fits the record, and returns whether it
/// cut anything. An object of very many fields stays larger, since it loses none.
pub fn shorten(value: &mut Value) -> bool {
    fit(value, json_length(value), LARGEST)
}

/// Returns how many bytes the record would keep of a value.
pub fn kept_length(value: &Value) -> usize {
    let length = json_length(value);
    if length <= LARGEST {
        return length;
    }
    let mut kept = value.clone();
    fit(&mut kept, length, LARGEST);
    json_length(&kept)
}

fn fit(value: &mut Value, length: usize, budget: usize) -> bool {
    if length <= budget {
        return false;
    }
    match value {
        Value::Object(fields) => {
            let lengths: Vec<usize> = fields.values().map(json_length).collect();
            let keys = length - lengths.iter().sum::<usize>();
            return share(fields.values_mut(), &lengths, budget.saturating_sub(keys));
        }
        Value::Array(items) => return fit_list(items, budget),
        Value::String(text) => *text = start_of(text, budget),
        number => *number = start_of(&number.to_string(), budget).into(),
    }
    true
}

/// Keeps as many of the first items as can each have [`LEAST`], and marks where the rest were.
fn fit_list(items: &mut Vec<Value>, budget: usize) -> bool {
    let budget = budget - ELLIPSIS_SIZE - "[]".len();
    let (mut lengths, mut needed) = (Vec::new(), 0);
    for length in items.iter().map(json_length) {
        needed += length.min(LEAST) + 1;
        if needed > budget && !lengths.is_empty() {
            break;
        }
        lengths.push(length);
    }
    let loses_items = lengths.len() < items.len();
    items.truncate(lengths.len());
    let was_cut = share(items.iter_mut(), &lengths, budget - lengths.len());
    if loses_items {
        items.push(ELLIPSIS.into());
    }
    was_cut || loses_items
}

/// Divides a budget among values. The short ones stay whole, and the others get equal parts.
fn share<'a>(
    values: impl Iterator<Item = &'a mut Value>,
    lengths: &[usize],
    budget: usize,
) -> bool {
    let mut rising = lengths.to_vec();
    rising.sort_unstable();
    let (mut left, mut part) = (budget, budget);
    for (length, sharers) in rising.iter().zip((1..=rising.len()).rev()) {
        part = left / sharers;
        if *length > part {
            break;
        }
        left -= length;
    }
    let cut = values.zip(lengths).map(|(value, length)| fit(value, *length, part.max(LEAST)));
    cut.filter(|was_cut| *was_cut).count() > 0
}

/// Returns as much of a text as fits the budget once it is escaped, and an ellipsis.
fn start_of(text: &str, budget: usize) -> String {
    let mut size = ELLIPSIS_SIZE;
    let fits = |character: &char| {
        size += match character {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            '\0'..' ' => 6,
            _ => character.len_utf8(),
        };
        size <= budget
    };
    text.chars().take_while(fits).chain(ELLIPSIS.chars()).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn paddings() -> [Value; 6] {
        let long = "باب".repeat(50_000);
        [
            json!(long),
            json!("\u{1}\"".repeat(100_000)),
            json!(vec![7; 100_000]),
            json!(vec![json!({"note": long}); 20]),
            json!({"deep": [[{"er": long}]]}),
            "9".repeat(100_000).parse().unwrap(),
        ]
    }

    #[test]
    fn no_padding_pushes_a_field_out() {
        for padding in paddings() {
            let rows = json!([{"pad": padding, "to": "Layla"}, {"to": "Omar"}]);
            let mut value = json!({"pad": padding, "amount": 5, "rows": rows, "last": true});
            let expected = kept_length(&value);

            assert!(shorten(&mut value));
            assert_eq!(json_length(&value), expected);
            assert!((LARGEST / 2..=LARGEST).contains(&expected), "{expected}");
            let rows = &value["rows"];
            let kept = json!([value["amount"], rows[0]["to"], rows[1]["to"], value["last"]]);
            assert_eq!(kept, json!([5, "Layla", "Omar", true]));
            assert!(value["pad"].to_string().contains(ELLIPSIS));
        }
    }

    #[test]
    fn an_object_keeps_every_field_however_many_it_has() {
        let fields = (0..20_000).map(|n| (format!("field{n}"), json!(n)));
        let whole = Value::Object(fields.collect());
        let mut value = whole.clone();
        assert!(!shorten(&mut value));
        assert_eq!(value, whole);
    }

    #[test]
    fn a_value_that_just_fits_is_left_whole() {
        let mut value = json!("a".repeat(LARGEST - 2));
        assert!(!shorten(&mut value));
        assert!(shorten(&mut json!("a".repeat(LARGEST - 1))));
    }
}
