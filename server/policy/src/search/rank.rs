//! Ranking tools by BM25, and by what else a query says of the one that it wants.

use std::collections::{BTreeMap, BTreeSet};

use bm25::{EmbedderBuilder, Scorer, Tokenizer};

use super::terms::{ToolTerms, terms_in};

/// Words that tools are named with, and others that a query may use for them.
type Synonyms = (&'static str, &'static str);

const READS: [Synonyms; 3] = [
    ("get fetch", "retrieve read show view see inspect check look lookup detail describe"),
    ("list", "show see browse enumerate all every"),
    ("search", "find query"),
];
const WRITES: [Synonyms; 8] = [
    ("create add post", "make new generate register define save start"),
    ("update", "change edit modify rename set patch"),
    ("delete remove", "erase drop destroy kick rid unassign"),
    ("enable activate", ""),
    ("disable deactivate", ""),
    ("cancel abort stop revoke", ""),
    ("assign grant", "give"),
    ("clone copy duplicate", ""),
];
const THINGS: [Synonyms; 8] = [
    ("application app", ""),
    ("configuration config setting", ""),
    ("administrator admin", ""),
    ("user member", "someone person people employee"),
    ("site", "website"),
    ("organization org", "organisation company"),
    ("message", "sms text"),
    ("hook webhook", ""),
];
const QUESTIONS: [&str; 9] = ["which", "what", "who", "how", "when", "where", "is", "are", "does"];
const PHRASES: [(&str, &str); 4] =
    [("turn on", "enable"), ("turn off", "disable"), ("set up", "create"), ("look up", "get")];
/// What a match counts for, beside one of a query's own word in a tool's name or description.
const SYNONYM: f32 = 0.75;
const PART_OF_A_WORD: f32 = 0.5;
const IN_INPUTS: f32 = 0.25;
/// The fewest bytes in a word that is sought as the start or the end of another.
const SHORTEST_PART: usize = 4;

/// Returns the places of the tools that match, best first.
pub(super) fn rank(tools: &[&ToolTerms], query: &str) -> Vec<usize> {
    let query =
        &PHRASES.iter().fold(query.to_owned(), |query, (phrase, verb)| query.replace(phrase, verb));
    let asked = terms_in(query);
    let synonyms = synonyms_of(&asked);
    let sought = format!("{asked}{synonyms}");
    let about: Vec<&str> = tools.iter().map(|it| it.about.as_str()).collect();
    let inputs: Vec<&str> = tools.iter().map(|it| it.inputs.as_str()).collect();
    let relatives = relatives_in(&about, &asked, &sought);

    let mut scores = BTreeMap::new();
    add_scores(
        &mut scores,
        &about,
        &[(&asked, 1.0), (&synonyms, SYNONYM), (&relatives, PART_OF_A_WORD)],
    );
    add_scores(&mut scores, &inputs, &[(&asked, IN_INPUTS)]);

    let wants_to_read = wants_to_read(query);
    let boosted = |(place, score): (usize, f32)| {
        let tool = tools.get(place)?;
        let is_right_kind = f32::from(wants_to_read == Some(tool.only_reads));
        let boosts = [
            share_in(&tool.name, &sought) / 2.0,
            share_in(&tool.connector, &asked),
            is_right_kind / 2.0,
        ];
        Some((place, boosts.iter().fold(score, |score, boost| score * (1.0 + boost))))
    };
    let mut ranked: Vec<(usize, f32)> = scores.into_iter().filter_map(boosted).collect();
    ranked.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    ranked.into_iter().map(|(place, _)| place).collect()
}

/// Adds each document's BM25 score for each of some weighted lists of terms.
fn add_scores(scores: &mut BTreeMap<usize, f32>, documents: &[&str], sought: &[(&str, f32)]) {
    let embedder =
        EmbedderBuilder::<u32, Terms>::with_tokenizer_and_fit_to_corpus(Terms, documents).build();
    let sought: Vec<_> =
        sought.iter().map(|(terms, weight)| (embedder.embed(terms), weight)).collect();
    let wanted: BTreeSet<u32> =
        sought.iter().flat_map(|(terms, _)| terms.indices().copied()).collect();
    let mut scorer = Scorer::<usize, u32>::new();
    for (place, terms) in documents.iter().enumerate() {
        // The index lasts for one search, so it needs only that search's terms.
        let mut embedding = embedder.embed(terms);
        embedding.retain(|term| wanted.contains(&term.index));
        scorer.upsert(&place, embedding);
    }
    for (terms, weight) in sought {
        for found in scorer.matches(&terms) {
            *scores.entry(found.id).or_default() += weight * found.score;
        }
    }
}

