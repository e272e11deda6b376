//! Fitting a call's arguments or result into the record.

use serde_json::Value;

/// The size that a value is cut to, in bytes of JSON.
const LARGEST: usize = 64 * 1024;
/// A result whose fields alone are larger than this becomes the start of its text.
const LARGEST_RESULT: usize = 1024 * 1024;
pub(crate) const ELLIPSIS: &str = "…";
/// The size of the ellipsis as a JSON string, with a comma.
const ELLIPSIS_SIZE: usize = ELLIPSIS.len() + 3;

/// A part of a call, which decides what it may lose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallPart {
    /// They lose only the ends of long values, so that an agent can hide nothing behind padding.
    /// The limit on a request bounds what is left.
    Arguments,
    /// It also loses the ends of long lists.
    Result,
}

impl CallPart {
    /// Cuts the longest values until the whole fits the record, and returns whether it cut any.
    pub fn shorten(self, value: &mut Value) -> bool {
        let length = length_of(value);
        let was_cut = self.fit(value, length, LARGEST);
        if self == Self::Result && length > LARGEST_RESULT && length_of(value) > LARGEST_RESULT {
            *value = start_of(&value.to_string(), LARGEST).into();
            return true;
        }
        was_cut
    }

    /// Returns how many bytes the record would keep of a value.
    pub fn kept_length(self, value: &Value) -> usize {
        let length = length_of(value);
        if length <= LARGEST {
            return length;
        }
        let mut kept = value.clone();
        self.shorten(&mut kept);
        length_of(&kept)
    }

    /// Returns the size below which no value is cut, however many lie beside it.
    fn least(self) -> usize {
        match self {
            Self::Arguments => 8 * 1024,
            Self::Result => 256,
        }
    }

    fn fit(self, value: &mut Value, length: usize, budget: usize) -> bool {
        if length <= budget {
            return false;
        }
        match value {
            Value::Array(items) if self == Self::Result => self.fit_list(items, budget),
            Value::Array(items) => self.share(items.iter_mut().collect(), length, budget),
            Value::Object(fields) => self.share(fields.values_mut().collect(), length, budget),
            Value::String(text) => {
                *text = start_of(text, budget);
                true
            }
            number => {
                *number = start_of(&number.to_string(), budget).into();
                true
            }
        }
    }

    /// Keeps as many of the first items as can each have the least size, and marks where the rest
    /// were.
    fn fit_list(self, items: &mut Vec<Value>, budget: usize) -> bool {
        let budget = budget - ELLIPSIS_SIZE;
        let (mut kept, mut length, mut needed) = (0, "[]".len(), "[]".len());
        for item in items.iter().map(length_of) {
            needed += item.min(self.least()) + 1;
            if needed > budget && kept > 0 {
                break;
            }
            (kept, length) = (kept + 1, length + item + 1);
        }
        let loses_items = kept < items.len();
        items.truncate(kept);
        let was_cut = self.share(items.iter_mut().collect(), length, budget);
        if loses_items {
            items.push(ELLIPSIS.into());
        }
        was_cut || loses_items
    }

    /// Divides a budget among the values of a list or an object that is `length` long. The short
    /// ones stay whole, and the others get equal parts.
    fn share(self, values: Vec<&mut Value>, length: usize, budget: usize) -> bool {
        let lengths: Vec<usize> = values.iter().map(|it| length_of(it)).collect();
        let budget = budget.saturating_sub(length - lengths.iter().sum::<usize>());
        let mut rising = lengths.clone();
        rising.sort_unstable();
        let (mut left, mut part) = (budget, budget);
        for (length, sharers) in rising.iter().zip((1..=rising.len()).rev()) {
            part = left / sharers;
            if *length > part {
                break;
            }
            left -= length;
        }
        let part = part.max(self.least());
        let cut = values.into_iter().zip(lengths).map(|(it, length)| self.fit(it, length, part));
        cut.filter(|was_cut| *was_cut).count() > 0
    }
}

/// Returns as much of a text as fits the budget once it is escaped, and an ellipsis.
fn start_of(text: &str, budget: usize) -> String {
    let room = budget.saturating_sub(ELLIPSIS_SIZE);
    let mut kept = text.as_bytes().split_at(text.len().min(room)).0;
    let mut size = escaped_length(kept);
    while size > room {
        // No byte takes more than six, so this cuts no more than it must.
        let (start, cut) = kept.split_at(kept.len() - (size - room).div_ceil(6));
        (kept, size) = (start, size - escaped_length(cut));
    }
    [text.split_at(text.floor_char_boundary(kept.len())).0, ELLIPSIS].concat()
}

