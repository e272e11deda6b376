//! A scope question: an agent has met a locked connector.

use crate::pages::{prelude::*, projects};

/// How many answered questions the history shows.
const RECENT: usize = 10;

pub fn routes() -> Router {
    Router::new()
        .route("/approvals/questions/{id}", get(page))
        .route("/approvals/questions/{id}/answer", post(answer))
}

/// Those above the first page of the queue or the history. The visitor's own come first.
pub async fn beside_calls(
    visit: &Visit,
    query: &Params,
) -> Result<Vec<ScopeQuestionReport>, Problem> {
    if query.has("cursor") {
        return Ok(Vec::new());
    } else if query.has("history") {
        let answered = visit.list_scope_questions().param("status", QuestionStatus::Answered);
        return Ok(answered.param("limit", RECENT).await?.data);
    }
    let mut pending: Vec<ScopeQuestionReport> =
        visit.list_scope_questions().param("status", QuestionStatus::Pending).all().await?;
    pending.sort_by_key(|it| (!it.can_answer, it.question.id));
    Ok(pending)
}

pub fn entry(report: &ScopeQuestionReport) -> Html {
    let question = &report.question;
    let to = format!("/approvals/questions/{}", question.id);
    let facts =
        [name(&question.agent_name), name(&question.project_name), ago(question.created_at)];
    let (title, facts) =
        (row((code(&question.connector), end(standing(question)))), soft(dotted(facts)));
    view! { <a class="item" href=to>{title}{facts}</a> }.into_html()
}

/// It does not keep itself current, since each showing calls the discovery tool.
async fn page(visit: Visit, Path(id): Path<QuestionId>) -> Answer {
    let ScopeQuestionReport { question, can_answer } = visit.read_scope_question(id).await?;
    let found: Option<ScopeOptions> = match can_answer {
        true => Some(visit.list_scope_options(id).await?),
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
    let form = Form::new(format!("/approvals/questions/{}/answer", question.id));
    let failure = found
        .error
        .as_deref()
        .map(|error| notice(Tone::Wait, (paragraph(t!("question-no-options")), technical(error))));
    let options: Vec<(String, Html)> =
        found.options.iter().map(|it| (it.to_string(), code(it))).collect();
    let field = match options.is_empty() {
        true => projects::scope_field(form.field("scope"), question.hint.as_ref()).lines(),
        false => form.field("scope").checks(options),
    };
    let send = button(Weight::Primary, t!("question-send"));
    form.wrap((soft(t!("question-note")), failure, field, send))
}

async fn answer(visit: Visit, Path(id): Path<QuestionId>) -> Answer {
    let lines = visit.typed.all("scope").into_iter().flat_map(str::lines).map(trim);
    let scope: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
    visit.answer_scope_question(id, body!(ScopeAnswer { scope })).await?;
    done("done-scope-set")
}
