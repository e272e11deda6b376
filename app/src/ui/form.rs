//! Forms. One that was refused comes back with what was typed, and with its errors.

use std::sync::{Arc, Mutex, PoisonError};

use bawwab_model::{Code, FieldError, Problem, Simulation, SimulationStatus};
use sha2::{Digest, Sha256};

use super::{Field, Weight, button, end, simulation, strong, try_button};
use crate::{
    html::*,
    params::Params,
    translate::t,
    visit::{FORM_VERSION, visit},
};

/// The hidden field that says which page a form is on.
pub const FORM_PAGE: &str = "_page";
/// The hidden field that says which showing of that page it is from.
pub const FORM_KEY: &str = "_key";

pub struct Form {
    pub(super) action: String,
    /// What was sent, if this page is shown in answer to this form.
    pub(super) typed: Option<Params>,
    pub(super) problem: Option<Problem>,
    pub(super) is_filter: bool,
    page: String,
    /// The version of the row that it edits, if it edits one.
    version: Option<u32>,
}

impl Form {
    /// No two forms of a page have the same action.
    pub fn new(action: impl Into<String>) -> Self {
        let (action, visit) = (action.into(), visit());
        let outcome = visit.outcome.as_ref().filter(|outcome| outcome.action == action);
        let problem = outcome.and_then(|outcome| outcome.result.as_ref().err()).cloned();
        let comes_back = problem.is_some() || visit.is_trying();
        let typed = outcome.map(|_| visit.typed.clone()).filter(|_| comes_back);
        Self { action, typed, problem, is_filter: false, page: visit.address(), version: None }
    }

    /// A form filled from a row at this version. It is refused if the row changes before it is sent.
    pub fn editing(action: impl Into<String>, version: u32) -> Self {
        let form = Self::new(action);
        // What was typed is still based on the earlier version, until its typist has been told.
        let is_untold = form.problem.as_ref().is_some_and(|it| it.code != Code::FormOutdated)
            || visit().shown(&form.action).is_some();
        let earlier = visit().seen().filter(|_| is_untold);
        Self { version: Some(earlier.unwrap_or(version)), ..form }
    }

    /// A form that changes nothing, and whose fields are this page's query.
    pub fn filter() -> Self {
        let visit = visit();
        let typed = Some(visit.query.clone());
        Self { typed, problem: None, is_filter: true, ..Self::new(&visit.path) }
    }

    /// It is sent to this path, in place of the page's own.
    pub fn sent_to(self, action: &str) -> Self {
        Self { action: action.to_owned(), ..self }
    }

    /// It is answered at this address, in place of the one that it is shown at.
    pub fn returning_to(self, page: String) -> Self {
        Self { page, ..self }
    }

    /// Keeps what was typed even when the form was not refused.
    pub fn keeping(self) -> Self {
        let visit = visit();
        let typed = visit.shown(&self.action).map(|_| visit.typed.clone());
        Self { typed: self.typed.or(typed), ..self }
    }

    /// Fills it with these, unless it has come back with what was typed.
    pub fn filled(self, fields: Params) -> Self {
        Self { typed: self.typed.or(Some(fields)), ..self }
    }

    /// What was sent, if it is filled with that.
    pub fn typed(&self) -> Option<&Params> {
        self.typed.as_ref()
    }

    /// A button that stands elsewhere on the page, and sends this form's fields to another action.
    pub fn distant_button(&self, action: String, label: String) -> Html {
        // Enter in a field presses the form's first button, wherever that is.
        view! {
            <button form=self.id() disabled hidden></button>
            <button form=self.id() formaction=action>{label}</button>
        }
        .into_html()
    }

    pub fn id(&self) -> String {
        element_id(&format!("form {}", self.action))
    }

