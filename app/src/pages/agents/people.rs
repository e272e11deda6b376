//! Who may use an agent, and choosing one of them to see it as.

use crate::pages::prelude::*;

pub fn field(form: &Form, people: Option<&People>) -> Html {
    let roles: Vec<&str> = people.iter().flat_map(|it| &it.roles.0).map(|role| &**role).collect();
    form.field("people").label("agent-people").value(roles.join(", ")).optional().code()
}

/// `None` for a blank field, which makes a service agent.
pub fn typed(typed: &Params) -> Option<Body<People>> {
    typed.given("people").map(|line| body!(People { roles: Vec::from_iter(parted(line)) }))
}

/// Lists the active users whom an agent admits.
pub async fn admitted(visit: &Visit, agent: &Agent) -> Result<Vec<User>, Problem> {
    if agent.people.is_none() {
        return Ok(Vec::new());
    }
    let mut users: Vec<User> = visit.list_users().all().await?;
    users.retain(|user| user.is_active() && agent.admits(&user.roles));
    Ok(users)
}

/// The choice of a person, unless there is none to choose.
pub fn picker(form: &Form, users: &[User], blank: String) -> Option<Html> {
    (!users.is_empty())
        .then(|| form.field("user_id").label("person").select(or_none(blank, user_choices(users))))
}
