//! Groups, as an organisation's provider manages them through SCIM. A group gives its members the
//! roles that single sign-on maps it to.

use std::{collections::BTreeSet, sync::Arc};

use bawwab_model::{
    Code, Flaw, GroupId, Problem, Role, Roles, ScimGroup, ScimMember, ScimSearch, SignOn, User,
    UserId,
};
use bawwab_store::{Change, Filter, Membership, Reader, StoredGroup};
use serde_json::json;

use super::{
    scim_users::Provisioned,
    users::{has_another_admin, save_user},
};
use crate::{approvals::Approvals, config::ConfigService, identity::Provisioner, result::Result};

type Shown = Provisioned<GroupId, ScimGroup>;

/// Counts the groups that fit a search, and returns one page of them.
pub async fn search_scim_groups(
    config: &Arc<ConfigService>,
    key: &Provisioner,
    search: &ScimSearch,
) -> Result<(u32, Vec<Shown>)> {
    let mut reader = config.store.read_at_once(key.tenant).await?;
    let (total, groups) = reader.search_groups(search).await?;
    let mut page = Vec::new();
    for group in groups {
        page.push(shown(&mut reader, group).await?);
    }
    Ok((total, page))
}

/// Returns a group with its members.
pub async fn get_scim_group(
    config: &Arc<ConfigService>,
    key: &Provisioner,
    id: GroupId,
) -> Result<Shown> {
    let mut reader = config.read(key);
    let group = reader.get(&id).await?;
    shown(&mut reader, group).await
}

/// Creates a group.
pub async fn create_scim_group(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    key: &Provisioner,
    new: ScimGroup,
) -> Result<Shown> {
    let mut change = config.change(key).await?;
    let (id, now) = (GroupId::generate(), change.now);
    let group = row(&mut change, Provisioned { id, created_at: now, attributes: &new }).await?;
    change.create(&group).await?;
    set_members(approvals, &mut change, id, None, Some(&new)).await?;
    let stored = shown(&mut change, group).await?;
    config.apply(change).await.and(Ok(stored))
}

/// Replaces a group's name and members with what `edit` makes of them.
pub async fn update_scim_group<E: From<Problem>>(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    key: &Provisioner,
    id: GroupId,
    edit: impl FnOnce(ScimGroup) -> Result<ScimGroup, E>,
) -> Result<Shown, E> {
    let mut change = config.change(key).await?;
    let stored = change.get(&id).await.map_err(Problem::from)?;
    let before = shown(&mut change, stored).await?;
    let after = edit(before.attributes.clone())?;
    Ok(replace_group(config, approvals, change, before, after).await?)
}

/// Deletes a group. Its members lose the roles that only it gave them.
pub async fn delete_scim_group(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    key: &Provisioner,
    id: GroupId,
) -> Result<()> {
    let mut change = config.change(key).await?;
    let group: StoredGroup = change.get(&id).await?;
    let before = shown(&mut change, group.clone()).await?.attributes;
    set_members(approvals, &mut change, id, Some(&before), None).await?;
    change.delete(&group).await?;
    config.apply(change).await.map(drop)
}

/// Returns the roles that a user's groups give them.
pub(super) async fn roles_from_groups(reader: &mut Reader, user: UserId) -> Result<Roles> {
    let (sign_on, groups) =
        (reader.first::<SignOn>(Filter::all()).await?, reader.group_names(user).await?);
    Ok(sign_on.and_then(|it| it.roles_of(&groups)).unwrap_or_default())
}

/// Gives the members of groups the roles that a new mapping gives them.
pub(super) async fn follow_mapping(
    approvals: &Approvals,
    change: &mut Change,
    before: Option<&SignOn>,
    after: &SignOn,
) -> Result<()> {
    if before.is_some_and(|it| it.group_roles == after.group_roles) {
        return Ok(());
    }
    let members: Vec<Membership> = change.all(Filter::all()).await?;
    for user in members.iter().map(|it| it.user_id).collect::<BTreeSet<_>>() {
        let groups = change.group_names(user).await?;
        let lost = before.and_then(|it| it.roles_of(&groups)).unwrap_or_default();
        swap_roles(approvals, change, user, &lost).await?;
    }
    Ok(())
}

