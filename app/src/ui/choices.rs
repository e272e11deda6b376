//! Controls that offer what to choose from, so that nobody copies an id.

use std::collections::HashMap;

use bawwab_model::User;

use super::{Field, about, plain};
use crate::{
    html::*,
    translate::{Word, word},
};

/// A longer value is an id, whose last characters are random.
const LONGEST_SHOWN_WHOLE: usize = 32;

/// What is sent, and what is shown.
pub type Choice = (String, String);

/// A choice for each of the API's words.
pub fn choices<W: Word + ToString>(words: impl IntoIterator<Item = W>) -> Vec<Choice> {
    words.into_iter().map(|it| (it.to_string(), word(it))).collect()
}

pub fn user_choices(users: &[User]) -> Vec<Choice> {
    let label = |user: &User| {
        let status = (!user.is_active()).then(|| format!(" · {}", word(user.status)));
        plain(&format!("{} · {}", user.name, user.email)) + &status.unwrap_or_default()
    };
    users.iter().map(|user| (user.id.to_string(), label(user))).collect()
}

/// Adds the end of its id to each choice whose label another has too.
pub fn told_apart(mut choices: Vec<Choice>) -> Vec<Choice> {
    let mut counts: HashMap<String, usize> = HashMap::new();
    choices.iter().for_each(|(_, label)| *counts.entry(label.clone()).or_default() += 1);
    for (value, label) in choices.iter_mut().filter(|(_, label)| counts.get(label) > Some(&1)) {
        let is_id = value.len() > LONGEST_SHOWN_WHOLE;
        let end = value.get(value.len().saturating_sub(6)..).filter(|_| is_id).unwrap_or(value);
        *label = format!("{label} · {}", plain(end));
    }
    choices
}

/// The choice that sends nothing, such as "Any agent", and then the others.
pub fn or_none(none: String, choices: Vec<Choice>) -> Vec<Choice> {
    [(String::new(), none)].into_iter().chain(choices).collect()
}

impl Field<'_> {
    /// An option has no markup, so anyone else's text goes through `plain` first.
    pub fn select(self, choices: Vec<Choice>) -> Html {
        let current = self.current();
        let options = told_apart(choices).into_iter().map(|(value, label)| {
            let selected = current.contains(&value);
            view! { <option value=value selected=selected>{label}</option> }
        });
        let control = view! {
            <select
                id=self.id()
                name=self.name.clone()
                aria-invalid=self.error().map(|_| "true")
                aria-describedby=self.about_id()
            >
                {options.collect_view()}
            </select>
        };
        self.labelled(control.into_html())
    }

    pub fn radios(self, choices: Vec<(String, impl IntoView + 'static)>) -> Html {
        self.group("radio", "field", choices)
    }

    pub fn checks(self, choices: Vec<(String, impl IntoView + 'static)>) -> Html {
        self.group("checkbox", "field", choices)
    }

    /// Radios as one strip of buttons. Only a screen reader gets its label.
    pub fn segments(self, choices: Vec<Choice>) -> Html {
        self.group("radio", "field segments", choices)
    }

    /// One box, which sends `true` if it is ticked. `.value(true)` ticks it.
    pub fn check(self) -> Html {
        self.check_sending("true".to_owned())
    }

    /// One box, which is ticked only while the field holds exactly what it sends.
    pub fn check_sending(self, value: String) -> Html {
        let (id, error) = (self.id(), self.announce());
        let checked = self.current().contains(&value);
        view! {
            <div class="field single">
                <label class="option">
                    <input
                        type="checkbox"
                        id=id.clone()
                        aria-describedby=self.about_id()
                        name=self.name.clone()
                        value=value
                        checked=checked
                    />
                    <span>{self.label.clone()}</span>
                </label>
                {about(&id, self.hint, error)}
            </div>
        }
        .into_html()
    }

    /// Controls that a page has made itself. Only a screen reader gets the label.
    pub fn holding(self, controls: impl IntoView + 'static) -> Html {
        self.fieldset("field holding", controls.into_html())
    }

    fn group(
        self,
        kind: &'static str,
        class: &'static str,
        choices: Vec<(String, impl IntoView + 'static)>,
    ) -> Html {
        let current = self.current();
        let options = choices.into_iter().map(|(value, label)| {
            let checked = current.contains(&value);
            view! {
                <label class="option">
                    <input type=kind name=self.name.clone() value=value checked=checked/>
                    <span>{label}</span>
                </label>
            }
        });
        let options = options.collect_view().into_html();
        self.fieldset(class, options)
    }

    fn fieldset(self, class: &'static str, controls: Html) -> Html {
        let (id, about_id, error) = (self.id(), self.about_id(), self.announce());
        view! {
            <fieldset class=class id=id.clone() tabindex="-1" aria-describedby=about_id>
                <legend>{self.label}</legend>
                <div class="options">{controls}</div>
                {about(&id, self.hint, error)}
            </fieldset>
        }
        .into_html()
    }
}
