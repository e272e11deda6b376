//! Properties of the door over random configurations.

mod conditions;
mod forced;
mod naive;
mod random;
mod scopes;

use bawwab_model::{AgentId, Effect, ManifestChoice, Principal};
use chrono::DateTime;
use proptest::{
    prelude::*,
    test_runner::{Config as Runs, RngSeed},
};
use serde_json::{Value, from_value, json};

use self::random::{ADDED, BUILTINS, NAMES, SLUGS, id, parts};
use crate::{Among, Config, Parts, Rules, uses};

fn agent() -> AgentId {
    from_value(id("agt_1")).unwrap()
}

fn principal() -> Principal {
    let tenant = from_value(id("ten_1")).unwrap();
    Principal { tenant, agent_id: agent(), project_id: None, user_id: None }
}

fn config(parts: &Parts) -> Config {
    Config::new(parts.clone())
}

fn with_manifest(parts: &Parts, manifest: Value) -> Parts {
    let mut parts = parts.clone();
    parts.agents[0].published = from_value(json!({"version": 2, "manifest": manifest})).unwrap();
    parts
}

/// The configuration once the agent uses the connector `a`, and the plan that led there.
fn using_a(parts: &Parts, override_denies: bool) -> (Parts, uses::Plan) {
    let connector = &parts.connectors[0].connector;
    let plan = uses::plan(&config(parts), agent(), connector, override_denies).unwrap();
    let mut after = parts.clone();

    after.grants.extend(plan.grants.iter().map(|new| new.clone().made_at(DateTime::UNIX_EPOCH)));
    (after, plan)
}

fn effect(parts: &Parts, slug: &str, name: &str) -> Option<Effect> {
    naive::grant(parts, slug, name).map(|grant| grant.effect)
}

fn reviewed_tools() -> impl Iterator<Item = (&'static str, &'static str)> {
    SLUGS.into_iter().flat_map(|slug| NAMES.map(|name| (slug, name)))
}

fn all_tools() -> impl Iterator<Item = (&'static str, &'static str)> {
    reviewed_tools().chain(SLUGS.map(|slug| (slug, ADDED)))
}

