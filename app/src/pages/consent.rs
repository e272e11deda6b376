//! A client asks to act for whoever is signed in, and they answer.

use super::{
    own::shared::{chosen, key_of, sign_on_again},
    prelude::*,
};

const ASKED: [&str; 7] = [
    "response_type",
    "client_id",
    "redirect_uri",
    "code_challenge",
    "code_challenge_method",
    "resource",
    "state",
];

pub fn routes() -> Router {
    Router::new().route(CONSENT_PAGE, get(page).post(answer))
}

async fn page(visit: Visit) -> Answer {
    let asked = visit.query.only(&ASKED);
    let question: ConsentQuestion =
        match visit.read_consent().params(asked.clone()).await.map_err(Problem::from) {
            Err(problem) if problem.code == Code::SignOnNeeded => {
                return show(|| Sheet::new(t!("consent")).narrow().body(sign_on_again()));
            }
            question => question?,
        };
    show(move || {
        let (form, client) = (Form::new(CONSENT_PAGE), &question.client);
        let who = visit.session.as_ref().map(|it| {
            paragraph(say!(
                "consent-asks",
                client = strong(name(&client.name)),
                person = strong(name(&it.user.email))
            ))
        });
        let controls = (
            carry(&asked),
            no_default_button(),
            who,
            row(verification(client)),
            (!client.verified).then(|| soft(t!("consent-unverified"))),
            facts(about(&question)),
            offer(&form, &question.choices),
            row((
                choice(Weight::Plain, "answer", "deny", t!("consent-deny")),
                end((!question.choices.is_empty())
                    .then(|| choice(Weight::Primary, "answer", "allow", t!("consent-allow")))),
            )),
        );
        Sheet::new(t!("consent")).narrow().body(bare_card(pad(form.wrap(controls))))
    })
}

fn about(ConsentQuestion { client, redirect_uri, .. }: &ConsentQuestion) -> Vec<(String, Html)> {
    let local = client.origin.is_none().then(|| soft(t!("consent-local")));
    let back = (t!("consent-returns-to"), (code(redirect_uri), local).into_html());
    let document =
        client.id.starts_with("https://").then(|| (t!("consent-described-at"), code(&client.id)));
    [back].into_iter().chain(document).collect()
}

/// With several to choose from, none is chosen for them.
fn offer(form: &Form, choices: &[UsableAgent]) -> Html {
    match choices {
        [] => notice(Tone::Wait, paragraph(t!("own-no-agents"))),
        [only] => (
            hidden("use", key_of(only)),
            part(t!("consent-can", agent = usable_name(only)), usable_tools(only)),
        )
            .into_html(),
        several => {
            let radios = several.iter().map(|it| (key_of(it), usable_name(it))).collect();
            let tools =
                several.iter().map(|it| part(usable_name(it), usable_tools(it))).collect_view();
            (form.field("use").label("consent-choose").radios(radios), tools).into_html()
        }
    }
}

async fn answer(visit: Visit) -> Answer {
    let request: Value = visit.typed.only(&ASKED).into_iter().collect();
    let body = match visit.typed.get("answer") {
        "allow" => {
            let (agent_id, project_id) = chosen(&visit.typed)?;
            body!(Consent { request, agent_id, project_id })
        }
        _ => body!(Consent { request }),
    };
    go(visit.answer_consent(body).await?.redirect_to)
}
