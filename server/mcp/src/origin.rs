//! Keeps out other sites' pages, and those that have pointed a name of their own at Bawwab.

use axum::http::{header, request::Parts};
use bawwab_model::{Address, Code, Problem};
use url::{Host, Url};

/// Refuses a request whose `Host` or `Origin` is not Bawwab's. A loopback name always passes: no
/// other site can have one, and a proxy in front may send one.
pub fn check(request: &Parts, public_url: &Address) -> Result<(), Problem> {
    let text = |name| request.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let remedy =
        || format!("Use {}, or start Bawwab with another `--public-url`.", public_url.link("/mcp"));

    // The port is not compared, since proxies and containers change it.
    let is_our_host = |url: Url| url.host() == public_url.host() || is_loopback(&url);
    if let Some(host) = text(header::HOST).or(request.uri.host())
        && host != public_url.authority()
        && !Url::parse(&format!("http://{host}")).is_ok_and(is_our_host)
    {
        let why = format!("Bawwab does not serve the host `{host:.200}`. {}", remedy());
        return Err(Code::Forbidden.because(why));
    }

    let is_our_origin =
        |url: Url| url.origin().ascii_serialization() == public_url.origin() || is_loopback(&url);
    if let Some(origin) = text(header::ORIGIN)
        && !Url::parse(origin).is_ok_and(is_our_origin)
    {
        let why = format!("This request came from a page of `{origin:.200}`. {}", remedy());
        return Err(Code::CrossOrigin.because(why));
    }
    Ok(())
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

    use super::*;

    fn refusal(header: &str, value: &str) -> Option<Code> {
        let request = Request::builder().header(header, value).body(()).unwrap();
        let public_url: Address = "https://door.example.com".parse().unwrap();
        check(&request.into_parts().0, &public_url).err().map(|problem| problem.code)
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
