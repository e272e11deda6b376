//! A person's own accounts: connecting one with OAuth or a pasted credential, and removing it.

use crate::pages::{
    connectors::{oauth, system},
    prelude::*,
};

pub fn routes() -> Router {
    Router::new()
        .route("/me/accounts/{slug}", get(page).post(paste))
        .route("/me/accounts/{slug}/sign-in", post(sign_in))
        .route("/me/accounts/{slug}/remove", post(remove))
}

pub fn card(accounts: &[AccountReport]) -> Html {
    let entry = |account: &AccountReport| {
        let way = match account.status {
            AccountStatus::Missing | AccountStatus::Lapsed => {
                primary_link(path(&account.slug), t!("account-connect"))
            }
            AccountStatus::Untried | AccountStatus::Connected => {
                button_link(path(&account.slug), t!("account-manage"))
            }
        };
        item(headline(name(&account.name), state(account.status), way))
    };
    crate::ui::card(t!("own-accounts"), accounts.iter().map(entry).collect_view())
}

/// A refusal's link names its person, so that nobody is led to connect an account in another's stead.
async fn page(visit: Visit, Path(slug): Path<String>) -> Answer {
    let account: AccountReport = visit.read_account(&slug).await?;
    if visit.query.has("for") && visit.query.parsed("for") != visit.user_id() {
        return Err(Code::Forbidden.because("This link is for someone else.").into());
    }
    show(move || {
        let path = path(&account.slug);
        let lacking = (!account.missing_scopes.is_empty()).then(|| {
            notice(
                Tone::Wait,
                paragraph(say!(
                    "account-lacks",
                    scopes = listed(account.missing_scopes.iter().map(code))
                )),
            )
        });
        let sent_to =
            paragraph(say!("account-goes-to", origins = listed(account.origins.iter().map(code))));
        let removing = (account.status != AccountStatus::Missing).then(|| {
            let question = paragraph(say!("account-remove-question", name = name(&account.name)));
            pad(row(Form::new(format!("{path}/remove")).confirmed(t!("account-remove"), question)))
        });
        let content = (pad((lacking, sent_to, ways_in(&account, &path))), removing);
        Sheet::new(&account.name)
            .back(OWN_PAGE, t!("own-page"))
            .beside(state(account.status))
            .note(t!("account-note"))
            .narrow()
            .body(bare_card(content))
    })
}

fn ways_in(account: &AccountReport, path: &str) -> Html {
    let form = Form::new(path);
    let kind =
        if account.auth_kind == AuthKind::Oauth { AuthKind::Bearer } else { account.auth_kind };
    let pasting = |weight| (system::credential(&form, kind, false), button(weight, t!("save")));
    if account.auth_kind != AuthKind::Oauth {
        return form.wrap(pasting(Weight::Primary));
    }
    let signing_in = Form::new(format!("{path}/sign-in"))
        .wrap(checking_button(Weight::Primary, t!("account-sign-in")));
    (signing_in, form.folded(t!("account-paste"), pasting(Weight::Plain))).into_html()
}

async fn paste(visit: Visit, Path(slug): Path<String>) -> Answer {
    let kind = visit.read_account(&slug).await?.auth_kind;
    let blank = Flaw::Required.at(system::credential_key(kind).unwrap_or("credentials"));
    let credentials = system::typed_credentials(&visit.typed, kind).ok_or(blank)?;
    visit.set_account(&slug, body!(SetAccount { credentials })).await?;
    done("done-account")
}

async fn sign_in(visit: Visit, Path(slug): Path<String>) -> Answer {
    oauth::leave(visit.begin_account_oauth(&slug).await?, &path(&slug))
}

async fn remove(visit: Visit, Path(slug): Path<String>) -> Answer {
    visit.remove_account(&slug).await?;
    done_at(OWN_PAGE, "done-account-removed")
}

fn path(slug: &str) -> String {
    format!("/me/accounts/{slug}")
}

impl State for AccountStatus {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::Missing => (Tone::Wait, Icon::Key),
            Self::Untried => (Tone::Plain, Icon::Ring),
            Self::Connected => (Tone::Ok, Icon::Check),
            Self::Lapsed => (Tone::Bad, Icon::Alert),
        }
    }
}
