//! The words by which calls are searched. A call's values and a search's text are split and
//! normalised alike, so a value is found however either of them spells it.

use std::borrow::Cow;

use bawwab_model::{CallRecord, FieldError};
use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{DefaultIgnorableCodePoint, GeneralCategory, Ideographic},
};
use serde_json::Value;

const MOST_SOUGHT: usize = 32;
const TATWEEL: char = '\u{0640}';
/// The first part of names such as Abdullah, which people write with and without a space.
const ABD: &str = "عبد";
/// The words for "and", "to", "with" and "the", which Arabic joins to the next.
const JOINED: [&str; 4] = ["و", "ل", "ب", "ال"];

/// Words that follow each other in one value.
type Phrase = Vec<String>;

/// What a search looks for: phrases, each of which some value must have in one of its spellings.
#[derive(Debug, Clone)]
pub struct Sought(Vec<Vec<Phrase>>);

impl Sought {
    /// Reads a search's text. A space ends a phrase, so the words of `ali@example.com` must follow
    /// each other, and those of `Ali Hassan` may be in different fields.
    pub fn parse(text: &str) -> Result<Self, FieldError> {
        match words_in(text).len() {
            0 => Err(FieldError::invalid("q", "must have a letter or a digit")),
            1..=MOST_SOUGHT => Ok(Self(text.split_whitespace().filter_map(spellings_of).collect())),
            _ => Err(FieldError::invalid("q", format!("must have at most {MOST_SOUGHT} words"))),
        }
    }

    /// Lists the spellings of each phrase.
    pub fn spellings(&self) -> &[Vec<Phrase>] {
        &self.0
    }

    /// Whether a call's arguments, result and detail have every phrase between them.
    pub fn is_in(&self, call: &CallRecord) -> bool {
        let mut missing: Vec<&Vec<Phrase>> = self.0.iter().collect();
        let mut look = |text: &str| {
            if !missing.is_empty() {
                let words = words_in(text);
                let has = |phrase: &Phrase| words.windows(phrase.len()).any(|it| it == phrase);
                missing.retain(|spellings| !spellings.iter().any(has));
            }
        };
        texts_sent(call, &mut look);
        texts_received(call, &mut look);
        missing.is_empty()
    }
}

/// Visits each text in a call's arguments.
pub fn texts_sent(call: &CallRecord, visit: &mut impl FnMut(&str)) {
    call.arguments.iter().for_each(|arguments| texts_in(arguments, visit));
}

/// Visits each text in a call's result and its detail. It leaves out MCP's own fields, which every
/// result has, and images and other binary content.
pub fn texts_received(call: &CallRecord, visit: &mut impl FnMut(&str)) {
    call.detail.iter().for_each(|detail| visit(detail));
    let Some(Value::Object(result)) = &call.result else {
        return call.result.iter().for_each(|result| texts_in(result, visit));
    };
    for (name, field) in result {
        match (name.as_str(), field) {
            ("content", Value::Array(blocks)) => {
                blocks.iter().for_each(|it| texts_of_block(it, visit))
            }
            ("isError" | "resultType", _) => {}
            _ => texts_in(field, visit),
        }
    }
}

/// Visits each word of a text, normalised. Case, accents, Arabic's vowel marks and the script of
/// digits make no difference.
pub fn each_word(text: &str, mut visit: impl FnMut(&str)) {
    split(&normalised(text), &mut visit);
}

/// Like [`each_word`], but a word that the text repeats is visited once.
pub fn each_distinct_word(text: &str, mut visit: impl FnMut(&str)) {
    let normal = normalised(text);
    let mut seen = foldhash::HashSet::default();
    split(&normal, |word| {
        if seen.insert(word) {
            visit(word);
        }
    });
}

fn split<'a>(normal: &'a str, mut visit: impl FnMut(&'a str)) {
    for word in normal.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        match word.strip_prefix(ABD).filter(|rest| rest.starts_with("ال")) {
            Some(rest) => [ABD, rest].into_iter().for_each(&mut visit),
            None => visit(word),
        }
    }
}

/// Returns `None` if what was typed has no word.
fn spellings_of(typed: &str) -> Option<Vec<Phrase>> {
    let words = words_in(typed.strip_prefix("mailto:").unwrap_or(typed));
    let (first, rest) = words.split_first()?;
    let is_name = first.chars().count() > 2 && first.starts_with(is_arabic);
    let joined =
        JOINED.iter().filter(|_| is_name).map(|it| [&[format!("{it}{first}")], rest].concat());
    Some(joined.chain(plain_number(typed)).chain([words.clone()]).collect())
}