async fn replace_group(
    config: &Arc<ConfigService>,
    approvals: &Approvals,
    mut change: Change,
    before: Shown,
    after: ScimGroup,
) -> Result<Shown> {
    let Provisioned { id, created_at, attributes: before } = before;
    let group = row(&mut change, Provisioned { id, created_at, attributes: &after }).await?;
    if names(&before) != names(&after) {
        change.update_unversioned("group.update", &group).await?;
    }
    set_members(approvals, &mut change, id, Some(&before), Some(&after)).await?;
    let stored = shown(&mut change, group).await?;
    config.apply(change).await.and(Ok(stored))
}

/// Stores who has joined and left a group, and changes the roles of whoever that concerns.
async fn set_members(
    approvals: &Approvals,
    change: &mut Change,
    id: GroupId,
    before: Option<&ScimGroup>,
    after: Option<&ScimGroup>,
) -> Result<()> {
    let members = |group: Option<&ScimGroup>| -> BTreeSet<UserId> {
        group.iter().flat_map(|it| &it.members).map(|member| member.value).collect()
    };
    let (old, new) = (members(before), members(after));
    let (joined, left) = (&new - &old, &old - &new);
    for user in &joined {
        change.find::<User>(user).await?.ok_or(Flaw::NotFound.at("members"))?;
        change.put(&Membership::new(id, *user)).await?;
    }
    for user in &left {
        change.forget::<Membership>(Filter::by("group_id", &id).and("user_id", user)).await?;
    }
    if old != new {
        change
            .audit("group.set_members", &id, None, Some(json!({"joined": joined, "left": left})))
            .await?;
    }

    let Some(sign_on) = change.first::<SignOn>(Filter::all()).await? else { return Ok(()) };
    let [gave, gives] = [before, after]
        .map(|it| it.and_then(|it| sign_on.roles_of(&names(it))).unwrap_or_default());
    for user in if gave == gives { &joined | &left } else { &old | &new } {
        let lost = if old.contains(&user) { &gave } else { &Roles::default() };
        swap_roles(approvals, change, user, lost).await?;
    }
    Ok(())
}

/// Takes `lost` from a user, and gives them what their groups now give. Other roles stay, and so
/// does the last admin.
async fn swap_roles(
    approvals: &Approvals,
    change: &mut Change,
    id: UserId,
    lost: &Roles,
) -> Result<()> {
    let user: User = change.get(&id).await?;
    let mut roles = Roles(&(&user.roles.0 - &lost.0) | &roles_from_groups(change, id).await?.0);
    if user.is_admin() && !roles.is_admin() && !has_another_admin(change, id).await? {
        roles.0.insert(Role::admin());
    }
    if user.is_active() && roles != user.roles {
        save_user(approvals, change, "user.follow_groups", User { roles, ..user }).await?;
    }
    Ok(())
}

/// A mapping may name a group by either.
fn names(group: &ScimGroup) -> Vec<String> {
    group.external_id.iter().chain([&group.display_name]).map(ToString::to_string).collect()
}

/// Makes a group's row, unless another has its name.
async fn row(reader: &mut Reader, group: Provisioned<GroupId, &ScimGroup>) -> Result<StoredGroup> {
    let Provisioned { id, created_at, attributes: ScimGroup { display_name, external_id, .. } } =
        group;
    let lower_case_name = display_name.to_lowercase();
    if reader
        .count::<StoredGroup>(Filter::by("lower_case_name", &lower_case_name).not("id", &id))
        .await?
        > 0
    {
        return Err(Code::AlreadyExists.because("Another group has this name."));
    }
    Ok(StoredGroup {
        id,
        display_name: display_name.clone(),
        lower_case_name,
        external_id: external_id.clone(),
        created_at,
    })
}

async fn shown(reader: &mut Reader, group: StoredGroup) -> Result<Shown> {
    let StoredGroup { id, display_name, external_id, created_at, .. } = group;
    let members: Vec<Membership> = reader.all(Filter::by("group_id", &id)).await?;
    let members = members.iter().map(|it| ScimMember { value: it.user_id }).collect();
    Ok(Provisioned { id, created_at, attributes: ScimGroup { display_name, external_id, members } })
}
