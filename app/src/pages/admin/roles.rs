//! The roles of a user or an API key: a box for each of Bawwab's, and a line for the tenant's own.

use crate::pages::prelude::*;

const OFFERED: [&str; 2] = [Role::APPROVER, Role::ADMIN];

pub fn badges(roles: &Roles) -> Vec<Html> {
    let own = own(roles).into_iter().map(|role| badge(Tone::Plain, Icon::Dot, name(role)));
    let held = OFFERED.into_iter().filter(|role| roles.has(role));
    let held = held.map(|role| badge(Tone::Plain, Icon::Key, t!(format!("user-role-{role}"))));
    let all: Vec<Html> = held.chain(own).collect();
    if all.is_empty() { vec![badge(Tone::Plain, Icon::Ring, t!("user-role-member"))] } else { all }
}

/// `label` is the message over the boxes.
pub fn controls(form: &Form, label: &str, roles: &Roles) -> Html {
    let boxes = OFFERED.map(|role| (role.to_owned(), t!(format!("user-role-{role}.choice"))));
    let boxes = form.field("roles").label(label).values(&roles.0).checks(boxes.to_vec());
    let line = form.field("own_roles").label("user-own-roles").optional();
    (boxes, line.value(own(roles).join(", ")).code()).into_html()
}

pub fn typed(typed: &Params) -> Result<Roles, FieldError> {
    let own = parted(typed.get("own_roles"));
    let roles = typed.all("roles").into_iter().chain(own).map(str::parse::<Role>);
    roles.collect::<Result<_, Flaw>>().map(Roles).map_err(|flaw| flaw.at("own_roles"))
}

fn own(roles: &Roles) -> Vec<&str> {
    let all = roles.0.iter().map(|role| &**role);
    all.filter(|role| *role != Role::MEMBER && !OFFERED.contains(role)).collect()
}

#[cfg(test)]
mod tests {
    use super::{Params, own, typed};

    #[test]
    fn the_tenants_own_roles_are_parted_by_either_comma_or_a_space() {
        let sent = Params::default().and("roles", "admin").and("own_roles", "Finance، legal,hr ");
        let roles = typed(&sent).unwrap();
        assert!(roles.is_admin());
        assert_eq!(own(&roles), ["finance", "hr", "legal"]);
    }
}
