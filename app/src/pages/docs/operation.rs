//! One operation of the OpenAPI document, with how to call it.

use super::schema::{at, described, elements, entries, kind, member, resolved, shape, text};
use crate::pages::prelude::*;

/// An operation, and the document that it is in.
#[derive(Clone, Copy)]
pub struct Operation<'a> {
    document: &'a Value,
    method: &'a str,
    path: &'a str,
    about: &'a Value,
}

/// Lists a document's operations, in its order.
pub fn all(document: &Value) -> impl Iterator<Item = Operation<'_>> {
    entries(document, "/paths").flat_map(move |(path, item)| {
        entries(item, "").map(move |(method, about)| Operation { document, method, path, about })
    })
}

impl<'a> Operation<'a> {
    pub fn id(self) -> &'a str {
        text(self.about, "/operationId")
    }

    pub fn group(self) -> &'a str {
        text(self.about, "/tags/0")
    }

    /// Whether each of these words, in lower case, is somewhere in its name or description.
    pub fn has_words(self, words: &[&str]) -> bool {
        let said = ["/summary", "/description"].map(|pointer| text(self.about, pointer)).join(" ");
        let parameters = self.about.get("parameters").and_then(Value::as_array);
        let names =
            Vec::from_iter(parameters.into_iter().flatten().map(|it| text(it, "/name"))).join(" ");
        let whole =
            format!("{} {} {} {said} {names}", self.method, self.path, self.id()).to_lowercase();
        words.iter().all(|word| whole.contains(word))
    }

    /// A line of a list, which leads to the operation's own page.
    pub fn entry(self) -> Html {
        let summary = soft(prose(text(self.about, "/summary")));
        let to = format!("/docs?operation={}", self.id());
        view! { <a class="item" href=to>{self.title()}{summary}</a> }.into_html()
    }

    pub fn page(self) -> Html {
        let parameters = elements(self.about, "/parameters").map(|it| {
            let need = if at(it, "/required") == true { ", required" } else { "" };
            let place = format!(" in {}{need}", text(it, "/in"));
            member(text(it, "/name"), (kind(at(it, "/schema")), place).into_html(), it)
        });
        let parameters: Vec<Html> = parameters.collect();
        let parameters = (!parameters.is_empty())
            .then(|| part("Parameters", view! { <dl class="fields">{parameters}</dl> }));
        let answers = entries(self.about, "/responses").map(|(status, it)| {
            let bodies = entries(it, "/content").map(|(_, content)| kind(at(content, "/schema")));
            member(status, joined(bodies, " or ".to_owned()), it)
        });
        let (credentials, _) = self.credentials();
        let content = (
            strong(prose(text(self.about, "/summary"))),
            described(self.about),
            part("Who can call it", paragraph(prose(&credentials))),
            part("Example", copyable(&self.example())),
            parameters,
            self.body().map(|body| part("Body", shape(self.document, body))),
            part("Answers", view! { <dl class="fields">{answers.collect_view()}</dl> }),
        );
        card(self.title(), pad(content))
    }

    fn title(self) -> Html {
        view! { <code><b>{self.method.to_uppercase()}</b>" "{self.path.to_owned()}</code> }
            .into_html()
    }

    fn body(self) -> Option<&'a Value> {
        self.about.pointer("/requestBody/content/application~1json/schema")
    }

    /// Says which credentials it takes, and returns the headers of the first.
    fn credentials(self) -> (String, &'static [&'static str]) {
        let own = if self.about.get("security").is_some() { self.about } else { self.document };
        let ways = elements(own, "/security").filter_map(|way| {
            let has = |scheme: &str| way.get(scheme).is_some();
            let found: (_, &[_]) = if has("api_key") {
                (
                    "An API key, as `Authorization: Bearer`, with its tenant's id as `X-Tenant-Id`.",
                    &["Authorization: Bearer $BAWWAB_API_KEY", "X-Tenant-Id: $BAWWAB_TENANT_ID"],
                )
            } else if has("agent_token") {
                ("An agent's token, as `Authorization: Bearer`.", &["Authorization: Bearer $AGENT_TOKEN"])
            } else if has("session") {
                ("A person who is signed in to the console.", &["Cookie: $SESSION_COOKIE"])
            } else {
                return None;
            };
            Some(found)
        });
        let (sentences, headers): (Vec<&str>, Vec<_>) = ways.unzip();
        match (sentences.as_slice(), headers.first()) {
            ([only], Some(headers)) => (format!("{only} Nothing else is accepted."), headers),
            (_, Some(headers)) => (sentences.join(" Or: "), headers),
            (_, None) => ("It takes no API key and no agent's token.".to_owned(), &[]),
        }
    }

    /// A `curl` command, with a stand-in for each required field.
    fn example(self) -> String {
        let address = visit().public_url.origin();
        let mut lines =
            vec![format!("curl -X {} '{address}{}'", self.method.to_uppercase(), self.path)];
        lines.extend(self.credentials().1.iter().map(|header| format!("-H \"{header}\"")));
        if let Some(body) = self.body().map(|body| resolved(self.document, body)) {
            let required = elements(body, "/required").filter_map(Value::as_str);
            let fields: Value = required.map(|name| (name, "…")).collect();
            lines.extend([
                "-H 'Content-Type: application/json'".to_owned(),
                format!("-d '{fields}'"),
            ]);
        }
        lines.join(" \\\n  ")
    }
}
