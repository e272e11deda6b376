//! Text types that trim and check what people type as it is parsed.

use std::{fmt, net::IpAddr, ops::Deref, str::FromStr};

use serde::{Deserialize, Serialize};
use url::Host;
use utoipa::ToSchema;

use crate::Flaw;

/// Lets serde read and write a type through its `FromStr` and `Display`.
macro_rules! as_string {
    ($name:ident) => {
        impl TryFrom<String> for $name {
            type Error = crate::Flaw;

            fn try_from(text: String) -> Result<Self, crate::Flaw> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }
    };
}
pub(crate) use as_string;

/// Declares a string type whose value is trimmed, then checked and normalised by `$clean`.
macro_rules! text {
    ($(#[$meta:meta])* $name:ident, $clean:expr) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl FromStr for $name {
            type Err = Flaw;

            fn from_str(typed: &str) -> Result<Self, Flaw> {
                let clean: fn(&str) -> Result<String, Flaw> = $clean;
                // Cleaning can make text too long, and a stored value is cleaned again when it is
                // read. So clean twice, to refuse now what would fail then.
                clean(&clean(trim(typed))?).map(Self)
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }

        as_string!($name);
    };
}

/// Trims whitespace, and the invisible marks that come with text copied from a right-to-left page.
pub fn trim(typed: &str) -> &str {
    typed.trim_matches(|c: char| {
        c.is_whitespace()
            || matches!(c, '\u{061c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    })
}

/// Checks that text has from 1 to `longest` characters, none of them a control character.
pub(crate) fn line(text: &str, longest: usize) -> Result<&str, Flaw> {
    if text.is_empty() {
        Err(Flaw::Required)
    } else if text.chars().count() > longest {
        Err(Flaw::TooLong)
    } else if text.contains(char::is_control) {
        Err(Flaw::ControlCharacter)
    } else {
        Ok(text)
    }
}

fn word(text: &str) -> Result<String, Flaw> {
    let fits = text.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    let dots_only = text.chars().all(|c| c == '.');
    match line(text, 64) {
        Ok(word) if fits && !dots_only => Ok(word.to_owned()),
        _ => Err(Flaw::NotAWord),
    }
}

text!(
    /// One line of text, of up to 200 characters.
    Name,
    |text| line(text, 200).map(str::to_owned)
);

text!(
    /// Free text of up to 2,000 characters.
    Comment,
    |text| match text.chars().count() {
        ..=2000 => {
            let lines: Vec<&str> = text.split('\n').map(|line| line.trim_end_matches('\r')).collect();
            Ok(lines.join("\n"))
        }
        _ => Err(Flaw::TooLong),
    }
);

text!(
    /// An email address, kept in lower case.
    Email,
    |text| match line(text, 254)?.split('@').collect::<Vec<_>>()[..] {
        [user, host] if !user.is_empty() && !host.is_empty() && !text.contains([' ', '<', '>', ',']) => {
            Ok(text.to_lowercase())
        }
        _ => Err(Flaw::NotAnEmail),
    }
);

text!(
    /// The name of a role: `member`, `approver`, `admin`, or any word that the tenant chooses. It
    /// is kept in lower case.
    Role,
    |text| word(&text.to_lowercase())
);

text!(
    /// The name of a secret: up to 64 letters, digits, dots, hyphens and underscores.
    SecretName,
    word
);

text!(
    /// The name of the header that carries a token or a key, such as `X-Auth-Token`.
    AuthHeader,
    |text| match http::HeaderName::try_from(line(text, 64)?).as_ref().map(http::HeaderName::as_str) {
        Ok("authorization" | "x-api-key") => Ok(text.to_owned()),
        Ok(name) if crate::is_reserved_header(name) => Err(Flaw::Reserved),
        Ok(_) => Ok(text.to_owned()),
        Err(_) => Err(Flaw::Invalid),
    }
);

text!(
    /// Up to 32 ASCII characters that go before a token or a key, such as `token`. A space follows
    /// them, unless they end in `=` or `:`. With an empty text, nothing goes before it.
    AuthPrefix,
    |text| match text {
        _ if text.len() > 32 => Err(Flaw::TooLong),
        _ if !text.chars().all(|c| c == ' ' || c.is_ascii_graphic()) => Err(Flaw::Invalid),
        _ => Ok(text.to_owned()),
    }
);

text!(
    /// The name under which the operator declared a stdio server.
    StdioName,
    word
);

text!(
    /// A host name or an IP address. A name is kept in lower case, and an address without brackets.
    HostName,
    |text| match (line(text, 253)?.parse::<IpAddr>(), Host::parse(text)) {
        (Ok(address), _) => Ok(address.to_string()),
        (_, Ok(Host::Ipv6(address))) => Ok(address.to_string()),
        (_, Ok(host)) if host.to_string().chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) => {
            Ok(host.to_string())
        }
        _ => Err(Flaw::NotAHost),
    }
);

text!(
    /// A short name of up to 40 characters: `a-z`, `0-9` and inner hyphens. A connector's slug
    /// starts the full name of each of its tools.
    Slug,
    |text| {
        let slug = text.to_lowercase();
        let fits = slug.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'));
        if !fits || !(1..=40).contains(&slug.len()) || slug.trim_matches('-') != slug {
            Err(Flaw::NotASlug)
        } else if Slug::RESERVED.contains(&slug.as_str()) {
            Err(Flaw::Reserved)
        } else {
            Ok(slug)
        }
    }
);

impl Role {
    /// The role that may change the tenant's configuration.
    pub const ADMIN: &str = "admin";
    /// The role that may decide held calls that name no other role.
    pub const APPROVER: &str = "approver";
    /// The role that every user has, which may read.
    pub const MEMBER: &str = "member";
    /// The role of an API key that may manage users and groups through SCIM.
    pub const SCIM: &str = "scim";

    /// Returns the role `admin`.
    pub fn admin() -> Self {
        Self(Self::ADMIN.to_owned())
    }
}

impl Slug {
    /// The words that cannot be slugs, because builtins and console pages use them.
    pub const RESERVED: [&str; 5] = ["tools", "run", "approval", "scope", "connect"];
}

impl From<&Email> for Name {
    fn from(email: &Email) -> Self {
        Self(email.chars().take_while(|c| *c != '@').take(200).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Address;

    fn cleaned<T: FromStr<Err = Flaw> + ToString>(typed: &str) -> Result<String, Flaw> {
        typed.parse::<T>().map(|value| value.to_string())
    }

    #[test]
    fn typed_text_gives_the_clean_value() {
        assert_eq!(cleaned::<Email>("\u{200f} Ada@Example.COM\n").unwrap(), "ada@example.com");
        assert_eq!(cleaned::<Name>("  المتجر ").unwrap(), "المتجر");
        assert_eq!(cleaned::<Role>("Finance ").unwrap(), "finance");
        assert_eq!(cleaned::<Slug>(" Shop").unwrap(), "shop");
        assert_eq!(cleaned::<HostName>(" DB.Example.com\n").unwrap(), "db.example.com");
        assert_eq!(cleaned::<HostName>("[::1]").unwrap(), "::1");
        assert_eq!(cleaned::<Comment>("a\r\nb").unwrap(), "a\nb");
        assert_eq!(
            cleaned::<Address>(" HTTPS://Shop.Example.com:443/Mcp#top ").unwrap(),
            "https://shop.example.com/Mcp"
        );
    }

    #[test]
    fn unusable_text_names_its_flaw() {
        assert_eq!(cleaned::<Name>(" "), Err(Flaw::Required));
        assert_eq!(cleaned::<Name>("a\0b"), Err(Flaw::ControlCharacter));
        assert_eq!(cleaned::<Name>(&"م".repeat(201)), Err(Flaw::TooLong));
        assert_eq!(cleaned::<Email>(&("İ".repeat(200) + "@a.b")), Err(Flaw::TooLong));
        let encoded = format!("https://example.com/{}", "م".repeat(400));
        assert_eq!(cleaned::<Address>(&encoded), Err(Flaw::TooLong));
        assert_eq!(cleaned::<Email>("Ada <ada@example.com>"), Err(Flaw::NotAnEmail));
        assert_eq!(cleaned::<Slug>("متجر"), Err(Flaw::NotASlug));
        assert_eq!(cleaned::<Slug>("Tools"), Err(Flaw::Reserved));
        for typed in ["db:5432", "postgres://db", "/run/postgresql", "a,b", "db)(port=1"] {
            assert_eq!(cleaned::<HostName>(typed), Err(Flaw::NotAHost), "{typed}");
        }
        assert_eq!(cleaned::<SecretName>(".."), Err(Flaw::NotAWord));
        assert_eq!(cleaned::<Address>("ftp://example.com"), Err(Flaw::NotAnAddress));
        assert_eq!(cleaned::<Address>("https://a:b@example.com"), Err(Flaw::NotAnAddress));
    }
}
