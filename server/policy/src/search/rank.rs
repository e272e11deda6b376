//! Ranking tools by BM25, and by what else a query says of the one that it wants.

use std::collections::BTreeMap;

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
/// What a synonym counts for, and what each further sign of a match adds.
const HALF: f32 = 0.5;

/// Returns the places of the tools that match, best first.
pub(super) fn rank(tools: &[&ToolTerms], query: &str) -> Vec<usize> {
    let asked = terms_in(query);
    let synonyms = synonyms_of(&asked);
    let sought = format!("{asked}{synonyms}");

    let documents: Vec<&str> = tools.iter().map(|it| it.all.as_str()).collect();
    let embedder =
        EmbedderBuilder::<u32, Terms>::with_tokenizer_and_fit_to_corpus(Terms, &documents).build();
    let (wanted, mut scorer) = (embedder.embed(&sought), Scorer::<usize, u32>::new());
    for (place, terms) in documents.iter().enumerate() {
        // The index lasts for one search, so it needs only that search's terms.
        let mut embedding = embedder.embed(terms);
        embedding.retain(|term| wanted.iter().any(|it| it.index == term.index));
        scorer.upsert(&place, embedding);
    }
    let mut scores = BTreeMap::<usize, f32>::new();
    for (terms, weight) in [(&asked, 1.0), (&synonyms, HALF)] {
        for found in scorer.matches(&embedder.embed(terms)) {
            *scores.entry(found.id).or_default() += weight * found.score;
        }
    }

    let wants_to_read = wants_to_read(query);
    let boosted = |(place, score): (usize, f32)| {
        let tool = tools.get(place)?;
        let is_right_kind = f32::from(wants_to_read == Some(tool.only_reads));
        let signs =
            [share_in(&tool.name, &sought), share_in(&tool.connector, &asked), is_right_kind];
        Some((place, signs.iter().fold(score, |score, sign| score * (1.0 + HALF * sign))))
    };
    let mut ranked: Vec<(usize, f32)> = scores.into_iter().filter_map(boosted).collect();
    ranked.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    ranked.into_iter().map(|(place, _)| place).collect()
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
    let starts = |verbs: &[Synonyms]| verbs.iter().any(|it| is_meant(it, &terms_in(&first)));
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