/// Returns an amount such as `1,250.00` as a program would write it.
fn plain_number(typed: &str) -> Option<Phrase> {
    let typed = normalised(typed).replace('٬', ",").replace('٫', ".");
    let (whole, fraction) = typed.split_once('.').unwrap_or((&typed, ""));
    let digits = whole.replace(',', "");
    let is_amount = whole.split(',').skip(1).all(|group| group.len() == 3)
        && !digits.is_empty()
        && digits.chars().chain(fraction.chars()).all(|it| it.is_ascii_digit());
    is_amount.then(|| words_in(&format!("{digits}.{}", fraction.trim_end_matches('0'))))
}

fn is_arabic(letter: char) -> bool {
    ('ء'..='ي').contains(&letter)
}

fn words_in(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    each_word(text, |word| words.push(word.to_owned()));
    words
}

/// ASCII needs only its case changed, and most of most texts is ASCII.
fn normalised(text: &str) -> String {
    // Quicker than the loop's search for the end of the ASCII.
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let (mut normal, mut rest) = (String::with_capacity(text.len()), text);
    let end_of =
        |text: &str, is_ascii| text.bytes().take_while(|it| it.is_ascii() == is_ascii).count();
    while !rest.is_empty() {
        let (ascii, after) = rest.split_at(end_of(rest, true));
        normal.push_str(ascii);
        // With the next character, which may be a digit to part from an Arabic word.
        let other;
        (other, rest) = after.split_at(after.len().min(end_of(after, false) + 1));
        push_normalised(&mut normal, other);
    }
    normal.make_ascii_lowercase();
    normal
}

fn push_normalised(normal: &mut String, text: &str) {
    let parts = DecomposingNormalizerBorrowed::new_nfkd().normalize_iter(text.chars());
    for letter in parts.flat_map(char::to_uppercase).flat_map(char::to_lowercase) {
        match letter {
            'ى' | 'ی' => normal.push('ي'),
            'ة' => normal.push('ه'),
            'ٱ' => normal.push('ا'),
            'ک' => normal.push('ك'),
            'ł' => normal.push('l'),
            'ø' => normal.push('o'),
            'đ' => normal.push('d'),
            // Both sets of Arabic digits start at a multiple of 16.
            '٠'..='٩' | '۰'..='۹' => {
                normal.extend(char::from_digit(u32::from(letter) % 16, 10))
            }
            _ if is_ignored(letter) => {}
            // These scripts have no spaces, so each character is a word.
            _ if CodePointSetData::new::<Ideographic>().contains(letter) => {
                normal.extend([' ', letter, ' '])
            }
            _ => normal.push(letter),
        }
        part_number_from_arabic(normal);
    }
}

/// People often type no space between an Arabic word and a number.
fn part_number_from_arabic(text: &mut String) {
    let mut letters = text.chars().rev();
    if let (Some(last), Some(before)) = (letters.next(), letters.next())
        && (is_arabic(before) && last.is_ascii_digit()
            || before.is_ascii_digit() && is_arabic(last))
    {
        text.insert(text.len() - last.len_utf8(), ' ');
    }
}

fn is_ignored(letter: char) -> bool {
    letter == TATWEEL
        || CodePointMapData::<GeneralCategory>::new().get(letter) == GeneralCategory::NonspacingMark
        || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(letter)
}

fn texts_of_block(block: &Value, visit: &mut impl FnMut(&str)) {
    for (name, field) in block.as_object().into_iter().flatten() {
        match name.as_str() {
            "type" | "mimeType" | "data" | "blob" => {}
            "resource" => texts_of_block(field, visit),
            _ => texts_in(field, visit),
        }
    }
}

fn texts_in(value: &Value, visit: &mut impl FnMut(&str)) {
    match value {
        Value::String(text) => visit(&unescaped(text)),
        Value::Number(number) => visit(number.as_str()),
        Value::Array(items) => items.iter().for_each(|item| texts_in(item, visit)),
        Value::Object(fields) => {
            for (name, field) in fields {
                visit(name);
                texts_in(field, visit);
            }
        }
        Value::Bool(_) | Value::Null => {}
    }
}

/// Servers send JSON as text, and many write each Arabic letter in it as `\uXXXX`. Such a text may
/// have been cut short, so it cannot simply be parsed.
fn unescaped(text: &str) -> Cow<'_, str> {
    if !text.trim_start().starts_with(['{', '[']) || !text.contains('\\') {
        return text.into();
    }
    let (mut units, mut rest) = (Vec::new(), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let unit =
            escape.strip_prefix('u').and_then(|it| u16::from_str_radix(it.get(..4)?, 16).ok());
        units.push(unit.unwrap_or(b' '.into()));
        rest = escape.get(if unit.is_some() { 5 } else { 1 }..).unwrap_or(escape);
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units).into()
}

