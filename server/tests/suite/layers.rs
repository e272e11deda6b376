//! The gateway's modules are layers: each uses only those that `lib.rs` lists before it. In the
//! other crates, no module's imports lead back to it.

use std::{collections::BTreeMap, fs, path::Path};

/// The text of a module and of all the modules in it, without their unit tests.
fn source_of(path: &Path) -> String {
    let own = fs::read_to_string(path.with_extension("rs")).unwrap_or_default();
    let entries = fs::read_dir(path).into_iter().flatten();
    let inner: String = entries.map(|entry| source_of(&entry.unwrap().path())).collect();
    own.split("#[cfg(test)]\nmod tests").next().unwrap().to_owned() + &inner
}

/// The first name of each path that starts at `crate`, in a list or not.
fn roots_used(source: &str) -> Vec<String> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code: String = code.flat_map(str::split_whitespace).collect();
    let name = |path: &str| {
        path.split(|it: char| it != '_' && !it.is_alphanumeric()).next().unwrap().to_owned()
    };
    let mut roots = Vec::new();
    for path in code.split("crate::").skip(1) {
        roots.push(name(path));
        let mut depth = 0;
        for (at, sign) in path.char_indices() {
            depth += i32::from(sign == '{') - i32::from(sign == '}');
            match (depth, sign) {
                (0, _) => break,
                (1, '{' | ',') => roots.push(name(path.split_at(at + 1).1)),
                _ => {}
            }
        }
    }
    roots.retain(|root| !root.is_empty());
    roots
}

fn modules_of(folder: &Path) -> Vec<String> {
    let lib = source_of(&folder.join("lib"));
    let declared =
        lib.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
    declared.map(|name| name.trim_end_matches(';').to_owned()).collect()
}

#[test]
fn every_form_of_import_is_found() {
    let source = "use crate::a::B;\nuse crate::{c::{d, e}, F};\nfn g() { crate::h::i() }";
    assert_eq!(roots_used(source), ["a", "c", "F", "h"]);
}

#[test]
fn each_module_of_the_gateway_uses_only_those_before_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("gateway/src");
    let modules = modules_of(&folder);
    assert!(modules.iter().any(|it| it == "door"));
    for (index, module) in modules.iter().enumerate() {
        for root in roots_used(&source_of(&folder.join(module))) {
            assert!(modules[..=index].contains(&root), "`{module}` uses `crate::{root}`");
        }
    }
}

#[test]
fn no_two_modules_of_a_crate_import_each_other() {
    for name in "model policy store connectors http mcp api client . ../app".split(' ') {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(name).join("src");
        let uses = |module: String| {
            let mut used = roots_used(&source_of(&folder.join(&module)));
            used.retain(|root| *root != module);
            (module, used)
        };
        let mut left: BTreeMap<_, _> = modules_of(&folder).into_iter().map(uses).collect();
        assert!(left.len() > 1, "{name}");
        while let Some((lowest, _)) =
            left.iter().find(|(_, used)| !used.iter().any(|it| left.contains_key(it)))
        {
            left.remove(&lowest.clone());
        }
        assert!(left.is_empty(), "`{name}` has a cycle among {:?}", left.keys());
    }
}
