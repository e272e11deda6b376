//! Which paths of the operator's vault each tenant may read.

use std::str::FromStr;

use bawwab_model::{TenantId, trim};

/// Stands for a tenant's id in a path that every tenant is allowed.
const TENANT: &str = "{tenant}";
/// Comes between a mount and a secret's path, in the API of KV version 2 and in its policies.
const DATA: &str = "data";

/// A path that one tenant may read under, or that each may with its own id in it.
#[derive(Debug, Clone)]
pub struct VaultPath {
    tenant: Option<TenantId>,
    mount: Vec<String>,
    within: Vec<String>,
}

impl FromStr for VaultPath {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let (tenant, path) = match typed.split_once('=') {
            Some((id, path)) => {
                (Some(id.parse().or(Err("expected a tenant's id before `=`"))?), path)
            }
            None => (None, typed),
        };
        let parts = segments(trim(path).trim_end_matches('*'));
        let parts = parts.ok_or("expected a path such as secret/acme")?;
        if tenant.is_none() && !parts.contains(&TENANT) {
            return Err("expected TENANT_ID=PATH, or a path with `{tenant}` as one of its parts");
        }
        let owned = |parts: &[&str]| parts.iter().map(|part| (*part).to_owned()).collect();
        let data = parts.iter().skip(1).position(|part| *part == DATA).map(|at| at + 1);
        let (mount, rest) = parts.split_at(data.unwrap_or(1));
        let within = rest.strip_prefix(&[DATA]).unwrap_or(rest);
        Ok(Self { tenant, mount: owned(mount), within: owned(within) })
    }
}

impl VaultPath {
    /// Writes the path as a tenant would refer to it, if it is for that tenant.
    pub fn shown_to(&self, tenant: TenantId) -> Option<String> {
        let (mount, within) = self.for_tenant(tenant)?;
        Some([mount, within].concat().join("/"))
    }

    /// Returns the segments of the API's path for `typed`, if this lets the tenant read it.
    pub fn resolve(&self, tenant: TenantId, typed: &str) -> Option<Vec<String>> {
        let (mount, within) = self.for_tenant(tenant)?;
        let typed: Vec<String> = segments(typed)?.into_iter().map(str::to_owned).collect();
        let rest = typed.strip_prefix(mount.as_slice())?;
        // People paste a path both as the command line shows it and as the API does.
        let rest = rest.strip_prefix(&[DATA.to_owned()]).unwrap_or(rest);
        let is_allowed = !rest.is_empty() && rest.starts_with(&within);
        is_allowed.then(|| [mount.as_slice(), &[DATA.to_owned()], rest].concat())
    }

    fn for_tenant(&self, tenant: TenantId) -> Option<(Vec<String>, Vec<String>)> {
        let id = tenant.to_string();
        let filled = |parts: &[String]| parts.iter().map(|it| it.replace(TENANT, &id)).collect();
        self.tenant
            .is_none_or(|own| own == tenant)
            .then(|| (filled(&self.mount), filled(&self.within)))
    }
}

/// Splits a path. Returns `None` if a part could be read as anything but a name.
fn segments(path: &str) -> Option<Vec<&str>> {
    let parts: Vec<&str> = path.trim_matches('/').split('/').collect();
    let is_name =
        |part: &&str| !matches!(*part, "" | "." | "..") && !part.contains(['%', '\\', '*']);
    parts.iter().all(is_name).then_some(parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tenant_reads_only_under_its_own_path() {
        let (acme, other) = (TenantId::generate(), TenantId::generate());
        let allowed: VaultPath = format!("{acme}=secret/acme/*").parse().unwrap();
        let read = |tenant, path| allowed.resolve(tenant, path).map(|it| it.join("/"));
        for path in ["secret/acme/git", "/secret/acme/git/", "secret/data/acme/git"] {
            assert_eq!(read(acme, path).unwrap(), "secret/data/acme/git");
            assert_eq!(read(other, path), None);
        }
        for path in [
            "secret/acme-2/git",
            "secret/acme/../globex/git",
            "secret/acme/%2e%2e/globex",
            "secret/acme//git",
            "secret/data/data/acme/git",
            "secret/metadata/acme/git",
            "other/acme/git",
            "secret",
        ] {
            assert_eq!(read(acme, path), None, "{path}");
        }
    }

    #[test]
    fn a_path_for_every_tenant_has_each_ones_id() {
        let (acme, other) = (TenantId::generate(), TenantId::generate());
        let allowed: VaultPath = "team/kv/data/{tenant}".parse().unwrap();
        let path = format!("{}/git", allowed.shown_to(acme).unwrap());
        assert_eq!(
            allowed.resolve(acme, &path).unwrap().join("/"),
            format!("team/kv/data/{acme}/git")
        );
        assert_eq!(allowed.resolve(other, &path), None);
        assert!("secret/shared".parse::<VaultPath>().is_err());
    }

    #[test]
    fn a_fuzzed_reference_resolves_only_to_names_under_the_allowed_path() {
        let tenant = TenantId::generate();
        let allowed: VaultPath = format!("{tenant}=secret/acme").parse().unwrap();
        bawwab_fuzz::texts(&["secret/acme/team/git", "/secret/data/acme/a/b/"], |typed| {
            let Some(parts) = allowed.resolve(tenant, typed) else { return };
            assert_eq!(parts[..3], ["secret", "data", "acme"]);
            assert!(parts.iter().all(|it| it != ".." && !it.contains(['/', '\\', '%'])));
        });
    }

    #[test]
    fn a_fuzzed_path_for_every_tenant_is_never_shared() {
        let tenant = TenantId::generate();
        bawwab_fuzz::texts(&["team/kv/data/{tenant}/*", "secret/{tenant}"], |typed| {
            if let Some(shown) = typed.parse::<VaultPath>().ok().and_then(|it| it.shown_to(tenant))
            {
                assert!(shown.contains(&tenant.to_string()), "{shown}");
            }
        });
    }
}
