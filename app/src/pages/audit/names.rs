//! What to call the thing that an entry is about. The entry itself has only its id.

use std::collections::HashMap;

use crate::pages::prelude::*;

/// Where a row with no name has something that people know it by.
const CODES: [&str; 5] = ["/tool_pattern", "/tool", "/definition/name", "/connector", "/origin"];
/// Where a row has the id of what it belongs to.
const OWNERS: [&str; 4] = ["/agent_id", "/mcp_server_id", "/connector_id", "/node_id"];

/// Names by id.
pub struct Names(HashMap<String, String>);

impl Names {
    /// Those that the entries give, the newest winning. Only these outlive a deletion.
    pub fn among(entries: &[AuditEntry]) -> Self {
        let named = |it: &AuditEntry| Some((it.target.clone(), text_at(it, "/name")?.to_owned()));
        Self(entries.iter().rev().filter_map(named).collect())
    }

    /// Adds what exists now. A connection goes by its connector's name.
    pub async fn and_current(
        mut self,
        visit: &Visit,
        directory: &Directory,
        users: &[User],
    ) -> Result<Self, Problem> {
        let connectors: Vec<ConnectorReport> = visit.list_integrations().all().await?;
        let connections = visit.list_connections().all().await?;
        self.0.extend(users.iter().map(|it| (it.id.to_string(), it.name.to_string())));
        self.0.extend(directory.agents.iter().map(|it| (it.id.to_string(), it.name.to_string())));
        self.0.extend(directory.nodes.iter().map(|it| (it.id.to_string(), it.name.to_string())));
        self.0.extend(connectors.iter().map(|it| (it.id.to_string(), it.name.to_string())));
        for ConnectionReport { connection, .. } in connections {
            let connector = self.0.get(&connection.connector_id.to_string()).cloned();
            self.0.extend(connector.map(|it| (connection.id.to_string(), it)));
        }
        Ok(self)
    }

    /// By the name that it had then, if the entry has one.
    pub fn target(&self, entry: &AuditEntry) -> Option<Html> {
        if let Some(own) = text_at(entry, "/name") {
            // A connection's own secret is named with that connection's id.
            let known = self.of(own).filter(|_| entry.action.starts_with("secret."));
            return Some(name(known.unwrap_or(own)));
        }
        first_of(entry, &CODES).map(code).or_else(|| self.owner(entry).map(name))
    }

    /// Whose rule, call or tool it is, which its sentence leaves out.
    pub fn subject(&self, entry: &AuditEntry) -> Option<Html> {
        let is_coded = text_at(entry, "/name").is_none() && first_of(entry, &CODES).is_some();
        self.owner(entry).filter(|_| is_coded).map(name)
    }

    /// An entry whose row belongs to nothing is about its target itself.
    fn owner(&self, entry: &AuditEntry) -> Option<&str> {
        let owner = first_of(entry, &OWNERS).and_then(|id| self.of(id));
        owner.or_else(|| self.of(&entry.target))
    }

    fn of(&self, id: &str) -> Option<&str> {
        self.0.get(id).map(String::as_str)
    }
}

/// A field of the row as the change left it, or as it was before it was deleted.
pub fn text_at<'a>(entry: &'a AuditEntry, pointer: &str) -> Option<&'a str> {
    entry.after.as_ref().or(entry.before.as_ref())?.pointer(pointer)?.as_str()
}

fn first_of<'a>(entry: &'a AuditEntry, pointers: &[&str]) -> Option<&'a str> {
    pointers.iter().find_map(|pointer| text_at(entry, pointer))
}
