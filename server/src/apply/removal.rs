//! Removing what the file has no entry for, and undoing its changes to what stays.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet},
};

use anyhow::Result;
use axum::http::Method;
use bawwab_model::{JsonObject, NodeKind, Role};
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::{
    entry::Entry,
    field::{fields_of, get, typed},
    kinds::Kind,
    pass::Pass,
    tenant::{Row, RowIndex},
};

impl Pass<'_> {
    /// Removes what the file made and has no more, and with `--prune` what people made.
    pub async fn remove_the_rest(&mut self) -> Result<()> {
        let mut doomed = self.doomed(self.options.prune);
        let mut others = &self.doomed(true) - &doomed;
        // What stays keeps what it refers to. Such rows come later, so they are met first here.
        let mut users: HashMap<RowIndex, String> = HashMap::new();
        for kind in Kind::iter().rev() {
            for index in self.in_order_of_removal(kind) {
                let label = self.tenant.at(index).label();
                if let Some(user) = users.get(&index).filter(|_| doomed.remove(&index)) {
                    if self.history.maker_of(self.tenant.at(index)).is_some() {
                        self.note(format!("{label} stays, since the {user} needs it"));
                    }
                    self.take_roles(index).await?;
                } else if doomed.contains(&index) {
                    self.remove(index).await?;
                    continue;
                }
                let is_listed = self.listed.contains(&index);
                let references = self.references(self.tenant.at(index));
                if !is_listed && references.iter().any(|it| self.takes_along(*it, kind, &doomed)) {
                    if others.remove(&index) {
                        self.plan(format!("- {label}, which this file did not make"));
                    }
                    continue;
                } else if !is_listed {
                    self.undo_changes(index).await?;
                }
                let references = self.references(self.tenant.at(index));
                users.extend(references.into_iter().map(|used| (used, label.clone())));
            }
        }
        self.note_others(&others);
        Ok(())
    }

    fn doomed(&self, prune: bool) -> HashSet<RowIndex> {
        let rows = Kind::iter().flat_map(|kind| self.tenant.all(kind));
        let unlisted = rows.filter(|(index, _)| !self.listed.contains(index));
        let doomed = unlisted.filter(|(_, row)| {
            // A file that says nothing of people must not lock them all out.
            let can_prune = match row.kind {
                Kind::Users => self.file.sections.contains(&Kind::Users),
                kind => !kind.is_single(),
            };
            let is_caller = json!(row.id) == json!(self.me);
            (self.is_ours(row) || prune && can_prune) && !is_caller && !row.is_implied(&self.tenant)
        });
        doomed.map(|(index, _)| index).collect()
    }

    /// Whether removing `owner` takes a row of this kind with it, as an agent takes its grants.
    fn takes_along(&self, owner: RowIndex, kind: Kind, doomed: &HashSet<RowIndex>) -> bool {
        doomed.contains(&owner)
            && matches!(
                (self.tenant.at(owner).kind, kind),
                (Kind::Agents, Kind::Grants | Kind::ApprovalPolicies | Kind::Engagements)
                    | (Kind::Projects, Kind::Engagements)
                    | (Kind::Connectors, Kind::Connections)
            )
    }

    /// Puts a section before its department, and an allow before the deny that limits it.
    fn in_order_of_removal(&self, kind: Kind) -> Vec<RowIndex> {
        let mut rows: Vec<(RowIndex, &Row)> = self.tenant.all(kind).collect();
        rows.sort_by_key(|(_, row)| {
            (Reverse(typed::<NodeKind>(&row.fields, "kind")), get(&row.fields, "effect") == "deny")
        });
        rows.into_iter().map(|(index, _)| index).collect()
    }

    /// Lists the rows that a row names.
    fn references(&self, row: &Row) -> Vec<RowIndex> {
        let mut found = Vec::new();
        for field in row.kind.fields(&row.fields) {
            field.to_rest(get(&row.fields, field.name).clone(), &mut |kind, key| {
                found.extend(self.tenant.find(kind, &key));
                key
            });
        }
        for secret in secrets_of(&row.fields).chain(row.report.get("default_secret")) {
            found.extend(self.tenant.find(Kind::Secrets, secret));
        }
        found
    }

    async fn remove(&mut self, index: RowIndex) -> Result<()> {
        let row = self.tenant.at(index).clone();
        let whose = if self.is_ours(&row) { "" } else { ", which this file did not make" };
        self.plan(format!("- {}{whose}", row.label()));
        let request = row.route().map(|route| self.client.any(Method::DELETE, route, None));
        self.write(&bare_entry(&row), request).await.map(drop)
    }

    /// Gives a row that the file no longer has an entry for the values that it had before.
    async fn undo_changes(&mut self, index: RowIndex) -> Result<()> {
        let row = self.tenant.at(index).clone();
        // It stays only because something needs it, and defaults could loosen it.
        if row.id.is_none()
            || self.history.maker_of(&row).is_some() && !row.is_implied(&self.tenant)
        {
            return Ok(());
        }
        let entry = bare_entry(&row);
        match row.kind {
            Kind::Connectors => self.undo_connector(&entry, index).await,
            Kind::Engagements => self.engage(&entry, index).await,
            Kind::Secrets => Ok(()),
            kind => {
                let patch = self.differences(&entry, index)?;
                self.update(&entry, index, patch).await?;
                if kind == Kind::Agents { self.manifest(&entry, index).await } else { Ok(()) }
            }
        }
    }

    /// A user who stays only because something names them keeps no rights.
    async fn take_roles(&mut self, index: RowIndex) -> Result<()> {
        let row = self.tenant.at(index);
        let roles = get(&row.fields, "roles").as_array().filter(|_| row.kind == Kind::Users);
        if roles.into_iter().flatten().all(|role| role == Role::MEMBER) {
            return Ok(());
        }
        self.update(&bare_entry(row), index, fields_of(json!({"roles": []}))).await
    }

    fn is_ours(&self, row: &Row) -> bool {
        self.history.maker_of(row) == Some(&self.file.name)
    }

    /// Says that rules stay, since somebody who has just deleted one's entry expects it to go.
    fn note_others(&mut self, others: &HashSet<RowIndex>) {
        let rules = others.iter().map(|index| self.tenant.at(*index));
        let rules = rules.filter(|row| matches!(row.kind, Kind::Grants | Kind::ApprovalPolicies));
        let makers = rules.map(|row| self.history.maker_of(row).map_or("people", String::as_str));
        let makers = Vec::from_iter(BTreeSet::from_iter(makers)).join(" and ");
        if !makers.is_empty() {
            self.note(format!(
                "rules that the file lacks stay, since {makers} made them (--prune)"
            ));
        }
    }
}

/// Lists the names of the secrets that an entry or a row names.
pub fn secrets_of(fields: &JsonObject) -> impl Iterator<Item = &Value> {
    let for_git = get(fields, "git").get("secret");
    ["secret", "default_secret"].into_iter().filter_map(|name| fields.get(name)).chain(for_git)
}

/// Makes an entry that says nothing about a row but which one it is.
fn bare_entry(row: &Row) -> Entry {
    let mut fields = row.fields.clone();
    fields.retain(|name, _| {
        name == "kind" || row.kind.field(&row.fields, name).is_some_and(|field| field.is_key)
    });
    Entry { kind: row.kind, place: String::new(), fields, unset: Vec::new() }
}
