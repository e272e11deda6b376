//! A scope question: an agent has met a locked connector.

use super::queue;
use crate::pages::{prelude::*, projects};

const ANSWERED: &str = "/approvals/questions";
/// How many answered questions the history shows above its calls.
const RECENT: usize = 10;
/// So many choices need no search.
const FEW: usize = 10;
/// The button that asks for the form again, with the values that fit.
const SEARCH: &str = "search";

pub fn routes() -> Router {
    Router::new()
        .route(ANSWERED, get(answered))
        .route("/approvals/questions/{id}", get(page))
        .route("/approvals/questions/{id}/answer", post(answer))
}

/// Those above the first page of the whole queue or history. The visitor's own come first.
pub async fn beside_calls(
    visit: &Visit,
    query: &Params,
) -> Result<Page<ScopeQuestionReport>, Problem> {
    let listed = |status: QuestionStatus| visit.list_scope_questions().param("status", status);
    let mut data = Vec::new();
    if !query.has("cursor") && !queue::is_filtered(query) {
        if query.has("history") {
            return Ok(listed(QuestionStatus::Answered).param("limit", RECENT).await?);
        }
        data = listed(QuestionStatus::Pending).all().await?;
        data.sort_by_key(|it| (!it.can_answer, it.question.id));
    }
    Ok(Page { data, next_cursor: None })
}

pub fn entries(questions: &Page<ScopeQuestionReport>) -> Html {
    let more =
        questions.next_cursor.as_ref().map(|_| item(link(ANSWERED, t!("questions-answered"))));
    (questions.data.iter().map(entry).collect_view(), more).into_html()
}

fn entry(report: &ScopeQuestionReport) -> Html {
    let question = &report.question;
    let to = format!("/approvals/questions/{}", question.id);
    let facts =
        [name(&question.agent_name), name(&question.project_name), ago(question.created_at)];
    let (title, facts) =
        (row((code(&question.connector), end(standing(question)))), soft(dotted(facts)));
    view! { <a class="item" href=to>{title}{facts}</a> }.into_html()
}

async fn answered(visit: Visit) -> Answer {
    let asked = visit.list_scope_questions().param("status", QuestionStatus::Answered);
    let page: Page<ScopeQuestionReport> = asked.after(visit.query.get("cursor")).await?;
    show(move || {
        let entries = match page.data.is_empty() {
            true => empty(t!("questions-none"), ()),
            false => bare_card(page.data.iter().map(entry).collect_view()),
        };
        Sheet::new(t!("questions-answered"))
            .back("/approvals?history=true", t!("history"))
            .body((entries, pager(page.next_cursor.as_deref())))
    })
}

/// It does not keep itself current, since each showing calls the discovery tool.
async fn page(visit: Visit, Path(id): Path<QuestionId>) -> Answer {
    let ScopeQuestionReport { question, can_answer } = visit.read_scope_question(id).await?;
    let found: Option<ScopeOptions> = match can_answer {
        true => Some(visit.list_scope_options(id).param("q", visit.typed.get("q")).await?),
        false => None,
    };
    show(move || {
        let title = say!(
            "question-title",
            agent = name(&question.agent_name),
            connector = name(&question.connector_name)
        );
        let note = dotted([
            link(format!("/projects/{}", question.project_id), name(&question.project_name)),
            say!("asked", when = ago(question.created_at)),
            link(format!("/runs/{}", question.run_id), t!("playground-see-run")),
        ]);
        let content = match (&found, question.status) {
            (Some(found), _) => form(&question, found),
            (None, QuestionStatus::Pending) => paragraph(t!("question-for-others")),
            (None, QuestionStatus::Answered) => {
                paragraph(say!("question-answer", scope = listed(question.scope.iter().map(code))))
            }
        };
        Sheet::new(t!("question"))
            .back("/approvals", t!("approvals"))
            .beside(standing(&question))
            .note(note)
            .body(card(title, pad(content)))
    })
}

fn standing(question: &ScopeQuestion) -> Html {
    match question.status {
        QuestionStatus::Pending => badge(Tone::Wait, Icon::Key, t!("question-pending")),
        QuestionStatus::Answered => badge(Tone::Ok, Icon::Check, t!("question-answered")),
    }
}

fn form(question: &ScopeQuestion, found: &ScopeOptions) -> Html {
    let form = Form::new(format!("/approvals/questions/{}/answer", question.id)).keeping();
    let failure = found
        .error
        .as_deref()
        .map(|error| notice(Tone::Wait, (paragraph(t!("question-no-options")), technical(error))));
    // What was ticked before a search is still offered after it.
    let ticked =
        form.typed().map(|it| it.all("scope")).unwrap_or_default().into_iter().flat_map(str::lines);
    let mut values: Vec<&str> = ticked
        .filter(|it| !it.is_empty() && !found.options.iter().any(|known| **known == **it))
        .collect();
    values.extend(found.options.iter().map(|it| &**it));
    let options: Vec<(String, Html)> =
        values.into_iter().map(|it| (it.to_owned(), code(it))).collect();
    let is_searched = form.typed().is_some_and(|it| it.has("q"));
    let search = (found.truncated || is_searched || options.len() > FEW).then(|| {
        let words = form.field("q").label("question-search").optional().text();
        inline((words, choice(Weight::Plain, SEARCH, true, t!("filter"))))
    });
    let note = match found.truncated {
        true => Some(soft(t!("question-more-options"))),
        false => (is_searched && found.options.is_empty()).then(|| soft(t!("question-none-found"))),
    };
    let typed = |name: &str| projects::scope_field(form.field(name), question.hint.as_ref());
    let fields = match options.is_empty() && !is_searched {
        true => typed("scope").lines(),
        false => (
            (!options.is_empty()).then(|| form.field("scope").checks(options)),
            typed("other").titled(&t!("question-other")).hint(t!("scope-lines")).optional().lines(),
        )
            .into_html(),
    };
    let send = button(Weight::Primary, t!("question-send"));
    (soft(t!("question-note")), form.wrap((failure, search, note, fields, send))).into_html()
}

async fn answer(visit: Visit, Path(id): Path<QuestionId>) -> Answer {
    if visit.typed.has(SEARCH) {
        return show_once_keeping((), &visit.typed);
    }
    let lines = [visit.typed.all("scope"), visit.typed.all("other")]
        .concat()
        .into_iter()
        .flat_map(str::lines)
        .map(trim);
    let scope: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
    visit.answer_scope_question(id, body!(ScopeAnswer { scope })).await?;
    done("done-scope-set")
}
