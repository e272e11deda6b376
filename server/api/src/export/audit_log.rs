//! The audit log as a file.

use bawwab_gateway::Person;
use bawwab_model::{Actor, AuditEntry, AuditFilter, Page, PageSize, Paging, Problem};
use futures::future::BoxFuture;

use super::file::{Row, or_empty};
use crate::Api;

impl Row for AuditEntry {
    type Filter = AuditFilter;

    const NAME: &str = "audit-log";
    const COLUMNS: &str = "sequence,at,action,actor_kind,actor_id,actor_name,api_key_id,target,\
                           comment,before,after,id,hash";

    fn page<'a>(
        api: &'a Api,
        me: &'a Person,
        filter: AuditFilter,
        cursor: Option<String>,
    ) -> BoxFuture<'a, Result<Page<Self>, Problem>> {
        let paging = Paging { limit: PageSize::LARGEST, cursor };
        Box::pin(async move { api.record.audit_log(me, filter, &paging).await })
    }

    fn cells(&self) -> Vec<String> {
        let (kind, id, name, key) = match &self.actor {
            Actor::User { id, email, api_key_id } => {
                ("user", id.to_string(), email.to_string(), *api_key_id)
            }
            Actor::Agent { id, name } => ("agent", id.to_string(), name.to_string(), None),
            Actor::Operator => ("operator", String::new(), String::new(), None),
            Actor::System => ("system", String::new(), String::new(), None),
        };
        vec![
            self.sequence.to_string(),
            self.at.to_rfc3339(),
            self.action.clone(),
            kind.to_owned(),
            id,
            name,
            or_empty(key),
            self.target.clone(),
            or_empty(self.comment.as_ref()),
            or_empty(self.before.as_ref()),
            or_empty(self.after.as_ref()),
            self.id.to_string(),
            self.hash.clone(),
        ]
    }
}
