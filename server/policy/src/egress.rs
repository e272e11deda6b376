//! Which addresses Bawwab may dial.

use std::{
    net::{IpAddr, Ipv4Addr},
    str::FromStr,
    sync::LazyLock,
};

use ipnet::IpNet;
use url::{Host, Url};

fn ranges(list: &str) -> Vec<IpNet> {
    list.split_whitespace().filter_map(|range| range.parse().ok()).collect()
}

/// IANA's special-purpose ranges, multicast, and all of IPv6 outside `2000::/3`.
static SPECIAL: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    ranges(
        "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
         192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24
         224.0.0.0/3 ::/3 2001::/23 2001:db8::/32 3fff::/20 4000::/2 8000::/1",
    )
});

/// Where clouds hand a machine its credentials.
static METADATA: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    ranges(
        "169.254.169.254/32 169.254.170.2/32 169.254.170.23/32 169.254.0.23/32 100.100.100.200/32
         168.63.129.16/32 192.0.0.192/32 fd00:ec2::254/128 fd00:ec2::23/128 fd20:ce::254/128",
    )
});

const METADATA_HOSTS: [&str; 2] = ["metadata.google.internal", "metadata.goog"];

/// One `--allow-egress`: a range, an address or a host name.
#[derive(Debug, Clone, PartialEq)]
pub enum Allowance {
    Range(IpNet),
    Host(String),
}

impl FromStr for Allowance {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let text = typed.trim();
        if let Ok(range) = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)) {
            return Ok(Self::Range(range));
        }
        match Host::parse(text) {
            Ok(Host::Domain(name)) if !name.contains('*') => {
                Ok(Self::Host(without_root(&name).to_owned()))
            }
            _ => {
                Err("expected a range such as 10.0.0.0/8, an address, or a host name with no port"
                    .to_owned())
            }
        }
    }
}

/// Why an address or a host may not be dialled.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Refused {
    #[error("{0} is not a public address; the operator can allow it with `--allow-egress {0}`")]
    Special(IpAddr),
    #[error("{0} is a cloud metadata address, which not even `--allow-egress` allows")]
    Metadata(String),
    #[error(
        "{0} does not resolve here, so where the proxy would take it is unknown; the operator can allow it with `--allow-egress {0}`"
    )]
    Unresolved(String),
    #[error(
        "{0} could redirect this driver past the egress guard; an operator who trusts it can allow it with `--allow-egress {0}`"
    )]
    Untrusted(String),
}

/// The egress rules: public addresses may be dialled, and so may what the operator allows. Cloud
/// metadata addresses never may.
#[derive(Debug, Clone, Default)]
pub struct Rules(pub Vec<Allowance>);

impl Rules {
    /// Judges `address`, which is what `host` resolved to.
    pub fn judge(&self, host: &str, address: IpAddr) -> Result<(), Refused> {
        let address = embedded_v4(address).map_or(address, IpAddr::V4);
        let within = |ranges: &[IpNet]| ranges.iter().any(|range| range.contains(&address));
        let allows = |allowance: &Allowance| match allowance {
            Allowance::Range(range) => range.contains(&address),
            Allowance::Host(name) => name == without_root(host),
        };
        if within(&METADATA) || METADATA_HOSTS.contains(&without_root(host)) {
            Err(Refused::Metadata(host.to_owned()))
        } else if within(&SPECIAL) && !self.0.iter().any(allows) {
            Err(Refused::Special(address))
        } else {
            Ok(())
        }
    }

    /// Judges a name that only the proxy can resolve.
    pub fn judge_unresolved(&self, host: &str) -> Result<(), Refused> {
        let name = without_root(host).to_owned();
        if METADATA_HOSTS.contains(&name.as_str()) {
            Err(Refused::Metadata(name))
        } else if self.0.contains(&Allowance::Host(name.clone())) {
            Ok(())
        } else {
            Err(Refused::Unresolved(name))
        }
    }

    /// Judges a host whose driver dials for itself, wherever the host or its name leads. So a range
    /// vouches only for a host that is written as an address.
    pub fn judge_trusted(&self, host: &str) -> Result<(), Refused> {
        let name = without_root(host);
        let vouches = |allowance: &Allowance| match allowance {
            Allowance::Range(range) => name.parse::<IpAddr>().is_ok_and(|it| range.contains(&it)),
            Allowance::Host(allowed) => allowed == name,
        };
        if self.0.iter().any(vouches) { Ok(()) } else { Err(Refused::Untrusted(name.to_owned())) }
    }
}

