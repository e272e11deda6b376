//! The users and groups that a provider manages through SCIM.

use bawwab_model::{GroupId, Name, ScimCondition, ScimSearch, ScimUser, User, UserId};
use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::{Column, Filter, Reader, Result, State, Table, mapping::table::table};

/// What the provider has said of a user.
pub struct ProvisionedUser {
    pub id: UserId,
    /// In lower case, since SCIM compares it so.
    pub user_name: String,
    pub external_id: Option<Name>,
    pub profile: ScimUser,
    /// The provider has deleted them, and they stay only as a supervisor or a lead.
    pub is_deleted: bool,
}

table! { ProvisionedUser, "scim_users", "user", id: UserId, user_name, external_id, profile, is_deleted }
impl State for ProvisionedUser {}

/// A group, without its members.
#[derive(Clone, Serialize)]
pub struct StoredGroup {
    pub id: GroupId,
    pub display_name: Name,
    #[serde(skip)]
    pub lower_case_name: String,
    pub external_id: Option<Name>,
    pub created_at: DateTime<Utc>,
}

table! {
    StoredGroup, "scim_groups", "group",
    id: GroupId, display_name, lower_case_name, external_id, created_at
}

/// A user's place in a group.
pub struct Membership {
    id: String,
    pub group_id: GroupId,
    pub user_id: UserId,
}

table! { Membership, "scim_members", "member", id: String, group_id, user_id }
impl State for Membership {}

impl Membership {
    /// Puts a user in a group.
    pub fn new(group_id: GroupId, user_id: UserId) -> Self {
        Self { id: format!("{group_id} {user_id}"), group_id, user_id }
    }
}

impl Reader {
    /// Counts the users that fit a search, and reads one page of them. One whom the provider has
    /// never described has their email as their user name.
    pub async fn search_users(&mut self, search: &ScimSearch) -> Result<(u32, Vec<User>)> {
        let tenant = self.tenant;
        let described = |condition: &str| {
            format!("IN (SELECT id FROM scim_users WHERE tenant_id = ? AND {condition})")
        };
        let mut filter = Filter::all()
            .such_that(&format!("id NOT {}", described("is_deleted = 1")), vec![tenant.cell()]);
        for condition in &search.conditions {
            filter = match condition {
                ScimCondition::Id(id) => filter.and("id", id),
                ScimCondition::Email(email) => filter.and("email", &email.to_lowercase()),
                ScimCondition::ExternalId(id) => filter.such_that(
                    &format!("id {}", described("external_id = ?")),
                    vec![tenant.cell(), id.cell()],
                ),
                ScimCondition::Name(name) => {
                    filter.among(&self.users_named(&name.to_lowercase()).await?)
                }
                ScimCondition::Member(_) => filter.among(&[] as &[UserId]),
            };
        }
        self.search(filter, search).await
    }

    /// Counts the groups that fit a search, and reads one page of them.
    pub async fn search_groups(&mut self, search: &ScimSearch) -> Result<(u32, Vec<StoredGroup>)> {
        let joined =
            "id IN (SELECT group_id FROM scim_members WHERE tenant_id = ? AND user_id = ?)";
        let filter =
            search.conditions.iter().fold(Filter::all(), |filter, condition| match condition {
                ScimCondition::Id(id) => filter.and("id", id),
                ScimCondition::Name(name) => filter.and("lower_case_name", &name.to_lowercase()),
                ScimCondition::ExternalId(id) => filter.and("external_id", id),
                ScimCondition::Member(id) => {
                    filter.such_that(joined, vec![self.tenant.cell(), id.cell()])
                }
                ScimCondition::Email(_) => filter.among(&[] as &[GroupId]),
            });
        self.search(filter, search).await
    }

    /// Lists the names and the provider's ids of a user's groups, since a sign-on may map either.
    pub async fn group_names(&mut self, user: UserId) -> Result<Vec<String>> {
        let search = ScimSearch {
            conditions: vec![ScimCondition::Member(user.to_string())],
            skip: 0,
            count: u32::MAX,
        };
        let (_, groups) = self.search_groups(&search).await?;
        let names =
            groups.into_iter().flat_map(|it| it.external_id.into_iter().chain([it.display_name]));
        Ok(names.map(|name| name.to_string()).collect())
    }

    /// Lists the ids of the users who have this user name, which is in lower case.
    pub async fn users_named(&mut self, name: &String) -> Result<Vec<UserId>> {
        if let Some(described) =
            self.first::<ProvisionedUser>(Filter::by("user_name", name)).await?
        {
            return Ok(vec![described.id]);
        }
        let Some(user) = self.first::<User>(Filter::by("email", name)).await? else {
            return Ok(Vec::new());
        };
        let has_another = self.find::<ProvisionedUser>(&user.id).await?.is_some();
        Ok(if has_another { Vec::new() } else { vec![user.id] })
    }

    async fn search<T: Table>(
        &mut self,
        filter: Filter,
        search: &ScimSearch,
    ) -> Result<(u32, Vec<T>)> {
        let total = self.count::<T>(filter.clone()).await?;
        Ok((total, self.all(filter.limit(search.count).offset(search.skip)).await?))
    }
}
