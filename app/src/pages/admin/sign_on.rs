//! Single sign-on: the provider, and the roles that its groups give.

use super::Tab;
use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new().route("/admin/sign-on", post(save)).route("/admin/sign-on/delete", post(delete))
}

pub async fn page(visit: &Visit) -> Answer {
    let report: SignOnReport = visit.read_sign_on().await?;
    show(move || {
        let register = (soft(t!("sign-on-register-note")), copyable(&report.redirect_uri));
        let off = report.sign_on.is_some().then(|| {
            let question = paragraph(t!("sign-on-delete-question"));
            pad(row(Form::new("/admin/sign-on/delete").confirmed(t!("sign-on-delete"), question)))
        });
        let provider = card(t!("sign-on-provider"), (pad(form(report.sign_on.as_ref())), off));
        Tab::SignOn.sheet((card(t!("sign-on-register"), pad(register)), provider, provisioning()))
    })
}

fn provisioning() -> Html {
    let keys = row(button_link(Tab::Keys.address(), Tab::Keys.title()));
    card(
        t!("scim"),
        pad((soft(say!("scim-note")), copyable(&visit().public_url.link("/scim/v2")), keys)),
    )
}

fn form(now: Option<&SignOn>) -> Html {
    let form = Form::editing("/admin/sign-on", now.map_or(0, |it| it.version));
    let secret = match now {
        Some(_) => form.field("client_secret").label("sign-on-new-secret").optional(),
        None => form.field("client_secret").label("oauth-client-secret"),
    };
    let id = form.field("client_id").label("oauth-client-id").values(now.map(|it| &it.client_id));
    let scopes = now.map(|it| spaced(&it.scopes));
    let scopes = form.field("scopes").label("sign-on-scopes").values(scopes).optional();
    let claim = now.map_or(SignOn::GROUPS_CLAIM, |it| &*it.groups_claim);
    let claim = form.field("groups_claim").label("sign-on-claim").value(claim);
    let lines = now.into_iter().flat_map(|it| &it.group_roles).map(line);
    // It cannot be turned off before someone has signed on.
    let passwords = match now {
        Some(it) => form.field("passwords").label("sign-on-passwords").value(it.passwords).check(),
        None => hidden("passwords", true),
    };
    form.wrap((
        form.field("issuer").label("sign-on-issuer").values(now.map(|it| &it.issuer)).code(),
        columns((id.code(), secret.secret("new-password"))),
        columns((scopes.code(), claim.code())),
        form.field("group_roles").label("sign-on-groups").values(lines).optional().lines(),
        form.field("domains")
            .label("sign-on-domains")
            .values(now.into_iter().flat_map(|it| &it.domains))
            .optional()
            .lines(),
        passwords,
        checking_button(Weight::Primary, t!("save")),
    ))
}

fn spaced(words: &[Name]) -> String {
    words.iter().map(|word| &**word).collect::<Vec<&str>>().join(" ")
}

fn line(GroupRoles { group, roles }: &GroupRoles) -> String {
    let roles: Vec<&str> = roles.0.iter().map(|role| &**role).collect();
    let roles = if roles.is_empty() { Role::MEMBER.to_owned() } else { roles.join(", ") };
    format!("{group} = {roles}")
}

/// The last `=` parts a line, since a directory's group is often called `cn=…`.
fn group_roles(typed: &Params) -> Result<Vec<Body<GroupRoles>>, FieldError> {
    let read = |line: &str| -> Result<Body<GroupRoles>, FieldError> {
        let unread = || FieldError::invalid("group_roles", "needs `group = roles` on each line");
        let (group, roles) = line.rsplit_once('=').ok_or_else(unread)?;
        let roles: Vec<&str> = parted(roles).collect();
        Ok(body!(GroupRoles { group, roles }))
    };
    typed.lines("group_roles").into_iter().map(read).collect()
}

async fn save(visit: Visit) -> Answer {
    let typed = &visit.typed;
    let (scopes, group_roles) = (Vec::from_iter(parted(typed.get("scopes"))), group_roles(typed)?);
    let body = body!(SetSignOn {
        issuer: typed.get("issuer"),
        client_id: typed.get("client_id"),
        client_secret: typed.given("client_secret"),
        scopes,
        groups_claim: typed.given("groups_claim"),
        group_roles,
        domains: typed.lines("domains"),
        passwords: typed.has("passwords"),
    });
    visit.set_sign_on(body).if_match(visit.seen()).await?;
    done("done-saved")
}

async fn delete(visit: Visit) -> Answer {
    visit.delete_sign_on().await?;
    done("done-sign-on-deleted")
}

#[cfg(test)]
mod tests {
    use super::{Params, group_roles, json};

    #[test]
    fn a_group_may_have_equals_signs_and_commas_in_its_name() {
        let typed = Params::default().and("group_roles", "cn=ops,dc=acme=admin، finance\n\nall=");
        let expected = [
            json!({"group": "cn=ops,dc=acme", "roles": ["admin", "finance"]}),
            json!({"group": "all", "roles": []}),
        ];
        assert_eq!(json!(group_roles(&typed).unwrap()), json!(expected));
        assert!(group_roles(&Params::default().and("group_roles", "staff")).is_err());
    }
}
