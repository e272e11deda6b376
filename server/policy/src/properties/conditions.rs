//! Conditions and standing approvals agree with the naive ones, on random calls.

use std::collections::HashMap;

use bawwab_model::{Amount, Condition, Destination, StandingApproval};
use chrono::DateTime;
use proptest::{
    collection::vec,
    option,
    prelude::*,
    sample::select,
    test_runner::{Config as Runs, RngSeed},
};
use serde_json::{Value, from_value, json};

use super::{
    config, naive, principal,
    random::{PLACES, id, parts},
    reviewed_tools,
};
use crate::{Authorized, Config, Gated, Request};

fn conditions() -> impl Strategy<Value = Vec<Condition>> {
    let on_numbers = (select(&["=", "!=", "<", "<=", ">", ">="][..]), 0..4);
    let on_texts = (select(&["=", "!=", "starts_with", "ends_with"][..]), select(&["a", "ab"][..]));
    let one = prop_oneof![
        3 => on_numbers.prop_map(|(op, value)| json!({"argument": "amount", "op": op, "value": value})),
        1 => vec(0..4, 1..3).prop_map(|list| json!({"argument": "amount", "op": "in", "value": list})),
        2 => on_texts.prop_map(|(op, value)| json!({"argument": "customer", "op": op, "value": value})),
    ];
    vec(one.prop_map(|it| from_value(it).unwrap()), 0..3)
}

fn arguments() -> impl Strategy<Value = Value> {
    let amount = prop_oneof![8 => (-1..5).prop_map(Value::from), 1 => Just(json!("2"))];
    let customer =
        select(vec![json!("a"), json!("A"), json!("ab"), json!("b"), json!("7"), json!(7)]);
    (option::weighted(0.9, amount), option::weighted(0.9, customer)).prop_map(
        |(amount, customer)| {
            let given = [("amount", amount), ("customer", customer)].into_iter();
            given.filter_map(|(name, value)| Some((name, value?))).collect()
        },
    )
}

fn standing() -> impl Strategy<Value = StandingApproval> {
    let subject = select(&PLACES[..]).prop_filter("it has a subject", |it| *it != "tenant");
    let budget = (any::<bool>(), 1..12, option::of(1..6));
    (subject, conditions(), budget).prop_map(|(subject, when, (sums, max, max_each))| {
        let budget = json!({
            "sum": sums.then_some("amount"), "max": max,
            "per": max_each.map(|_| "customer"), "max_each": max_each,
        });
        let level = if subject.starts_with("agt") { "agent_id" } else { "node_id" };
        let fields = json!({
            "id": id("sta_1"), "status": "active", "tool": "", "fingerprint": "", level: id(subject),
            "when": when, "budget": budget, "givers": [], "calls": 0,
            "created_at": DateTime::UNIX_EPOCH, "expires_at": DateTime::UNIX_EPOCH,
        });
        from_value(fields).unwrap()
    })
}

fn gated(config: &Config, tool: &str, arguments: &Value) -> Option<Gated> {
    let Ok(Authorized::Tool(tool)) = config.authorize(Request::new(principal(), tool), None) else {
        return None;
    };
    Some(tool.clear(arguments.as_object().unwrap().clone(), || true).unwrap())
}

proptest! {
    #![proptest_config(Runs { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Runs::default() })]

    #[test]
    fn a_call_waits_for_what_the_naive_door_says(
        mut parts in parts(), whens in vec(conditions(), 4), calls in vec(arguments(), 6),
    ) {
        parts.policies.iter_mut().zip(whens).for_each(|(policy, when)| policy.when = when);
        let config = config(&parts);
        for ((slug, name), arguments) in reviewed_tools().flat_map(|tool| calls.iter().map(move |it| (tool, it))) {
            let expected = naive::door(&parts, slug, name).ok().map(|(_, all)| naive::waits_for(all, arguments));
            let gated = gated(&config, &format!("{slug}.{name}"), arguments);
            prop_assert_eq!(gated.as_ref().map(|it| matches!(it, Gated::Run(_))), expected.as_ref().map(Vec::is_empty));
            prop_assert_eq!(gated.map(|it| it.call().permitted.requirements().to_vec()), expected);
        }
    }

    #[test]
    fn a_standing_approval_lets_through_what_the_naive_one_does(
        parts in parts(), mut standing in standing(), calls in vec(arguments(), 20),
    ) {
        let config = config(&parts);
        for tool in config.permitted(principal()).iter().filter(|it| it.always_waits()) {
            standing.tool = tool.full_name().to_owned();
            standing.destinations = vec![Destination { connection_id: tool.connection_id(), digest: tool.destination(), credential_set_at: None }];
            let (mut earlier, mut total, mut each) = (Vec::new(), Amount::default(), HashMap::<_, Amount>::new());
            for arguments in &calls {
                let Some(Gated::Hold(held)) = gated(&config, &standing.tool, arguments) else { unreachable!() };
                let charge = config.charge(&standing, principal(), None, &held);
                let charge = charge.filter(|it| it.fits(&standing.budget, &total, each.entry(it.per.clone()).or_default()));
                let expected = naive::charge(&standing, arguments, &earlier);
                prop_assert_eq!(charge.as_ref().map(|it| it.amount.to_string()), expected.as_ref().map(|it| it.0.to_string()), "{}", arguments);
                earlier.extend(expected);
                if let Some(charge) = charge {
                    total = &total + &charge.amount;
                    each.entry(charge.per).and_modify(|spent| *spent = &*spent + &charge.amount);
                }
            }
        }
    }
}
