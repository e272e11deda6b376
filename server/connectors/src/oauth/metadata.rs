//! A provider's metadata document, and what it shows of that provider's ways.

use bawwab_model::Address;
use serde::Deserialize;

/// The fields of a provider's metadata document that Bawwab uses.
#[derive(Deserialize)]
pub(super) struct Metadata {
    pub issuer: String,
    pub authorization_endpoint: Address,
    pub token_endpoint: Address,
    pub registration_endpoint: Option<Address>,
    pub revocation_endpoint: Option<Address>,
    #[serde(default)]
    pub scopes_supported: Vec<String>,
    #[serde(default)]
    pub token_endpoint_auth_methods_supported: Vec<String>,
    code_challenge_methods_supported: Option<Vec<String>>,
    #[serde(default)]
    pub authorization_response_iss_parameter_supported: bool,
    #[serde(default)]
    pub client_id_metadata_document_supported: bool,
    /// Only Entra has it.
    cloud_instance_name: Option<String>,
}

impl Metadata {
    /// Whether the document is about this very issuer.
    pub fn is_about(&self, issuer: &Address) -> bool {
        self.has_issuer(issuer, |own| own == path(issuer))
    }

    /// Like [`Self::is_about`], but it may also name the issuer's origin alone, as Atlassian's
    /// does, or leave the tenant open, as Entra's does for `common`.
    pub fn stands_for(&self, issuer: &Address) -> bool {
        let after_tenant = path(issuer).splitn(3, '/').nth(2).unwrap_or_default();
        let template = format!("/%7Btenantid%7D/{after_tenant}");
        self.has_issuer(issuer, |own| own == path(issuer) || own.is_empty() || own == template)
    }

    /// Entra and Cognito take S256 and list no methods, so only a list without it says no.
    pub fn takes_s256(&self) -> bool {
        let methods = self.code_challenge_methods_supported.as_ref();
        methods.is_none_or(|methods| methods.iter().any(|method| method == "S256"))
    }

    pub fn is_entra(&self) -> bool {
        self.cloud_instance_name.is_some() || self.issuer.ends_with("/v2.0")
    }

    pub fn is_google(&self) -> bool {
        self.issuer.trim_end_matches('/') == "https://accounts.google.com"
    }

    fn has_issuer(&self, issuer: &Address, fits: impl Fn(&str) -> bool) -> bool {
        let own = self.issuer.parse::<Address>();
        own.is_ok_and(|own| own.origin() == issuer.origin() && fits(path(&own)))
    }
}

pub(super) fn path(address: &Address) -> &str {
    address.path().trim_end_matches('/')
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_document_stands_only_for_issuers_at_its_own_origin() {
        let stands = |own: &str, asked: &str| {
            let document =
                json!({"issuer": own, "authorization_endpoint": asked, "token_endpoint": asked});
            Metadata::deserialize(document).unwrap().stands_for(&asked.parse().unwrap())
        };
        assert!(stands("https://id.example/{tenantid}/v2.0", "https://id.example/common/v2.0"));
        assert!(stands("https://id.example", "https://id.example/one"));
        assert!(!stands("https://id.example/two", "https://id.example/one"));
        assert!(!stands("https://other.example", "https://id.example"));
    }
}