    /// `name` is that of the API's field, so that its errors find it. Its label is `field-<name>`.
    pub fn field(&self, name: &str) -> Field<'_> {
        Field::new(self, name)
    }

    /// The form, with its controls stacked. The API validates it, and so in the page's language.
    pub fn wrap(&self, controls: impl IntoView + 'static) -> Html {
        view! {
            <form id=(!self.is_filter).then(|| self.id()) method=if self.is_filter { "get" } else { "post" } action=self.action.clone() novalidate>
                {(!self.is_filter).then(|| (hidden(FORM_PAGE, &self.page), hidden(FORM_KEY, &visit().form_key)))}
                {self.version.map(|version| hidden(FORM_VERSION, version))}
                {controls}
                {self.tried()}
            </form>
        }
        .into_html()
    }

    /// What saving it would have done, if that is what it was sent to learn. It takes the focus.
    fn tried(&self) -> Option<Html> {
        let tried: Simulation =
            serde_json::from_value(visit().shown(&self.action)?.clone()).ok()?;
        // In a tab of its own, so that what was typed stays.
        let follow = (tried.status == SimulationStatus::Running).then(|| {
            view! { <a href=format!("/simulations/{}", tried.id) target="_blank">{t!("simulation-follow")}</a> }
        });
        let content = (strong(t!("simulation-not-saved")), simulation(&tried), follow);
        Some(
            view! { <div class="part tried" role="status" tabindex="-1" autofocus>{content}</div> }
                .into_html(),
        )
    }

    /// The form behind a disclosure, which is open if the form has come back with what was typed.
    pub fn folded(&self, label: String, controls: impl IntoView + 'static) -> Html {
        view! {
            <details class="fold" open=self.typed.is_some()>
                <summary>{label}</summary>
                {self.wrap(controls)}
            </details>
        }
        .into_html()
    }

    /// A button for something destructive. It opens a question, which names what will be lost.
    pub fn confirmed(&self, label: String, question: impl IntoView + 'static) -> Html {
        self.asking(Weight::Danger, label, question.into_html(), None)
    }

    /// The same for an action that destroys nothing.
    pub fn confirmed_calmly(&self, label: String, question: impl IntoView + 'static) -> Html {
        self.asking(Weight::Primary, label, question.into_html(), None)
    }

    /// The same for the removal of a rule about some tools, which can be tried on past calls first.
    pub fn confirmed_or_tried(
        &self,
        label: String,
        tools: impl ToString,
        question: impl IntoView + 'static,
    ) -> Html {
        let question = (question, hidden("about", tools));
        self.asking(Weight::Danger, label, question.into_html(), Some(try_button()))
    }

    fn asking(&self, weight: Weight, label: String, question: Html, other: Option<Html>) -> Html {
        let id = element_id(&self.action);
        let back = view! {
            <button type="button" popovertarget=id.clone() popovertargetaction="hide" autofocus>
                {t!("keep-it")}
            </button>
        };
        let class = if matches!(weight, Weight::Danger) { "cautious" } else { "plain" };
        let answers = end((back, other, button(weight, label.clone())));
        view! {
            <button type="button" class=class popovertarget=id.clone()>{label.clone()}</button>
            <div id=id popover="auto" role="alertdialog" aria-label=label>
                {self.wrap((view! { <div class="part">{question}</div> }, answers))}
            </div>
        }
        .into_html()
    }
}

pub fn hidden(name: &str, value: impl ToString) -> Html {
    view! { <input type="hidden" name=name.to_owned() value=value.to_string()/> }.into_html()
}

/// Answers that pass through a form as they are.
pub fn carry(answers: &Params) -> Html {
    answers.0.iter().map(|(name, value)| hidden(name, value)).collect_view().into_html()
}

pub fn group(title: Html, controls: Html) -> Html {
    view! { <fieldset class="field"><legend>{title}</legend>{controls}</fieldset> }.into_html()
}

/// What a field that is `suggesting(id)` offers as someone types.
pub fn suggestions(id: impl Into<String>, values: &[String]) -> Html {
    let options = values.iter().map(|value| view! { <option value=value.clone()></option> });
    view! { <datalist id=id.into()>{options.collect_view()}</datalist> }.into_html()
}

/// Fields and their button in one line, wrapping when they must.
pub fn inline(controls: impl IntoView + 'static) -> Html {
    view! { <div class="inline">{controls}</div> }.into_html()
}

/// Unique as `name` is, whatever is in it.
pub(super) fn element_id(name: &str) -> String {
    format!("f{:.12}", hex::encode(Sha256::digest(name)))
}

/// The fields of the refused form, as name, id and label, for the summary to link to.
#[derive(Clone, Default)]
pub struct Fields(Arc<Mutex<Vec<[String; 3]>>>);

impl Fields {
    pub(super) fn add(&self, name: &str, id: &str, label: &str) {
        let mut fields = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        fields.push([name, id, label].map(str::to_owned));
    }

    pub(super) fn named_by(&self, error: &FieldError) -> Option<(String, String)> {
        let fields = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let [_, id, label] = fields.iter().find(|[name, ..]| concerns(error, name))?.clone();
        Some((id, label))
    }
}

/// `tools[0].limits` concerns the field `limits`, and `headers.Host` the field `headers`.
pub(super) fn concerns(error: &FieldError, name: &str) -> bool {
    error.field == name || error.field.split(['.', '[']).any(|part| part == name)
}