/// Whether the URL's host is `localhost` or a loopback address.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

fn without_root(host: &str) -> &str {
    host.trim_end_matches('.')
}

/// The IPv4 address that a mapped, NAT64 or 6to4 address leads to.
fn embedded_v4(address: IpAddr) -> Option<Ipv4Addr> {
    let IpAddr::V6(address) = address else { return None };
    match address.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => Some(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low))),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(allowed: &[&str], host: &str, address: &str) -> Result<(), Refused> {
        let rules = Rules(allowed.iter().map(|text| text.parse().unwrap()).collect());
        rules.judge(host, address.parse().unwrap())
    }

    #[test]
    fn every_listed_range_parses() {
        assert_eq!((SPECIAL.len(), METADATA.len()), (20, 10));
    }

    #[test]
    fn special_addresses_are_refused_in_any_spelling_and_the_flag_is_named() {
        for address in [
            "127.0.0.1",
            "0.0.0.0",
            "10.1.2.3",
            "172.31.0.1",
            "192.168.1.1",
            "169.254.1.1",
            "100.64.0.1",
            "224.0.0.1",
            "255.255.255.255",
            "::",
            "::1",
            "fe80::1",
            "fc00::1",
            "ff02::1",
            "::ffff:10.0.0.1",
            "::10.0.0.1",
            "64:ff9b::7f00:1",
            "2002:c0a8:101::",
        ] {
            let refusal = judge(&[], "host", address).unwrap_err();
            assert!(refusal.to_string().contains("`--allow-egress "), "{address}");
        }
    }

    #[test]
    fn public_addresses_pass() {
        for address in ["1.2.3.4", "172.32.0.1", "2600::1", "::ffff:1.2.3.4", "64:ff9b::102:304"] {
            assert_eq!(judge(&[], "host", address), Ok(()), "{address}");
        }
    }

    #[test]
    fn an_allowance_opens_its_own_range_or_name_only() {
        assert!(judge(&["10.0.0.0/24"], "host", "::ffff:10.0.0.9").is_ok());
        assert!(judge(&["10.0.0.0/24"], "host", "10.0.1.9").is_err());
        assert!(judge(&[" CRM.Internal "], "crm.internal.", "10.0.1.9").is_ok());
        assert!(judge(&["crm.internal"], "other.crm.internal", "10.0.1.9").is_err());
        for bad in ["crm.internal:443", "https://crm.internal", "10.0.0.0/33", "*.internal", ""] {
            assert!(bad.parse::<Allowance>().is_err(), "{bad}");
        }
    }

    #[test]
    fn only_a_host_that_the_operator_lists_is_trusted_to_redirect() {
        let rules = Rules(["10.0.0.0/24", "erp.internal"].map(|it| it.parse().unwrap()).to_vec());
        for host in ["10.0.0.9", "erp.internal", "erp.internal."] {
            assert_eq!(rules.judge_trusted(host), Ok(()), "{host}");
        }
        for host in ["1.2.3.4", "db.example.com", "other.erp.internal"] {
            assert_eq!(rules.judge_trusted(host), Err(Refused::Untrusted(host.to_owned())));
        }
    }

    #[test]
    fn metadata_stays_refused_inside_an_allowance() {
        let everything = ["0.0.0.0/0", "::/0", "host", "metadata.google.internal"];
        for address in
            ["169.254.169.254", "::ffff:169.254.169.254", "fd00:ec2::254", "168.63.129.16"]
        {
            assert!(matches!(judge(&everything, "host", address), Err(Refused::Metadata(_))));
        }
        let rules = Rules(everything.iter().map(|text| text.parse().unwrap()).collect());
        assert!(rules.judge_unresolved("metadata.google.internal").is_err());
        assert!(rules.judge_unresolved("host").is_ok());
        assert!(rules.judge_unresolved("other").is_err());
    }

    #[test]
    fn a_fuzzed_allowance_that_names_a_host_names_one_and_opens_no_other() {
        bawwab_fuzz::texts(&["10.0.0.0/24", "fc00::1", "CRM.internal."], |typed| {
            if let Ok(Allowance::Host(name)) = typed.parse::<Allowance>() {
                assert!(!name.contains(['*', '/', ':', '@', ' ']), "{name}");
                assert!(judge(&[typed], "other.example", "10.0.0.9").is_err());
            }
        });
    }
}
