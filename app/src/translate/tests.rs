use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use fluent_syntax::{
    ast::{Entry, Expression, InlineExpression, Pattern, PatternElement, VariantKey},
    parser,
};

use super::*;
use crate::language::negotiate;

#[derive(Default)]
struct Shape {
    variables: BTreeSet<String>,
    /// The variants of each choice by number.
    plurals: Vec<BTreeSet<String>>,
}

fn shapes(language: Language) -> BTreeMap<String, Shape> {
    let mut shapes = BTreeMap::new();
    for source in sources(language) {
        for entry in parser::parse(source.as_str()).unwrap().body {
            let Entry::Message(message) = entry else { continue };
            let name = message.id.name;
            let attributes = message.attributes.into_iter();
            let attributes = attributes.map(|it| (format!("{name}.{}", it.id.name), it.value));
            for (key, pattern) in attributes.chain(message.value.map(|it| (name.to_owned(), it))) {
                let mut shape = Shape::default();
                measure(&pattern, &mut shape);
                assert!(shapes.insert(key.clone(), shape).is_none(), "{key} is defined twice");
            }
        }
    }
    shapes
}

fn measure(pattern: &Pattern<&str>, shape: &mut Shape) {
    for element in &pattern.elements {
        let PatternElement::Placeable { expression } = element else { continue };
        let (Expression::Inline(inline) | Expression::Select { selector: inline, .. }) = expression;
        if let InlineExpression::VariableReference { id } = inline {
            shape.variables.insert(id.name.to_owned());
        }
        if let Expression::Select { variants, .. } = expression {
            variants.iter().for_each(|variant| measure(&variant.value, shape));
            let keys = variants.iter().map(|variant| match variant.key {
                VariantKey::Identifier { name } => name.to_owned(),
                VariantKey::NumberLiteral { value } => value.to_owned(),
            });
            shape.plurals.extend(Some(BTreeSet::from_iter(keys)).filter(|it| it.contains("one")));
        }
    }
}

fn code_in(folder: &Path) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .map(|it| if it.is_dir() { code_in(&it) } else { fs::read_to_string(it).unwrap() })
        .collect()
}

#[test]
fn both_languages_have_the_same_keys_and_variables() {
    let of = |language| -> BTreeSet<_> {
        shapes(language).into_iter().map(|(key, shape)| (key, shape.variables)).collect()
    };
    let (english, arabic) = (of(Language::En), of(Language::Ar));
    assert_eq!(english.symmetric_difference(&arabic).collect::<Vec<_>>(), Vec::<&_>::new());
}

#[test]
fn every_key_that_the_code_names_has_a_message() {
    let code = code_in(Path::new("src"));
    let code: String = code.lines().filter(|line| !line.contains("///")).map(str::trim).collect();
    let named =
        [" t!(\"", "(t!(\"", "{t!(\"", "=t!(\"", "say!(\"", "done(\"", ".label(\""].map(|call| {
            code.split(call).skip(1).map(|rest| rest.split('"').next().unwrap().to_owned())
        });
    let named: Vec<String> = named.into_iter().flatten().chain(word::keys()).collect();
    assert!(named.contains(&"approval-title".to_owned()));
    let messages = shapes(Language::En);
    let missing: Vec<_> = named.iter().filter(|key| !messages.contains_key(*key)).collect();
    assert_eq!(missing, Vec::<&String>::new());
}

#[test]
fn arabic_counts_in_six_forms_with_latin_digits() {
    let six = BTreeSet::from(["zero", "one", "two", "few", "many", "other"].map(str::to_owned));
    for (key, shape) in shapes(Language::Ar) {
        assert!(shape.plurals.iter().all(|forms| *forms == six), "{key}");
    }
    let tools = |count: usize| format(Language::Ar, "tool-count", &[("count", count.into())]);
    assert_eq!(
        [0, 1, 2, 3, 11, 100].map(|count| tools(count).unwrap()),
        ["لا أدوات", "أداة واحدة", "أداتان", "3 أدوات", "11 أداةً", "100 أداة"]
    );
}

#[test]
fn the_first_accepted_language_that_we_have_is_chosen() {
    assert_eq!(negotiate("fr-FR, ar-AE;q=0.8, en;q=0.5"), Language::Ar);
    assert_eq!(negotiate("en-GB,ar;q=0.9"), Language::En);
    assert_eq!(negotiate(""), Language::En);
}
