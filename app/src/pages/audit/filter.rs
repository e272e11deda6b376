//! Narrowing the log by kind, actor, target and day.

use chrono::NaiveDate;

use crate::{pages::prelude::*, translate::keys_after};

/// The page's query as the API takes it. People pick days, and both days are included.
pub fn asked(query: &Params) -> Params {
    let mut asked = query.only(&["action", "actor_id", "target"]);
    for (bound, time) in [("since", "00:00:00"), ("until", "23:59:59.999999")] {
        if let Some(day) = query.parsed::<NaiveDate>(bound) {
            asked = asked.and(bound, format!("{day}T{time}Z"));
        }
    }
    asked
}

pub fn form(users: &[User], directory: &Directory) -> Html {
    let (form, query) = (Form::filter(), visit().query.clone());
    let is_filtered = !asked(&query).0.is_empty();
    let controls = (
        form.field("action").label("audit-kind").select(kinds()),
        form.field("actor_id").label("audit-actor").select(actors(users, directory)),
        form.field("since").label("audit-since").optional().date(),
        form.field("until").label("audit-until").optional().date(),
        button(Weight::Plain, t!("filter")),
        is_filtered.then(|| button_link("/audit", t!("clear-filters"))),
    );
    // A link sets it, since nobody types an id.
    let target =
        query.given("target").map(|id| (hidden("target", id), soft(t!("audit-one-target"))));
    form.wrap((inline(controls), target))
}

fn kinds() -> Vec<Choice> {
    let kind = |noun: &str| (noun.to_owned(), t!(format!("audit-on-{noun}")));
    let mut kinds: Vec<Choice> = keys_after("audit-on-").iter().map(|noun| kind(noun)).collect();
    kinds.sort_by(|(_, one), (_, other)| one.cmp(other));
    or_none(t!("audit-any-kind"), kinds)
}

fn actors(users: &[User], directory: &Directory) -> Vec<Choice> {
    let people = users.iter().map(|user| (user.id.to_string(), plain(&user.email)));
    or_none(t!("audit-any-actor"), people.chain(directory.agent_choices()).collect())
}

#[cfg(test)]
mod tests {
    use super::{Params, asked};

    #[test]
    fn a_range_of_one_day_covers_all_of_it() {
        let asked = asked(&Params::parse(b"since=2026-03-01&until=2026-03-01"));
        assert_eq!(asked.get("since"), "2026-03-01T00:00:00Z");
        assert_eq!(asked.get("until"), "2026-03-01T23:59:59.999999Z");
    }
}
