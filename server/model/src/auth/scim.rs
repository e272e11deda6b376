//! Users and groups, as an organisation's provider describes them in SCIM.

use serde::{Deserialize, Serialize};

use crate::{Email, Name, UserId};

/// The attributes of a user that Bawwab keeps. Any others are ignored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScimUser {
    pub user_name: Name,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_id: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_name: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<ScimName>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub emails: Vec<ScimEmail>,
    /// A user is active unless this is `false`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub active: Option<bool>,
}

/// The parts of a user's name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScimName {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formatted: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given_name: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub family_name: Option<Name>,
}

/// One of a user's email addresses.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScimEmail {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Name>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub primary: Option<bool>,
}

impl ScimUser {
    /// Returns the primary email, else another, else the user name if that is one.
    pub fn email(&self) -> Option<Email> {
        let primary = self.emails.iter().filter(|it| it.primary == Some(true));
        let given = primary.chain(&self.emails).filter_map(|it| it.value.as_ref());
        given.chain([&self.user_name]).find_map(|text| text.parse().ok())
    }

    /// Returns the name to show for the user.
    pub fn shown_name(&self) -> Name {
        let joined = self.name.as_ref().and_then(|name| {
            let parts = name.given_name.iter().chain(&name.family_name);
            let parts: Vec<&str> = parts.map(|part| &**part).collect();
            name.formatted.clone().or(parts.join(" ").parse().ok())
        });
        self.display_name.clone().or(joined).unwrap_or_else(|| self.user_name.clone())
    }
}

/// The attributes of a group that Bawwab keeps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScimGroup {
    pub display_name: Name,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_id: Option<Name>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<ScimMember>,
}

/// A user in a group.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ScimMember {
    pub value: UserId,
}

/// One condition of a search: an attribute must equal a value.
#[derive(Debug, Clone, PartialEq)]
pub enum ScimCondition {
    Id(String),
    /// A user's `userName`, or a group's `displayName`.
    Name(String),
    ExternalId(String),
    Email(String),
    Member(String),
}

/// Which users or groups to list.
#[derive(Debug, Clone, Default)]
pub struct ScimSearch {
    pub conditions: Vec<ScimCondition>,
    pub skip: u32,
    pub count: u32,
}
