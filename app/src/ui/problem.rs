//! The API's refusals, in the visitor's language.

use bawwab_model::{Code, FieldError, Flaw, Language, Problem};

use super::{Fields, Icon, Sheet, button_link, code, empty, icon, link, paragraph, passage};
use crate::{
    html::*,
    translate::{find, t, word},
    visit::visit,
};

pub fn problem_sheet(problem: &Problem) -> Sheet {
    let title = match problem.code {
        Code::NotFound => t!("not-found-title"),
        _ => t!("problem-title"),
    };
    // The usual words for this code speak of a form.
    let cause = match problem.code {
        Code::InvalidInput => t!("problem-request"),
        code => word(code),
    };
    let away = button_link("/", t!("to-overview"));
    Sheet::new(title).body(empty(cause, (flaws_of_address(problem), away)))
}

/// Lists what is wrong with the filters in a page's address.
pub fn flaws_of_address(problem: &Problem) -> Html {
    let detail = has_only_english(problem).then(|| technical(&problem.detail));
    (flaws(problem, &Fields::default()), detail).into_html()
}

/// Why a form was refused, with a link to each field that is wrong. It takes the focus.
pub fn summary(problem: &Problem, fields: &Fields) -> Html {
    let detail = says_more(problem).then(|| technical(&problem.detail));
    let current = (problem.code == Code::FormOutdated)
        .then(|| paragraph(link(visit().address(), t!("see-as-it-is"))));
    view! {
        <div class="notice bad" role="alert" tabindex="-1" autofocus>
            <p>{icon(Icon::Alert)}<strong>{word(problem.code)}</strong></p>
            {flaws(problem, fields)}
            {detail}
            {current}
        </div>
    }
    .into_html()
}

/// Lists the fields that are wrong, if any are.
fn flaws(problem: &Problem, fields: &Fields) -> Option<Html> {
    let errors = problem.errors.iter().map(|error| {
        let field = match fields.named_by(error) {
            Some((id, label)) => view! { <a href=format!("#{id}")>{label}</a> }.into_html(),
            None => label_of(&error.field).map_or_else(|| code(&error.field), |it| it.into_html()),
        };
        view! { <li>{field}": "{flaw(error)}</li> }
    });
    let errors: Vec<_> = errors.collect();
    (!errors.is_empty()).then(|| view! { <ul>{errors}</ul> }.into_html())
}

/// The API's own words are more exact than a flaw's, and are English.
pub fn flaw(error: &FieldError) -> Html {
    match visit().language {
        Language::En if is_vague(error) => {
            super::prose(&format!("This {}.", with_labels(&error.detail)))
        }
        _ => word(error.code).into_html(),
    }
}

/// Returns what forms call the field at the end of an API's path, if they have one.
fn label_of(path: &str) -> Option<String> {
    let names = path.rsplit('.').filter_map(|part| part.split('[').next());
    names.into_iter().find_map(|name| find(&format!("field-{name}")))
}

/// Replaces the API's names for fields with their labels. Only a name with an underscore is sure to
/// be one, and not a value.
fn with_labels(detail: &str) -> String {
    let parts =
        detail.split('`').enumerate().map(|(at, part)| match find(&format!("field-{part}")) {
            _ if at % 2 == 0 => part.to_owned(),
            Some(label) if part.contains('_') => format!("“{label}”"),
            _ => format!("`{part}`"),
        });
    parts.collect()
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
    ) || has_only_english(problem)
}

/// Whether the exact words for a wrong field are missing in the visitor's language.
fn has_only_english(problem: &Problem) -> bool {
    visit().language != Language::En && problem.errors.iter().any(is_vague)
}