proptest! {
    #![proptest_config(Runs { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Runs::default() })]

    #[test]
    fn the_door_agrees_with_a_naive_one(parts in parts()) {
        let config = config(&parts);
        for (slug, name) in all_tools() {
            let verdict = config.permit(principal(), &format!("{slug}.{name}"));
            if let Ok(permitted) = &verdict {
                prop_assert_eq!(permitted.grant_id(), naive::grant(&parts, slug, name).unwrap().id);
            }
            let verdict = verdict.map(|tool| (tool.connection_id(), tool.requirements().to_vec()));
            let verdict = verdict.map_err(|refusal| refusal.code);
            prop_assert_eq!(verdict, naive::door(&parts, slug, name), "{}.{}", slug, name);
        }
        for builtin in BUILTINS {
            let is_permitted = config.permit_builtin(principal(), builtin).is_ok();
            prop_assert_eq!(is_permitted, naive::has_builtin(&parts, builtin), "{}", builtin);
        }
    }

    #[test]
    fn the_tools_listed_are_exactly_those_that_pass_the_checks_from_grant_to_scope(parts in parts()) {
        let (mut passing, mut any_waits) = (Vec::new(), false);
        for (slug, name) in all_tools() {
            if let Ok((_, requirements)) = naive::door(&parts, slug, name) {
                passing.push(format!("{slug}.{name}"));
                any_waits |= !requirements.is_empty();
            }
        }
        passing.sort();
        let builtins = BUILTINS.into_iter().filter(|builtin| naive::has_builtin(&parts, *builtin));
        passing.extend(builtins.map(|builtin| builtin.to_string()));

        let config = config(&parts);
        let offered = config.offer(principal(), None).into_iter().map(|tool| tool.definition.name);
        let (wait, offered): (Vec<String>, Vec<String>) =
            offered.partition(|name| name == "approval.wait");
        prop_assert_eq!(&offered, &passing);
        prop_assert_eq!(wait.len(), usize::from(any_waits));
        let explained = config.effective_config(principal(), ManifestChoice::Published, Among::All).unwrap();
        let explained: Vec<String> = explained.tools.into_iter().map(|tool| tool.name).collect();
        prop_assert_eq!(&explained, &passing);
        let related = config.effective_config(principal(), ManifestChoice::Published, Among::Related);
        prop_assert_eq!(Vec::from_iter(related.unwrap().tools.into_iter().map(|it| it.name)), passing);
    }

    #[test]
    fn an_agent_that_uses_a_connector_is_in_its_reach(parts in parts()) {
        let config = config(&parts);
        for slug in parts.connectors.iter().map(|it| &it.connector.slug) {
            let is_in_reach = config.agents_in_reach_of(slug).iter().any(|it| it.id == agent());
            prop_assert!(is_in_reach || uses::tools(&config, agent(), slug).is_empty());
        }
    }

    #[test]
    fn a_changed_agent_is_found_as_a_new_one_would_be(old in parts(), parts in parts()) {
        let (mut changed, new) = (config(&parts), config(&parts));
        for from in [&old, &parts] {
            let grants = from.grants.iter().filter(|it| it.agent_id == Some(agent()));
            let policies = from.policies.iter().filter(|it| it.agent_id == Some(agent()));
            let rules = Rules::new(grants.cloned().collect(), policies.cloned().collect());
            changed.put_agent(from.agents[0].clone(), rules, from.engagements.clone());
        }

        for state in &parts.connectors {
            prop_assert_eq!(json!(changed.mentions(state)), json!(new.mentions(state)));
            let slug = &state.connector.slug;
            prop_assert_eq!(changed.agents_in_reach_of(slug), new.agents_in_reach_of(slug));
        }
    }

    #[test]
    fn the_order_of_rules_never_matters(parts in parts(), turn in 0..12_usize) {
        fn reorder<T>(rules: &mut [T], turn: usize) {
            rules.reverse();
            rules.rotate_left(turn % rules.len().max(1));
        }
        let mut reordered = parts.clone();
        let manifest = &mut reordered.agents[0].published.as_mut().unwrap().manifest;
        reorder(&mut manifest.tools.allow, turn);
        reorder(&mut manifest.tools.builtin, turn);
        reorder(&mut manifest.hitl.rules, turn);
        for node in &mut reordered.nodes {
            reorder(&mut node.hitl_rules, turn);
        }
        reorder(&mut reordered.nodes, turn);
        reorder(&mut reordered.hitl_rules, turn);
        reorder(&mut reordered.grants, turn);
        reorder(&mut reordered.policies, turn);
        reorder(&mut reordered.connectors, turn);
        reorder(&mut reordered.connectors[0].connections, turn);
        let explain = |parts: &Parts| json!(config(parts).effective_config(principal(), ManifestChoice::Published, Among::All));
        prop_assert_eq!(explain(&parts), explain(&reordered));
    }

    #[test]
    fn an_agent_escapes_a_deny_exactly_when_it_gets_one_of_its_tools(parts in parts()) {
        let config = config(&parts);
        for grant in &parts.grants {
            let mut tools = config.listings().into_iter();
            let gets_one = tools.any(|it| naive::escapes(&parts, grant, &it.owner.connector.slug, &it.name));
            let is_named = config.escaping(grant, usize::MAX).iter().any(|it| it.id == agent());
            prop_assert_eq!(is_named, gets_one, "{:?}", grant);
        }
    }

    #[test]
    fn a_manifest_never_widens(parts in parts()) {
        let silent = json!({"tools": {"allow": ["*"]}, "hitl": {"default": "auto"}});
        let silent = config(&with_manifest(&parts, silent));
        for tool in config(&parts).permitted(principal()) {
            let without = silent.permit(principal(), tool.full_name()).unwrap();
            prop_assert_eq!(tool.connection_id(), without.connection_id());
            prop_assert!(without.requirements().iter().all(|asked| tool.requirements().contains(asked)));
        }
    }

    #[test]
    fn switching_a_connection_off_never_makes_a_tool_look_dropped(parts in parts()) {
        let before = &parts.connectors[0];
        let checked = before.connections[0].connection.id;
        let mut after = before.clone();
        for other in &mut after.connections[1..] {
            other.connection.enabled = false;
        }
        for tool in &before.tools {
            prop_assert_eq!(after.drift_of(tool, checked), before.drift_of(tool, checked));
        }
    }

    #[test]
    fn using_a_connector_lifts_no_deny_and_opens_no_other(parts in parts()) {
        let (after, plan) = using_a(&parts, false);

        for (slug, name) in reviewed_tools() {
            let is_allowed = effect(&after, slug, name) == Some(Effect::Allow);
            match (slug, effect(&parts, slug, name)) {
                (_, Some(Effect::Deny)) | ("b", None) => prop_assert!(!is_allowed),
                ("a", None) if plan.inherited_denies.is_empty() => prop_assert!(is_allowed),
                _ => {}
            }
        }
        let unforeseen = naive::grant(&parts, "a", "o.later");
        if unforeseen.is_some_and(|it| it.effect == Effect::Deny && it.agent_id.is_none()) {
            prop_assert_eq!(effect(&after, "a", "o.later"), Some(Effect::Deny));
        }
    }

    #[test]
    fn a_deny_that_comes_after_using_a_connector_decides_as_if_it_came_before(parts in parts()) {
        let mut before = parts.clone();
        before.grants.retain(|grant| grant.effect == Effect::Allow);
        let (mut after, _) = using_a(&before, false);
        after.grants.extend(parts.grants.iter().filter(|it| it.effect == Effect::Deny).cloned());
        for name in NAMES {
            let is_denied = effect(&parts, "a", name) == Some(Effect::Deny);
            prop_assert_eq!(effect(&after, "a", name) == Some(Effect::Deny), is_denied, "{}", name);
        }
    }


#[test]
    fn overriding_beats_every_inherited_deny_also_after_an_allow_that_yields(parts in parts()) {
        let mut fresh = parts;
        fresh.grants.retain(|grant| grant.agent_id.is_none() || grant.effect == Effect::Allow);
        let (used, _) = using_a(&fresh, false);
        for before in [&fresh, &used] {
            let (after, _) = using_a(before, true);
            for name in NAMES {
                prop_assert_eq!(effect(&after, "a", name), Some(Effect::Allow), "{}", name);
                prop_assert_eq!(effect(&after, "b", name), effect(&fresh, "b", name), "{}", name);
            }
        }
    }

    #[test]
    fn overriding_keeps_the_denies_that_are_the_agents_alone(parts in parts()) {
        let (after, _) = using_a(&parts, true);

        for (slug, name) in reviewed_tools() {
            let own = naive::grant(&parts, slug, name).filter(|grant| grant.agent_id.is_some());
            if own.is_some_and(|own| own.effect == Effect::Deny ) {
                prop_assert_eq!(effect(&after, slug, name), Some(Effect::Deny), "{}.{}", slug, name);
            }
        }
    }
}