/// Returns the length of a value's JSON. Cutting asks that at each level, so unlike `json_length`
/// this does not write the JSON to find out.
fn length_of(value: &Value) -> usize {
    let of_text = |text: &str| 2 + escaped_length(text.as_bytes());
    let around = |count: usize| 2 + count.saturating_sub(1);
    match value {
        Value::Null | Value::Bool(true) => 4,
        Value::Bool(false) => 5,
        Value::Number(number) => number.as_str().len(),
        Value::String(text) => of_text(text),
        Value::Array(items) => around(items.len()) + items.iter().map(length_of).sum::<usize>(),
        Value::Object(fields) => {
            let lengths = fields.iter().map(|(name, field)| of_text(name) + 1 + length_of(field));
            around(fields.len()) + lengths.sum::<usize>()
        }
    }
}

fn escaped_length(text: &[u8]) -> usize {
    let of_byte = |&byte: &u8| match byte {
        b'"' | b'\\' | 0x08..=0x0a | 0x0c | 0x0d => 2,
        ..b' ' => 6,
        _ => 1,
    };
    // With no early exit, many bytes are tested at once.
    let is_plain = |chunk: &[u8]| {
        chunk.iter().fold(true, |all, &it| all & (it >= b' ') & (it != b'"') & (it != b'\\'))
    };
    let of_chunk =
        |chunk: &[u8]| if is_plain(chunk) { chunk.len() } else { chunk.iter().map(of_byte).sum() };
    text.chunks(64).map(of_chunk).sum()
}

#[cfg(test)]
mod tests {
    use bawwab_model::json_length;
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
    fn a_length_is_that_of_the_json() {
        let every_kind = String::from_iter('\0'..'\u{900}');
        let others = json!([{}, [], "", null, true, false, -1.5, {&every_kind: every_kind}]);
        for value in paddings().into_iter().chain([others]) {
            assert_eq!(length_of(&value), json_length(&value));
        }
    }

    #[test]
    fn a_text_keeps_all_that_fits() {
        let text = "a\"ب\u{1}\n😀".repeat(20);
        for budget in ELLIPSIS_SIZE..300 {
            let kept = start_of(&text, budget);
            let start = kept.strip_suffix(ELLIPSIS).unwrap();
            let next = text.strip_prefix(start).unwrap().chars().next().unwrap();
            assert!(json_length(&kept) < budget);
            assert!(json_length(&format!("{kept}{next}")) >= budget);
        }
    }

    #[test]
    fn no_padding_pushes_a_field_out_of_a_result() {
        for padding in paddings() {
            let rows = json!([{"pad": padding, "to": "Layla"}, {"to": "Omar"}]);
            let mut value = json!({"pad": padding, "amount": 5, "rows": rows, "last": true});
            let expected = CallPart::Result.kept_length(&value);

            assert!(CallPart::Result.shorten(&mut value));

            assert_eq!(json_length(&value), expected);
            assert!((LARGEST / 2..=LARGEST).contains(&expected), "{expected}");
            let rows = &value["rows"];
            let kept = json!([value["amount"], rows[0]["to"], rows[1]["to"], value["last"]]);
            assert_eq!(kept, json!([5, "Layla", "Omar", true]));
            assert!(value["pad"].to_string().contains(ELLIPSIS));
        }
    }

    #[test]
    fn arguments_keep_every_field_and_item_and_each_value_of_ordinary_length() {
        for padding in paddings() {
            let mut transfers = vec![json!("a".repeat(300)); 1000];
            transfers.extend([padding.clone(), json!({"to": "Omar"})]);
            let mut value =
                json!({"pad": padding, "transfers": transfers, "sql": "s".repeat(8000)});
            (0..300).for_each(|n| value[format!("field{n}")] = json!("b".repeat(300)));
            let whole = value.clone();

            CallPart::Arguments.shorten(&mut value);

            for kept in ["/transfers/999", "/transfers/1001", "/sql", "/field299"] {
                assert_eq!(value.pointer(kept).unwrap(), whole.pointer(kept).unwrap());
            }
        }
    }

    #[test]
    fn a_result_keeps_its_fields_up_to_a_bound() {
        let fields = |count| (0..count).map(|n| (format!("field{n}"), json!(n))).collect();
        let (mut many, mut too_many) =
            (Value::Object(fields(20_000)), Value::Object(fields(80_000)));
        assert!(!CallPart::Result.shorten(&mut many));
        assert!(CallPart::Result.shorten(&mut too_many));
        assert_eq!(many, Value::Object(fields(20_000)));
        assert!(json_length(&too_many) <= LARGEST);
    }

    #[test]
    fn a_value_that_just_fits_is_left_whole() {
        for part in [CallPart::Arguments, CallPart::Result] {
            assert!(!part.shorten(&mut json!("a".repeat(LARGEST - 2))));
            assert!(part.shorten(&mut json!("a".repeat(LARGEST - 1))));
        }
    }
}
