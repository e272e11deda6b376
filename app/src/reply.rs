//! What a page or a form's action answers. The console turns it into HTML or a redirect.

use std::sync::Arc;

use axum::{
    Extension,
    response::{IntoResponse, Response},
};
use bawwab_model::{Code, FieldError, Problem};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{params::Params, ui::Sheet};

pub type Answer = Result<Reply, Reply>;

#[derive(Clone)]
pub enum Reply {
    Page(Arc<dyn Fn() -> Sheet + Send + Sync>),
    /// To this path or else the form's own page, with the key of a message to show there.
    Redirect(Option<String>, Option<String>),
    Shown(Shown),
    Refused(Box<Problem>),
}

/// A form's result that is shown once and must stay out of any URL, such as a new token.
#[derive(Clone, Serialize, Deserialize)]
pub struct Shown {
    pub result: Value,
    /// The page that shows it, if that is not the form's own.
    pub page: Option<String>,
    /// The fields that the form is filled with again.
    pub typed: Params,
}

/// `sheet` runs later, where the visitor's language is at hand.
pub fn show(sheet: impl Fn() -> Sheet + Send + Sync + 'static) -> Answer {
    Ok(Reply::Page(Arc::new(sheet)))
}

pub fn show_once(result: impl Serialize) -> Answer {
    show_once_keeping(result, &Params::default())
}

pub fn show_once_keeping(result: impl Serialize, typed: &Params) -> Answer {
    Ok(Reply::Shown(Shown { result: json!(result), page: None, typed: typed.clone() }))
}

pub fn show_once_at(page: String, result: impl Serialize) -> Answer {
    Ok(Reply::Shown(Shown { result: json!(result), page: Some(page), typed: Params::default() }))
}

pub fn go(path: impl Into<String>) -> Answer {
    Ok(Reply::Redirect(Some(path.into()), None))
}

/// Back to the form's page, which says what was done.
pub fn done(notice: &'static str) -> Answer {
    Ok(Reply::Redirect(None, Some(notice.to_owned())))
}

pub fn done_at(path: impl Into<String>, notice: &'static str) -> Answer {
    Ok(Reply::Redirect(Some(path.into()), Some(notice.to_owned())))
}

pub fn not_found() -> Reply {
    Code::NotFound.because("There is no such page.").into()
}

/// Makes the refusal of a form whose row has changed since it was shown.
pub fn outdated() -> Problem {
    Code::FormOutdated.because("It has changed since it was shown.")
}

impl From<bawwab_client::Error> for Reply {
    fn from(error: bawwab_client::Error) -> Self {
        Problem::from(error).into()
    }
}

impl From<Problem> for Reply {
    fn from(problem: Problem) -> Self {
        Self::Refused(Box::new(match problem.code {
            Code::VersionOutdated => outdated(),
            _ => problem,
        }))
    }
}

impl From<FieldError> for Reply {
    fn from(error: FieldError) -> Self {
        Problem::from(error).into()
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        Extension(self).into_response()
    }
}
