//! One control of a form, with its label, its hint and its error.

use super::{Fields, Form, concerns, element_id, flaw, plain, prose};
use crate::{
    html::*,
    translate::{find, t},
};

pub struct Field<'a> {
    form: &'a Form,
    pub(super) name: String,
    pub(super) label: String,
    pub(super) hint: Option<Html>,
    values: Vec<String>,
    suggestions: Option<String>,
    pub(super) required: bool,
    is_sensitive: bool,
}

impl<'a> Field<'a> {
    pub(super) fn new(form: &'a Form, name: &str) -> Self {
        let (label, hint, values) = (String::new(), None, Vec::new());
        let field = Self {
            form,
            name: name.to_owned(),
            label,
            hint,
            values,
            suggestions: None,
            required: true,
            is_sensitive: false,
        };
        field.label(&format!("field-{name}"))
    }

    /// Another message for its label. The message's attribute `hint` is its hint.
    pub fn label(self, key: &str) -> Self {
        Self { label: t!(key), hint: find(&format!("{key}.hint")).map(|it| prose(&it)), ..self }
    }

    /// A label that is no message, such as the name of a tool's argument.
    pub fn titled(self, label: &str) -> Self {
        Self { label: plain(label), hint: None, ..self }
    }

    pub fn hint(self, hint: impl IntoView + 'static) -> Self {
        Self { hint: Some(hint.into_html()), ..self }
    }

    /// What it holds until someone types.
    pub fn value(self, value: impl ToString) -> Self {
        self.values([value])
    }

    /// None or one for an input, and any number for `checks`.
    pub fn values(self, values: impl IntoIterator<Item: ToString>) -> Self {
        Self { values: values.into_iter().map(|value| value.to_string()).collect(), ..self }
    }

    pub fn suggesting(self, list: impl Into<String>) -> Self {
        Self { suggestions: Some(list.into()), ..self }
    }

    pub fn optional(self) -> Self {
        Self { required: false, ..self }
    }

    /// Whatever its control, it is never filled in again, not even after an error.
    pub fn sensitive(self) -> Self {
        Self { is_sensitive: true, ..self }
    }

    pub fn text(self) -> Html {
        self.input("text", "auto", "off")
    }

    pub fn email(self, autocomplete: &'static str) -> Html {
        self.input("email", "ltr", autocomplete)
    }

    /// An address, a pattern or a role: left to right in any language.
    pub fn code(self) -> Html {
        self.input("text", "ltr", "off")
    }

    /// Not `type="number"`, which would refuse Arabic digits.
    pub fn number(self) -> Html {
        self.input("number", "ltr", "off")
    }

    pub fn date(self) -> Html {
        self.input("date", "ltr", "off")
    }

    /// Several lines of code, or a list with one entry on each line.
    pub fn lines(self) -> Html {
        self.area("ltr", 3)
    }

    /// Text in any language, which keeps its line breaks.
    pub fn prose(self) -> Html {
        self.area("auto", 1)
    }

    fn area(self, dir: &'static str, fewest_rows: usize) -> Html {
        let text = self.current().join("\n");
        // Leptos leaves a textarea's content unescaped, and a browser drops its first line break.
        let content = format!("\n{}", html_escape::encode_text(&text));
        let control = view! {
            <textarea
                id=self.id()
                name=self.name.clone()
                dir=dir
                class:masked=self.is_sensitive
                autocomplete="off"
                rows=text.lines().count().clamp(fewest_rows, 12)
                spellcheck="false"
                required=self.required
                aria-invalid=self.error().map(|_| "true")
                aria-describedby=self.about_id()
            >
                {content}
            </textarea>
        };
        self.labelled(control.into_html())
    }

    pub fn secret(self, autocomplete: &'static str) -> Html {
        self.sensitive().input("password", "ltr", autocomplete)
    }

    fn input(self, kind: &'static str, dir: &'static str, autocomplete: &'static str) -> Html {
        let value = self.current().into_iter().next();
        let control = view! {
            <input
                type=if kind == "number" { "text" } else { kind }
                inputmode=(kind == "number").then_some("numeric")
                id=self.id()
                name=self.name.clone()
                value=value
                dir=dir
                autocomplete=autocomplete
                list=self.suggestions.clone()
                required=self.required
                aria-invalid=self.error().map(|_| "true")
                aria-describedby=self.about_id()
            />
        };
        self.labelled(control.into_html())
    }

    pub(super) fn labelled(self, control: Html) -> Html {
        let (id, error) = (self.id(), self.announce());
        let optional = (!self.required && !self.form.is_filter)
            .then(|| view! { " "<span class="soft">{t!("optional")}</span> });
        view! {
            <div class="field">
                <label for=id.clone()>{self.label}{optional}</label>
                {control}
                {about(&id, self.hint, error)}
            </div>
        }
        .into_html()
    }

    /// Its error, if it has one. The summary then links to it.
    pub(super) fn announce(&self) -> Option<Html> {
        let error = self.error()?;
        expect_context::<Fields>().add(&self.name, &self.id(), &self.label);
        Some(flaw(error))
    }

    pub(super) fn error(&self) -> Option<&'a bawwab_model::FieldError> {
        self.form.problem.as_ref()?.errors.iter().find(|error| concerns(error, &self.name))
    }

    pub(super) fn current(&self) -> Vec<String> {
        if self.is_sensitive {
            return Vec::new();
        }
        let typed = self.form.typed.as_ref().map(|typed| typed.all(&self.name));
        match typed.filter(|typed| !(typed.is_empty() && self.form.is_filter)) {
            Some(typed) => typed.into_iter().map(str::to_owned).collect(),
            None => self.values.clone(),
        }
    }

    pub(super) fn id(&self) -> String {
        element_id(&format!("{}/{}", self.form.action, self.name))
    }

    pub(super) fn about_id(&self) -> String {
        format!("{}-about", self.id())
    }
}

pub(super) fn about(id: &str, hint: Option<Html>, error: Option<Html>) -> Html {
    view! {
        <div class="about" id=format!("{id}-about")>
            {error.map(|error| view! { <p class="warning">{error}</p> })}
            {hint.map(|hint| view! { <div class="soft">{hint}</div> })}
        </div>
    }
    .into_html()
}
