//! The API's refusals, in the visitor's language.

use bawwab_model::{Code, FieldError, Flaw, Language, Problem};

use super::{Fields, Icon, Sheet, button_link, code, empty, icon, link, paragraph, passage};
use crate::{
    html::*,
    translate::{t, word},
    visit::visit,
};

pub fn problem_sheet(problem: &Problem) -> Sheet {
    let title = match problem.code {
        Code::NotFound => t!("not-found-title"),
        _ => t!("problem-title"),
    };
    Sheet::new(title).body(empty(word(problem.code), button_link("/", t!("to-overview"))))
}

/// Why a form was refused, with a link to each field that is wrong. It takes the focus.
pub fn summary(problem: &Problem, fields: &Fields) -> Html {
    let errors = problem.errors.iter().map(|error| {
        let field = match fields.named_by(error) {
            Some((id, label)) => view! { <a href=format!("#{id}")>{label}</a> }.into_html(),
            None => code(&error.field),
        };
        view! { <li>{field}": "{flaw(error)}</li> }
    });
    let errors: Vec<_> = errors.collect();
    let detail = says_more(problem).then(|| technical(&problem.detail));
    let current = (problem.code == Code::FormOutdated)
        .then(|| paragraph(link(visit().address(), t!("see-as-it-is"))));
    view! {
        <div class="notice bad" role="alert" tabindex="-1" autofocus>
            <p>{icon(Icon::Alert)}<strong>{word(problem.code)}</strong></p>
            {(!errors.is_empty()).then(|| view! { <ul>{errors}</ul> })}
            {detail}
            {current}
        </div>
    }
    .into_html()
}

/// The API's own words are more exact than a flaw's, and are English.
pub fn flaw(error: &FieldError) -> Html {
    match visit().language {
        Language::En if is_vague(error) => super::prose(&format!("This {}.", error.detail)),
        _ => word(error.code).into_html(),
    }
}

/// Words of the API or of a system, which no translation reaches.
pub fn technical(detail: &str) -> Html {
    view! {
        <details class="technical">
            <summary>{t!("technical-details")}</summary>
            <div lang="en" dir="ltr">{passage(detail)}</div>
        </details>
    }
    .into_html()
}

fn is_vague(error: &FieldError) -> bool {
    matches!(error.code, Flaw::Invalid | Flaw::NotANumber)
}

/// Whether its detail names something that its code's message cannot.
fn says_more(problem: &Problem) -> bool {
    use Code::*;
    matches!(
        problem.code,
        AlreadyExists | InUse | WrongStatus | SecretBoundElsewhere | FingerprintOutdated
    ) || matches!(
        problem.code,
        OauthUnsupported | OauthClientNeeded | OauthFailed | SignOnFailed | ClientInvalid
    ) || visit().language != Language::En && problem.errors.iter().any(is_vague)
}