/// Finds the terms that start with an asked one, or that one starts or ends with, as `subaccount`
/// does with `account`.
fn relatives_in(documents: &[&str], asked: &str, known: &str) -> String {
    let is_long = |term: &&str| term.len() >= SHORTEST_PART;
    let all: BTreeSet<&str> =
        documents.iter().flat_map(|it| it.split_whitespace()).filter(is_long).collect();
    let is_related = |term: &&str| {
        let mut asked = asked.split_whitespace().filter(is_long);
        !has(known, term)
            && asked.any(|it| term.starts_with(it) || it.starts_with(term) || it.ends_with(term))
    };
    all.into_iter().filter(is_related).collect::<Vec<_>>().join(" ")
}

/// Splits text that is terms already.
#[derive(Default)]
struct Terms;

impl Tokenizer for Terms {
    fn tokenize(&self, terms: &str) -> Vec<String> {
        terms.split_whitespace().map(str::to_owned).collect()
    }
}

fn has(terms: &str, term: &str) -> bool {
    terms.split_whitespace().any(|it| it == term)
}

/// Returns the share of `terms` that are among `others`.
fn share_in(terms: &str, others: &str) -> f32 {
    let found = terms.split_whitespace().filter(|term| has(others, term)).count();
    found as f32 / terms.split_whitespace().count().max(1) as f32
}

fn is_meant((names, others): &Synonyms, terms: &str) -> bool {
    share_in(&terms_in(&format!("{names} {others}")), terms) > 0.0
}

fn synonyms_of(asked: &str) -> String {
    let meant = READS.iter().chain(&WRITES).chain(&THINGS).filter(|it| is_meant(it, asked));
    let names: String = meant.map(|(names, _)| terms_in(names)).collect();
    names.split_whitespace().filter(|it| !has(asked, it)).collect::<Vec<_>>().join(" ")
}

/// Goes by a query's first word. Returns `None` if that does not say.
fn wants_to_read(query: &str) -> Option<bool> {
    let first = query.split_whitespace().next()?.to_lowercase();
    let terms = terms_in(&first);
    let starts = |verbs: &[Synonyms]| verbs.iter().any(|it| is_meant(it, &terms));
    match QUESTIONS.contains(&first.as_str()) || starts(&READS) {
        true => Some(true),
        false => starts(&WRITES).then_some(false),
    }
}

#[cfg(test)]
mod tests {
    use bawwab_model::ToolDefinition;

    use super::*;

    fn tool(name: &str, description: &str) -> ToolDefinition {
        let description = Some(description.to_owned());
        ToolDefinition { name: name.to_owned(), description, ..ToolDefinition::default() }
    }

    #[test]
    fn a_word_is_found_in_any_of_its_forms() {
        let tools = [
            tool("createInvoice", "Bills a customer."),
            tool("shipments.track", "Tracks a shipment."),
            tool("orders_cancel", "يلغي الطلب"),
            tool("staff_list", "يعرض الموظفين في الإدارة"),
            tool("refund", "يعيد مبلغ فاتورة"),
        ];
        let terms = tools.each_ref().map(|it| ToolTerms::of(&"shop".parse().unwrap(), it));
        for (query, place) in [
            ("invoices", 0),
            ("billing", 0),
            ("tracking of the shipments", 1),
            ("طلبات", 2),
            ("للطلب", 2),
            ("موظف", 3),
            ("ادارة", 3),
            ("الفاتوره", 4),
        ] {
            assert_eq!(rank(&terms.each_ref(), query), [place], "{query}");
        }
        assert_eq!(rank(&terms.each_ref(), "the of"), [0; 0]);
    }
}