#[cfg(test)]
mod tests {
    use bawwab_model::{AgentId, Run, RunId, TokenId};
    use chrono::DateTime;
    use serde_json::json;

    use super::*;

    fn finds(typed: &str, result: Value) -> bool {
        let run = Run {
            id: RunId::generate(),
            agent_id: AgentId::generate(),
            project_id: None,
            user_id: None,
            token_id: TokenId::generate(),
            started_at: DateTime::UNIX_EPOCH,
            last_active_at: DateTime::UNIX_EPOCH,
        };
        let call =
            CallRecord { result: Some(result), ..CallRecord::new(&run, "a.b", run.started_at) };
        Sought::parse(typed).unwrap().is_in(&call)
    }

    #[test]
    fn a_value_is_found_however_it_is_spelt() {
        for (typed, value) in [
            ("4411", json!(4411)),
            ("4411", json!("ORD-4411")),
            ("4411", json!({"4411": true})),
            ("٤٤١١", json!("customer ４４１１.")),
            ("۴۴۱۱", json!([4411])),
            ("\"Ali@Example.com\"", json!("<ali@example.COM>")),
            ("احمد", json!("أَحْـمَد")),
            ("فاطمه مصطفي", json!({"first": "فاطمة", "last": "مصطفى"})),
            ("\u{200f}عبدالله", json!("عبد الله")),
            ("عبد الله", json!("عبدالله")),
            ("علي", json!(r#"{"name": "\u0639\u0644\u064a", "cut": "\u06"#)),
            ("second", json!(r#"["first\nsecond"]"#)),
            ("new", json!(r"C:\new")),
            ("STRASSE jose", json!("José, Straße")),
            ("lukasz soren", json!("Łukasz, Søren")),
            ("1,250.00 ١٨٬٤٠٠", json!([1250, 18400])),
            ("1,250 7.50", json!(["1,250 SAR", 7.5])),
            ("خالد سارة احمدي", json!("تحويل لخالد وسارة الأحمدي")),
            ("7788", json!("رقم٧٧٨٨من")),
            ("mailto:ali@example.com", json!("ali@example.com")),
            ("北京", json!("在北京市")),
        ] {
            assert!(finds(typed, json!({"structuredContent": value})), "{typed}");
        }
    }

    #[test]
    fn only_whole_words_are_found_and_a_phrase_keeps_its_order() {
        for (typed, result) in [
            ("4411", json!("44110")),
            ("1.5", json!(15)),
            ("1,5", json!(15)),
            ("4411 5", json!("4411")),
            ("ali@example.com", json!(["ali@other.com", "omar@example.com"])),
            ("text", json!({"content": [{"type": "text", "text": "a"}]})),
            ("abcd", json!({"content": [{"type": "image", "data": "abcd"}]})),
        ] {
            assert!(!finds(typed, result), "{typed}");
        }
        for typed in ["", "***", &"a ".repeat(33)] {
            assert_eq!(Sought::parse(typed).unwrap_err().field, "q");
        }
    }

    #[test]
    fn a_fuzzed_text_is_found_by_its_words() {
        bawwab_fuzz::texts(
            &["عَبْدالرحمن ٤٤١١ Straße 北京", "ali@example.com"],
            |text| {
                // Each once, since every search splits the whole text again.
                for word in &std::collections::BTreeSet::from_iter(words_in(&unescaped(text))) {
                    assert!(finds(word, json!(text)), "{word} in {text}");
                }
            },
        );
    }

    #[test]
    fn a_fuzzed_text_is_normalised_as_if_none_of_it_were_ascii() {
        bawwab_fuzz::texts(
            &["رقم7788من 4ـع Jose\u{301}é… ＡB", "علي\u{64e}7 A北B"],
            |text| {
                let mut expected = String::new();
                push_normalised(&mut expected, text);
                assert_eq!(normalised(text), expected);
            },
        );
    }

    #[test]
    fn a_fuzzed_search_has_no_empty_phrase() {
        bawwab_fuzz::texts(
            &["mailto:ali@example.com 1,250.00", "الرحمن ١٬٢٥٠٫٥"],
            |typed| {
                let Ok(sought) = Sought::parse(typed) else { return };
                for spellings in sought.spellings() {
                    assert!(!spellings.is_empty() && spellings.iter().all(|it| !it.is_empty()));
                }
            },
        );
    }
}
