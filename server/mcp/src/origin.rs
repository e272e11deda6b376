//! Keeps out other sites' pages, and those that have pointed a name of their own at Bawwab.

use axum::http::{HeaderName, header, request::Parts};
use bawwab_model::{Address, Code, Problem, Token};
use url::{Host, Url};

/// Refuses a request whose `Host` is not Bawwab's. A loopback name always passes: no other site can
/// have one, and a proxy in front may send one.
pub fn check_host(request: &Parts, public_url: &Address) -> Result<(), Problem> {
    // The port is not compared, since proxies and containers change it.
    let is_ours = |url: Url| url.host() == public_url.host() || is_loopback(&url);
    match text(request, header::HOST).or(request.uri.host()) {
        Some(host)
            if host != public_url.authority()
                && !Url::parse(&format!("http://{host}")).is_ok_and(is_ours) =>
        {
            Err(Code::Forbidden.because(format!(
                "Bawwab does not serve the host `{host:.200}`. {}",
                remedy(public_url)
            )))
        }
        _ => Ok(()),
    }
}

/// Refuses a request from a page, unless that is Bawwab's, is on loopback, or is where the token's
/// client was signed in.
pub fn check_origin(request: &Parts, public_url: &Address, token: &Token) -> Result<(), Problem> {
    let signed_in = token.client.as_ref().and_then(|client| client.origin.as_deref());
    let is_ours =
        |url: Url| url.origin().ascii_serialization() == public_url.origin() || is_loopback(&url);
    match text(request, header::ORIGIN) {
        Some(origin) if Some(origin) != signed_in && !Url::parse(origin).is_ok_and(is_ours) => {
            Err(Code::CrossOrigin.because(format!(
                "This request came from a page of `{origin:.200}`. {}",
                remedy(public_url)
            )))
        }
        _ => Ok(()),
    }
}

fn text(request: &Parts, name: HeaderName) -> Option<&str> {
    request.headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn remedy(public_url: &Address) -> String {
    format!("Use {}, or start Bawwab with another `--public-url`.", public_url.link("/mcp"))
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use axum::http::Request;
    use bawwab_model::{AgentId, Principal, TenantId};

    use super::*;

    fn refusal(header: &str, value: &str) -> Option<Code> {
        let request = Request::builder().header(header, value).body(()).unwrap();
        let public_url: Address = "https://door.example.com".parse().unwrap();
        let (tenant, agent_id) = (TenantId::generate(), AgentId::generate());
        let principal = Principal { tenant, agent_id, project_id: None, user_id: None };
        let (request, token) = (request.into_parts().0, Token::new(principal, Default::default()));
        let checked =
            check_host(&request, &public_url).and(check_origin(&request, &public_url, &token));
        checked.err().map(|problem| problem.code)
    }

    #[test]
    fn the_public_name_and_loopback_names_are_served() {
        for host in ["door.example.com", "DOOR.example.com:443", "localhost:8080", "[::1]:8080"] {
            assert_eq!(refusal("host", host), None, "{host}");
        }
        for origin in ["https://door.example.com", "http://127.0.0.1:6274"] {
            assert_eq!(refusal("origin", origin), None, "{origin}");
        }
    }

    #[test]
    fn any_other_name_is_refused() {
        for host in ["example.com", "door.example.com.test", "localhost.example.com", ""] {
            assert_eq!(refusal("host", host), Some(Code::Forbidden), "{host}");
        }
        for origin in ["http://door.example.com", "https://door.example.com:8443", "null"] {
            assert_eq!(refusal("origin", origin), Some(Code::CrossOrigin), "{origin}");
        }
    }
}
