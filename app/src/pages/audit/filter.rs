//! Narrowing the log by kind, actor, target and day.

use crate::{pages::prelude::*, translate::keys_after};

/// The page's query as the API takes it.
pub fn asked(query: &Params) -> Params {
    query.only(&["action", "actor_id", "target", "since", "until"]).with_whole_days()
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
