//! Keeps a stdio server from Bawwab's own files and memory, with Landlock.

use std::{io, path::PathBuf};

use tokio::process::{Child, Command};

const ADVICE: &str = "declare it with `\"sandbox\": false` to run it all the same";

#[cfg(not(target_os = "linux"))]
pub fn spawn(_: Command, _: &[PathBuf]) -> io::Result<Child> {
    Err(io::Error::other(format!("only Linux can confine it; {ADVICE}")))
}

/// Starts `command` in the sandbox. Landlock binds a thread and whatever that starts, so this uses
/// a thread of its own.
#[cfg(target_os = "linux")]
pub fn spawn(mut command: Command, hidden: &[PathBuf]) -> io::Result<Child> {
    let runtime = tokio::runtime::Handle::current();
    let confined = move || {
        linux::confine_thread(hidden).map_err(|why| {
            io::Error::other(format!("this system cannot confine it ({why}); {ADVICE}"))
        })?;
        let _in_runtime = runtime.enter();
        command.spawn()
    };
    let spawned = std::thread::scope(|scope| scope.spawn(confined).join());
    spawned.map_err(|_| io::Error::other("its sandbox could not be made"))?
}

#[cfg(target_os = "linux")]
mod linux {
    use std::{
        error::Error,
        fs,
        path::{Path, PathBuf},
    };

    use landlock::{
        ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
        Scope, path_beneath_rules,
    };
    use rustix::{
        process::{DumpableBehavior, set_dumpable_behavior},
        thread::{CapabilitySet, CapabilitySets, set_capabilities},
    };

    /// That of Linux 6.2. Before it, any file could be truncated.
    const LEAST: ABI = ABI::V3;

    pub fn confine_thread(hidden: &[PathBuf]) -> Result<(), Box<dyn Error>> {
        // This thread is in the sandbox too, and while it lives it would lend Bawwab's memory.
        set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        let hidden: Vec<PathBuf> =
            hidden.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let mut open = Vec::new();
        all_but(Path::new("/"), &hidden, &mut open);
        Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::from_all(LEAST))?
            .set_compatibility(CompatLevel::BestEffort)
            .scope(Scope::Signal)?
            .create()?
            .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
            .add_rules(path_beneath_rules(open, AccessFs::from_all(LEAST)))?
            .restrict_self()?;
        // Some of root's capabilities open another process's environment in spite of Landlock.
        let none = CapabilitySet::empty();
        Ok(set_capabilities(
            None,
            CapabilitySets { effective: none, permitted: none, inheritable: none },
        )?)
    }

    /// Landlock only allows, so this lists all that lies beside the way to each hidden path. A link
    /// is left out, since what it leads to is judged where that is.
    fn all_but(path: &Path, hidden: &[PathBuf], open: &mut Vec<PathBuf>) {
        if path.is_symlink() || hidden.iter().any(|it| it == path) {
            return;
        } else if !hidden.iter().any(|it| it.starts_with(path)) {
            return open.push(path.to_owned());
        }
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            all_but(&entry.path(), hidden, open);
        }
    }
}
