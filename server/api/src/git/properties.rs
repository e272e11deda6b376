//! Properties of the push parser, over random pushes and random damage to them.

use bawwab_model::{Code, Push, RefUpdate};
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config as Runs, RngSeed},
};

use super::commands::{Commands, LARGEST_SECTION};

fn packet(line: &str) -> String {
    format!("{:04x}{line}", line.len() + 4)
}

/// A push, and its command section as a client might write it.
fn pushes() -> impl Strategy<Value = (Push, Vec<u8>)> {
    let name = "refs/(heads|tags)/[a-cب]{1,3}(/[a-c]{1,3})?";
    let update = (name, "[0a]{64}", "[0b]{64}");
    let shape = (select(vec![40_usize, 64]), 0..3_usize, select(vec!["", "\n"]), any::<bool>());
    (vec(update, 1..5), shape).prop_map(|(updates, (digits, shallows, end, has_options))| {
        let id = |hex: String| format!("{hex:.digits$}");
        let update =
            |(name, old, new)| RefUpdate { name, old: id(old), new: id(new), forced: false };
        let updates: Vec<RefUpdate> = updates.into_iter().map(update).collect();
        let mut section = packet(&format!("shallow {}{end}", "c".repeat(digits))).repeat(shallows);
        let mut asks = if has_options { "\0 push-options atomic" } else { "\0 atomic" };
        for RefUpdate { name, old, new, .. } in &updates {
            section += &packet(&format!("{old} {new} {name}{}{end}", std::mem::take(&mut asks)));
        }
        (Push { updates, has_options, is_signed: false }, (section + "0000").into_bytes())
    })
}

/// The commands that a lenient host would act on, each as `<old> <new> <ref>`.
fn as_a_host_reads(mut bytes: &[u8]) -> Vec<String> {
    let mut commands = Vec::new();
    while !bytes.starts_with(b"0000") {
        let length = usize::from_str_radix(str::from_utf8(&bytes[..4]).unwrap(), 16).unwrap();
        let line = String::from_utf8_lossy(&bytes[4..length]);
        commands.push(line.split('\0').next().unwrap().trim_end_matches('\n').to_owned());
        bytes = &bytes[length..];
    }
    commands.retain(|line| !line.starts_with("shallow "));
    commands
}

proptest! {
    #![proptest_config(Runs { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Runs::default() })]

    #[test]
    fn a_push_reads_the_same_however_it_is_cut_and_whatever_follows(
        (push, section) in pushes(),
        pack in vec(any::<u8>(), 0..50),
        step in 1..200_usize,
    ) {
        let mut commands = Commands::default();
        for end in (0..section.len()).step_by(step) {
            prop_assert_eq!(commands.read(&section[..end]), Ok(false));
        }
        prop_assert_eq!(commands.read(&[section, pack].concat()), Ok(true));
        prop_assert_eq!(commands.push, push);
    }

    #[test]
    fn a_damaged_push_that_passes_has_no_command_that_was_not_seen(
        (_, mut section) in pushes(),
        damage in vec((any::<Index>(), select(b"\0\n /.01aA+\xff".to_vec())), 1..3),
    ) {
        for (place, byte) in damage {
            *place.get_mut(&mut section) = byte;
        }
        let mut commands = Commands::default();
        if commands.read(&section) == Ok(true) {
            let seen = commands.push.updates.iter().map(|it| [&*it.old, &*it.new, &*it.name].join(" "));
            prop_assert_eq!(seen.collect::<Vec<_>>(), as_a_host_reads(&section));
        }
    }

    #[test]
    fn noise_is_never_a_command(noise in vec(any::<u8>(), 0..200)) {
        let length = format!("{:04x}", noise.len() + 4);
        let section = [length.as_bytes(), &noise[..], &b"0000"[..]].concat();
        prop_assert!(Commands::default().read(&section).is_err());
    }
}

#[test]
fn a_certificate_is_noticed_with_its_refs() {
    let command = format!("{0} {0} refs/heads/agent/x\n", "a".repeat(40));
    let lines =
        ["push-cert\0 side-band-64k", "nonce 1\n", "\n", command.as_str(), "push-cert-end\n"];
    let mut commands = Commands::default();
    assert_eq!(commands.read((lines.map(packet).concat() + "0000").as_bytes()), Ok(true));
    assert!(commands.push.is_signed && commands.uses_side_band);
    assert_eq!(commands.push.updates.len(), 1);
}

#[test]
fn commands_without_end_are_cut_off() {
    let line = packet(&format!("shallow {}", "a".repeat(40)));
    let section = line.repeat(LARGEST_SECTION / line.len() + 1);
    let refusal = Commands::default().read(section.as_bytes()).unwrap_err();
    assert_eq!(refusal.code, Code::BodyTooLarge);
}

#[test]
fn a_fuzzed_push_that_passes_has_the_commands_that_a_host_reads() {
    let ids = format!("{} {}", "0".repeat(40), "a".repeat(40));
    let lines = [
        format!("shallow {}\n", "c".repeat(40)),
        format!("{ids} refs/heads/a\0 atomic"),
        format!("{ids} refs/tags/b\n"),
    ];
    // Framed after the damage, which would otherwise seldom get past the lengths.
    bawwab_fuzz::texts(&[lines.join("|")], |lines| {
        let section = lines.split('|').map(packet).collect::<String>() + "0000";
        let mut commands = Commands::default();
        if commands.read(section.as_bytes()) == Ok(true) {
            let seen =
                commands.push.updates.iter().map(|it| [&*it.old, &*it.new, &*it.name].join(" "));
            assert_eq!(seen.collect::<Vec<_>>(), as_a_host_reads(section.as_bytes()));
        }
    });
}
