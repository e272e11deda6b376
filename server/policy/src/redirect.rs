//! Where a client may have a person's browser sent back to, with an authorization code.

use url::Url;

use crate::egress::is_loopback;

const MOST: usize = 10;
const LONGEST: usize = 500;
/// A browser would run these or open them itself, and hand them to no program.
const BROWSER_SCHEMES: [&str; 11] = [
    "about",
    "blob",
    "chrome",
    "data",
    "file",
    "ftp",
    "javascript",
    "vbscript",
    "view-source",
    "ws",
    "wss",
];

/// Refuses a client's redirect URIs unless each is HTTPS, HTTP on loopback or a program's own scheme.
pub fn check_all(uris: &[String]) -> Result<(), &'static str> {
    if uris.len() > MOST {
        return Err("may have 10 entries at most");
    }
    uris.iter().try_for_each(|uri| check(uri))
}

fn check(uri: &str) -> Result<(), &'static str> {
    let url = Url::parse(uri).map_err(|_| "must each be an absolute URI")?;
    if uri.len() > LONGEST || !uri.chars().all(|c| c.is_ascii_graphic() && c != '\\') {
        Err("must each be 500 ASCII characters at most, with no space or backslash")
    } else if url.fragment().is_some() || !url.username().is_empty() || url.password().is_some() {
        Err("may have no fragment and no user name")
    } else if url.scheme() == "http" && !is_loopback(&url) {
        Err("may use plain HTTP only on loopback")
    } else if BROWSER_SCHEMES.contains(&url.scheme()) {
        Err("must each use HTTPS, loopback or a program's own scheme")
    } else {
        Ok(())
    }
}

/// Returns where to send the browser: `asked` if it is among `registered`, or else the only one if
/// none was asked for. A loopback URI matches on any port, since a program takes one that is free.
pub fn choose(registered: &[String], asked: Option<&str>) -> Option<Url> {
    let asked = match (asked, registered) {
        (Some(asked), _) => asked,
        (None, [only]) => only,
        (None, _) => return None,
    };
    check(asked).ok()?;
    let portless = without_port(asked);
    let fits = |own: &String| own == asked || portless.is_some() && without_port(own) == portless;
    Url::parse(asked).ok().filter(|_| registered.iter().any(fits))
}

fn without_port(uri: &str) -> Option<Url> {
    let mut url = Url::parse(uri).ok().filter(|url| url.scheme() == "http" && is_loopback(url))?;
    url.set_port(None).ok().map(|()| url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_real_clients_register_is_taken() {
        let uris = [
            "http://localhost/callback",
            "http://127.0.0.1:33418/",
            "http://[::1]:8080/cb",
            "https://editor.example/redirect?from=mcp",
            "cursor://anysphere.cursor-mcp/oauth/callback",
            "com.example.app:/oauth",
        ];
        assert_eq!(check_all(&uris.map(str::to_owned)), Ok(()));
    }

    #[test]
    fn what_would_leak_a_code_or_run_a_script_is_refused() {
        for uri in [
            "http://editor.example/cb",
            "http://localhost.example/cb",
            "JavaScript:alert(1)",
            "java\tscript:alert(1)",
            "data:text/html,x",
            "https://editor.example/cb#x",
            "https://editor.example@other.example/",
            "https://editor.example\\@other.example/",
            "/callback",
        ] {
            assert!(check(uri).is_err(), "{uri}");
        }
    }

    #[test]
    fn only_a_loopback_port_may_differ() {
        let registered = ["http://localhost/cb", "https://editor.example/cb"].map(str::to_owned);
        let is_chosen = |asked| choose(&registered, Some(asked)).is_some();
        assert!(is_chosen("http://localhost:50123/cb") && is_chosen("https://editor.example/cb"));
        for other in [
            "http://localhost:50123/other",
            "http://localhost:50123/cb?x=1",
            "http://127.0.0.1/cb",
            "https://editor.example:8443/cb",
            "https://editor.example/cb/",
        ] {
            assert!(!is_chosen(other), "{other}");
        }
        assert_eq!(choose(&registered, None), None);
    }

    #[test]
    fn a_fuzzed_uri_is_chosen_only_if_it_leads_where_one_was_registered() {
        let registered = ["http://localhost/cb", "https://editor.example/cb"].map(str::to_owned);
        bawwab_fuzz::texts(&["http://localhost:50123/cb", "https://editor.example/cb"], |asked| {
            let Some(mut chosen) = choose(&registered, Some(asked)) else { return };
            if chosen.scheme() == "http" {
                chosen.set_port(None).unwrap();
            }
            assert!(registered.contains(&chosen.to_string()), "{chosen}");
        });
    }
}
