//! Fuzz tests of the parsers. A stored value is parsed again when it is read, so whatever parses
//! must read back the same.

use std::{
    fmt::{Debug, Display},
    str::FromStr,
};

use bawwab_fuzz::{documents, texts};
use serde_json::{Value, json};

use crate::*;

fn reads_back<T: FromStr + Display + PartialEq + Debug>(samples: &[&str]) {
    assert!(samples.iter().all(|sample| sample.parse::<T>().is_ok()), "{samples:?}");
    texts(samples, |typed| {
        if let Ok(value) = typed.parse::<T>() {
            assert_eq!(value.to_string().parse::<T>().ok(), Some(value));
        }
    });
}

#[test]
fn text_reads_back() {
    reads_back::<Name>(&["المتجر 7"]);
    reads_back::<Comment>(&["One\r\ntwo"]);
    reads_back::<Email>(&["İda@Example.com"]);
    reads_back::<Role>(&["Finance"]);
    reads_back::<SecretName>(&["shop.token"]);
    reads_back::<Slug>(&["Shop-2"]);
    reads_back::<Pattern>(&["*", "shop.orders.*", "shop.get"]);
    reads_back::<ScopeArgument>(&["owner / repo", "project_id"]);
}

#[test]
fn addresses_read_back() {
    reads_back::<HostName>(&["DB.example.com", "متجر.example", "[::1]", "10.0.0.1"]);
    reads_back::<Address>(&["https://Example.com:8443/متجر/mcp?a=b#c", "http://[::1]/"]);
    reads_back::<BaseUrl>(&["https://example.com/v1/"]);
    reads_back::<Endpoint>(&["https://example.com/mcp", "files"]);
}

#[test]
fn the_names_of_git_read_back() {
    reads_back::<GitRemote>(&["https://example.com/{repo}.git"]);
    reads_back::<CredentialStyle>(&["bearer", "Basic: oauth2"]);
    reads_back::<BranchPattern>(&["refs/heads/agent/*", "main"]);
    reads_back::<Repository>(&["acme/web.js"]);
}

#[test]
fn ids_and_numbers_read_back() {
    reads_back::<AgentId>(&["agt_0199c82cc0007000800000000000000a"]);
    reads_back::<HoldSeconds>(&["45", "٤٥", "600.0"]);
    reads_back::<Amount>(&["1250.50", "-1.5e2", "١٬٢٥٠٫٥"]);
}

#[test]
fn values_are_counted_as_the_parser_makes_them() {
    fn parsed(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(parsed).sum::<usize>(),
            Value::Object(fields) => 1 + fields.values().map(parsed).sum::<usize>(),
            _ => 1,
        }
    }
    let sample = json!({"a,\"[": [1, [], {}, "\\", "]{,"], "b": {"c": null}});
    documents(std::slice::from_ref(&sample), |document| {
        for text in [format!("{document}"), format!("{document:#}")] {
            assert_eq!(count_values(text.as_bytes()), parsed(document));
        }
    });
    // A repeated key is counted twice and kept once.
    texts(&[sample.to_string()], |text| {
        let counted = count_values(text.as_bytes());
        assert!(parse_json(text).iter().all(|value| parsed(value) <= counted));
    });
}
